#include "run/target_rules.h"

/* A photon that roulette has made heavier than this would seldom be seen at all, and the errors of the
 * readings that the run is not aimed at would be too small. */
#define HIGHEST_TARGET 1024.0f

/* The share of the work that may go to places that hardly matter, so that weights stay low. */
#define WASTED_SHARE 0.15

#define MOST_RAISE 4.0

/* What launching a photon costs, in cells of track. */
#define LAUNCH_TRACK 1.0

static TargetView view_of(const TargetGrid *grid, float *weights, float highest) {
    float lowest = highest;
    for (size_t i = 0; i < grid->cells; i++) {
        weights[i] = lesser(greater(weights[i], LOWEST_TARGET), highest);
        lowest = lesser(lowest, weights[i]);
    }
    TargetView view = grid->view;
    view.weights = weights;
    /* A lineage has about one waiting split for each halving of its weight. */
    view.most_depth = 24 + (uint32_t)(1.5f * binary_log(highest / lowest));
    return view;
}

TargetView targets_for_roulette(const TargetGrid *grid, float weight, float *weights) {
    TargetView view = grid->view;
    for (size_t i = 0; i < grid->cells; i++)
        weights[i] = greater(TARGET_SLACK * weight * usual_weight(grid, i), FAINTEST_WEIGHT);
    view.weights = weights;
    return view;
}

/* Sums over cells, by the power of two of a key. */
enum { OCTAVES = 256 };
typedef struct {
    double volume[OCTAVES], track[OCTAVES],
        keyed[OCTAVES]; /* Of tissue, times the light, and times the key too. */
    double all_track, all_keyed;
} Octaves;

static double octave_floor(int octave) { return ldexp(1, octave - 127); }

static Octaves octaves_of(const TargetGrid *grid, const float *light, const float *key) {
    Octaves sums = {0};
    for (size_t i = 0; i < grid->cells; i++) {
        const uint32_t octave = float_to_bits(key[i]) >> 23;
        const double track = (double)grid->tissue[i] * light[i];
        sums.volume[octave] += grid->tissue[i];
        sums.track[octave] += track;
        sums.keyed[octave] += track * key[i];
    }
    for (int i = 0; i < OCTAVES; i++) {
        sums.all_track += sums.track[i];
        sums.all_keyed += sums.keyed[i];
    }
    return sums;
}

/* A photon looks for its target up to so many cells from where a pilot counted it. Where light ends sharply,
 * at a beam's edge or at time.stop, it would see a place that it never reaches, and be split without bound.
 */
enum { LOOK_CELLS = 2 };
#define STEEPEST_DROP 16.0f

/* Gives each cell the greatest value within LOOK_CELLS of it along an axis. */
static void spread_along(const TargetGrid *grid, int axis, float *values) {
    const size_t length = (size_t)grid->size[axis];
    size_t stride = 1;
    for (int k = 0; k < axis; k++) stride *= (size_t)grid->size[k];
    for (size_t block = 0; block < grid->cells; block += stride * length)
        for (int step = 0; step < LOOK_CELLS; step++) {
            float *own = values + block;
            const size_t count = stride * (length - 1);
            for (size_t i = 0; i < count; i++) own[i] = greater(own[i], own[i + stride]);
            for (size_t i = count; i-- > 0;) own[i + stride] = greater(own[i + stride], own[i]);
        }
}

TargetView targets_for_even_density(const TargetGrid *grid, const float *light, double effort,
                                    float *weights) {
    const Octaves sums = octaves_of(grid, light, light);
    /* The fluence under which weights start to fall is raised while that is affordable, and while most light
     * is brighter. */
    double fainter_volume = 0, fainter_track = 0, knee = octave_floor(1);
    for (int i = 1; i + 1 < OCTAVES && fainter_track < 0.5 * sums.all_track; i++) {
        fainter_volume += sums.volume[i];
        fainter_track += sums.track[i];
        if (fainter_volume == 0) continue;
        knee = fmin(octave_floor(i + 1), ((effort - 1) * sums.all_track + fainter_track) / fainter_volume);
        if (knee < octave_floor(i + 1)) break;
    }
    for (size_t i = 0; i < grid->cells; i++) weights[i] = (float)fmin(light[i] / knee, 1);
    for (int axis = 0; axis < 3; axis++) spread_along(grid, axis, weights);
    for (size_t i = 0; i < grid->cells; i++)
        weights[i] = greater(weights[i] / STEEPEST_DROP, (float)fmin(light[i] / knee, 1));
    return view_of(grid, weights, 1);
}

