#include "study/points.h"

#include "base/clock.h"
#include "base/guest.h"
#include "base/memory.h"
#include "config/config.h"
#include "config/probe_settings.h"
#include "result/review.h"
#include "run/job.h"
#include "run/job_files.h"
#include "run/precision.h"
#include "run/probe_run.h"
#include "run/team.h"
#include "study/point_groups.h"

/* Points share only within a window, which bounds the memory of a long sweep. */
enum { LONGEST_WINDOW = 2048, SHORTEST_WINDOW = 64 };
#define WINDOW_BYTES (32 * MEGABYTE)

/* A launch takes points until it has this many of a device's first rounds: some seconds' work, so that rows
 * keep coming and a broken sweep loses little. */
enum { LAUNCH_ROUNDS = 768 };

typedef struct {
    tetmc_engine *engine;
    const tetmc_points *points;
    size_t failed_point, finished;
    double load_seconds, launch_photons;
    bool interrupted;

    size_t window; /* Its most points. */
    size_t first;  /* The window's first point. */
    int count, reported;
    Settings settings[LONGEST_WINDOW];
    tetmc_summary *summaries[LONGEST_WINDOW];
    const Settings *chosen[LONGEST_WINDOW]; /* Those of one launch. */
    PointGroups groups;
} Sweep;

/* Settings take about a kilobyte for each section. */
static size_t window_for(const tetmc_points *points) {
    double bytes = 0;
    for (size_t i = 0; points->count && i < points->configs[0]->count; i++)
        bytes += points->configs[0]->statements[i]->option == SECTION_HEADER ? 1000 : 0;
    size_t window = LONGEST_WINDOW;
    while (window > SHORTEST_WINDOW && (double)window * bytes > WINDOW_BYTES) window /= 2;
    return window;
}

static void close_window(Sweep *sweep) {
    for (int i = 0; i < sweep->count; i++) {
        settings_free(&sweep->settings[i]);
        summary_free(sweep->summaries[i]);
        sweep->summaries[i] = NULL;
    }
    sweep->count = 0;
    point_groups_free(&sweep->groups);
}

static tetmc_status open_window(Sweep *sweep, size_t first, tetmc_error *err) {
    const tetmc_points *points = sweep->points;
    const size_t count = points->count - first < sweep->window ? points->count - first : sweep->window;
    close_window(sweep);
    sweep->first = first;
    sweep->reported = points->first > first ? (int)(points->first - first) : 0;
    for (size_t i = 0; i < count; i++) {
        sweep->failed_point = first + i;
        TRY(settings_for_mesh(points->configs[first + i], sweep->engine->geometry.mesh,
                              first + i == points->first ? &sweep->engine->options.log : NULL,
                              &sweep->settings[sweep->count++], err));
        if (points->outputs) TRY(settings_note_inputs(&sweep->settings[i], err));
    }
    return TETMC_OK;
}

static SceneRequest request_of(Sweep *sweep, const Launch *launch) {
    for (int i = 0; i < launch->count; i++)
        sweep->chosen[i] = &sweep->settings[sweep->groups.points[launch->first + i]];
    sweep->failed_point = sweep->first + (size_t)sweep->groups.points[launch->first];
    return (SceneRequest){sweep->chosen,
                          launch->count,
                          sweep->groups.walk_sizes + launch->first_walk,
                          launch->walk_count,
                          sweep->points->outputs || precision_needs_maps(sweep->chosen[0]) ? TALLY_ARRAYS : 0,
                          0};
}

static tetmc_status check_request(const Sweep *sweep, const SceneRequest *request, tetmc_error *err) {
    if (settings_have_probe(request->points[0]))
        return probe_vet(&sweep->engine->geometry, request->points[0], err);
    Scene scene;
    tetmc_status status = scene_create(&sweep->engine->geometry, request, NULL, &scene, err);
    if (status == TETMC_OK) status = harvest_require_memory(&scene.table, scene.settings, err);
    scene_free(&scene);
    return status;
}

