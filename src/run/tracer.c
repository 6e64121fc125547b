#include "run/tracer.h"

#include "base/clock.h"
#include "base/guest.h"
#include "run/team.h"

/* Short enough for the progress bar and for Ctrl-C. A round's size has no effect on the result. */
#define ROUND_SECONDS 0.2
#define AIMED_ROUND_SECONDS 0.4 /* Each ends with idle slots. */
#define ROUND_GROWTH 8.0

/* How long photons in flight get to end by themselves once the run must stop. */
#define GRACE_SECONDS 0.6

/* Of the whole call. */
static double share_done(const Tracer *tracer) {
    const double done =
        fmin(1, fmax(tracer->progress, (double)tracer->done / (double)tracer->scene->settings->run.photons));
    return tracer->portion.before + tracer->portion.share * done;
}

static bool host_says_stop(const Tracer *tracer) {
    const tetmc_engine_options *options = &tracer->engine->options;
    HOST_SCOPE();
    return options->progress && !options->progress(options->progress_user, share_done(tracer));
}

static bool asked_to_stop(Tracer *tracer) { return tracer->stop_asked |= host_says_stop(tracer); }

static bool must_cut(void *user) {
    Tracer *tracer = user;
    const double now = clock_seconds(), limit = tracer->scene->settings->run.time_limit;
    const bool due =
        asked_to_stop(tracer) || tracer->interrupted ||
        (limit > 0 && tracer->seconds + tracer->pilot_seconds + now - tracer->round_began >= limit);
    if (!due) return false;
    if (!tracer->stop_due_since) tracer->stop_due_since = now;
    return tracer->cutting = now - tracer->stop_due_since >= GRACE_SECONDS;
}

tetmc_status tracer_begin(Tracer *tracer, tetmc_error *err) {
    tetmc_engine *engine = tracer->engine;
    TRY(engine_wait(engine, err));
    engine->backend->watch = (Watch){must_cut, tracer};
    TRY(engine->backend->begin(engine->backend, tracer->scene, tracer->harvest, err));
    uint64_t first_round = engine->backend->first_round, stops = asked_to_stop(tracer);
    TRY(team_sum(&engine->team, &first_round, 1, err));
    TRY(team_sum(&engine->team, &stops, 1, err));
    tracer->round_size =
        first_round / (tracer->scene->view.walk_count + (uint64_t)tracer->scene->oct_load) + 1;
    tracer->interrupted |= stops > 0;
    return TETMC_OK;
}

static tetmc_status trace_own_share(const Tracer *tracer, uint64_t count, tetmc_error *err) {
    const tetmc_team *team = &tracer->engine->team;
    Backend *backend = tracer->engine->backend;
    const uint64_t rank = (uint64_t)team->rank, ranks = (uint64_t)team->size,
                   end = count * (rank + 1) / ranks;
    for (uint64_t first = count * rank / ranks; first < end; first += backend->round_limit)
        TRY(backend->trace(
            backend, tracer->first_number + tracer->done + first,
            end - first < backend->round_limit ? (uint32_t)(end - first) : backend->round_limit, err));
    return TETMC_OK;
}

/* By the clock of rank 0. */
static tetmc_status seconds_since(const tetmc_team *team, double began, double *seconds, tetmc_error *err) {
    uint64_t nanoseconds = team->rank == 0 ? (uint64_t)(1e9 * (clock_seconds() - began)) : 0;
    TRY(team_sum(team, &nanoseconds, 1, err));
    *seconds = 1e-9 * (double)nanoseconds;
    return TETMC_OK;
}

/* Waits for all ranks, and gives them one clock and one wish to stop, so that they decide alike. */
static tetmc_status agree(Tracer *tracer, double *seconds, tetmc_error *err) {
    const tetmc_team *team = &tracer->engine->team;
    uint64_t flags[] = {tracer->stop_asked, tracer->cutting};
    TRY(team_sum(team, flags, 2, err));
    TRY(seconds_since(team, tracer->round_began, seconds, err));
    tracer->interrupted |= flags[0] > 0;
    tracer->has_cut |= flags[1] > 0;

    tracer->seconds += *seconds;
    return TETMC_OK;
}

tetmc_status tracer_advance(Tracer *tracer, uint64_t goal, double progress, tetmc_error *err) {
    const uint64_t count =
        goal - tracer->done < tracer->round_size ? goal - tracer->done : tracer->round_size;
    tracer->round_began = clock_seconds();
    tracer->progress = progress;
    TRY(trace_own_share(tracer, count, err));
    tracer->done += count;
    double seconds = 0;
    asked_to_stop(tracer);
    TRY(agree(tracer, &seconds, err));
    const double wanted = tracer->scene->view.features & FEATURE_AIMED ? AIMED_ROUND_SECONDS : ROUND_SECONDS;
    if (count == tracer->round_size)
        tracer->round_size = (uint64_t)ceil((double)count * fmax(0.5, fmin(ROUND_GROWTH, wanted / seconds)));
    return TETMC_OK;
}

tetmc_status tracer_gather(Tracer *tracer, bool with_maps, tetmc_error *err) {
    Backend *backend = tracer->engine->backend;
    const tetmc_team *team = &tracer->engine->team;
    double seconds = 0;
    tracer->round_began = clock_seconds();
    TRY(backend->finish(backend, err));
    TRY(agree(tracer, &seconds, err));
    const double began = clock_seconds();
    for (StoreId id = 0; id < (with_maps ? STORES : STORE_MAPS); id++) {
        TRY(backend->collect(backend, id, err));
        TRY(team_gather_store(team, &tracer->harvest->stores[id], tracer->is_pilot, err));
    }
    TRY(team_share_loss(team, tracer->harvest, err));
    if (tracer->scene->saves_photons) TRY(team_gather_records(team, tracer->harvest, err));
    tracer->collect_seconds += clock_seconds() - began;
    return TETMC_OK;
}

void tracer_start_pilots(Tracer *job) { job->pilots_clocked = clock_seconds(); }

tetmc_status tracer_clock_pilots(Tracer *job, tetmc_error *err) {
    double seconds = 0;
    TRY(seconds_since(&job->engine->team, job->pilots_clocked, &seconds, err));
    job->pilot_seconds += seconds;
    tracer_start_pilots(job);
    return TETMC_OK;
}

Tracer tracer_for_pilot(const Tracer *job, const Scene *scene, Harvest *harvest, uint64_t first_number) {
    return (Tracer){.engine = job->engine,
                    .scene = scene,
                    .harvest = harvest,
                    .portion = {share_done(job), 0},
                    .first_number = first_number,
                    .is_pilot = true,
                    .pilot_seconds = job->seconds + job->pilot_seconds};
}
