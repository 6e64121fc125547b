/* The weights of a fit leave out that the readings of one run share their photons, since 256 batches give a
 * poor inverse of a long curve's covariance. The errors do not: each datum's influence on the unknowns is
 * summed batch by batch, which needs no inverse. */
#include "study/fit_errors.h"

/* What is known of a position without any data: its variance is 1 over this. */
#define RIDGE 1e-4

/* Gauss-Jordan, which needs no pivoting for a positive definite matrix. */
static void invert(Matrix matrix, int size) {
    for (int pivot = 0; pivot < size; pivot++) {
        const double inverse = 1 / matrix[pivot][pivot];
        matrix[pivot][pivot] = 1;
        for (int l = 0; l < size; l++) matrix[pivot][l] *= inverse;
        for (int k = 0; k < size; k++) {
            if (k == pivot) continue;
            const double factor = matrix[k][pivot];
            matrix[k][pivot] = 0;
            for (int l = 0; l < size; l++) matrix[k][l] -= factor * matrix[pivot][l];
        }
    }
}

static void add_outer_product(Matrix sum, const double *vector, double factor, int size) {
    for (int k = 0; k < size; k++)
        for (int l = 0; l < size; l++) sum[k][l] += factor * vector[k] * vector[l];
}

static void find_slopes(const Step *step, size_t i, double *slopes) {
    const Datum *datum = &step->data->items[i];
    const double scale = fit_step_scale(step, datum);
    memset(slopes, 0, MAX_UNKNOWNS * sizeof *slopes);
    for (int k = 0; k < step->parameter_count; k++) slopes[k] = scale * step->predictions[i].slopes[k];
    if (datum->scale != NO_SCALE)
        slopes[step->parameter_count + datum->scale] = scale * step->predictions[i].value;
}

/* Of the datum's change, through the noise of its slopes, for a move of the parameters. */
static double slope_variance(const Step *step, size_t i, const double *move) {
    double variance = 0;
    for (int k = 0; k < step->parameter_count; k++)
        for (int l = 0; l < step->parameter_count; l++)
            variance += move[k] * step->predictions[i].slope_covariance[k][l] * move[l];
    return variance * pow(fit_step_scale(step, &step->data->items[i]), 2);
}

static void add_point(const Step *step, size_t first, size_t end, Matrix inverse, Uncertainty *uncertainty) {
    const int size = step->unknown_count;
    double batches[SUMMARY_BATCHES][MAX_UNKNOWNS] = {{0}}, slopes[MAX_UNKNOWNS];
    for (size_t i = first; i < end; i++) {
        if (step->weighed[i].weight == 0) continue;
        const Weighed *weighed = &step->weighed[i];
        const double scale = fit_step_scale(step, &step->data->items[i]);
        double influence[MAX_UNKNOWNS] = {0};
        find_slopes(step, i, slopes);
        for (int k = 0; k < size; k++)
            for (int l = 0; l < size; l++) influence[k] += inverse[k][l] * slopes[l] * weighed->weight;
        for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
            for (int k = 0; k < size; k++)
                batches[batch][k] += influence[k] * scale * step->predictions[i].noise[batch];
        const double stepped = slope_variance(step, i, step->steps);
        const double rounding = step->predictions[i].variance > 0 ? 0 : weighed->noise_variance;
        add_outer_product(uncertainty->from_data, influence, weighed->data_variance, size);
        add_outer_product(uncertainty->from_noise, influence, stepped + rounding, size);
        uncertainty->step_noise += weighed->weight * stepped / (double)step->fed_count;
    }
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
        add_outer_product(uncertainty->from_noise, batches[batch], 1, size);
}

