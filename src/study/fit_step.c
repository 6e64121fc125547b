/* The runs are too costly and too noisy for an optimiser to call. MINPACK's Levenberg-Marquardt works on what
 * they predict instead: light as a product of powers of the parameters, and other readings as linear. */
#include "study/fit_step.h"

#include "base/memory.h"

#include <minpack.h>

#define ROUNDING 2e-6    /* Relative, of a reading that has no noise, as photons are traced in floats. */
#define FAR_SCATTER 0.05 /* Far from the fit the residuals are not the data's scatter. */
#define NEAR_STEP 0.25
#define FEWEST_IN_BIN 10 /* Photons. */

typedef struct {
    const Step *step;
    double walls[MAX_PARAMETERS]; /* What leaving the limits by 1 adds to a residual. */
} Surrogate;

/* MINPACK passes nothing of the caller's to its function. */
static _Thread_local const Surrogate *surrogate;

/* `rate` gets the derivative by the linear change, the sum of slopes times steps. */
static double predicted(const Step *step, size_t i, const double *steps, double *rate) {
    const Datum *datum = &step->data->items[i];
    const Prediction *prediction = &step->predictions[i];
    double change = 0, slope_variance = 0;
    for (int k = 0; k < step->parameter_count; k++) {
        change += prediction->slopes[k] * steps[k];
        slope_variance += prediction->slope_covariance[k][k];
    }
    *rate = datum->scale == NO_SCALE ? 1 : exp(fmin(steps[step->parameter_count + datum->scale], 300));
    /* An exponential would blow up the noise of a slope that few photons gave. */
    if (!datum->kind->is_light || prediction->value <= sqrt(slope_variance) / 2)
        return *rate * (prediction->value + change);
    *rate *= exp(fmin(change / prediction->value, 40));
    return *rate * prediction->value;
}

/* After the data, each parameter has a row for its damping and one for its limits. */
// NOLINTNEXTLINE(readability-non-const-parameter): the types are MINPACK's.
static void evaluate(int *rows, int *columns, double *steps, double *residuals, double *jacobian, int *stride,
                     int *task) {
    const Step *step = surrogate->step;
    const size_t count = step->data->count, height = (size_t)*stride,
                 parameters = (size_t)step->parameter_count;
    const bool wants_jacobian = *task == 2;
    memset(wants_jacobian ? jacobian : residuals, 0,
           (wants_jacobian ? height * (size_t)*columns : (size_t)*rows) * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        if (!step->predictions[i].is_fed) continue;
        const Datum *datum = &step->data->items[i];
        double rate = 0;
        const double model = predicted(step, i, steps, &rate),
                     root = sqrt(step->weighed[i].weight * step->weighed[i].pull);
        if (!wants_jacobian) residuals[i] = -root * datum_residual(datum, model);
        for (size_t k = 0; wants_jacobian && k < parameters; k++)
            jacobian[k * height + i] = root * rate * step->predictions[i].slopes[k];
        if (wants_jacobian && datum->scale != NO_SCALE)
            jacobian[(parameters + (size_t)datum->scale) * height + i] = root * model;
    }
    for (size_t k = 0; k < parameters; k++) {
        const double excess = steps[k] - fmin(step->highest[k], fmax(step->lowest[k], steps[k]));
        double *row = (wants_jacobian ? jacobian + k * height : residuals) + count + 2 * k;
        row[0] = step->damping[k] * (wants_jacobian ? 1 : steps[k]);
        row[1] = surrogate->walls[k] * (wants_jacobian ? excess != 0 : excess);
    }
}

static double chi_squared_at(const Step *step, const double *steps) {
    double sum = 0, rate = 0;
    for (size_t i = 0; i < step->data->count; i++)
        if (step->predictions[i].is_fed)
            sum += step->weighed[i].weight *
                   pow(datum_residual(&step->data->items[i], predicted(step, i, steps, &rate)), 2);
    return sum;
}

/* MINPACK has no bounds, so the limits are walls that stiffen in stages. */
static tetmc_status minimise(const Step *step, double *steps, tetmc_error *err) {
    int columns = step->unknown_count, rows = (int)step->data->count + 2 * step->parameter_count + columns;
    double *work = NULL;
    TRY(ALLOCATE(work, (size_t)rows * (size_t)(columns + 2), err));
    Surrogate own = {.step = step};
    surrogate = &own;
    for (int stage = 0; stage < 4; stage++) {
        for (int k = 0; k < step->parameter_count; k++) {
            double squares = 1 + chi_squared_at(step, steps), rate = 0;
            for (size_t i = 0; i < step->data->count; i++) {
                if (!step->predictions[i].is_fed) continue;
                predicted(step, i, steps, &rate);
                squares += step->weighed[i].weight * pow(rate * step->predictions[i].slopes[k], 2);
            }
            own.walls[k] = sqrt(squares) * pow(20, stage);
        }
        double tolerance = 1e-10, none = 0, first_radius = 1, spare[5][MAX_UNKNOWNS];
        int most_calls = 200, own_scales = 2, silent = 0, outcome = 0, calls = 0, jacobians = 0,
            pivots[MAX_UNKNOWNS];
        for (int k = 0; k < columns; k++) spare[0][k] = 1;
        lmder_(evaluate, &rows, &columns, steps, work, work + 2 * (size_t)rows, &rows, &tolerance, &tolerance,
               &none, &most_calls, spare[0], &own_scales, &first_radius, &silent, &outcome, &calls,
               &jacobians, pivots, spare[1], spare[2], spare[3], spare[4], work + rows);
    }
    for (int k = 0; k < step->parameter_count; k++)
        steps[k] = fmin(step->highest[k], fmax(step->lowest[k], steps[k]));
    surrogate = NULL;
    free(work);
    return TETMC_OK;
}

