#include "run/probe_run.h"

#include "base/clock.h"
#include "result/readings.h"
#include "run/earlier_run.h"
#include "run/job_files.h"
#include "run/team.h"

typedef struct {
    ProbeJob job; /* First, so that after_source finds the rest. */
    bool leads;
    char checkpoint[PATH_MAX];
    double began, last_checkpoint; /* By the clock. */
    uint64_t resumed;              /* Photons. */
} ProbeRun;

/* As much of one as says which problem a result is of. */
static Outcome identity_of(const ProbeJob *job, const Harvest *harvest, Stream *stream) {
    return (Outcome){.mesh = job->engine->geometry.mesh,
                     .harvest = harvest,
                     .streams = stream,
                     .stream_count = 1,
                     .scene_digest = job->probe.digest};
}

static tetmc_status take_up(ProbeJob *job, const char *path, Result *earlier, tetmc_error *err) {
    const size_t rows = job->findings.count;
    const Harvest harvest = {.settings = job->settings};
    const Outcome identity = identity_of(job, &harvest, NULL);
    State state;
    TRY(result_open_run(earlier, path, err));
    TRY(earlier_run_check_resumable(&earlier->arrays, &state, &identity, err));
    const size_t columns = job->findings.column_count;
    probe_findings_free(&job->findings);
    TRY(probe_findings_read(job->settings, earlier, &job->findings, err));
    arrays_check(&earlier->arrays,
                 job->findings.count == rows &&
                     (!job->settings->probe.jacobian || job->findings.column_count == columns),
                 PROBE_GROUP);
    return arrays_status(&earlier->arrays, err);
}

/* The other ranks need the readings, by which all decide what is left to run. */
static tetmc_status share_readings(ProbeRun *run, tetmc_error *err) {
    ProbeJob *job = &run->job;
    tetmc_summary *summary = NULL;
    job->facts.ended_by = "";
    if (run->leads) TRY(probe_summary_create(&job->findings, &job->facts, &summary, err));
    tetmc_status status = team_share_summary(&job->engine->team, &summary, err);
    if (status == TETMC_OK && !run->leads) {
        probe_findings_free(&job->findings);
        status = probe_findings_of_summary(job->settings, summary, &job->findings, err);
    }
    summary_free(summary);
    return status;
}

static tetmc_status resume(ProbeRun *run, tetmc_error *err) {
    ProbeJob *job = &run->job;
    const char *path = run->leads && job->plan.output
                           ? job_files_to_resume(job->plan.output, run->checkpoint, job->plan.resume,
                                                 &job->engine->options.log)
                           : NULL;
    Result earlier = {0};
    const tetmc_status status = path ? take_up(job, path, &earlier, err) : TETMC_OK;
    result_release(&earlier);
    TRY(status);
    return job->engine->team.size > 1 ? share_readings(run, err) : TETMC_OK;
}

/* All the time that is not the photons' own goes to bringing their tallies together, and counts as writing.
 */
static tetmc_status make_result(ProbeRun *run, const char *ended_by, bool with_arrays, Result *result,
                                tetmc_error *err) {
    ProbeJob *job = &run->job;
    RunFacts facts = job->facts;
    Stream stream = {job->settings->run.seed, job->findings.photons};
    const Outcome identity = identity_of(job, NULL, &stream);
    if (with_arrays) {
        setting_add(&job->probe.scene, &result->arrays);
        probe_places_add(&job->probe.scene, &job->probe.layout, &result->arrays);
        probe_arrays_add(&job->findings, &result->arrays);
        state_add_identity(&identity, &result->arrays);
        TRY(arrays_status(&result->arrays, err));
    }
    facts.ended_by = ended_by;
    facts.photons_per_ms = (double)(job->findings.photons - run->resumed) / (1e3 * facts.transport_seconds);
    facts.write_seconds =
        fmax(0, clock_seconds() - run->began - facts.pilot_seconds - facts.transport_seconds);
    return probe_summary_create(&job->findings, &facts, &result->summary, err);
}

