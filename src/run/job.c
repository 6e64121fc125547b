#include "run/job.h"

#include "base/clock.h"
#include "base/memory.h"

#include "config/probe_settings.h"
#include "formats/array_file.h"
#include "result/assembly.h"
#include "result/dose_summary.h"
#include "result/review.h"
#include "run/aiming.h"
#include "run/earlier_run.h"
#include "run/job_files.h"
#include "run/precision.h"
#include "run/probe_run.h"
#include "run/team.h"

#include <inttypes.h>
#include <string.h>

/* With run.keep_batches = auto. */
#define SMALL_BATCHES_BYTES (16 * MEGABYTE)

typedef struct {
    tetmc_engine *engine;
    const RunSettings *run;
    JobPlan plan;
    const tetmc_log *log; /* May be null. */
    bool leads;           /* Rank 0, which has the files and, after a gather, the tallies. */
    char checkpoint[PATH_MAX];
    Scene scene;
    Harvest harvest;
    Tracer tracer;
    Aiming aiming;
    Stream stream;
    Earlier earlier;
    Outcome outcome;
    RunFacts facts;
    double source_chances[MAX_SOURCES];
    uint64_t resumed;  /* Photons. */
    uint64_t by_power; /* 1 if the run that is resumed gave the sources photons by their power. */
} Job;

static tetmc_status take_up(Job *job, const State *state, tetmc_error *err) {
    ArraySet *file = &job->earlier.result.arrays;
    const Location at = IN_FILE(file->file.file.path);
    job->resumed = state->streams[0].photons;
    if (job->resumed > (uint64_t)job->run->photons)
        return BAD_INPUT(err, at, "ask for more photons in all",
                         "this run has %" PRIu64 " photons already, and the job asks for %" PRId64,
                         job->resumed, job->run->photons);
    TRY(state_add_store(file, &job->scene.table, STORE_SUMMARY, &job->harvest, err));
    if (state->has_batches) TRY(state_add_store(file, &job->scene.table, STORE_MAPS, &job->harvest, err));
    job->earlier.map_group = state->has_batches ? STATE_EARLIER_MAPS : "";
    job->outcome.first_mapped = state->has_batches ? state->first_mapped : job->resumed;
    job->outcome.earlier = &job->earlier;
    job->by_power = !state_source_chances(file, job->scene.table.lights);
    arrays_remove(file, "/state/map");
    return arrays_detach(file, err);
}

static tetmc_status resume(Job *job, tetmc_error *err) {
    const char *path = job_files_to_resume(job->plan.output, job->checkpoint, job->plan.resume, job->log);
    if (!path) return TETMC_OK;
    State state;
    TRY(result_open(&job->earlier.result, path, err));
    TRY(earlier_run_check_resumable(&job->earlier.result.arrays, &state, &job->outcome, err));
    return take_up(job, &state, err);
}

static tetmc_status share_photons(Job *job, tetmc_error *err) {
    TRY(team_sum(&job->engine->team, &job->by_power, 1, err));
    if (job->by_power) scene_share_by_power(&job->scene);
    if (!job->scene.view.source_table) return TETMC_OK;
    for (uint32_t i = 0; i < job->scene.view.source_count; i++)
        job->source_chances[i] = scene_source_chance(&job->scene, i);
    job->outcome.source_chances = job->source_chances;
    return TETMC_OK;
}

static tetmc_status prepare(Job *job, const Settings *settings, tetmc_error *err) {
    tetmc_engine *engine = job->engine;
    const char *output = job->plan.output;
    if (output && job->leads)
        TRY(job_files_claim(settings, engine->geometry.mesh, output, job->plan.resume, err));
    const bool arrays = output || job->plan.keeps_arrays || precision_needs_maps(settings) ||
                        settings_have_dose_threshold(settings);
    const SceneRequest request = {.points = &settings,
                                  .point_count = 1,
                                  .walk_count = 1,
                                  .wants = job->plan.moments      ? job->plan.moments
                                           : arrays               ? TALLY_ARRAYS
                                           : job->plan.linearised ? TALLY_CURVES
                                                                  : 0};
    TRY(scene_create(&engine->geometry, &request, job->log, &job->scene, err));
    TRY(harvest_create(&job->scene.table, settings, &job->harvest, err));
    job->stream.seed = job->run->seed;
    job->outcome = outcome_of_run(&job->scene, &job->harvest, &job->stream);
    if (output) snprintf(job->checkpoint, sizeof job->checkpoint, "%s.checkpoint", output);
    if (output && job->leads) TRY(resume(job, err));
    TRY(team_sum(&engine->team, &job->resumed, 1, err));
    TRY(share_photons(job, err));
    job->tracer.done = job->resumed;
    if (!job->run->importance) job->aiming.next_stage = UINT64_MAX;
    TRY(tracer_begin(&job->tracer, err));
    uint64_t gpus = strcmp(engine->backend->kind, "cpu") != 0;
    TRY(team_sum(&engine->team, &gpus, 1, err));
    job->aiming.is_on_gpus = gpus > 0;
    job->aiming.wants_byways = job->plan.is_leg && job->plan.moments;
    job->aiming.is_brief = job->plan.is_leg;
    job->facts.device = engine->backend->kind;
    job->facts.device_name = engine->backend->name;
    return TETMC_OK;
}