/* The error of a datum that has none is in proportion to it, as counts have, or the same along its curve. */
static double data_variance(const Datum *datum, double scatter, double level) {
    if (!isnan(datum->error)) return datum->error * datum->error;
    if (datum->kind->has_even_noise) return pow(scatter * datum->peak, 2);
    return scatter * scatter * level * (datum->kind->is_timed ? fmax(datum->peak, level) : level);
}

/* Both variances grow with the light, and to take that from either the datum or the run would favour
 * whichever happened to be low. Their weighted mean is the one level that is uncorrelated with the residual.
 * A run that is far too low may have had only faint photons, and then just its relative error can be trusted.
 */
static void weigh_datum(Step *step, size_t i) {
    const Datum *datum = &step->data->items[i];
    const Prediction *prediction = &step->predictions[i];
    Weighed *weighed = &step->weighed[i];
    const double scale = fit_step_scale(step, datum), run = fabs(scale * prediction->value);
    const double noise = scale * scale * prediction->variance;
    double level = datum->value > 0 ? datum->value : run;
    for (int pass = 0; pass < 2; pass++) {
        weighed->data_variance = data_variance(datum, step->scatter, level);
        const double growth = datum->kind->is_light ? level / run : 1;
        weighed->noise_variance = noise * growth * fmax(1, growth / 3) + pow(ROUNDING * level, 2);
        const double total = weighed->data_variance + weighed->noise_variance;
        weighed->weight = 1 / fmax(total, 1e-300);
        const double mean =
            (datum->value * weighed->noise_variance + fabs(weighed->fitted) * weighed->data_variance) *
            weighed->weight;
        if (step->is_near && mean > 0) level = fmax(mean, datum->value / 4);
    }
    /* Where a curve fades out, the bins that got a photon at all are those that are too high. */
    if (datum->kind->axis && datum->kind->is_light && FEWEST_IN_BIN * weighed->noise_variance > level * level)
        weighed->weight = 0;
    weighed->pull =
        step->is_near && datum->kind->is_light ? fmin(3, fmax(1.0 / 3, level / fabs(weighed->fitted))) : 1;
}

/* Returns by how much the chi-squared of the data that have no errors exceeds what is to be expected. */
static double weigh(Step *step, double scatter) {
    double sum = 0, count = 0, rate = 0;
    step->scatter = scatter;
    step->fed_count = 0;
    for (size_t i = 0; i < step->data->count; i++) {
        const Datum *datum = &step->data->items[i];
        step->weighed[i] = (Weighed){.data_variance = data_variance(datum, scatter, fabs(datum->value))};
        if (!step->predictions[i].is_fed) continue;
        step->weighed[i].fitted = predicted(step, i, step->steps, &rate);
        weigh_datum(step, i);
        step->fed_count += step->weighed[i].weight > 0;
        if (!isnan(datum->error)) continue;
        count += step->weighed[i].weight > 0;
        sum += step->weighed[i].weight * pow(datum_residual(datum, step->weighed[i].fitted), 2);
    }
    const double fed = (double)step->fed_count;
    return fed > step->unknown_count ? sum - count * (1 - step->unknown_count / fed) : 0;
}

/* By bisection, the scatter at which it does not. */
static void weigh_by_scatter(Step *step) {
    double low = 1e-7, high = step->is_near ? 1 : FAR_SCATTER;
    if (weigh(step, 0) <= 0) return;
    while (high > 1.001 * low) {
        const double middle = sqrt(low * high);
        *(weigh(step, middle) > 0 ? &low : &high) = middle;
    }
}

static void guess_scales(Step *step) {
    double measured[MAX_SCALES] = {0}, run[MAX_SCALES] = {0};
    for (size_t i = 0; i < step->data->count; i++) {
        const Datum *datum = &step->data->items[i];
        if (datum->scale == NO_SCALE || !step->predictions[i].is_fed) continue;
        measured[datum->scale] += datum->value;
        run[datum->scale] += step->predictions[i].value;
    }
    for (int j = 0; j < step->data->scale_count; j++)
        if (measured[j] > 0 && run[j] > 0) step->steps[step->parameter_count + j] = log(measured[j] / run[j]);
}

static tetmc_status judge_step(Step *step, tetmc_error *err) {
    Step unmoved = *step;

    for (int k = 0; k < step->parameter_count; k++)
        unmoved.lowest[k] = unmoved.highest[k] = unmoved.steps[k] = 0;
    if (step->data->scale_count) TRY(minimise(&unmoved, unmoved.steps, err));
    step->chi_squared = chi_squared_at(step, step->steps);
    step->gain = chi_squared_at(step, unmoved.steps) - step->chi_squared;
    step->is_near = longest_step(step) <= NEAR_STEP || step->gain <= 3 * step->parameter_count;
    return TETMC_OK;
}

/* The weights depend on the fit, so the two are found in turns. */
tetmc_status fit_step_solve(Step *step, tetmc_error *err) {
    memset(step->steps, 0, sizeof step->steps);
    step->is_near = false;

    guess_scales(step);
    for (int turn = 0; turn < 4; turn++) {
        weigh_by_scatter(step);
        TRY(minimise(step, step->steps, err));
        TRY(judge_step(step, err));
    }
    weigh_by_scatter(step);
    step->chi_squared = chi_squared_at(step, step->steps);
    return TETMC_OK;
}