static tetmc_status write_checkpoint(ProbeJob *job, tetmc_error *err) {
    ProbeRun *run = (ProbeRun *)job;
    const double interval = job->settings->run.checkpoint;
    if (!run->leads || !job->plan.output || interval == 0 ||
        clock_seconds() < run->last_checkpoint + interval)
        return TETMC_OK;
    Result result = {0};
    tetmc_status status = make_result(run, "checkpoint", true, &result, err);
    if (status == TETMC_OK) status = result_save(&result, (SavePlan){run->checkpoint, .timed = true}, err);
    result_release(&result);
    run->last_checkpoint = clock_seconds();
    return status;
}

static const char *reason_to_end(const ProbeJob *job) {
    const double precision = job->settings->run.precision;
    if (job->is_interrupted) return JOB_INTERRUPT;
    if (precision > 0 && probe_precision(&job->findings) <= precision) return "precision";
    return job->is_out_of_time ? "time_limit" : "photons";
}

static tetmc_status conclude(ProbeRun *run, Result *result, tetmc_error *err) {
    ProbeJob *job = &run->job;
    const JobPlan *plan = &job->plan;
    TRY(make_result(run, reason_to_end(job), plan->output || plan->keeps_arrays, result, err));
    probe_review(&job->findings, &job->engine->options.log);
    if (plan->output)
        TRY(result_save(result, (SavePlan){plan->output, .with_views = true, .timed = true}, err));
    return job_files_finish(job->settings, job->engine->geometry.mesh, plan->output ? run->checkpoint : NULL,
                            plan->keeps_arrays, result, err);
}

static tetmc_status prepare(ProbeRun *run, tetmc_error *err) {
    ProbeJob *job = &run->job;
    tetmc_engine *engine = job->engine;
    const JobPlan *plan = &job->plan;
    if (plan->linearised || plan->inspect)
        return BAD_INPUT(err, job->settings->probe.section.at,
                         "give it [source] and [detector] sections instead",
                         "a job with a [probe] cannot be fitted or planned");
    if (plan->output) snprintf(run->checkpoint, sizeof run->checkpoint, "%s.checkpoint", plan->output);
    if (plan->output && run->leads)
        TRY(job_files_claim(job->settings, engine->geometry.mesh, plan->output, plan->resume, err));
    TRY(probe_create(&engine->geometry, job->settings, &engine->options.log, &job->probe, err));
    TRY(legs_require_memory(job->settings, job->probe.memory, err));
    TRY(probe_findings_create(&job->probe.scene, &job->probe.layout, &job->findings, err));
    TRY(engine_wait(engine, err));
    job->facts.device = engine->backend->kind;
    job->facts.device_name = engine->backend->name;
    return resume(run, err);
}

static bool has_any_row(const ProbeFindings *findings) {
    for (size_t i = 0; i < findings->count; i++)
        if (probe_row_photons(findings, i)) return true;
    return false;
}

static tetmc_status run_steps(ProbeRun *run, Result *result, tetmc_error *err) {
    ProbeJob *job = &run->job;
    const double began = clock_seconds();
    TRY(prepare(run, err));
    run->began = run->last_checkpoint = clock_seconds();
    run->resumed = job->findings.photons;
    job->facts.load_seconds = job->plan.load_seconds + run->began - began;
    for (bool ran = true; ran && !job->is_interrupted && !job->is_out_of_time;)
        TRY(probe_pass(job, &ran, err));
    if (!has_any_row(&job->findings) || (job->is_interrupted && job->plan.discards_stopped)) return TETMC_OK;
    if (run->leads) TRY(conclude(run, result, err));
    return team_share_summary(&job->engine->team, &result->summary, err);
}

tetmc_status probe_run(tetmc_engine *engine, const Settings *settings, JobPlan plan, Result *result,
                       tetmc_error *err) {
    ProbeRun run = {
        .job = {.engine = engine, .settings = settings, .plan = plan, .after_source = write_checkpoint},
        .leads = engine->team.rank == 0};
    *result = (Result){0};
    const tetmc_status status = run_steps(&run, result, err);
    if (status != TETMC_OK) result_release(result);
    probe_findings_free(&run.job.findings);
    probe_free(&run.job.probe);
    return status;
}
