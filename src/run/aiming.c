#include "run/aiming.h"

#include "base/memory.h"
#include "run/target_rules.h"

#include <string.h>

/* The same for all devices of a kind, however many there are. */
typedef struct {
    size_t most_cells;
    uint64_t first_pilot;  /* Photons of each pilot before the first stage. */
    uint64_t second_stage; /* Its first photon. */
    int stages;
} Schedule;

static const Schedule on_cpus = {1 << 18, 1 << 12, 1 << 16, 4}, on_gpus = {1 << 19, 1 << 18, 1 << 24, 3};

/* A probe has dozens of short runs, in which the usual pilots would take as long as the photons. */
static const Schedule brief_on_cpus = {1 << 16, 1 << 11, 1 << 17, 4},
                      brief_on_gpus = {1 << 17, 1 << 17, 1 << 24, 3};

enum { STAGE_GROWTH = 4, PHOTONS_PER_PILOT_PHOTON = 6, MOST_EXPLORATIONS = 12, MOST_FIRST_ROUNDS = 4 };

/* In tracks of photons that are absorbed whole; see targets_for_even_density. */
#define EXPLORING_EFFORT 6.0
#define MAP_EFFORT 16.0

/* The aimed walk takes longer over the same work, so it must promise this gain, and is beyond doubt with the
 * second. */
#define WORTHWHILE_GAIN 2.0
#define CERTAIN_GAIN 10.0

/* A variance is known well enough once so many photons' worth have fed it. */
#define ENOUGH_PHOTONS 40.0

/* Pilots end when a stage's leave more than this share of the time to a given error. */
#define STALLED 0.8

static tetmc_status set_up(Aiming *aiming, Tracer *job, const Schedule *schedule, tetmc_error *err) {
    TRY(pilots_create(job, schedule->most_cells, &aiming->pilots, err));
    const TargetGrid *grid = &aiming->pilots.grid;
    TRY(ALLOCATE(aiming->light, grid->cells, err));
    TRY(ALLOCATE(aiming->worth, grid->cells, err));

    for (int i = 0; i < grid->aim_count; i++) aiming->shares[i] = 1;
    return ALLOCATE(aiming->thresholds, target_grid_first_point(grid, grid->aim_count), err);
}

/* Whether the light that matters was about as expected. Where no photon came it has fallen far more. */
static bool is_explored(const TargetGrid *grid, const float *before, const float *now, const float *weights) {
    double volume = 0, fallen = 0;
    for (size_t i = 0; i < grid->cells && !grid->aim_count; i++) {
        volume += grid->tissue[i];
        fallen += now[i] < 0.1f * before[i] && weights[i] > LOWEST_TARGET ? grid->tissue[i] : 0;
    }
    for (int aim = 0; aim < grid->aim_count; aim++) {
        int32_t brightest = -1;
        for (size_t i = target_grid_first_point(grid, aim); i < grid->ends[aim]; i++) {
            const int32_t cell = target_grid_point_cell(grid, i);
            if (brightest < 0 || now[cell] > now[brightest]) brightest = cell;
        }
        if (brightest >= 0 && now[brightest] < 0.2f * before[brightest] && weights[brightest] > LOWEST_TARGET)
            return false;
    }
    return fallen <= 0.02 * volume;
}

static TargetView even_targets(Aiming *aiming, double effort) {
    Pilots *pilots = &aiming->pilots;
    const TargetView targets =
        targets_for_even_density(&pilots->grid, aiming->light, effort, pilots->weights);
    targets_flatten(&pilots->grid, aiming->restraint.even, pilots->weights);
    return targets;
}

/* Each pilot reaches some decades farther than the last, from the edge of what that one found. */
static tetmc_status explore(Aiming *aiming, uint64_t photons, tetmc_error *err) {
    const TargetGrid *grid = &aiming->pilots.grid;
    float *before = aiming->worth;
    Flight flight = {.photons = photons,
                     .targets = targets_for_roulette(grid, 1 / TARGET_SLACK, aiming->pilots.weights),
                     .fluence = aiming->light,
                     .restraint = &aiming->restraint.even};
    for (size_t i = 0; i < grid->cells; i++) aiming->light[i] = usual_weight(grid, i);
    for (int i = 0; i < MOST_EXPLORATIONS && !aiming->pilots.stopped; i++) {
        memcpy(before, aiming->light, grid->cells * sizeof *before);
        TRY(pilot_fly(&aiming->pilots, flight, &(Findings){0}, err));
        if (i > 0 && is_explored(grid, before, aiming->light, aiming->pilots.weights)) break;
        /* A pilot that overran has since found what it ran into. */
        aiming->restraint.even -= aiming->restraint.even > 0;
        flight.targets = even_targets(aiming, EXPLORING_EFFORT);
    }
    return TETMC_OK;
}

