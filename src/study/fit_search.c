#include "study/fit_search.h"

#include "base/memory.h"

#define LONGEST_STEP 1.7   /* A factor of 5.5. */
#define FIRST_PHOTONS 3e4  /* Of all points together. */
#define FEWEST_PHOTONS 1e3 /* Of one. */

/* More photons gain little once a value's variance from them is this share of that from the data. */
#define NOISE_BUDGET 0.4

tetmc_status fit_search_start(Search *search, const double *values, tetmc_error *err) {
    const Parameters *parameters = search->runs->parameters;
    const FitData *data = search->data;
    Trial *trial = &search->trial;
    for (int k = 0; k < parameters->count; k++) {
        const Parameter *parameter = &parameters->items[k];
        trial->values[k] = search->values[k] = values[k];
        trial->spacings[k] =
            parameter_spacing(parameter, values[k] > 0 ? values[k] / 30 : parameter->high / 100);
        trial->is_differenced[k] = search->runs->lacks_derivatives || !parameter_is_optical(parameter);
        search->reaches[k] = LONGEST_STEP;
    }
    double points = 0;
    for (size_t first = 0; first < data->count; first = fit_data_point_end(data, first)) points++;
    const double most = search->runs->most_photons;
    trial->photons = fmin(most, fmax(FEWEST_PHOTONS, fmin(most / 8, FIRST_PHOTONS / points)));
    trial->difference_photons = trial->photons;
    search->step = (Step){.data = data,
                          .parameter_count = parameters->count,
                          .unknown_count = parameters->count + data->scale_count};
    TRY(ALLOCATE(search->predictions, data->count, err));
    search->step.predictions = search->predictions;
    return ALLOCATE(search->step.weighed, data->count, err);
}

void fit_search_free(Search *search) {
    free(search->predictions);
    free(search->step.weighed);
}

bool fit_search_is_dark(const Search *search, size_t datum) {
    const Weighed *weighed = &search->step.weighed[datum];
    return weighed->weight == 0 && search->data->items[datum].value > 4 * sqrt(weighed->data_variance);
}

static double distance_to(const Search *search, int k, double value) {
    const Spacing spacing = search->taken.spacings[k];
    return spacing_position(spacing, value) - spacing_position(spacing, search->taken.values[k]);
}

static void move(Search *search, int k, double step) {
    const Parameter *parameter = &search->runs->parameters->items[k];
    const Spacing spacing = search->taken.spacings[k];
    search->values[k] = spacing_value(spacing, spacing_position(spacing, search->taken.values[k]) + step);
    if (step <= distance_to(search, k, parameter->low) + 1e-9) search->values[k] = parameter->low;
    if (step >= distance_to(search, k, parameter->high) - 1e-9) search->values[k] = parameter->high;
}

/* Whether an error this large leaves the parameter anywhere between its bounds, or free to trade a large part
 * of itself against another. */
static bool is_loose(const Search *search, int k, double error) {
    const Parameter *parameter = &search->runs->parameters->items[k];
    const double slope = spacing_slope(search->taken.spacings[k], search->taken.values[k]);
    bool has_partner = false;
    for (int l = 0; l < search->step.unknown_count; l++)
        has_partner |= l != k && fabs(uncertainty_correlation(&search->uncertainty, k, l)) > 0.99;
    return !(error * slope <= (parameter->high - parameter->low) / 2) || (has_partner && error > 0.5);
}

/* Returns whether all parameters are determined. Chance alone makes the false share of a parameter that the
 * data say nothing about differ from 1, the more so the fewer they are. */
static bool assess(Search *search) {
    const Step *step = &search->step;
    const Parameters *parameters = search->runs->parameters;
    const double most_false = 1 / (2 + 8 / sqrt(fmax(1, (double)step->fed_count)));
    bool all_are_determined = true;
    fit_errors_find(step, &search->uncertainty);
    search->freedom = (double)step->fed_count - step->unknown_count;
    for (int k = 0; k < parameters->count; k++) {
        move(search, k, step->steps[k]);
        search->freedom +=
            search->values[k] == parameters->items[k].low || search->values[k] == parameters->items[k].high;
        search->is_determined[k] = search->uncertainty.false_share[k] <= most_false &&
                                   !is_loose(search, k, uncertainty_error(&search->uncertainty, k));
        all_are_determined &= search->is_determined[k];
    }
    search->freedom = fmax(0, search->freedom);
    search->is_poor = fit_errors_is_poor(step, search->freedom);
    return all_are_determined;
}

