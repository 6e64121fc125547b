/* Tets with exactly the surfaces of MCX's voxels. A plane between voxels is kept only if something changes
 * across it, so a block is 5 tets and layers are 5 each. The job's grid still tallies on every voxel. */
#include "import/mcx.h"

#include "base/memory.h"
#include "meshing/meshing_job.h"

#include <string.h>

enum { MANY_TETS = 5000000 };

/* The planes that are kept along each axis, as indices of voxels; `size` cells lie between them. */
typedef struct {
    int32_t size[3], at[3][VOLUME_MAX_SIDE + 1];
} Planes;

static bool differ(const McxVolume *volume, size_t first, size_t second) {
    const size_t channels = (size_t)volume->channels;
    const int32_t *labels = volume->voxels.labels;
    if (labels[first] != labels[second]) return true;
    for (size_t k = 0; k < channels && labels[first]; k++)
        if (volume->properties[first * channels + k] != volume->properties[second * channels + k])
            return true;
    return false;
}

static void find_planes(const McxVolume *volume, Planes *planes) {
    const int32_t *size = volume->voxels.lattice.size;
    const size_t strides[3] = {1, (size_t)size[0], (size_t)size[0] * (size_t)size[1]};
    size_t voxel = 0;
    for (int32_t z = 0; z < size[2]; z++)
        for (int32_t y = 0; y < size[1]; y++)
            for (int32_t x = 0; x < size[0]; x++, voxel++) {
                const int32_t index[3] = {x, y, z};
                for (int k = 0; k < 3; k++)
                    if (index[k] && !planes->at[k][index[k]] && differ(volume, voxel, voxel - strides[k]))
                        planes->at[k][index[k]] = index[k];
            }
    for (int k = 0; k < 3; k++) {
        planes->at[k][size[k]] = size[k];
        for (int32_t i = 1; i <= size[k]; i++)
            if (planes->at[k][i]) planes->at[k][++planes->size[k]] = i;
    }
}

static tetmc_status run_mesher(const int32_t *labels, const int32_t size[3], double edge, ImportedJob *job,
                               tetmc_error *err) {
    const Import *import = job->import;
    const bool is_exact = import->tet_size == 0;
    const double affine[12] = {edge, 0, 0, edge / 2, 0, edge, 0, edge / 2, 0, 0, edge, edge / 2};
    const tetmc_meshing_options options = {.inputs = &import->input,
                                           .input_count = 1,
                                           .sizes = &(tetmc_element_size){.size = import->tet_size},
                                           .size_count = !is_exact,
                                           .smoothing = is_exact ? -1 : 0,
                                           .raw_dimensions = {size[0], size[1], size[2]},
                                           .raw_type = "int32"};
    MeshingJob meshing = {.geometry = {.size = sizeof(tetmc_geometry), .voxels = labels, .affine = affine}};
    const tetmc_status status = meshing_job_run(&options, NULL, is_exact ? NULL : import->log, &meshing, err);
    if (status == TETMC_OK) job->mesh = meshing.mesh, meshing.mesh = NULL;
    meshing_job_free(&meshing);
    if (status == TETMC_BAD_INPUT && strstr(err->remedy, "--coarsen"))
        snprintf(err->remedy, sizeof err->remedy, "import it with %s --size", is_exact ? "a" : "a larger");
    return status;
}

static Vector stretched(const Planes *planes, Vector node, double voxel_mm) {
    for (int k = 0; k < 3; k++) node.axis[k] = planes->at[k][lround(node.axis[k])] * voxel_mm;
    return node;
}

static tetmc_status mesh_exactly(const McxVolume *volume, Planes *planes, double voxel_mm, ImportedJob *job,
                                 tetmc_error *err) {
    find_planes(volume, planes);
    const int32_t *size = planes->size, *full = volume->voxels.lattice.size;
    int32_t *cells = NULL;
    TRY(ALLOCATE(cells, (size_t)size[0] * (size_t)size[1] * (size_t)size[2], err));
    int32_t *cell = cells;
    for (int32_t z = 0; z < size[2]; z++)
        for (int32_t y = 0; y < size[1]; y++) {
            const size_t row =
                ((size_t)planes->at[2][z] * (size_t)full[1] + (size_t)planes->at[1][y]) * (size_t)full[0];
            for (int32_t x = 0; x < size[0]; x++)
                *cell++ = volume->voxels.labels[row + (size_t)planes->at[0][x]];
        }
    const tetmc_status status = run_mesher(cells, size, 1, job, err);
    free(cells);
    TRY(status);
    /* The regions' volumes go stale, but only the nodes and tets are written. */
    Mesh *mesh = job->mesh;
    for (int32_t i = 0; i < mesh->node_count; i++)
        mesh->nodes[i] = stretched(planes, mesh->nodes[i], voxel_mm);
    mesh->lower = stretched(planes, mesh->lower, voxel_mm);
    mesh->upper = stretched(planes, mesh->upper, voxel_mm);
    if (mesh->tet_count > MANY_TETS && !volume->channels)
        job_note(job, "the voxels take %d tets; --size gives a far smaller mesh, with smooth interfaces",
                 mesh->tet_count);
    return TETMC_OK;
}

tetmc_status mcx_mesh_volume(const McxVolume *volume, double voxel_mm, ImportedJob *job, tetmc_error *err) {
    const Volume *voxels = &volume->voxels;
    size_t first = 0;
    while (first < lattice_voxel_count(&voxels->lattice) && !voxels->labels[first]) first++;
    if (first == lattice_voxel_count(&voxels->lattice))
        return BAD_INPUT(err, IN_FILE(job->import->input), "label tissue from 1 up", "every voxel is air");
    if (job->import->tet_size > 0) {
        job_note(job, "--size smooths the voxels' faces, at which MCX reflects and refracts, and moves them "
                      "by up to a voxel");
        return run_mesher(voxels->labels, voxels->lattice.size, voxel_mm, job, err);
    }
    Planes *planes = NULL;
    TRY(ALLOCATE(planes, 1, err));
    const tetmc_status status = mesh_exactly(volume, planes, voxel_mm, job, err);
    free(planes);
    return status;
}
