#include "study/plan_doses.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

/* In widths: beyond it the logistic function is 0 or 1 in a double. */
#define REACH 36.0

enum { MOST_ROOT_STEPS = 100 };

static tetmc_status take_source(const DoseSample *sample, size_t source, GoalDoses *doses, tetmc_error *err) {
    if (!doses->per_watt) {
        doses->count = sample->count;
        TRY(memory_require((double)doses->count * (double)doses->sources * sizeof(float), NOWHERE, "the plan",
                           "use fewer sources, goals or tets", err));
        TRY(ALLOCATE(doses->volumes, doses->count, err));
        TRY(ALLOCATE(doses->doses, doses->count, err));
        TRY(ALLOCATE(doses->logs, doses->count, err));
        TRY(ALLOCATE(doses->per_watt, doses->count * doses->sources, err));
        memcpy(doses->volumes, sample->volumes, doses->count * sizeof *doses->volumes);
    }
    for (size_t tet = 0; tet < doses->count; tet++)
        doses->per_watt[tet * doses->sources + source] = sample->doses[tet];
    return TETMC_OK;
}

tetmc_status goal_doses_create(const Outcome *outcome, const Goal *goal, GoalDoses *doses, tetmc_error *err) {
    *doses = (GoalDoses){.sources = (size_t)outcome->harvest->settings->source_count, .share = goal->share};
    for (size_t source = 0; source < doses->sources; source++) {
        double powers[MAX_SOURCES] = {0};
        powers[source] = 1;
        DoseSample sample;
        tetmc_status status = dose_sample_of_batches(outcome, goal->region, powers, &sample, err);
        if (status == TETMC_OK) status = take_source(&sample, source, doses, err);
        dose_sample_free(&sample);
        TRY(status);
    }
    double least = 1, total = 0;
    for (size_t tet = 0; tet < doses->count; tet++) {
        least = fmin(least, fmax(doses->volumes[tet], 1e-9));
        total += doses->volumes[tet];
    }
    doses->smooth_share = total * fmin(fmax(goal->share - least / 2, least / 2), 1 - least / 2);
    return TETMC_OK;
}

void goal_doses_free(GoalDoses *doses) {
    free(doses->volumes);
    free(doses->per_watt);
    free(doses->doses);
    free(doses->logs);
    *doses = (GoalDoses){0};
}

static double tet_dose(const GoalDoses *doses, size_t tet, const double *powers) {
    double dose = 0;
    for (size_t i = 0; i < doses->sources; i++) dose += doses->per_watt[tet * doses->sources + i] * powers[i];
    return dose;
}

double goal_dose(GoalDoses *doses, const double *powers) {
    for (size_t tet = 0; tet < doses->count; tet++) doses->doses[tet] = (float)tet_dose(doses, tet, powers);
    return dose_quantile(doses->doses, doses->volumes, doses->count, doses->share);
}

/* The part of a tet that is above `level`. */
static double part_above(const GoalDoses *doses, size_t tet, double level, double width) {
    const double distance = (doses->logs[tet] - level) / width;
    return distance > REACH ? 1 : distance < -REACH ? 0 : 1 / (1 + exp(-distance));
}

/* Newton's method from `level`, with bisection where it would leave the bracket. */
static double level_of_share(const GoalDoses *doses, double level, double width) {
    double low = level - REACH * width, high = level + REACH * width;
    for (int step = 0; step < MOST_ROOT_STEPS; step++) {
        double excess = -doses->smooth_share, slope = 0;
        for (size_t tet = 0; tet < doses->count; tet++) {
            const double part = part_above(doses, tet, level, width);
            excess += doses->volumes[tet] * part;
            slope += doses->volumes[tet] * part * (1 - part) / width;
        }
        *(excess > 0 ? &low : &high) = level;
        const double next = level + excess / slope;
        if (fabs(next - level) < 1e-6 * width) return next;
        level = next > low && next < high ? next : (low + high) / 2;
    }
    return level;
}

double goal_smooth_log_dose(GoalDoses *doses, const double *powers, double width, double *slopes) {
#pragma omp parallel for if (doses->count > 50000)
    for (size_t tet = 0; tet < doses->count; tet++) {
        const double dose = fmax(tet_dose(doses, tet, powers), FLT_MIN);
        doses->doses[tet] = (float)fmin(dose, FLT_MAX);
        doses->logs[tet] = log(dose);
    }
    const double start = dose_quantile(doses->doses, doses->volumes, doses->count, doses->smooth_share);
    const double level = level_of_share(doses, log(start), width);
    if (!slopes) return level;
    /* The level moves as the tets near it do, on average. */
    double total = 0;
    memset(slopes, 0, doses->sources * sizeof *slopes);
    for (size_t tet = 0; tet < doses->count; tet++) {
        const double part = part_above(doses, tet, level, width),
                     weight = doses->volumes[tet] * part * (1 - part);
        total += weight;
        for (size_t i = 0; weight > 0 && i < doses->sources; i++)
            slopes[i] += weight * doses->per_watt[tet * doses->sources + i] / doses->doses[tet];
    }
    for (size_t i = 0; total > 0 && i < doses->sources; i++) slopes[i] /= total;
    return level;
}

tetmc_status goal_readings(const Outcome *outcome, const Goal *goal, const double *powers,
                           DoseReadings *readings, tetmc_error *err) {
    DoseSample sample;
    tetmc_status status = dose_sample_of_batches(outcome, goal->region, powers, &sample, err);
    if (status == TETMC_OK) status = dose_readings(&sample, goal->dose, goal->share, readings, err);
    dose_sample_free(&sample);
    return status;
}