static tetmc_status check_launch(Sweep *sweep, const Launch *launch, tetmc_error *err) {
    const SceneRequest request = request_of(sweep, launch);
    const char *const *outputs = sweep->points->outputs;
    if (outputs && sweep->engine->team.rank == 0)
        TRY(job_files_claim(sweep->chosen[0], sweep->engine->geometry.mesh, outputs[sweep->failed_point],
                            false, err));
    const tetmc_status status = check_request(sweep, &request, err);
    /* To find the point at fault, try each alone. */
    for (int i = 0; status != TETMC_OK && i < launch->count; i++) {
        sweep->failed_point = sweep->first + (size_t)sweep->groups.points[launch->first + i];
        TRY(check_request(sweep, &(SceneRequest){&sweep->chosen[i], 1, NULL, 1, request.wants, 0}, err));
    }
    return status;
}

static Portion portion_of(const Sweep *sweep, const Launch *launch) {
    const double total = (double)(sweep->points->count - sweep->points->first),
                 before = (double)sweep->finished / total;
    return (Portion){fmin(before, 1), fmax(0, fmin(launch->count / total, 1 - before))};
}

static tetmc_status summarise_launch(Sweep *sweep, const Launch *launch, const Tracer *tracer,
                                     tetmc_error *err) {
    const tetmc_engine *engine = sweep->engine;
    Stream stream = {tracer->scene->settings->run.seed, tracer->done};
    const Outcome outcome = outcome_of_run(tracer->scene, tracer->harvest, &stream);
    const double seconds = tracer->seconds / launch->count;
    const RunFacts facts = {.device = engine->backend->kind,
                            .device_name = engine->backend->name,
                            .ended_by = "photons",
                            .photons_per_ms = (double)tracer->done / (1e3 * seconds),
                            .load_seconds = sweep->load_seconds,
                            .transport_seconds = seconds};
    bool enough_memory = true;
#pragma omp parallel for reduction(&& : enough_memory) if (launch->count > 64)
    for (int i = 0; i < (engine->team.rank == 0 ? launch->count : 0); i++) {
        tetmc_error own;
        tetmc_summary **summary = &sweep->summaries[sweep->groups.points[launch->first + i]];
        if (summary_create(&outcome, sweep->chosen[i], (uint32_t)i, &facts, summary, &own) != TETMC_OK)
            enough_memory = false;
    }
    if (!enough_memory) return OUT_OF_MEMORY(err);
    for (int i = 0; i < launch->count; i++) {
        const int point = sweep->groups.points[launch->first + i];
        sweep->failed_point = sweep->first + (size_t)point;
        TRY(team_share_summary(&engine->team, &sweep->summaries[point], err));
        /* Each row says whether its detectors are reliable; one warning a launch is enough. */
        TRY(outcome_review(&outcome, sweep->summaries[point], i == 0 ? &engine->options.log : NULL, err));
    }
    return TETMC_OK;
}

static tetmc_status trace_launch(Sweep *sweep, const Launch *launch, Tracer *tracer, tetmc_error *err) {
    const uint64_t photons = (uint64_t)tracer->scene->settings->run.photons;
    TRY(tracer_begin(tracer, err));
    while (tracer->done < photons && !tracer->interrupted) TRY(tracer_advance(tracer, photons, 0, err));
    if (tracer->done == photons) TRY(tracer_gather(tracer, false, err));
    sweep->interrupted = tracer->interrupted;
    if (tracer->done < photons || tracer->has_cut) return TETMC_OK;
    return summarise_launch(sweep, launch, tracer, err);
}

static tetmc_status run_shared(Sweep *sweep, const Launch *launch, tetmc_error *err) {
    const SceneRequest request = request_of(sweep, launch);
    Scene scene;
    Harvest harvest = {0};
    Tracer tracer = {.engine = sweep->engine,
                     .scene = &scene,
                     .harvest = &harvest,
                     .portion = portion_of(sweep, launch),
                     .first_number = (uint64_t)sweep->chosen[0]->run.only_photon};
    tetmc_status status =
        scene_create(&sweep->engine->geometry, &request, &sweep->engine->options.log, &scene, err);
    if (status == TETMC_OK) status = harvest_create(&scene.table, scene.settings, &harvest, err);
    if (status == TETMC_OK) status = trace_launch(sweep, launch, &tracer, err);
    harvest_free(&harvest);
    scene_free(&scene);
    return status;
}