/* Noise would push undetermined parameters along their valley for ever, so near the fit they are held back.
 */
static tetmc_status take_step(Search *search, tetmc_error *err) {
    Step *step = &search->step;
    for (int k = 0; k < step->parameter_count; k++) {
        const Parameter *parameter = &search->runs->parameters->items[k];
        step->lowest[k] = fmax(-search->reaches[k], distance_to(search, k, parameter->low));
        step->highest[k] = fmin(search->reaches[k], distance_to(search, k, parameter->high));
        step->damping[k] = 0.5;
    }
    TRY(fit_step_solve(step, err));
    if (assess(search) || !step->is_near) return TETMC_OK;
    for (int k = 0; k < step->parameter_count; k++)
        if (!search->is_determined[k]) step->damping[k] = 5;
    TRY(fit_step_solve(step, err));
    assess(search);
    return TETMC_OK;
}

/* Where no light arrives there are no slopes either. Less absorption and scattering let it through. */
static bool retreat_from_darkness(Search *search) {
    double dark = 0, all = 0;
    for (size_t i = 0; i < search->data->count; i++) {
        const Datum *datum = &search->data->items[i];
        const double importance =
            datum->kind->axis && datum->peak > 0 ? fmax(0, datum->value / datum->peak) : 1;
        dark += fit_search_is_dark(search, i) && !search->predictions[i].is_fed ? importance : 0;
        all += importance;
    }
    if (3 * dark < all || search->retreats == 4) return false;
    search->retreats++;
    search->trial.keeps_slopes = false;
    for (int k = 0; k < search->step.parameter_count; k++) {
        const Option *option = search->runs->parameters->items[k].option;
        move(search, k, option->lowest == 0 ? -LONGEST_STEP / 2 : 0);
        search->trial.values[k] = search->values[k];
    }
    return true;
}

static double photons_wanted(const Search *search) {
    double wanted = search->fewest_photons;
    for (int k = 0; k < search->step.parameter_count; k++) {
        const double ratio = search->uncertainty.from_noise[k][k] / search->uncertainty.from_data[k][k];
        wanted = fmax(wanted, search->taken.photons * ratio / NOISE_BUDGET);
    }
    /* Data that stay dark may only need more. */
    for (size_t i = 0; i < search->data->count; i++)
        if (fit_search_is_dark(search, i)) wanted = INFINITY;
    if (search->step.fed_count < (size_t)search->step.unknown_count) wanted = INFINITY;
    return fmin(wanted, search->runs->most_photons);
}

/* Returns whether the noise of the slopes of `culprit` will be less in the next iteration. It makes up the
 * false share of `victim`, which should be at most `tolerance`. */
static bool sharpen(Search *search, int culprit, int victim, double tolerance, double wanted) {
    const Uncertainty *uncertainty = &search->uncertainty;
    const Trial *taken = &search->taken;
    Trial *trial = &search->trial;
    const double share = uncertainty->false_share[victim], most = search->runs->most_photons;
    const double shortfall = share / fmax(0.02, 1 - share) / tolerance; /* Of the photons. */
    const bool is_far = !search->step.is_near, is_differenced = taken->is_differenced[culprit];
    if (is_far && share < 0.3) return true;
    if (!is_differenced &&
        (shortfall * taken->photons < wanted || (is_far && 16 * taken->photons < wanted))) {
        if (share > 0.3) trial->photons = fmin(4 * taken->photons, wanted);
        return true;
    }
    /* Differences of runs have up to about this much noise, and often far less. */
    if (!is_differenced && uncertainty->slope_noise[culprit] > 4) {
        trial->is_differenced[culprit] = true;
        trial->difference_photons = fmax(trial->difference_photons, taken->photons);
        return true;
    }
    /* Better slopes would only widen an error that is too wide already. */
    if (!is_far && search->step.scatter < LARGE_SCATTER &&
        is_loose(search, victim, sqrt(uncertainty->from_data[victim][victim])))
        return false;
    const double growth = fmin(6, fmax(2, 1.5 * shortfall));
    if (is_differenced) {
        trial->difference_photons = fmin(most, growth * taken->difference_photons);
        return taken->difference_photons < most;
    }
    trial->photons = search->fewest_photons = fmin(most, growth * taken->photons);
    return taken->photons < most;
}

