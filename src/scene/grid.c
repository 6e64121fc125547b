/* Lays the voxel grid over the mesh. */
#include "scene/parts.h"

#include "base/memory.h"
#include "formats/volume.h"

static tetmc_status refuse_size(const GridSettings *grid, double voxels, tetmc_error *err) {
    return BAD_INPUT(
        err, grid->section.at, "raise `grid.spacing`, or narrow `grid.min` and `grid.max`",
        "the grid has %.3g voxels, which need %s of memory for each gate and batch; the limits are "
        "2^31 voxels and %d along a side",
        voxels, memory_size_text(8 * voxels).text, VOLUME_MAX_SIDE);
}

static tetmc_status lattice_of_spacing(const GridSettings *grid, const Mesh *mesh, Lattice *lattice,
                                       tetmc_error *err) {
    const Vector lower = section_has(&grid->section, "min") ? grid->min : mesh->lower;
    const Vector upper = section_has(&grid->section, "max") ? grid->max : mesh->upper;
    Vector sides;
    for (int k = 0; k < 3; k++) {
        if (!(upper.axis[k] > lower.axis[k]))
            return BAD_INPUT(err, grid->section.at,
                             "put `grid.min` below `grid.max`, and both around the mesh",
                             "the grid runs from %g to %g mm in %c", lower.axis[k], upper.axis[k], "xyz"[k]);
        /* An extent that is a whole number of voxels gets no extra one from rounding. */
        sides.axis[k] = fmax(1, ceil((upper.axis[k] - lower.axis[k]) / grid->spacing.axis[k] - 1e-6));
    }
    for (int k = 0; k < 3; k++) {
        if (sides.axis[k] > VOLUME_MAX_SIDE) return refuse_size(grid, sides.x * sides.y * sides.z, err);
        lattice->size[k] = (int32_t)sides.axis[k];
        lattice->step[k].axis[k] = grid->spacing.axis[k];
        lattice->origin.axis[k] = lower.axis[k] + 0.5 * grid->spacing.axis[k];
    }
    return TETMC_OK;
}

/* Whether the mesh's bounds reach into the grid's extent along each of its axes. */
static bool overlaps(const Lattice *lattice, const Geometry *geometry) {
    const Vector half = vector_sub(geometry->mesh->upper, geometry->centre);
    for (int k = 0; k < 3; k++) {
        const Vector gradient = lattice_gradient(lattice, k);
        const double middle = vector_dot(gradient, vector_sub(geometry->centre, lattice->origin));
        const double reach =
            fabs(gradient.x) * half.x + fabs(gradient.y) * half.y + fabs(gradient.z) * half.z;
        if (middle + reach <= -0.5 || middle - reach >= lattice->size[k] - 0.5) return false;
    }
    return true;
}

tetmc_status scene_add_grid(Scene *scene, tetmc_error *err) {
    const GridSettings *given = &scene->settings->grid;
    const Geometry *geometry = scene->geometry;
    Lattice *lattice = &scene->lattice;
    if (section_has(&given->section, "like"))
        TRY(volume_read_lattice(given->like, lattice, err));
    else if (section_has(&given->section, "spacing"))
        TRY(lattice_of_spacing(given, geometry->mesh, lattice, err));
    else
        return TETMC_OK;
    const size_t voxels = lattice_voxel_count(lattice);
    if (voxels > INT32_MAX) return refuse_size(given, (double)voxels, err);
    if (!overlaps(lattice, geometry))
        return BAD_INPUT(err, given->section.at, "check the grid's place and `mesh.unit`",
                         "the grid, whose first voxel is at %g %g %g mm, lies wholly outside the mesh",
                         lattice->origin.x, lattice->origin.y, lattice->origin.z);

    const Vector x = lattice_gradient(lattice, 0), y = lattice_gradient(lattice, 1),
                 z = lattice_gradient(lattice, 2);
    const Vector offset = vector_sub(geometry->centre, lattice->origin);
    GridView *grid = &scene->view.grid;
    *grid = (GridView){narrow(x),
                       narrow(y),
                       narrow(z),
                       narrow(vector(vector_dot(x, offset), vector_dot(y, offset), vector_dot(z, offset))),
                       narrow(vector(lattice->size[0], lattice->size[1], lattice->size[2])),
                       tally_track_scale(scene->settings, ANY_REGION),
                       voxels};
    scene->view.features |= FEATURE_GRID;

    return TETMC_OK;
}
