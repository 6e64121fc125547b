/* /grid: the voxel tally, and the region at each voxel's centre. */
#include "result/result_parts.h"

#include "base/memory.h"
#include "formats/vtkhdf.h"
#include "transport/grid.h"
#include "transport/search.h"

#include <stdio.h>

/* 0 unless a region has that label. */
static int32_t outside_label(const Mesh *mesh) {
    int32_t label = 0;
    for (int i = mesh->region_count - 1; i >= 0; i--) label -= mesh->regions[i].label == label;
    return label;
}

/* Labels the voxels whose centres are in a tet, among those in its bounds. */
static void paint_tet(const Scene *scene, uint32_t tet, int32_t *labels) {
    const Geometry *geometry = scene->geometry;
    const Lattice *lattice = &scene->lattice;
    const Mesh *mesh = geometry->mesh;
    Vector lower = vector(INFINITY, INFINITY, INFINITY), upper = vector_scale(lower, -1);
    for (int corner = 0; corner < 4; corner++) {
        const Vector node = mesh->nodes[mesh->tets[geometry->input_tets[tet]][corner]];
        const Vector at = widen(grid_coordinates(&scene->view.grid, narrow(geometry_local(geometry, node))));
        for (int k = 0; k < 3; k++) {
            lower.axis[k] = fmin(lower.axis[k], at.axis[k]);
            upper.axis[k] = fmax(upper.axis[k], at.axis[k]);
        }
    }
    int32_t from[3], to[3];
    for (int k = 0; k < 3; k++) {
        from[k] = (int32_t)fmin(fmax(ceil(lower.axis[k] - 0.01), 0), lattice->size[k]);
        to[k] = (int32_t)fmax(fmin(floor(upper.axis[k] + 0.01), lattice->size[k] - 1), -1);
    }
    for (int32_t z = from[2]; z <= to[2]; z++)
        for (int32_t y = from[1]; y <= to[1]; y++)
            for (int32_t x = from[0]; x <= to[0]; x++) {
                const Vec3 centre =
                    narrow(geometry_local(geometry, lattice_position(lattice, vector(x, y, z))));
                if (tet_depth(&geometry->view.planes[tet], centre) >=
                    -rounding_reach(&geometry->view, centre))
                    labels[x + lattice->size[0] * (y + lattice->size[1] * z)] =
                        mesh->regions[geometry->view.regions[tet]].label;
            }
}

static tetmc_status write_labels(ResultWriter *writer, H5Shape shape) {
    const Scene *scene = writer->scene;
    const int32_t outside = outside_label(scene->geometry->mesh);
    int32_t *labels = NULL;
    TRY(ALLOCATE(labels, scene->view.grid.voxel_count, writer->err));
    for (size_t i = 0; i < scene->view.grid.voxel_count; i++) labels[i] = outside;
    for (uint32_t tet = 0; tet < scene->view.mesh.tet_count; tet++) paint_tet(scene, tet, labels);
    h5_write(&writer->file, "/grid/PointData/region", H5T_NATIVE_INT32, shape, labels, "1");
    h5_write_attribute(&writer->file, "/grid/PointData/region", "outside", H5T_NATIVE_INT32, (H5Shape){0},
                       &outside);
    free(labels);
    return TETMC_OK;
}

tetmc_status result_write_grid(ResultWriter *writer) {
    const Scene *scene = writer->scene;
    if (!(scene->view.features & FEATURE_GRID)) return TETMC_OK;
    const Lattice *lattice = &scene->lattice;
    const hsize_t nx = (hsize_t)lattice->size[0], ny = (hsize_t)lattice->size[1],
                  nz = (hsize_t)lattice->size[2];
    FieldPlan plan = {.path = "/grid/PointData/fluence",
                      .units = "W/mm^2",
                      .shape = {3, {nz, ny, nx}},
                      .first_cell = scene->layout.voxel_cell,
                      .length = scene->view.grid.voxel_count,
                      .gates = scene->view.gate_count,
                      .factor = settings_power(scene->settings) /
                                (scene->view.grid.track_scale * fabs(lattice_signed_volume(lattice)))};
    vtkhdf_write_image(&writer->file, "/grid", lattice);
    TRY(write_labels(writer, plan.shape));
    TRY(result_write_map(writer, &plan, NULL, NULL));
    if (plan.gates == 1) return TETMC_OK;
    snprintf(plan.path, sizeof plan.path, "/grid/fluence_gated");
    plan.shape = (H5Shape){4, {plan.gates, nz, ny, nx}};
    plan.gates_apart = true;
    return result_write_map(writer, &plan, NULL, NULL);
}