/* Row k of the inverse moves parameter k with the others making up for it as best they can. */
static void find_false_shares(const Step *step, Matrix inverse, Uncertainty *uncertainty) {
    double own_noise[MAX_PARAMETERS] = {0}, value_noise = 1e-300;
    for (size_t i = 0; i < step->data->count; i++) {
        const Prediction *prediction = &step->predictions[i];
        if (step->weighed[i].weight == 0) continue;
        const double weight = step->weighed[i].weight, scale = fit_step_scale(step, &step->data->items[i]);
        value_noise += weight * scale * scale * prediction->variance;
        for (int k = 0; k < step->parameter_count; k++) {
            uncertainty->false_share[k] += weight * slope_variance(step, i, inverse[k]) / inverse[k][k];
            own_noise[k] += weight * scale * scale * prediction->slope_covariance[k][k];
        }
    }
    for (int k = 0; k < step->parameter_count; k++) {
        uncertainty->slope_noise[k] = sqrt(own_noise[k] / value_noise);
        for (int l = 0; l < step->parameter_count; l++)
            uncertainty->blame[k][l] = own_noise[l] * pow(inverse[k][l], 2) / inverse[k][k];
    }
}

static void discount_false_shares(const Step *step, Uncertainty *uncertainty) {

    for (int k = 0; k < step->parameter_count; k++) {
        const double factor = 1 / (1 - uncertainty_shrinkage(uncertainty, step, k));
        for (int l = 0; l < step->unknown_count; l++) {
            uncertainty->from_data[k][l] *= factor;
            uncertainty->from_data[l][k] *= factor;
            uncertainty->from_noise[k][l] *= factor;
            uncertainty->from_noise[l][k] *= factor;
        }
    }
}

void fit_errors_find(const Step *step, Uncertainty *uncertainty) {
    const int size = step->unknown_count;
    Matrix inverse = {{0}};
    double slopes[MAX_UNKNOWNS], ridges[MAX_UNKNOWNS];
    memset(uncertainty, 0, sizeof *uncertainty);
    for (size_t i = 0; i < step->data->count; i++) {
        if (step->weighed[i].weight == 0) continue;
        find_slopes(step, i, slopes);
        add_outer_product(inverse, slopes, step->weighed[i].weight, size);
    }
    for (int k = 0; k < size; k++) inverse[k][k] += ridges[k] = RIDGE + 1e-13 * inverse[k][k];
    invert(inverse, size);
    for (int k = 0; k < size; k++) add_outer_product(uncertainty->from_data, inverse[k], ridges[k], size);
    for (size_t first = 0, end = 0; first < step->data->count; first = end) {
        end = fit_data_point_end(step->data, first);
        add_point(step, first, end, inverse, uncertainty);
    }
    find_false_shares(step, inverse, uncertainty);
    discount_false_shares(step, uncertainty);
}

/* The sum of the squared correlations between a point's weighted residuals, by way of its batches. */
static double shared_noise(const Step *step, size_t first, size_t end) {
    double sum = 0;
    for (int batch = 0; batch < SUMMARY_BATCHES && end - first > 1; batch++) {
        double products[SUMMARY_BATCHES] = {0};
        for (size_t i = first; i < end; i++) {
            const Prediction *prediction = &step->predictions[i];
            if (step->weighed[i].weight == 0 || prediction->variance == 0) continue;
            const double share = step->weighed[i].weight * step->weighed[i].noise_variance;
            const double factor = share / prediction->variance * prediction->noise[batch];
            for (int other = 0; other < SUMMARY_BATCHES; other++)
                products[other] += factor * prediction->noise[other];
            if (batch == 0) sum -= share * share;
        }
        for (int other = 0; other < SUMMARY_BATCHES; other++) sum += products[other] * products[other];
    }
    return sum;
}

/* About four standard deviations; the constant allows for the long tail that few degrees of freedom have. */
bool fit_errors_is_poor(const Step *step, double freedom) {
    double half_variance = freedom;
    if (step->chi_squared <= freedom + 9) return false;
    for (size_t first = 0, end = 0; first < step->data->count; first = end) {
        end = fit_data_point_end(step->data, first);
        half_variance += shared_noise(step, first, end);
    }
    return step->chi_squared > freedom + 9 + 4 * sqrt(2 * fmax(0, half_variance));
}
