#include "run/tracer.h"

#include "base/clock.h"
#include "base/guest.h"
#include "run/team.h"

/* Short enough for the progress bar and for Ctrl-C. A round's size has no effect on the result. */
#define ROUND_SECONDS 0.2
#define ROUND_GROWTH 8.0

static bool asked_to_stop(const Tracer *tracer, double progress) {
    const tetmc_engine_options *options = &tracer->engine->options;
    const double done =
        fmin(1, fmax(progress, (double)tracer->done / (double)tracer->scene->settings->run.photons));
    HOST_SCOPE();
    return options->progress &&
           !options->progress(options->progress_user, tracer->portion.before + tracer->portion.share * done);
}

tetmc_status tracer_begin(Tracer *tracer, tetmc_error *err) {
    tetmc_engine *engine = tracer->engine;
    TRY(engine_wait(engine, err));
    TRY(engine->backend->begin(engine->backend, tracer->scene, tracer->harvest, err));
    uint64_t first_round = engine->backend->first_round, stops = asked_to_stop(tracer, 0);
    TRY(team_sum(&engine->team, &first_round, 1, err));
    TRY(team_sum(&engine->team, &stops, 1, err));
    tracer->round_size = first_round / tracer->scene->view.walk_count + 1;
    tracer->interrupted = stops > 0;
    return TETMC_OK;
}

static tetmc_status trace_own_share(const Tracer *tracer, uint64_t count, tetmc_error *err) {
    const tetmc_team *team = &tracer->engine->team;
    Backend *backend = tracer->engine->backend;
    const uint64_t rank = (uint64_t)team->rank, ranks = (uint64_t)team->size,
                   end = count * (rank + 1) / ranks;
    for (uint64_t first = count * rank / ranks; first < end; first += backend->round_limit)
        TRY(backend->trace(
            backend, tracer->done + first,
            end - first < backend->round_limit ? (uint32_t)(end - first) : backend->round_limit, err));
    return TETMC_OK;
}

/* Waits for all ranks, and gives them one clock and one wish to stop, so that they decide alike. */
static tetmc_status agree(Tracer *tracer, double began, bool stop, double *seconds, tetmc_error *err) {
    const tetmc_team *team = &tracer->engine->team;
    uint64_t stops = stop;
    TRY(team_sum(team, &stops, 1, err));
    uint64_t nanoseconds = team->rank == 0 ? (uint64_t)(1e9 * (clock_seconds() - began)) : 0;
    TRY(team_sum(team, &nanoseconds, 1, err));
    tracer->interrupted |= stops > 0;
    *seconds = 1e-9 * (double)nanoseconds;
    tracer->seconds += *seconds;
    return TETMC_OK;
}

tetmc_status tracer_advance(Tracer *tracer, uint64_t goal, double progress, tetmc_error *err) {
    const uint64_t count =
        goal - tracer->done < tracer->round_size ? goal - tracer->done : tracer->round_size;
    const double began = clock_seconds();
    TRY(trace_own_share(tracer, count, err));
    tracer->done += count;
    double seconds = 0;
    TRY(agree(tracer, began, asked_to_stop(tracer, progress), &seconds, err));
    if (count == tracer->round_size)
        tracer->round_size =
            (uint64_t)ceil((double)count * fmax(0.5, fmin(ROUND_GROWTH, ROUND_SECONDS / seconds)));
    return TETMC_OK;
}

tetmc_status tracer_gather(Tracer *tracer, bool with_maps, tetmc_error *err) {
    Backend *backend = tracer->engine->backend;
    const tetmc_team *team = &tracer->engine->team;
    double began = clock_seconds(), seconds = 0;
    TRY(backend->finish(backend, err));
    TRY(agree(tracer, began, false, &seconds, err));
    began = clock_seconds();
    for (StoreId id = 0; id < (with_maps ? STORES : STORE_MAPS); id++) {
        TRY(backend->collect(backend, id, err));
        TRY(team_gather_store(team, &tracer->harvest->stores[id], err));
    }
    if (tracer->scene->saves_photons) TRY(team_gather_records(team, tracer->harvest, err));
    tracer->collect_seconds += clock_seconds() - began;
    return TETMC_OK;
}
