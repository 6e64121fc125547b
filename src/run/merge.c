#include "run/merge.h"

#include "base/memory.h"
#include "config/probe_settings.h"
#include "formats/array_file.h"
#include "formats/result_views.h"
#include "formats/vtkhdf.h"
#include "result/assembly.h"
#include "result/dose_summary.h"
#include "result/probe_findings.h"
#include "result/readings.h"
#include "result/review.h"
#include "run/earlier_run.h"
#include "run/job_files.h"
#include "run/precision.h"

#include <inttypes.h>

#define MAX_PHOTONS 1e15

/* The first run's result takes in the others. Nothing but the results is read. */
typedef struct {
    Result result;
    Mesh *mesh;
    Settings settings;
    TallyTable table;
    Harvest harvest; /* With only the summary's store. */
    Outcome outcome;
    RunFacts facts;
    double source_chances[MAX_SOURCES];
    ProbeFindings probe; /* In place of the harvest, for a job with a [probe]. */
} Merge;

static tetmc_status set_up(Merge *merge, const char *path, tetmc_error *err) {
    ArraySet *arrays = &merge->result.arrays;
    State state;
    TRY(result_open_run(&merge->result, path, err));
    merge->facts.device = json_string_value(json_object_get(merge->result.summary->tree, "device"));
    merge->facts.device_name = json_string_value(json_object_get(merge->result.summary->tree, "device_name"));
    arrays_check(arrays, merge->facts.device && merge->facts.device_name, "/summary");
    TRY(state_read(arrays, &state, err));
    TRY(mesh_load(path, (MeshOptions){.mm_per_unit = 1}, NULL, &merge->mesh, err));
    merge->mesh->digest = state.mesh_digest;
    TRY(earlier_run_settings(arrays, merge->mesh, &merge->settings, err));
    const Lattice grid = arrays_find(arrays, "/grid") ? vtkhdf_read_image(arrays, "/grid") : (Lattice){0};
    const TallyRequest request = {
        &merge->settings, merge->mesh, {grid.size[0], grid.size[1], grid.size[2]}, 1, TALLY_ARRAYS, 0};
    TRY(tally_table_create(&request, &merge->table, err));
    merge->harvest.settings = &merge->settings;
    merge->outcome = (Outcome){.mesh = merge->mesh,
                               .table = &merge->table,
                               .harvest = &merge->harvest,
                               .scene_digest = state.scene_digest,
                               .power = settings_power(&merge->settings)};
    return store_create(merge->table.layout.stores[STORE_SUMMARY], &merge->harvest.stores[STORE_SUMMARY],
                        err);
}

static tetmc_status add_streams(Outcome *outcome, const State *state, Location at, tetmc_error *err) {
    TRY(RESIZE(outcome->streams, outcome->stream_count + state->stream_count, err));
    for (const Stream *stream = state->streams; stream < state->streams + state->stream_count; stream++) {
        for (size_t i = 0; i < outcome->stream_count; i++)
            if (outcome->streams[i].seed == stream->seed)
                return BAD_INPUT(err, at, "give each run its own --seed",
                                 "seed %" PRIu64 " is in an earlier file too, so their photons are the same",
                                 stream->seed);
        outcome->streams[outcome->stream_count++] = *stream;
    }
    if ((double)outcome_photons(outcome) <= MAX_PHOTONS) return TETMC_OK;
    return BAD_INPUT(err, at, "merge fewer runs", "the runs have more than %g photons in all", MAX_PHOTONS);
}

static void pool_source_chances(Merge *merge, ArraySet *arrays, double share) {
    const double *chances = state_source_chances(arrays, merge->table.lights);
    for (uint32_t i = 0; i < merge->table.lights; i++) {
        const double own = chances ? chances[i] : merge->settings.sources[i].power / merge->outcome.power;
        merge->source_chances[i] += share * (own - merge->source_chances[i]);
    }
    if (chances) merge->outcome.source_chances = merge->source_chances;
}

