/* Joins independent runs: their summary cells add exactly, and their maps are pooled by photons. */
#include "base/memory.h"
#include "formats/result_format.h"
#include "result/result.h"
#include "run/earlier_run.h"
#include "run/precision.h"

#include <inttypes.h>
#include <string.h>

#define MAX_PHOTONS 1e15

typedef struct {
    Mesh *mesh;
    Settings settings;
    Geometry geometry;
    Scene scene;
    Tally tally;
    Outcome outcome;
    RunFacts facts;
    tetmc_summary *first_summary; /* Lends the facts their texts. */
} Merge;

/* The problem is the first file's. */
static tetmc_status set_up(Merge *merge, const char *path, tetmc_error *err) {
    H5File *file = &merge->outcome.earlier[0].file;
    TRY(tetmc_summary_read(path, &merge->first_summary, err));
    merge->facts.device = json_string_value(json_object_get(merge->first_summary->tree, "device"));
    merge->facts.device_name = json_string_value(json_object_get(merge->first_summary->tree, "device_name"));
    if (!h5_check(file, merge->facts.device && merge->facts.device_name, "/summary")) return file->status;
    TRY(mesh_load(path, (MeshOptions){.mm_per_unit = 1}, NULL, &merge->mesh, err));
    h5_read_attribute(file, "/state", "mesh_digest", H5T_NATIVE_UINT64, 1, &merge->mesh->digest);
    TRY(earlier_run_settings(file, merge->mesh, &merge->settings, err));
    TRY(geometry_create(merge->mesh, &merge->geometry, err));
    const Settings *settings = &merge->settings;
    TRY(scene_create(&merge->geometry, &(SceneRequest){&settings, 1, NULL, 1, true}, NULL, &merge->scene,
                     err));
    return tally_create(&merge->scene, &merge->tally, err);
}

static tetmc_status add_streams(Outcome *outcome, Earlier *run, const State *state, tetmc_error *err) {
    const Location at = IN_FILE(run->file.file.path);
    TRY(RESIZE(outcome->streams, outcome->stream_count + state->stream_count, err));
    for (const Stream *stream = state->streams; stream < state->streams + state->stream_count; stream++) {
        for (size_t i = 0; i < outcome->stream_count; i++)
            if (outcome->streams[i].seed == stream->seed)
                return BAD_INPUT(err, at, "give each run its own --seed",
                                 "seed %" PRIu64 " is in an earlier file too, so their photons are the same",
                                 stream->seed);
        outcome->streams[outcome->stream_count++] = *stream;
        run->map_photons += stream->photons;
    }
    if ((double)outcome_photons(outcome) <= MAX_PHOTONS) return TETMC_OK;
    return BAD_INPUT(err, at, "merge fewer runs", "the runs have more than %g photons in all", MAX_PHOTONS);
}

static tetmc_status add_run(Merge *merge, Earlier *run, tetmc_error *err) {
    State state;
    tetmc_summary *summary = NULL;
    double seconds = 0;
    tetmc_status status = state_read(&run->file, &state);
    if (status == TETMC_OK)
        status = earlier_run_check(&run->file, &state, &merge->scene, EARLIER_TO_MERGE, err);
    if (status == TETMC_OK) status = add_streams(&merge->outcome, run, &state, err);
    if (status == TETMC_OK) status = state_add_summary(&run->file, &merge->tally, err);
    if (status == TETMC_OK) status = tetmc_summary_read(run->file.file.path, &summary, err);
    if (status == TETMC_OK && tetmc_summary_value(summary, "seconds.transport", &seconds, NULL))
        merge->facts.transport_seconds += seconds;
    tetmc_summary_free(summary);
    free(state.streams);
    return status;
}

static tetmc_status join(Merge *merge, const char *const *paths, size_t count, const char *output,
                         tetmc_summary **summary, tetmc_error *err) {
    Outcome *outcome = &merge->outcome;
    TRY(staged_file_probe(output, err));
    TRY(ALLOCATE(outcome->earlier, count, err));
    for (size_t i = 0; i < count; i++, outcome->earlier_count++) {
        outcome->earlier[i].map_group = "";
        TRY(result_format_open(&outcome->earlier[i].file, paths[i], err));
    }
    TRY(set_up(merge, paths[0], err));
    for (size_t i = 0; i < count; i++) TRY(add_run(merge, &outcome->earlier[i], err));
    outcome->first_mapped = outcome->streams[0].photons;
    merge->facts.photons_per_ms = (double)outcome_photons(outcome) / (1e3 * merge->facts.transport_seconds);
    if (merge->settings.run.precision > 0)
        TRY(precision_reached(outcome, &merge->facts.precision_reached, err));
    return result_write(outcome, (ResultPlan){output, false, true}, merge->facts, summary, err);
}

tetmc_status tetmc_result_merge(const char *const *paths, size_t count, const char *output,
                                const tetmc_log *log, tetmc_summary **summary, tetmc_error *err) {
    *summary = NULL;
    if (count == 0) return BAD_INPUT(err, NOWHERE, "name the result files", "there is nothing to merge");
    Merge merge = {.facts.ended_by = "merge"};
    merge.outcome = (Outcome){.scene = &merge.scene, .tally = &merge.tally};
    tetmc_status status = join(&merge, paths, count, output, summary, err);
    if (status == TETMC_OK) status = summary_review(*summary, log, err);
    if (status != TETMC_OK) {
        tetmc_summary_free(*summary);
        *summary = NULL;
    }
    for (size_t i = 0; i < merge.outcome.earlier_count; i++) h5_close(&merge.outcome.earlier[i].file);
    free(merge.outcome.earlier);
    free(merge.outcome.streams);
    tetmc_summary_free(merge.first_summary);
    tally_free(&merge.tally);
    scene_free(&merge.scene);
    geometry_free(&merge.geometry);
    settings_free(&merge.settings);
    mesh_free(merge.mesh);
    return status;
}
