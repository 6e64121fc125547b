#include "meshing/inlay.h"

#include "meshing/mesh_parts.h"
#include "meshing/tet_soup.h"

#include <string.h>

/* A tet's owner is the index of a region of the scan's mesh, or ~i for solid i. */
typedef struct {
    Model *model;
    const Mesh *scanned;
    Carving carving;
    double *left; /* By region of the scan's mesh: the volume that no solid has taken. */
    MeshParts parts;
} Inlayer;

static tetmc_status copy_mesh(const Mesh *mesh, Carving *carving, tetmc_error *err) {
    for (int32_t i = 0; i < mesh->node_count; i++) TRY(APPEND(carving->nodes, mesh->nodes[i], err));
    for (int32_t i = 0; i < mesh->tet_count; i++) {
        CarvedTet tet = {.owner = mesh->tet_region[i]};
        memcpy(tet.corners, mesh->tets[i], sizeof tet.corners);
        TRY(APPEND(carving->tets, tet, err));
    }
    return TETMC_OK;
}

static tetmc_status collect(Inlayer *inlayer, tetmc_error *err) {
    const Carving *carving = &inlayer->carving;
    TRY(ALLOCATE(inlayer->left, inlayer->scanned->region_count, err));
    TRY(ALLOCATE(inlayer->parts.numbers, carving->nodes.count, err));
    for (const CarvedTet *tet = carving->tets.items; tet < carving->tets.items + carving->tets.count; tet++) {
        const int32_t label = tet->owner < 0 ? inlayer->model->solids.items[~tet->owner].label
                                             : inlayer->scanned->regions[tet->owner].label;
        if (!label) continue;
        TRY(APPEND(inlayer->parts.labels, label, err));
        Vector corners[4];
        for (int k = 0; k < 4; k++) {
            corners[k] = carving->nodes.items[tet->corners[k]];
            TRY(mesh_parts_add_corner(&inlayer->parts, tet->corners[k], corners[k], err));
        }
        if (tet->owner >= 0) inlayer->left[tet->owner] += fabs(corners_volume(corners));
    }
    return model_check_filled(inlayer->model, inlayer->parts.labels.count, err);
}

/* A label of the scan is asked for the same share of its voxels as is left of its tets. */
static void correct_volumes(const Inlayer *inlayer, const InlayVolumes *volumes) {
    const Model *model = inlayer->model;
    for (int32_t i = 0; i < inlayer->scanned->region_count; i++) {
        const MeshRegion *before = &inlayer->scanned->regions[i];
        model_region(model, before->label)->volume *= inlayer->left[i] / before->volume;
    }
    for (int32_t i = 0; i < model->solids.count; i++) {
        Region *region = model_region(model, model->solids.items[i].label);
        if (!region) continue;
        region->volume += volumes[i].kept;
        region->leeway += volumes[i].at_skin / 2;
    }
}

static tetmc_status inlay(Inlayer *inlayer, const InlayVolumes *volumes, Mesh **mesh, tetmc_error *err) {
    const Model *model = inlayer->model;
    Carving *carving = &inlayer->carving;
    TRY(model_check_room(model, inlayer->scanned->tet_count, err));
    TRY(copy_mesh(inlayer->scanned, carving, err));
    for (int32_t i = 0; i < model->solids.count; i++) {
        /* It would only show as slivers between the facets of those that cover it. */
        if (volumes[i].kept == 0) continue;
        TRY(inlay_cut(carving, model, &model->solids.items[i], volumes[i].whole, err));
        for (int32_t k = 0; k < carving->near.count; k++) {
            CarvedTet *tet = &carving->tets.items[carving->near.items[k]];
            if (tet->is_chosen) tet->owner = ~i;
        }
    }
    TRY(collect(inlayer, err));
    correct_volumes(inlayer, volumes);
    return mesh_parts_assemble(&inlayer->parts, mesh, err);
}

tetmc_status inlay_solids(Model *model, const InlayVolumes *volumes, Mesh **mesh, tetmc_error *err) {
    Mesh *scanned = *mesh;
    *mesh = NULL;
    Inlayer inlayer = {.model = model, .scanned = scanned};
    const tetmc_status status = inlay(&inlayer, volumes, mesh, err);
    mesh_free(scanned);
    carving_free(&inlayer.carving);
    free(inlayer.left);
    mesh_parts_free(&inlayer.parts);
    return status;
}