static tetmc_status add_run(Merge *merge, Result *run, tetmc_error *err) {
    Outcome *outcome = &merge->outcome;
    ArraySet *arrays = &run->arrays, *merged = &merge->result.arrays;
    const uint64_t before = outcome_photons(outcome);
    State state;
    double seconds = 0;
    TRY(state_read(arrays, &state, err));
    TRY(earlier_run_check(arrays, &state, outcome, EARLIER_TO_MERGE, err));
    TRY(add_streams(outcome, &state, IN_FILE(arrays->file.file.path), err));
    if (summary_value(run->summary, "seconds.transport", &seconds, NULL))
        merge->facts.transport_seconds += seconds;
    if (summary_value(run->summary, "seconds.pilot", &seconds, NULL)) merge->facts.pilot_seconds += seconds;
    if (settings_have_probe(&merge->settings))
        return probe_findings_merge(&merge->settings, run, &merge->probe, err);
    TRY(state_add_store(arrays, &merge->table, STORE_SUMMARY, &merge->harvest, err));
    const double share = (double)(outcome_photons(outcome) - before) / (double)outcome_photons(outcome);
    pool_source_chances(merge, arrays, share);
    if (arrays == merged) return arrays_status(merged, err);
    Reading reading;
    FOR_EACH_READING(outcome, STORE_MAPS, reading) map_pool(&reading, merged, arrays, "", share);
    photons_join(merged, arrays, false);
    TRY(arrays_status(arrays, err));
    return arrays_status(merged, err);
}

static tetmc_status add_file(Merge *merge, const char *path, tetmc_error *err) {
    if (!merge->mesh) {
        TRY(set_up(merge, path, err));
        return add_run(merge, &merge->result, err);
    }
    Result run;
    tetmc_status status = result_open_run(&run, path, err);
    if (status == TETMC_OK) status = add_run(merge, &run, err);
    result_release(&run);
    return status;
}

/* A pattern such as part-*.hdf also matches the views that stand beside each result. */
static bool is_view_of_another(const char *path, const char *const *paths, size_t count) {
    char target[PATH_MAX];
    if (!result_view_target(path, target)) return false;
    for (size_t i = 0; i < count; i++)
        if (strcmp(paths[i], target) == 0) return true;
    return false;
}

static tetmc_status conclude_probe(Merge *merge, const char *output, const tetmc_log *log, tetmc_error *err) {
    Result *result = &merge->result;
    tetmc_summary *summary = NULL;
    probe_arrays_add(&merge->probe, &result->arrays);
    state_add_identity(&merge->outcome, &result->arrays);
    TRY(probe_summary_create(&merge->probe, &merge->facts, &summary, err));
    summary_free(result->summary);
    result->summary = summary;
    probe_review(&merge->probe, log);
    return result_save(result, (SavePlan){output, .with_views = true, .timed = true}, err);
}

static tetmc_status conclude(Merge *merge, const char *output, const tetmc_log *log, tetmc_error *err) {
    Outcome *outcome = &merge->outcome;
    Result *result = &merge->result;
    outcome->first_mapped = outcome->streams[0].photons;
    arrays_remove(&result->arrays, "/state");
    TRY(arrays_detach(&result->arrays, err));
    arrays_restamp(&result->arrays);
    merge->facts.photons_per_ms = (double)outcome_photons(outcome) / (1e3 * merge->facts.transport_seconds);
    if (settings_have_probe(&merge->settings)) return conclude_probe(merge, output, log, err);
    TRY(result_complete(outcome, false, &result->arrays, err));
    if (merge->settings.run.precision > 0)
        TRY(precision_reached(outcome, &result->arrays, &merge->facts.precision_reached, err));
    tetmc_summary *summary = NULL;
    TRY(summary_create(outcome, &merge->settings, 0, &merge->facts, &summary, err));
    const tetmc_status status = dose_summarise(outcome, result, summary, err);
    summary_free(result->summary);
    result->summary = summary;
    TRY(status);
    TRY(outcome_review(outcome, summary, log, err));
    return result_save(result, (SavePlan){output, .with_views = true, .timed = true}, err);
}

tetmc_status merge_files(const char *const *paths, size_t count, const char *output, const tetmc_log *log,
                         tetmc_summary **summary, tetmc_error *err) {
    Merge merge = {.facts.ended_by = "merge"};
    tetmc_status status = job_files_claim_merged(paths, count, output, err);
    for (size_t i = 0; i < count && status == TETMC_OK; i++)
        if (!is_view_of_another(paths[i], paths, count)) status = add_file(&merge, paths[i], err);
    if (status == TETMC_OK)
        status = merge.outcome.streams
                     ? conclude(&merge, output, log, err)
                     : BAD_INPUT(err, NOWHERE, "name the result files", "there is nothing to merge");
    *summary = status == TETMC_OK ? result_take_summary(&merge.result) : NULL;
    result_release(&merge.result);
    probe_findings_free(&merge.probe);
    free(merge.outcome.streams);
    harvest_free(&merge.harvest);
    tally_table_free(&merge.table);
    settings_free(&merge.settings);
    mesh_free(merge.mesh);
    return status;
}
