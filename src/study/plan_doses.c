#include "study/plan_doses.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

/* In widths: beyond it the logistic function is 0 or 1 in a double. */
#define REACH 36.0

/* The factor within which a tet's dose is near the goal's. */
#define NEAR 1.25

enum { MOST_ROOT_STEPS = 100 };

static tetmc_status take_source(const DoseSample *sample, size_t source, GoalDoses *doses, tetmc_error *err) {
    if (!doses->per_watt) {
        doses->count = sample->count;
        TRY(memory_require((double)doses->count * (double)doses->sources * sizeof(float), NOWHERE, "the plan",
                           "use fewer sources, goals or tets", err));
        TRY(ALLOCATE(doses->volumes, doses->count, err));
        TRY(ALLOCATE(doses->doses, doses->count, err));
        TRY(ALLOCATE(doses->picks, 1, err));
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
    double least = 1;
    for (size_t tet = 0; tet < doses->count; tet++) least = fmin(least, fmax(doses->volumes[tet], 1e-9));
    doses->smooth_share = fmin(fmax(goal->share - least / 2, least / 2), 1 - least / 2);
    return TETMC_OK;
}

void goal_doses_free(GoalDoses *doses) {
    free(doses->volumes);
    free(doses->per_watt);
    free(doses->doses);
    free(doses->picks);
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

typedef struct {
    size_t count, seen;
    double volume, picked_volume;
} Band;

static int band_of(float dose, double level) { return (dose >= level / NEAR) + (dose > level * NEAR); }

/* Each band is thinned evenly, and keeps its volume. */
double goal_pick_tets(GoalDoses *doses, const double *powers) {
    const double level = goal_dose(doses, powers);
    struct Picks *picks = doses->picks;
    Band bands[3] = {0};
    for (size_t tet = 0; tet < doses->count; tet++) {
        Band *band = &bands[band_of(doses->doses[tet], level)];
        band->count++;
        band->volume += doses->volumes[tet];
    }
    picks->count = 0;
    for (size_t tet = 0; tet < doses->count; tet++) {
        Band *band = &bands[band_of(doses->doses[tet], level)];
        const size_t before = band->seen++ * MOST_PICKS / band->count;
        if (band->seen * MOST_PICKS / band->count == before) continue;
        picks->tets[picks->count++] = tet;
        band->picked_volume += doses->volumes[tet];
    }
    for (size_t i = 0; i < picks->count; i++) {
        const Band *band = &bands[band_of(doses->doses[picks->tets[i]], level)];
        picks->volumes[i] =
            (float)(doses->volumes[picks->tets[i]] * band->volume / fmax(band->picked_volume, DBL_MIN));
    }
    return level;
}

/* The part of a tet that is above `level`. */
static double part_above(double log_dose, double level, double width) {
    const double distance = (log_dose - level) / width;
    return distance > REACH ? 1 : distance < -REACH ? 0 : 1 / (1 + exp(-distance));
}

/* Newton's method from the level without smoothing, with bisection where it would leave the bracket. */
static double level_of_share(const struct Picks *picks, double share, double width) {
    double level = log(dose_quantile(picks->doses, picks->volumes, picks->count, share));
    double low = level - REACH * width, high = level + REACH * width, total = 0;
    for (size_t i = 0; i < picks->count; i++) total += picks->volumes[i];
    for (int step = 0; step < MOST_ROOT_STEPS; step++) {
        double excess = -share * total, slope = 0;
        for (size_t i = 0; i < picks->count; i++) {
            const double part = part_above(picks->logs[i], level, width);
            excess += picks->volumes[i] * part;
            slope += picks->volumes[i] * part * (1 - part) / width;
        }
        *(excess > 0 ? &low : &high) = level;
        const double next = level + excess / slope;
        if (fabs(next - level) < 1e-4 * width) return next;
        level = next > low && next < high ? next : (low + high) / 2;
    }
    return level;
}

double goal_smooth_log_dose(GoalDoses *doses, const double *powers, double width, double *slopes) {
    struct Picks *picks = doses->picks;
    for (size_t i = 0; i < picks->count; i++) {
        const double dose = fmin(fmax(tet_dose(doses, picks->tets[i], powers), FLT_MIN), FLT_MAX);
        picks->doses[i] = (float)dose;
        picks->logs[i] = log(dose);
    }
    const double level = level_of_share(picks, doses->smooth_share, width);
    if (!slopes) return level;
    /* The level moves as the tets near it do, on average. */
    double total = 0;
    memset(slopes, 0, doses->sources * sizeof *slopes);
    for (size_t i = 0; i < picks->count; i++) {
        const double part = part_above(picks->logs[i], level, width),
                     weight = picks->volumes[i] * part * (1 - part);
        const float *per_watt = doses->per_watt + picks->tets[i] * doses->sources;
        total += weight;
        for (size_t source = 0; weight > 0 && source < doses->sources; source++)
            slopes[source] += weight / picks->doses[i] * per_watt[source];
    }
    for (size_t source = 0; total > 0 && source < doses->sources; source++) slopes[source] /= total;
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
