#include "tetmc_mesh.h"

#include "base/memory.h"
#include "config/settings.h"
#include "formats/result_format.h"
#include "formats/vtkhdf.h"
#include "mesh/report.h"
#include "mesh/result_labels.h"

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

void tetmc_mesh_free(tetmc_mesh *mesh) { mesh_free(mesh); }

/* ---- tetmc_mesh_check ---- */

static void write_marked_arrays(H5File *file, const MeshDraft *draft, const float *quality) {
    const Mesh *mesh = draft->mesh;
    const H5Shape shape = h5_list((size_t)mesh->tet_count);
    vtkhdf_write_cells(file, "/VTKHDF",
                       &(VtkCells){.points = mesh->nodes,
                                   .point_count = (size_t)mesh->node_count,
                                   .corners = mesh->tets[0],
                                   .cell_count = (size_t)mesh->tet_count,
                                   .corners_per_cell = 4});
    h5_write(file, "/VTKHDF/CellData/region", H5T_NATIVE_INT32, shape, draft->labels, "1");
    h5_write(file, "/VTKHDF/CellData/fault", H5T_NATIVE_UINT8, shape, draft->faults, "1");
    h5_write(file, "/VTKHDF/CellData/quality", H5T_NATIVE_FLOAT, shape, quality, "1");
    h5_write(file, "/VTKHDF/CellData/number", H5T_NATIVE_INT64, shape, draft->tet_numbers, "1");
    mesh_write_labels(file, mesh);
}

static tetmc_status write_marked(const MeshDraft *draft, const char *path, tetmc_error *err) {
    float *quality = NULL;
    TRY(ALLOCATE(quality, draft->mesh->tet_count, err));
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++)
        quality[tet] = (float)tet_quality(draft->mesh, tet);
    H5File file;
    tetmc_status status = result_format_create(&file, path, err);
    if (status == TETMC_OK) {
        write_marked_arrays(&file, draft, quality);
        status = h5_close(&file);
    }
    free(quality);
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
