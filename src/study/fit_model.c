#include "study/fit_model.h"

#include "base/memory.h"
#include "scene/optics.h"

/* The data of one point. */
typedef struct {
    FitRuns *runs;
    Trial *trial;
    const Datum *data;
    Prediction *predictions;
    size_t count;
    RunRequest request;
    size_t property_count; /* PROPERTY_COUNT for each region, in the order of LinearReading.derivatives. */
    double *chain;         /* [parameter][property]: the properties' slopes by the positions. */
    Linearised readings[2];
} PointModel;

static double shifted_value(const PointModel *model, int k, double step) {
    const Parameter *parameter = &model->runs->parameters->items[k];
    const Spacing spacing = model->trial->spacings[k];
    const double value = spacing_value(spacing, spacing_position(spacing, model->trial->values[k]) + step);
    return fmin(parameter->high, fmax(parameter->low, value));
}

static tetmc_status add_properties(const PointModel *model, const double *values, double factor, double *sums,
                                   tetmc_error *err) {
    Settings settings;
    const tetmc_status status =
        fit_runs_settings(model->runs, model->request.point, values, NULL, &settings, err);
    if (status == TETMC_OK) regions_add_properties(&settings, factor, sums);
    settings_free(&settings);
    return status;
}

/* From the settings at nearby values, which takes no knowledge of what the key means. */
static tetmc_status find_chain(PointModel *model, int k, tetmc_error *err) {
    const Spacing spacing = model->trial->spacings[k];
    const double above = shifted_value(model, k, 1e-5), below = shifted_value(model, k, -1e-5);
    double *chain = model->chain + (size_t)k * model->property_count, values[MAX_PARAMETERS];
    memcpy(values, model->trial->values, sizeof values);
    values[k] = above;
    TRY(add_properties(model, values, 1, chain, err));
    values[k] = below;
    TRY(add_properties(model, values, -1, chain, err));
    for (size_t i = 0; i < model->property_count; i++) {
        chain[i] /= spacing_position(spacing, above) - spacing_position(spacing, below);
        if (chain[i] != 0) model->request.derivatives |= 1U << (i / (model->property_count / PROPERTY_COUNT));
    }
    return TETMC_OK;
}

static double sum_terms(const Datum *datum, const Linearised *readings, double *noise) {
    double value = 0;
    memset(noise, 0, SUMMARY_BATCHES * sizeof *noise);
    for (const Term *term = datum->terms; term < datum->terms + datum->term_count; term++) {
        const LinearReading *reading = &readings->readings[term->reading];
        value += term->weight * reading->estimate.value;
        for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
            noise[batch] += term->weight * reading->noise[batch];
    }
    return value;
}

/* The photons of a time bin have nearly one path length, so the noise of its derivative by mua is mostly that
 * of its value. That part scales all slopes of the datum alike, and misleads no one. */
static double derivative_variance(const Datum *datum, const LinearReading *reading, Estimate derivative) {
    const double shared = datum->kind->is_timed ? derivative.value * relative_error(reading->estimate) : 0;
    return fabs(derivative.error * derivative.error - shared * shared);
}

/* The noise of the derivatives is taken as independent between properties, and between the bins of a curve.
 */
static void add_chained_slopes(const PointModel *model, const Datum *datum, Prediction *prediction) {
    const int count = model->runs->parameters->count;
    for (size_t property = 0; property < model->property_count; property++) {
        double chain[MAX_PARAMETERS], derivative = 0, variance = 0;
        bool matters = false;
        for (int k = 0; k < count; k++)
            matters |= (chain[k] = model->chain[(size_t)k * model->property_count + property]) != 0;
        for (const Term *term = datum->terms; matters && term < datum->terms + datum->term_count; term++) {
            const LinearReading *reading = &model->readings[0].readings[term->reading];
            const Estimate estimate = reading->derivatives[property];
            derivative += term->weight * estimate.value;
            variance += pow(term->weight, 2) * derivative_variance(datum, reading, estimate);
        }
        for (int k = 0; k < count; k++) {
            if (chain[k] == 0) continue;
            model->trial->is_differenced[k] |= !isfinite(derivative + variance);
            prediction->slopes[k] += chain[k] * derivative;
            for (int l = 0; l < count; l++)
                if (chain[l] != 0) prediction->slope_covariance[k][l] += chain[k] * chain[l] * variance;
        }
    }
}

static void take_values(const PointModel *model) {
    for (size_t i = 0; i < model->count; i++) {
        Prediction *prediction = &model->predictions[i];
        if (!model->trial->keeps_slopes) *prediction = (Prediction){0};
        prediction->variance = 0;
        prediction->value = sum_terms(&model->data[i], &model->readings[0], prediction->noise);
        for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
            prediction->variance += pow(prediction->noise[batch], 2);
        prediction->is_fed = prediction->value != 0 && isfinite(prediction->value + prediction->variance);
        for (int k = 0; k < MAX_PARAMETERS; k++) prediction->is_fed &= isfinite(prediction->slopes[k]);
        if (prediction->is_fed && !model->trial->keeps_slopes)
            add_chained_slopes(model, &model->data[i], prediction);
    }
}