/* Each aim gets its share of the photons, and its points by the light that they get. With weights that go as
 * one over that light, an aim then shines evenly, and by one over its reading (FW-CADIS; Wagner, Peplow and
 * Mosher 2014). */
static void share_points(Aiming *aiming, int colour) {
    const TargetGrid *grid = &aiming->pilots.grid;
    const int count = grid->aim_count / grid->colours, from = colour * count, to = from + count;
    double all_shares = 0, done = 0;
    for (int aim = from; aim < to; aim++)
        all_shares += grid->ends[aim] > target_grid_first_point(grid, aim) ? aiming->shares[aim] : 0;
    for (int aim = from; aim < to; aim++) {
        const size_t first = target_grid_first_point(grid, aim);
        double light = 0;
        for (size_t i = first; i < grid->ends[aim]; i++)
            light += aiming->light[target_grid_point_cell(grid, i)];
        for (size_t i = first; i < grid->ends[aim]; i++) {
            done += aiming->shares[aim] / all_shares * aiming->light[target_grid_point_cell(grid, i)] / light;
            aiming->thresholds[i] = (uint32_t)fmin(done * 0x1p32, UINT32_MAX);
        }
    }
    aiming->thresholds[grid->ends[to - 1] - 1] = UINT32_MAX;
}

static tetmc_status find_worth(Aiming *aiming, uint64_t photons, tetmc_error *err) {
    const TargetGrid *grid = &aiming->pilots.grid;
    const Flight flight = {photons, targets_towards_sources(grid, aiming->light, aiming->pilots.weights),
                           aiming->thresholds, aiming->worth, &aiming->restraint.backward};
    Findings findings = {0};
    targets_flatten(grid, aiming->restraint.backward, aiming->pilots.weights);
    /* The first guess has the backward photons equally dense everywhere. */
    if (aiming->round_count++ == 0)
        memcpy(aiming->worth, aiming->pilots.weights, grid->cells * sizeof *aiming->worth);
    for (int colour = 0; colour < grid->colours; colour++) share_points(aiming, colour);
    TRY(pilot_fly(&aiming->pilots, flight, &findings, err));
    /* The pilot's hits have been used, so there is room. */
    float *worth = aiming->wants_byways ? aiming->pilots.hits : aiming->worth;
    if (aiming->wants_byways) worth_raise_byways(grid, aiming->light, aiming->worth, worth);
    /* A photon's way to an aim is as long as its way back. */
    aiming->targets = findings.track > 0 ? targets_towards_aims(grid, aiming->light, worth,
                                                                3 * findings.track, aiming->pilots.weights)
                                         : (TargetView){0};
    targets_flatten(grid, aiming->restraint.forward, aiming->pilots.weights);
    return TETMC_OK;
}

/* The aims that lag get more of the next stage. */
static void balance_shares(Aiming *aiming, const Findings *findings, uint64_t photons) {
    const int count = aiming->pilots.grid.aim_count;
    double mean = 0;
    for (int i = 0; i < count; i++) mean += findings->variances[i] / count;
    for (int i = 0; i < count; i++)
        if (findings->variances[i] * ENOUGH_PHOTONS < 4.0 * (double)photons && mean > 0)
            aiming->shares[i] *= fmax(0.25, fmin(4, findings->variances[i] / mean));
}

static double worst_variance(const Aiming *aiming, const Findings *findings) {
    double worst = 0;
    for (int i = 0; i < aiming->pilots.grid.aim_count; i++) worst = fmax(worst, findings->variances[i]);
    return worst;
}

/* Settles it once the least gain of any aim is clearly large, or is small and well measured. */
static bool aiming_pays(Aiming *aiming, const Findings *plain, uint64_t photons) {
    const double worst_plain = worst_variance(aiming, plain);
    const double gain = aiming->cost > 0 ? worst_plain * plain->work / aiming->cost : 0;
    const bool is_measured = worst_plain * ENOUGH_PHOTONS < (double)photons;
    aiming->is_settled = gain >= CERTAIN_GAIN || (is_measured && gain < 0.5 * WORTHWHILE_GAIN);
    return gain >= WORTHWHILE_GAIN || worst_plain * 4 > (double)photons;
}

/* One round: a pilot backwards from the aims, and a trial of the targets that it gives. `fed` gets the
 * effective number of the trial's photons at the worst aim, and is left alone without a trial. */
