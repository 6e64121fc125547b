#include "mesh/mesh.h"

#include "mesh/draft.h"

#include <stdlib.h>

tetmc_status mesh_load(const char *path, MeshOptions options, const tetmc_log *log, Mesh **mesh,
                       tetmc_error *err) {
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    if (status == TETMC_OK) status = draft_read(&draft, path, options, log, err);
    if (status == TETMC_OK) status = draft_finish(&draft, options, log, err);
    return draft_end(&draft, status, mesh);
}

static tetmc_status copy_arrays(MeshDraft *draft, const double *xyz, int64_t node_count,
                                const int32_t *corners, const int32_t *labels, int64_t tet_count,
                                tetmc_error *err) {
    TRY(draft_reserve_nodes(draft, node_count, NOWHERE, err));
    TRY(draft_reserve_tets(draft, tet_count, NOWHERE, err));
    if (!xyz || !corners)
        return BAD_INPUT(err, NOWHERE, "pass both arrays", "the mesh's coordinates or corners are null");
    for (int64_t node = 0; node < node_count; node++)
        draft->mesh->nodes[node] = vector(xyz[3 * node], xyz[3 * node + 1], xyz[3 * node + 2]);
    for (int64_t tet = 0; tet < tet_count; tet++) {
        for (int k = 0; k < 4; k++) draft->mesh->tets[tet][k] = corners[4 * tet + k];
        draft->labels[tet] = labels ? labels[tet] : 1;
    }
    return draft_number_from_zero(draft, err);
}

tetmc_status mesh_from_arrays(const double *xyz, int64_t node_count, const int32_t *corners,
                              const int32_t *labels, int64_t tet_count, Mesh **mesh, tetmc_error *err) {
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    if (status == TETMC_OK) status = copy_arrays(&draft, xyz, node_count, corners, labels, tet_count, err);
    if (status == TETMC_OK) status = draft_finish(&draft, (MeshOptions){.mm_per_unit = 1.0}, NULL, err);
    return draft_end(&draft, status, mesh);
}

void mesh_free(Mesh *mesh) {
    if (!mesh) return;
    for (int32_t i = 0; i < mesh->region_count; i++) free(mesh->regions[i].name);
    file_list_free(&mesh->files);
    free(mesh->regions);
    free(mesh->tet_region);
    free(mesh->surface);
    free(mesh->neighbours);
    free(mesh->tets);
    free(mesh->nodes);
    free(mesh);
}