/* Also brings the precision up to date, on every rank. */
static tetmc_status gather(Job *job, bool with_maps, tetmc_error *err) {
    TRY(tracer_gather(&job->tracer, with_maps, err));
    job->stream.photons = job->tracer.done;
    job->facts.transport_seconds = job->tracer.seconds;
    job->facts.pilot_seconds = job->tracer.pilot_seconds;
    job->facts.write_seconds = job->tracer.collect_seconds;
    job->facts.photons_per_ms = (double)(job->tracer.done - job->resumed) / (1e3 * job->tracer.seconds);
    if (!(job->run->precision > 0)) return TETMC_OK;
    union {
        double error;
        uint64_t bits;
    } reached = {0};
    if (job->leads) TRY(precision_reached(&job->outcome, NULL, &reached.error, err));
    TRY(team_sum(&job->engine->team, &reached.bits, 1, err));
    job->facts.precision_reached = reached.error;
    return TETMC_OK;
}

/* Gives a result that has its summary the arrays, and writes it if there is a path. */
static tetmc_status complete_result(Job *job, bool with_batches, SavePlan plan, Result *result,
                                    tetmc_error *err) {
    const double began = clock_seconds();
    TRY(result_assemble(&job->outcome, with_batches, &result->arrays, err));
    summary_add_write_seconds(result->summary, clock_seconds() - began);
    return plan.path ? result_save(result, plan, err) : TETMC_OK;
}

static tetmc_status write_checkpoint(Job *job, tetmc_error *err) {
    TRY(gather(job, true, err));
    if (!job->leads) return TETMC_OK;
    RunFacts facts = job->facts;
    facts.ended_by = "checkpoint";
    Result result = {0};
    tetmc_status status = summary_create(&job->outcome, job->scene.settings, 0, &facts, &result.summary, err);
    if (status == TETMC_OK)
        status = complete_result(job, true, (SavePlan){job->checkpoint, .timed = true}, &result, err);
    result_release(&result);
    return status;
}

static tetmc_status begin_stage(Job *job, tetmc_error *err) {
    if (job->tracer.done > job->resumed) TRY(gather(job, true, err));
    TRY(aiming_advance(&job->aiming, &job->tracer, &job->scene, err));
    return tracer_begin(&job->tracer, err);
}

/* A result needs a photon, so the time limit waits for one. */
static const char *reason_to_end(const Job *job) {
    const Tracer *tracer = &job->tracer;
    if (tracer->done == (uint64_t)job->run->photons) return "photons";
    if (tracer->interrupted) return JOB_INTERRUPT;
    return tracer->done && tracer_is_out_of_time(tracer) ? "time_limit" : NULL;
}

/* Traces until one of the stopping rules holds, and notes which. */
static tetmc_status trace(Job *job, tetmc_error *err) {
    const Settings *settings = job->scene.settings;
    const RunSettings *run = job->run;
    const uint64_t most = (uint64_t)run->photons;
    Tracer *tracer = &job->tracer;
    double last_checkpoint = 0, needed = INFINITY; /* Photons that the precision is likely to take. */
    uint64_t check = job->plan.is_leg ? precision_first_leap(job->aiming.is_on_gpus)
                                      : precision_next_check(settings, tracer->done);
    for (;;) {
        if (run->precision > 0 && tracer->done == check) {
            TRY(gather(job, precision_needs_maps(settings), err));
            needed = (double)tracer->done * pow(job->facts.precision_reached / run->precision, 2);
            if (job->facts.precision_reached <= run->precision) job->facts.ended_by = "precision";
            check =
                job->plan.is_leg ? precision_leap(check, needed) : precision_next_check(settings, check + 1);
        }
        if (!job->facts.ended_by && !reason_to_end(job) && tracer->done >= job->aiming.next_stage)
            TRY(begin_stage(job, err));
        if (!job->facts.ended_by) job->facts.ended_by = reason_to_end(job);
        if (job->facts.ended_by) return TETMC_OK;
        if (job->plan.output && run->checkpoint > 0 && tracer->seconds >= last_checkpoint + run->checkpoint) {
            TRY(write_checkpoint(job, err));
            last_checkpoint = tracer->seconds;
        }
        uint64_t goal = job->aiming.next_stage < most ? job->aiming.next_stage : most;
        if (run->precision > 0 && check < goal) goal = check;
        const double progress =
            fmax((double)tracer->done / needed,
                 run->time_limit > 0 ? (tracer->seconds + tracer->pilot_seconds) / run->time_limit : 0);
        TRY(tracer_advance(tracer, goal, progress, err));
    }
}

static bool keeps_batches(const Job *job) {

    const bool unfinished =
        job->tracer.done < (uint64_t)job->run->photons && strcmp(job->facts.ended_by, "precision") != 0;
    const bool small =
        8.0 * (double)store_tier_length(&job->harvest.stores[STORE_MAPS].layout) <= SMALL_BATCHES_BYTES;
    return unfinished || job->run->keep_batches == KEEP_BATCHES_ALWAYS ||
           (job->run->keep_batches == KEEP_BATCHES_AUTO && small);
}

