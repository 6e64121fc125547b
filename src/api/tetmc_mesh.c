#include "tetmc_mesh.h"

#include "base/guest.h"
#include "base/input_files.h"
#include "base/memory.h"
#include "base/sized_options.h"
#include "config/config.h"
#include "config/settings.h"
#include "mesh/marked_file.h"
#include "mesh/report.h"

#include <string.h>

/* The config's warnings are left to the run, which resolves it again with the mesh's regions. */
static tetmc_status resolve_for_mesh(const tetmc_config *config, Settings *settings, tetmc_error *err) {
    TRY(settings_resolve(config, NULL, 0, NULL, settings, err));
    if (settings->mesh.file) return TETMC_OK;
    return BAD_INPUT(err, settings->mesh.section.at, "add `file = ...` under [mesh]",
                     "the config names no mesh");
}

static MeshOptions options_of(const Settings *settings) {
    return (MeshOptions){
        .mm_per_unit = settings->mesh.unit, .weld = settings->mesh.weld, .labels = settings->mesh.labels};
}

/* So that no later run on the mesh replaces its files. */
static tetmc_status keep_files(tetmc_status loaded, tetmc_mesh **mesh, tetmc_error *err) {
    TRY(loaded);
    const tetmc_status status = input_files_keep(&(*mesh)->files, err);
    if (status == TETMC_OK) return status;
    mesh_free(*mesh);
    *mesh = NULL;
    return status;
}

tetmc_status tetmc_mesh_load(const tetmc_config *config, const tetmc_log *log, tetmc_mesh **mesh,
                             tetmc_error *err) {
    GUEST_CALL(err);
    if (mesh) *mesh = NULL;
    REQUIRE_ARGUMENTS(err, config, mesh);
    Settings settings;
    tetmc_status status = resolve_for_mesh(config, &settings, err);
    if (status == TETMC_OK) status = mesh_load(settings.mesh.file, options_of(&settings), log, mesh, err);
    settings_free(&settings);
    return keep_files(status, mesh, err);
}

tetmc_status tetmc_mesh_create(const double *xyz, int64_t node_count, const int32_t *corners,
                               const int32_t *labels, int64_t tet_count, tetmc_mesh **mesh,
                               tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, mesh);
    return mesh_from_arrays(xyz, node_count, corners, labels, tet_count, mesh, err);
}

static tetmc_status take_options(const tetmc_mesh_options *given, MeshOptions *options, tetmc_error *err) {
    tetmc_mesh_options own;
    TRY(TAKE_OPTIONS(given, &own, TETMC_MESH_OPTIONS, err));
    *options = (MeshOptions){.mm_per_unit = 1.0, .weld = own.weld, .labels = own.labels};
    if (!own.unit) return TETMC_OK;
    const Option *unit = &section_spec(SECTION_mesh)->options[option_index(SECTION_mesh, "unit")];
    return option_parse(unit, (GivenValue){"unit", own.unit, NOWHERE}, &options->mm_per_unit, err);
}

tetmc_status tetmc_mesh_open(const char *path, const tetmc_mesh_options *options, const tetmc_log *log,
                             tetmc_mesh **mesh, tetmc_error *err) {
    GUEST_CALL(err);
    if (mesh) *mesh = NULL;
    REQUIRE_ARGUMENTS(err, path, mesh);
    MeshOptions own;
    TRY(take_options(options, &own, err));
    return keep_files(mesh_load(path, own, log, mesh, err), mesh, err);
}

tetmc_status tetmc_mesh_build(const tetmc_mesh_arrays *arrays, const tetmc_mesh_options *options,
                              const tetmc_log *log, tetmc_mesh **mesh, tetmc_error *err) {
    GUEST_CALL(err);
    if (mesh) *mesh = NULL;
    REQUIRE_ARGUMENTS(err, arrays, mesh);
    tetmc_mesh_arrays own_arrays;
    MeshOptions own;
    TRY(TAKE_OPTIONS(arrays, &own_arrays, TETMC_MESH_ARRAYS, err));
    TRY(take_options(options, &own, err));
    if (own.labels)
        return BAD_INPUT(err, NOWHERE, "leave it out", "the option `labels` chooses among a file's arrays");
    return mesh_build(&own_arrays, own, log, mesh, err);
}

bool tetmc_mesh_region_at(const tetmc_mesh *mesh, size_t index, int32_t *label, const char **name,
                          double *volume) {
    if (!mesh || index >= (size_t)mesh->region_count) return false;
    if (label) *label = mesh->regions[index].label;
    if (name) *name = mesh->regions[index].name;
    if (volume) *volume = mesh->regions[index].volume;
    return true;
}

bool tetmc_mesh_had_air(const tetmc_mesh *mesh) { return mesh && mesh->had_air; }
uint64_t tetmc_mesh_digest(const tetmc_mesh *mesh) { return mesh ? mesh->digest : 0; }
int64_t tetmc_mesh_node_count(const tetmc_mesh *mesh) { return mesh ? mesh->node_count : 0; }
int64_t tetmc_mesh_tet_count(const tetmc_mesh *mesh) { return mesh ? mesh->tet_count : 0; }

void tetmc_mesh_read(const tetmc_mesh *mesh, double *xyz, int32_t *corners, int32_t *labels) {
    if (!mesh) return;
    if (xyz) memcpy(xyz, mesh->nodes, (size_t)mesh->node_count * sizeof *mesh->nodes);
    if (corners) memcpy(corners, mesh->tets, (size_t)mesh->tet_count * sizeof *mesh->tets);
    for (int32_t tet = 0; labels && tet < mesh->tet_count; tet++)
        labels[tet] = mesh->regions[mesh->tet_region[tet]].label;
}

void tetmc_mesh_free(tetmc_mesh *mesh) { mesh_free(mesh); }

/* ---- tetmc_mesh_check ---- */

static tetmc_status describe(const MeshDraft *draft, bool accepted, const tetmc_log *log, char **json,
                             tetmc_error *err) {
    json_t *report = NULL;
    tetmc_status status = draft_report(draft, accepted, log, &report, err);
    if (status == TETMC_OK) *json = json_dumps(report, JSON_INDENT(2));
    if (status == TETMC_OK && !*json) status = OUT_OF_MEMORY(err);
    json_decref(report);
    return status;
}

static tetmc_status check_draft(MeshDraft *draft, const Settings *settings, const char *marked,
                                const tetmc_log *log, char **json, tetmc_error *err) {
    if (marked) TRY(settings_note_inputs(settings, err));
    if (marked) TRY(marked_file_probe(marked, err));
    TRY(draft_read(draft, settings->mesh.file, options_of(settings), log, err));
    const tetmc_status verdict = draft_finish(draft, options_of(settings), log, err);
    if (verdict == TETMC_FAILED || !draft->mesh->region_count) return verdict;
    if (marked) TRY(marked_file_write(draft, marked, err));
    TRY(describe(draft, verdict == TETMC_OK, log, json, err));
    return verdict;
}

tetmc_status tetmc_mesh_check(const tetmc_config *config, const char *marked, const tetmc_log *log,
                              tetmc_mesh **mesh, char **json, tetmc_error *err) {
    GUEST_CALL(err);
    if (mesh) *mesh = NULL;
    if (json) *json = NULL;
    REQUIRE_ARGUMENTS(err, config, mesh, json);
    Settings settings = {0};
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    if (status == TETMC_OK) status = resolve_for_mesh(config, &settings, err);
    if (status == TETMC_OK) status = check_draft(&draft, &settings, marked, log, json, err);
    settings_free(&settings);
    return keep_files(draft_end(&draft, status, mesh), mesh, err);
}
