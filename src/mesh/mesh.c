#include "mesh/mesh.h"

#include "mesh/draft.h"

#include <stdlib.h>
#include <string.h>

tetmc_status mesh_load(const char *path, MeshOptions options, const tetmc_log *log, Mesh **mesh,
                       tetmc_error *err) {
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    if (status == TETMC_OK) status = draft_read(&draft, path, options, log, err);
    if (status == TETMC_OK) status = draft_finish(&draft, options, log, err);
    return draft_end(&draft, status, mesh);
}

static tetmc_status copy_arrays(MeshDraft *draft, const tetmc_mesh_arrays *arrays, tetmc_error *err) {
    Mesh *mesh = draft->mesh;
    TRY(draft_reserve_nodes(draft, arrays->node_count, NOWHERE, err));
    TRY(draft_reserve_tets(draft, arrays->tet_count, NOWHERE, err));
    if (!arrays->xyz || !arrays->corners)
        return BAD_INPUT(err, NOWHERE, "pass both arrays", "the mesh's coordinates or corners are null");
    memcpy(mesh->nodes, arrays->xyz, (size_t)mesh->node_count * sizeof *mesh->nodes);
    memcpy(mesh->tets, arrays->corners, (size_t)mesh->tet_count * sizeof *mesh->tets);
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        draft->labels[tet] = arrays->labels ? arrays->labels[tet] : 1;
    for (size_t i = 0; draft->first_node && i < 4 * (size_t)mesh->tet_count; i++)
        mesh->tets[i / 4][i % 4] = arrays->corners[i] < 0 ? -1 : arrays->corners[i] - draft->first_node;
    mesh->had_air = arrays->had_air;
    for (size_t i = 0; arrays->named_labels && arrays->names && i < arrays->name_count; i++)
        if (arrays->names[i])
            TRY(draft_name_label(draft, arrays->named_labels[i], arrays->names[i], strlen(arrays->names[i]),
                                 NOWHERE, err));
    return draft_number_from_zero(draft, err);
}

static tetmc_status check_arrays(const tetmc_mesh_arrays *arrays, int32_t first_node, MeshOptions options,
                                 const tetmc_log *log, Mesh **mesh, tetmc_error *err) {
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    draft.first_node = first_node;
    if (status == TETMC_OK) status = copy_arrays(&draft, arrays, err);
    if (status == TETMC_OK) status = draft_finish(&draft, options, log, err);
    return draft_end(&draft, status, mesh);
}

/* Whether arrays that were refused make a sound mesh when their corners count from 1. */
static bool counts_from_one(const tetmc_mesh_arrays *arrays, MeshOptions options) {
    Mesh *mesh = NULL;
    tetmc_error ignored;
    const tetmc_status status = check_arrays(arrays, 1, options, NULL, &mesh, &ignored);
    mesh_free(mesh);
    return status == TETMC_OK;
}

tetmc_status mesh_build(const tetmc_mesh_arrays *arrays, MeshOptions options, const tetmc_log *log,
                        Mesh **mesh, tetmc_error *err) {
    const tetmc_status status = check_arrays(arrays, 0, options, log, mesh, err);
    if (status != TETMC_BAD_INPUT || !counts_from_one(arrays, options)) return status;
    return BAD_INPUT(err, NOWHERE, "subtract 1, to count the nodes from 0",
                     "the tets' corners are counted from 1");
}

tetmc_status mesh_from_arrays(const double *xyz, int64_t node_count, const int32_t *corners,
                              const int32_t *labels, int64_t tet_count, Mesh **mesh, tetmc_error *err) {
    const tetmc_mesh_arrays arrays = {
        .xyz = xyz, .node_count = node_count, .corners = corners, .labels = labels, .tet_count = tet_count};
    return check_arrays(&arrays, 0, (MeshOptions){.mm_per_unit = 1.0}, NULL, mesh, err);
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