static void warn_of_aiming(const Job *job) {
    const tetmc_log *log = job->log;
    if (!job->aiming.stage_count) return;
    if (job->aiming.pilots.stopped && job->aiming.stage_count == 1)
        log_warn(log, "the run had to stop before its pilots had found the targets, so it was not aimed; "
                      "allow it more time");
    else if (!job->aiming.pilots.stopped && !job->aiming.targets.weights)
        log_warn(log, "the pilots found that aiming gains nothing here, so the plain walk was used; "
                      "run.importance can be left out");
    else if (job->tracer.has_cut)
        log_warn(log, "the last photons were no longer split, so that the run could stop; its errors may be "
                      "too small, and a "
                      "run that is resumed from it will not repeat an unbroken one to the bit");
}

/* A run that lost too many photons writes nothing. */
static tetmc_status conclude(Job *job, Result *result, tetmc_error *err) {
    const JobPlan *plan = &job->plan;
    TRY(summary_create(&job->outcome, job->scene.settings, 0, &job->facts, &result->summary, err));
    TRY(dose_summarise(&job->outcome, NULL, result->summary, err));
    TRY(outcome_review(&job->outcome, result->summary, job->log, err));
    warn_of_aiming(job);
    if (plan->linearised)
        TRY(linearised_create(&job->outcome, job->scene.settings, 0, true, plan->linearised, err));
    if (plan->inspect) TRY(plan->inspect(plan->user, &job->outcome, err));
    if (!plan->output && !plan->keeps_arrays) return TETMC_OK;
    TRY(complete_result(job, keeps_batches(job), (SavePlan){plan->output, .with_views = true, .timed = true},
                        result, err));
    return job_files_finish(job->scene.settings, job->outcome.mesh, plan->output ? job->checkpoint : NULL,
                            plan->keeps_arrays, result, err);
}

static tetmc_status run_steps(Job *job, const Settings *settings, Result *result, tetmc_error *err) {
    const double began = clock_seconds();
    TRY(prepare(job, settings, err));
    job->facts.load_seconds += clock_seconds() - began;
    if (job->tracer.interrupted) return TETMC_OK;
    TRY(trace(job, err));
    if (job->tracer.done == 0 || (job->tracer.interrupted && job->plan.discards_stopped)) return TETMC_OK;
    TRY(gather(job, true, err));
    if (job->tracer.has_cut) job->facts.ended_by = job->tracer.interrupted ? JOB_INTERRUPT : "time_limit";
    if (job->leads) TRY(conclude(job, result, err));
    return team_share_summary(&job->engine->team, &result->summary, err);
}

tetmc_status job_run(tetmc_engine *engine, const Settings *settings, JobPlan plan, Result *result,
                     tetmc_error *err) {
    if (settings_have_probe(settings)) return probe_run(engine, settings, plan, result, err);
    Job job = {.engine = engine,
               .run = &settings->run,
               .plan = plan,
               .log = plan.is_leg ? NULL : &engine->options.log,
               .leads = engine->team.rank == 0,
               .facts.load_seconds = plan.load_seconds};
    job.tracer = (Tracer){.engine = engine,
                          .scene = &job.scene,
                          .harvest = &job.harvest,
                          .portion = plan.portion,
                          .first_number = (uint64_t)settings->run.only_photon};
    *result = (Result){0};
    const tetmc_status status = run_steps(&job, settings, result, err);
    if (status != TETMC_OK) result_release(result);
    result_release(&job.earlier.result);
    aiming_free(&job.aiming);
    harvest_free(&job.harvest);
    scene_free(&job.scene);
    return status;
}

bool job_ended_by(const tetmc_summary *summary, const char *reason) {
    return strcmp(json_string_value(json_object_get(summary->tree, "ended_by")), reason) == 0;
}

bool job_was_interrupted(const tetmc_summary *summary) {
    return !summary || job_ended_by(summary, JOB_INTERRUPT);
}

tetmc_status job_run_config(tetmc_engine *engine, const Mesh *mesh, const tetmc_config *config, JobPlan plan,
                            Result *result, tetmc_error *err) {
    const double began = clock_seconds();
    Settings settings;
    *result = (Result){0};
    tetmc_status status = settings_for_mesh(config, mesh, &engine->options.log, &settings, err);
    if (status == TETMC_OK) status = engine_use_mesh(engine, mesh, err);
    plan.portion = WHOLE_CALL;
    plan.load_seconds = mesh->load_seconds + clock_seconds() - began;
    if (status == TETMC_OK) status = job_run(engine, &settings, plan, result, err);
    const char *cause = plan.discards_stopped            ? "the run was stopped"
                        : settings_have_probe(&settings) ? "stopped before the probe's first source had ended"
                                                         : "stopped before the first photon";
    settings_free(&settings);
    if (status != TETMC_OK || result->summary) return status;
    return FAILURE(err, NOWHERE, "nothing was written", "%s", cause);
}