/* Light starts with the target of its place, so the faintest of the aims sets the scale. */
TargetView targets_towards_sources(const TargetGrid *grid, const float *light, float *weights) {
    float faintest = INFINITY, brightest_source = 0;
    for (int aim = 0; aim < grid->aim_count; aim++) {
        const size_t first = target_grid_first_point(grid, aim);
        float brightest = 0;
        for (size_t i = first; i < grid->ends[aim]; i++)
            brightest = greater(brightest, light[target_grid_point_cell(grid, i)]);
        if (brightest > 0) faintest = lesser(faintest, brightest);
    }
    for (size_t i = 0; i < grid->source_count; i++)
        brightest_source = greater(brightest_source, field_at(grid, light, grid->sources[i]));
    faintest = greater(faintest, LOWEST_TARGET * brightest_source);
    for (size_t i = 0; i < grid->cells; i++) weights[i] = faintest / light[i];
    return view_of(grid, weights, HIGHEST_TARGET);
}

/* The least power of two at which holding the targets down wastes little. */
static float highest_target(const Octaves *sums, double scale) {
    float highest = 1;
    while (highest < HIGHEST_TARGET) {
        double wasted = 0;
        for (int i = 0; i < OCTAVES && octave_floor(i + 1) * highest <= scale; i++)
            wasted += sums->track[i] / highest - sums->keyed[i] / scale;
        if (wasted <= WASTED_SHARE * (sums->all_keyed / scale + LAUNCH_TRACK)) break;
        highest *= 2;
    }
    return highest;
}

TargetView targets_towards_aims(const TargetGrid *grid, const float *light, const float *worth,
                                double most_track, float *weights) {
    const Octaves sums = octaves_of(grid, light, worth);
    double at_sources = 0;
    float at_aims = 0;
    for (size_t i = 0; i < grid->source_count; i++)
        at_sources += field_at(grid, worth, grid->sources[i]) / (double)grid->source_count;
    for (size_t i = 0; i < grid->ends[grid->aim_count - 1]; i++)
        at_aims = greater(at_aims, worth[target_grid_point_cell(grid, i)]);
    /* So that the mean photon starts on its target. */
    const double scale = fmax(at_sources, sums.all_keyed / most_track);
    for (size_t i = 0; i < grid->cells; i++) {
        /* The excitation may be worth most in a dye, far from any aim. */
        const bool excites = i < (size_t)grid->view.first_emission;
        weights[i] =
            (float)fmin(scale / (excites ? worth[i] : lesser(worth[i], 2 * at_aims)), HIGHEST_TARGET);
    }
    return view_of(grid, weights, highest_target(&sums, scale));
}

/* Under the targets, the photons' density is light times worth. Below its usual value, which is its geometric
 * mean along their tracks, it then falls only as the root of that. */
void worth_raise_byways(const TargetGrid *grid, const float *light, const float *worth, float *raised) {
    double track = 0, octaves = 0;
    for (size_t i = 0; i < grid->cells; i++) {
        const double own = (double)grid->tissue[i] * light[i] * worth[i];
        track += own;
        octaves += own * (binary_log(light[i]) + binary_log(worth[i]));
    }
    /* Whole octaves, so that no library's rounding enters. */
    const double usual = track > 0 ? ldexp(1, (int)lround(octaves / track)) : 0;
    for (size_t i = 0; i < grid->cells; i++)
        raised[i] = worth[i] * (float)fmax(1, fmin(MOST_RAISE, sqrt(usual / ((double)light[i] * worth[i]))));
}

void targets_flatten(const TargetGrid *grid, int times, float *weights) {
    for (int time = 0; time < times; time++)
        for (size_t i = 0; i < grid->cells; i++) weights[i] = sqrtf(weights[i]);
}