/* Returns whether the slopes are too noisy and will be better in the next iteration. */
static bool sharpen_slopes(Search *search, double wanted) {
    const Uncertainty *uncertainty = &search->uncertainty;
    const double tolerance = fmin(0.1, 0.01 * (double)search->step.fed_count);
    bool sharpens = false;
    for (int victim = 0; victim < search->step.parameter_count; victim++) {
        if (!(uncertainty->false_share[victim] > tolerance)) continue;
        int culprit = 0;
        for (int k = 0; k < search->step.parameter_count; k++)
            if (uncertainty->blame[victim][k] > uncertainty->blame[victim][culprit]) culprit = k;
        sharpens |= sharpen(search, culprit, victim, tolerance, wanted);
    }
    return sharpens;
}

/* Whether the step can be taken on trust, without more runs: it is within the errors, or so short that
 * neither the model's curvature nor the slopes' noise matters. */
static bool is_last_step(const Search *search) {
    const Step *step = &search->step;
    const double longest = longest_step(step);
    for (int k = 0; k < step->parameter_count; k++) {
        const double error = uncertainty_error(&search->uncertainty, k) * fit_search_inflation(search);
        const double shortfall = uncertainty_shrinkage(&search->uncertainty, step, k) * fabs(step->steps[k]);
        const bool is_straight = longest * longest <= error / 2 && shortfall <= error / 4 &&
                                 search->uncertainty.step_noise <= 0.25;
        if (fabs(step->steps[k]) > (search->is_determined[k] ? 1 : 2) * error && !is_straight) return false;
    }
    return step->is_near && longest <= 0.3;
}

/* A parameter that swings back has overshot, and gets a shorter reach. The offset follows its error, so that
 * a value that cannot be told from 0 is stepped evenly and can arrive there. */
static void prepare_next(Search *search) {
    for (int k = 0; k < search->step.parameter_count; k++) {
        const double step = search->step.steps[k], last = search->last_steps[k];
        const double error = uncertainty_error(&search->uncertainty, k) * fit_search_inflation(search);
        double *reach = &search->reaches[k];
        if (step * last < 0 && fabs(step) > fabs(last) / 2)
            *reach = fmax(fmin(*reach, fabs(step)) / 2, fmin(0.25, 1.5 * error));
        else if (fabs(step) > 0.99 * *reach)
            *reach = fmin(LONGEST_STEP, 2 * *reach);
        search->last_steps[k] = step;
        Spacing *spacing = &search->trial.spacings[k];
        if (spacing->sign > 0 && search->step.is_near && !search->trial.keeps_slopes)
            spacing->offset =
                fmax(1e-3 * spacing->offset, fmin(error * spacing_slope(*spacing, search->taken.values[k]),
                                                  fmax(2 * search->values[k], spacing->offset)));
        search->trial.values[k] = search->values[k];
    }
}

/* The last runs cost more than all before them, so a set with a sixth of their photons prepares for them.
 * If that ends close to the fit, its slopes serve them too. */
static void choose_next(Search *search) {
    const double wanted = photons_wanted(search), photons = search->taken.photons;
    const bool has_enough = photons >= (wanted == search->runs->most_photons ? 1 : 0.6) * wanted;
    const bool sharpens = sharpen_slopes(search, wanted);
    const bool has_settled = !sharpens && is_last_step(search);
    if (has_enough && has_settled) search->ending = FIT_CONVERGED;
    search->trial.keeps_slopes =
        has_settled && !search->taken.keeps_slopes && longest_step(&search->step) <= 0.15;
    const bool is_ready = photons >= wanted / 8 && (is_last_step(search) || search->iterations >= 12);
    const double next = is_ready ? wanted : fmin(16 * photons, wanted / 6);
    const bool changes_slopes = memcmp(search->trial.is_differenced, search->taken.is_differenced,
                                       sizeof search->taken.is_differenced) != 0 ||
                                search->trial.difference_photons > search->taken.difference_photons;
    if (!has_enough && !changes_slopes && (search->step.is_near || search->iterations >= 8))
        search->trial.photons = fmax(search->trial.photons, next);
    prepare_next(search);
}

tetmc_status fit_search_advance(Search *search, tetmc_error *err) {
    TRY(fit_model_predict(search->runs, search->data, &search->trial, search->predictions, err));
    if (search->runs->interrupted) {
        search->ending = FIT_INTERRUPTED;
        return TETMC_OK;
    }
    search->iterations++;
    search->taken = search->trial;
    TRY(take_step(search, err));
    if (!retreat_from_darkness(search)) choose_next(search);
    if (search->ending == FIT_GOES_ON && search->iterations >= search->max_iterations)
        search->ending = FIT_OUT_OF_ITERATIONS;
    return TETMC_OK;
}