static tetmc_status aim_at_readings(Aiming *aiming, uint64_t photons, bool is_last, double *fed,
                                    tetmc_error *err) {
    Pilots *pilots = &aiming->pilots;
    const TargetGrid *grid = &pilots->grid;
    const uint64_t trial = aiming->stage_count ? photons / 2 : photons;
    Findings plain = {0}, aimed = {0};
    if (!grid->ends[grid->aim_count - 1] || (aiming->is_settled && !aiming->targets.weights)) return TETMC_OK;
    aiming->is_settled |= aiming->is_brief;
    if (!aiming->is_settled)
        TRY(pilot_fly(pilots,
                      (Flight){.photons = trial,
                               .targets = targets_for_roulette(grid, pilots->scene.view.roulette,
                                                               aiming->pilots.weights)},
                      &plain, err));
    TRY(find_worth(aiming, photons, err));
    if (!aiming->targets.weights || (is_last && aiming->is_settled)) return TETMC_OK;
    TRY(pilot_fly(pilots, (Flight){trial, aiming->targets, NULL, aiming->light, &aiming->restraint.forward},
                  &aimed, err));
    balance_shares(aiming, &aimed, trial);
    const double variance = worst_variance(aiming, &aimed), cost_before = aiming->cost;
    *fed = (double)trial / variance;
    aiming->cost = variance * aimed.work;
    if (!aiming->is_settled && !aiming_pays(aiming, &plain, trial)) aiming->targets = (TargetView){0};
    aiming->is_final = aiming->stage_count && aiming->is_settled && *fed > 2 * ENOUGH_PHOTONS &&
                       aiming->cost > STALLED * cost_before;
    return TETMC_OK;
}

/* The first stage goes on until its trial reaches the aims, since a short run has no other. */
static tetmc_status run_rounds(Aiming *aiming, uint64_t photons, bool is_last, tetmc_error *err) {
    double fed;
    do {
        fed = INFINITY;
        TRY(aim_at_readings(aiming, photons, is_last, &fed, err));
    } while (fed < ENOUGH_PHOTONS && !aiming->stage_count && aiming->round_count < MOST_FIRST_ROUNDS);
    return TETMC_OK;
}

static tetmc_status aim_at_map(Aiming *aiming, uint64_t photons, tetmc_error *err) {
    if (aiming->stage_count)
        TRY(pilot_fly(&aiming->pilots,
                      (Flight){photons, aiming->targets, NULL, aiming->light, &aiming->restraint.even},
                      &(Findings){0}, err));
    aiming->targets = even_targets(aiming, MAP_EFFORT);
    return TETMC_OK;
}

static tetmc_status begin_stage(Aiming *aiming, Tracer *job, const Schedule *schedule, tetmc_error *err) {
    const bool is_first = aiming->stage_count == 0, is_last = aiming->stage_count + 1 == schedule->stages;
    const uint64_t photons = is_first ? schedule->first_pilot : aiming->next_stage / PHOTONS_PER_PILOT_PHOTON;
    if (is_first) TRY(set_up(aiming, job, schedule, err));
    if (is_first) TRY(explore(aiming, photons, err));
    TRY(aiming->pilots.grid.aim_count ? run_rounds(aiming, photons, is_last, err)
                                      : aim_at_map(aiming, photons, err));
    const bool gives_up = aiming->is_settled && !aiming->targets.weights;
    aiming->next_stage = is_last || gives_up || aiming->is_final ? UINT64_MAX
                         : is_first                              ? schedule->second_stage
                                                                 : STAGE_GROWTH * aiming->next_stage;
    aiming->stage_count++;
    return TETMC_OK;
}

tetmc_status aiming_advance(Aiming *aiming, Tracer *job, Scene *scene, tetmc_error *err) {
    const bool gpus = aiming->is_on_gpus;
    const Schedule *schedule =
        aiming->is_brief ? (gpus ? &brief_on_gpus : &brief_on_cpus) : (gpus ? &on_gpus : &on_cpus);
    tracer_start_pilots(job);
    while (aiming->next_stage <= job->done && !aiming->pilots.stopped)
        TRY(begin_stage(aiming, job, schedule, err));
    /* Half-made targets are of no use, and the job is about to end. */
    if (aiming->pilots.stopped) aiming->next_stage = UINT64_MAX;
    scene_aim(scene, &aiming->pilots.grid,
              aiming->targets.weights && !aiming->pilots.stopped ? &aiming->targets : NULL);
    return tracer_clock_pilots(job, err);
}

void aiming_free(Aiming *aiming) {
    pilots_free(&aiming->pilots);
    free(aiming->light);
    free(aiming->worth);

    free(aiming->thresholds);
    *aiming = (Aiming){0};
}
