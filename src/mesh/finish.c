/* From a draft to a checked mesh. */
#include "base/memory.h"
#include "mesh/checks.h"

#include <float.h>
#include <string.h>

static const double largest_coordinate_mm = 1e12, smallest_size_mm = 1e-9;

static tetmc_status scale_and_bound(MeshDraft *draft, double mm_per_unit, const bool *used,
                                    tetmc_error *err) {
    Mesh *mesh = draft->mesh;
    mesh->lower = vector(INFINITY, INFINITY, INFINITY);
    mesh->upper = vector_scale(mesh->lower, -1.0);
    for (int32_t node = 0; node < mesh->node_count; node++)
        for (int k = 0; k < 3; k++) {
            /* Adding zero turns -0 into 0, for the digest. */
            const double value = mesh->nodes[node].axis[k] * mm_per_unit + 0.0;
            if (!(fabs(value) <= largest_coordinate_mm))
                return BAD_INPUT(err, IN_FILE(draft->path), "check the node and the mesh's unit",
                                 "node %lld has a coordinate of %g mm, and the limit is %g",
                                 draft_node_number(draft, node), value, largest_coordinate_mm);
            mesh->nodes[node].axis[k] = value;
            if (used[node] && value < mesh->lower.axis[k]) mesh->lower.axis[k] = value;
            if (used[node] && value > mesh->upper.axis[k]) mesh->upper.axis[k] = value;
        }
    return TETMC_OK;
}

static tetmc_status place_nodes(MeshDraft *draft, double mm_per_unit, tetmc_error *err) {
    const Mesh *mesh = draft->mesh;
    bool *used = NULL;
    TRY(ALLOCATE(used, mesh->node_count, err));
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        for (int k = 0; k < 4; k++) used[mesh->tets[tet][k]] = true;
    const tetmc_status status = scale_and_bound(draft, mm_per_unit, used, err);
    free(used);
    TRY(status);

    double size = 0.0, farthest = 0.0;
    for (int k = 0; k < 3; k++) {
        size = fmax(size, mesh->upper.axis[k] - mesh->lower.axis[k]);
        farthest = fmax(farthest, fmax(mesh->upper.axis[k], -mesh->lower.axis[k]));
    }
    if (size < smallest_size_mm)
        return BAD_INPUT(err, IN_FILE(draft->path), "check the coordinates and the mesh's unit",
                         "the mesh is %g mm across, and the least is %g", size, smallest_size_mm);
    /* Files commonly keep 7 digits. One that places a small body far away must have kept more. */
    draft->rounding = fmax(1e-6 * fmin(farthest, 10.0 * size), 4.0 * DBL_EPSILON * farthest);
    return TETMC_OK;
}

static tetmc_status connect(MeshDraft *draft, tetmc_error *err) {
    bool wound_alike = false;
    TRY(orient_by_volume(draft, err));
    TRY(find_neighbours(draft, &wound_alike, err));
    if (wound_alike) TRY(orient_by_neighbours(draft, err));
    return collect_surface(draft->mesh, err);
}

static tetmc_status check_tets(MeshDraft *draft, bool weld, const tetmc_log *log, tetmc_error *err) {
    TRY(connect(draft, err));
    if (weld) TRY(weld_nodes(draft, err));
    if (draft->welded_count) {
        TRY(connect(draft, err));
        log_warn(log, "%s: welded %d nodes to others within %.2g mm", draft->path, draft->welded_count,
                 draft->rounding);
    }
    if (!weld) TRY(refuse_cracks(draft, err));
    return refuse_overlaps(draft, log, err);
}

static uint64_t digest_add(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * 0x9E3779B97F4A7C15U;
    return digest ^ (digest >> 29);
}

static uint64_t digest_of(const MeshDraft *draft) {
    const Mesh *mesh = draft->mesh;
    uint64_t digest = digest_add((uint64_t)mesh->node_count << 32, (uint64_t)mesh->tet_count);
    for (int32_t node = 0; node < mesh->node_count; node++)
        for (int k = 0; k < 3; k++) {
            uint64_t bits = 0;
            memcpy(&bits, &mesh->nodes[node].axis[k], sizeof bits);
            digest = digest_add(digest, bits);
        }
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const int32_t *corners = mesh->tets[tet];
        for (int k = 0; k < 4; k += 2)
            digest = digest_add(digest, (uint64_t)corners[k] << 32 | (uint64_t)corners[k + 1]);
        digest = digest_add(digest, (uint32_t)draft->labels[tet]);
    }
    return digest;
}

tetmc_status draft_finish(MeshDraft *draft, MeshOptions options, const tetmc_log *log, tetmc_error *err) {
    Mesh *mesh = draft->mesh;
    if (draft->is_in_mm && options.mm_per_unit != 1.0)
        return BAD_INPUT(err, IN_FILE(draft->path), "leave mesh.unit out",
                         "a result file holds its mesh in mm, but mesh.unit says otherwise");
    if (draft->stated_unit > 0 && options.mm_per_unit != 1.0 && options.mm_per_unit != draft->stated_unit)
        return BAD_INPUT(err, IN_FILE(draft->path), "leave mesh.unit out",
                         "the file gives its unit as %g mm, but mesh.unit is %g mm", draft->stated_unit,
                         options.mm_per_unit);
    TRY(place_nodes(draft, draft->stated_unit > 0 ? draft->stated_unit : options.mm_per_unit, err));
    TRY(collect_regions(draft, err));
    const tetmc_status status = check_tets(draft, options.weld, log, err);
    /* In the tets' order, so that the sums do not depend on the threads. */
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        mesh->regions[mesh->tet_region[tet]].volume += mesh_tet_volume(mesh, tet);
    mesh->digest = digest_of(draft);
    return status;
}