static tetmc_status run_alone(Sweep *sweep, const Launch *launch, tetmc_error *err) {
    const int point = sweep->groups.points[launch->first];
    const size_t number = sweep->failed_point = sweep->first + (size_t)point;
    const JobPlan plan = {.output = sweep->points->outputs ? sweep->points->outputs[number] : NULL,
                          .portion = portion_of(sweep, launch),
                          .load_seconds = sweep->load_seconds};
    Result result;
    TRY(job_run(sweep->engine, &sweep->settings[point], plan, &result, err));
    tetmc_summary *summary = result_take_summary(&result);
    sweep->interrupted = job_was_interrupted(summary);
    if (sweep->interrupted)
        summary_free(summary);
    else
        sweep->summaries[point] = summary;
    return TETMC_OK;
}

static tetmc_status run_launch(Sweep *sweep, const Launch *launch, tetmc_error *err) {
    const tetmc_points *points = sweep->points;
    TRY(launch->alone ? run_alone(sweep, launch, err) : run_shared(sweep, launch, err));
    sweep->finished += (size_t)launch->count;
    sweep->failed_point = SIZE_MAX;
    for (; sweep->reported < sweep->count && sweep->summaries[sweep->reported]; sweep->reported++) {
        tetmc_summary **summary = &sweep->summaries[sweep->reported];
        if (points->report) {
            HOST_SCOPE();
            TRY(points->report(points->user, sweep->first + (size_t)sweep->reported, *summary, err));
        }
        summary_free(*summary);
        *summary = NULL;
    }
    return TETMC_OK;
}

static tetmc_status for_each_launch(Sweep *sweep,
                                    tetmc_status (*action)(Sweep *, const Launch *, tetmc_error *),
                                    tetmc_error *err) {
    const tetmc_points *points = sweep->points;
    for (size_t first = points->first / sweep->window * sweep->window;
         first < points->count && !sweep->interrupted; first += sweep->window) {
        if (sweep->count == 0 || sweep->first != first) TRY(open_window(sweep, first, err));
        point_groups_free(&sweep->groups);
        TRY(point_groups_create(sweep->engine->geometry.mesh, sweep->settings, sweep->count, sweep->reported,
                                points->outputs != NULL, sweep->launch_photons, &sweep->groups, err));
        for (int i = 0; i < sweep->groups.launch_count && !sweep->interrupted; i++)
            TRY(action(sweep, &sweep->groups.launches[i], err));
    }
    return TETMC_OK;
}

static tetmc_status size_launches(Sweep *sweep, tetmc_error *err) {
    sweep->failed_point = SIZE_MAX;
    TRY(engine_wait(sweep->engine, err));
    uint64_t first_round = sweep->engine->backend->first_round;
    TRY(team_sum(&sweep->engine->team, &first_round, 1, err));
    sweep->launch_photons = LAUNCH_ROUNDS * (double)first_round;
    return TETMC_OK;
}

tetmc_status points_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_points *points,
                        size_t *failed_point, tetmc_error *err) {
    const double began = clock_seconds();
    Sweep *sweep = NULL;
    TRY(engine_use_mesh(engine, mesh, err));
    TRY(ALLOCATE(sweep, 1, err));
    sweep->engine = engine;
    sweep->points = points;
    sweep->window = window_for(points);
    sweep->launch_photons = INFINITY;
    sweep->load_seconds = mesh->load_seconds + clock_seconds() - began;
    tetmc_status status = for_each_launch(sweep, check_launch, err);
    if (status == TETMC_OK) status = size_launches(sweep, err);
    if (status == TETMC_OK) status = for_each_launch(sweep, run_launch, err);
    if (status != TETMC_OK && failed_point && sweep->failed_point != SIZE_MAX)
        *failed_point = sweep->failed_point;
    close_window(sweep);
    free(sweep);
    return status;
}
