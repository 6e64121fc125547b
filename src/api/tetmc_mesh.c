#include "tetmc_mesh.h"

#include "base/memory.h"
#include "config/settings.h"
#include "formats/array_file.h"

#include "mesh/mesh_arrays.h"
#include "mesh/report.h"

#include <string.h>
#include <sys/stat.h>

/* The config's warnings are left to the run, which resolves it again with the mesh's regions. */
static tetmc_status resolve_for_mesh(const tetmc_config *config, Settings *settings, tetmc_error *err) {
    TRY(settings_resolve(config, NULL, 0, NULL, settings, err));
    if (settings->mesh.file) return TETMC_OK;
    return BAD_INPUT(err, settings->mesh.section.at, "add `file = ...` under [mesh]",
                     "the config names no mesh");
}

static MeshOptions options_of(const Settings *settings) {
    return (MeshOptions){.mm_per_unit = settings->mesh.unit, .weld = settings->mesh.weld};
}

tetmc_status tetmc_mesh_load(const tetmc_config *config, const tetmc_log *log, tetmc_mesh **mesh,
                             tetmc_error *err) {
    *mesh = NULL;
    Settings settings;
    tetmc_status status = resolve_for_mesh(config, &settings, err);
    if (status == TETMC_OK) status = mesh_load(settings.mesh.file, options_of(&settings), log, mesh, err);
    settings_free(&settings);
    return status;
}

tetmc_status tetmc_mesh_create(const double *xyz, int64_t node_count, const int32_t *corners,
                               const int32_t *labels, int64_t tet_count, tetmc_mesh **mesh,
                               tetmc_error *err) {
    return mesh_from_arrays(xyz, node_count, corners, labels, tet_count, mesh, err);
}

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

static tetmc_status write_marked(const MeshDraft *draft, const char *path, tetmc_error *err) {
    const Mesh *mesh = draft->mesh;
    const H5Shape shape = h5_list((size_t)mesh->tet_count);
    ArraySet set = {0};
    mesh_lend_arrays(mesh, false, &set);
    arrays_lend(&set, MESH_LABELS_PATH, TETMC_INT32, shape, draft->labels, "1");
    arrays_lend(&set, "/VTKHDF/CellData/fault", TETMC_UINT8, shape, draft->faults, "1");
    arrays_lend(&set, "/VTKHDF/CellData/number", TETMC_INT64, shape, draft->tet_numbers, "1");
    float *quality = arrays_add(&set, "/VTKHDF/CellData/quality", TETMC_FLOAT32, shape, "1");
    for (int32_t tet = 0; quality && tet < mesh->tet_count; tet++)
        quality[tet] = (float)tet_quality(mesh, tet);
    const tetmc_status status = arrays_save(&set, path, err);
    arrays_free(&set);
    return status;
}

static tetmc_status require_other_file(const char *output, const char *input, tetmc_error *err) {
    const char *suffix = strrchr(output, '.');
    if (!suffix || (strcmp(suffix, ".hdf") != 0 && strcmp(suffix, ".vtkhdf") != 0))
        return BAD_INPUT(err, IN_FILE(output), "end the name in .hdf",
                         "ParaView would not know this kind of file");
    struct stat written, read;
    if (stat(output, &written) == 0 && stat(input, &read) == 0 && written.st_dev == read.st_dev &&
        written.st_ino == read.st_ino)
        return BAD_INPUT(err, IN_FILE(output), "choose another name",
                         "the output would replace the mesh's own file");
    return staged_file_probe(output, err);
}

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
    if (marked) TRY(require_other_file(marked, settings->mesh.file, err));
    TRY(draft_read(draft, settings->mesh.file, log, err));
    const tetmc_status verdict = draft_finish(draft, options_of(settings), log, err);
    if (verdict == TETMC_FAILED || !draft->mesh->region_count) return verdict;
    if (marked) TRY(write_marked(draft, marked, err));
    TRY(describe(draft, verdict == TETMC_OK, log, json, err));
    return verdict;
}

tetmc_status tetmc_mesh_check(const tetmc_config *config, const char *marked, const tetmc_log *log,
                              tetmc_mesh **mesh, char **json, tetmc_error *err) {
    *json = NULL;
    Settings settings = {0};
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    if (status == TETMC_OK) status = resolve_for_mesh(config, &settings, err);
    if (status == TETMC_OK) status = check_draft(&draft, &settings, marked, log, json, err);
    settings_free(&settings);
    return draft_end(&draft, status, mesh);
}