/* The two runs have the same random numbers, so their noise largely cancels, batch by batch. Light that was
 * measured well is differenced in logarithms, in which it is nearly linear. */
static void take_difference(const PointModel *model, size_t i, int k, double span) {
    const Datum *datum = &model->data[i];
    Prediction *prediction = &model->predictions[i];
    double noise[2][SUMMARY_BATCHES], values[2], factors[2] = {1, 1}, variance = 0;
    bool is_clear = datum->kind->is_light;
    for (int side = 0; side < 2; side++) {
        values[side] = sum_terms(datum, &model->readings[side], noise[side]);
        double squares = 0;
        for (int batch = 0; batch < SUMMARY_BATCHES; batch++) squares += pow(noise[side][batch], 2);
        is_clear = is_clear && values[side] > 4 * sqrt(squares);
    }
    double change = values[1] - values[0];
    if (datum->kind->period > 0) change = remainder(change, datum->kind->period);
    if (is_clear) change = prediction->value * log(values[1] / values[0]);
    for (int side = 0; side < 2 && is_clear; side++) factors[side] = prediction->value / values[side];
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
        variance += pow(factors[1] * noise[1][batch] - factors[0] * noise[0][batch], 2);
    for (int l = 0; l < MAX_PARAMETERS; l++)
        prediction->slope_covariance[k][l] = prediction->slope_covariance[l][k] = 0;
    prediction->slopes[k] = change / span;
    prediction->slope_covariance[k][k] = variance / (span * span);
    prediction->is_fed &= isfinite(change + variance);
}

static tetmc_status run(PointModel *model, const RunRequest *request, int slot, tetmc_error *err) {
    linearised_free(&model->readings[slot]);
    if (!model->runs->interrupted) TRY(fit_runs_run(model->runs, request, &model->readings[slot], NULL, err));
    model->request.portion.before =
        fmin(1 - request->portion.share, request->portion.before + request->portion.share);
    return TETMC_OK;
}

/* Central, unless a bound is in the way. A refractive index changes the light much faster than other keys. */
static tetmc_status run_differences(PointModel *model, int k, tetmc_error *err) {
    const double step = model->runs->parameters->items[k].option->lowest >= 1 ? 0.03 : 0.15;
    double positions[2];
    for (int side = 0; side < 2; side++) {
        RunRequest request = model->request;
        request.derivatives = 0;
        request.share = model->trial->difference_photons / model->runs->most_photons;
        request.portion.share *= model->trial->difference_photons / model->trial->photons;
        request.portion.share = fmin(request.portion.share, 1 - request.portion.before);
        request.values[k] = shifted_value(model, k, side ? step : -step);
        positions[side] = spacing_position(model->trial->spacings[k], request.values[k]);
        TRY(run(model, &request, side, err));
    }
    for (size_t i = 0; i < model->count && !model->runs->interrupted; i++)
        take_difference(model, i, k, positions[1] - positions[0]);
    return TETMC_OK;
}

static tetmc_status predict_point(PointModel *model, tetmc_error *err) {
    const int count = model->trial->keeps_slopes ? 0 : model->runs->parameters->count;
    memset(model->chain, 0, (size_t)count * model->property_count * sizeof *model->chain);
    model->request.point = model->data->point;
    model->request.derivatives = 0;
    for (int k = 0; k < count; k++)
        if (!model->trial->is_differenced[k]) TRY(find_chain(model, k, err));
    TRY(run(model, &model->request, 0, err));
    if (model->runs->interrupted) return TETMC_OK;
    take_values(model);
    for (int k = 0; k < count; k++)
        if (model->trial->is_differenced[k]) TRY(run_differences(model, k, err));
    return TETMC_OK;
}

/* The share of an iteration's photons that one of its main runs has. */
static double share_of_run(const FitData *data, const Trial *trial) {
    double points = 0, runs = 1;
    for (size_t first = 0; first < data->count; first = fit_data_point_end(data, first)) points++;
    for (int k = 0; k < MAX_PARAMETERS && !trial->keeps_slopes; k++)
        runs += trial->is_differenced[k] * 2 * trial->difference_photons / trial->photons;
    return 1 / (points * runs);
}

tetmc_status fit_model_predict(FitRuns *runs, const FitData *data, Trial *trial, Prediction *predictions,
                               tetmc_error *err) {
    PointModel model = {
        .runs = runs,
        .trial = trial,
        .request = {.share = trial->photons / runs->most_photons, .portion = {0, share_of_run(data, trial)}},
        .property_count = PROPERTY_COUNT * (size_t)runs->engine->geometry.mesh->region_count};
    memcpy(model.request.values, trial->values, sizeof trial->values);
    json_array_clear(runs->warnings);
    tetmc_status status = ALLOCATE(model.chain, MAX_PARAMETERS * model.property_count, err);
    for (size_t first = 0; first < data->count && status == TETMC_OK && !runs->interrupted;
         first += model.count) {
        model.data = data->items + first;
        model.predictions = predictions + first;
        model.count = fit_data_point_end(data, first) - first;
        status = predict_point(&model, err);
    }
    linearised_free(&model.readings[0]);
    linearised_free(&model.readings[1]);
    free(model.chain);
    return status;
}
