#include "formats/vtkhdf_thin.h"

#include "formats/vtkhdf.h"

/* The voxels keep their order in memory, since the thick axes keep theirs. Returns how many those are. */
static int move_thin_axes_last(const Lattice *lattice, Lattice *turned) {
    int placed = 0, thick_count = 0;
    turned->origin = lattice->origin;
    for (int thin = 0; thin < 2; thin++)
        for (int k = 0; k < 3; k++) {
            if ((lattice->size[k] == 1) != thin) continue;
            turned->size[placed] = lattice->size[k];
            turned->step[placed++] = lattice->step[k];
            thick_count += !thin;
        }
    /* No voxel moves with the last axis, so it can keep the image from being mirrored. */
    if (lattice_signed_volume(turned) < 0) turned->step[2] = vector_scale(turned->step[2], -1);
    return thick_count;
}

bool vtkhdf_describe_thin_grid(ArraySet *from, ArraySet *to) {
    const Lattice lattice = vtkhdf_read_image(from, "/grid");
    if (lattice.size[1] != 1 && lattice.size[2] != 1) return false;
    Lattice turned = {0};
    const H5Shape shape = move_thin_axes_last(&lattice, &turned) == 2
                              ? h5_table((size_t)turned.size[1], (size_t)turned.size[0])
                              : h5_list((size_t)turned.size[0]);
    vtkhdf_describe_image(to, "/VTKHDF", &turned);
    for (size_t i = 0, count = from->count; i < count; i++) {
        const Array *array = from->arrays[i];
        const char *name = array_name_in(array, "/grid/PointData");
        if (name && array->data && array->type != TETMC_TEXT &&
            h5_element_count(array->shape) == h5_element_count(shape))
            arrays_lend(to, array_path("/VTKHDF/PointData/%s", name).text, array->type, shape, array->data,
                        arrays_note(from, array->path, "units"));
    }
    return true;
}
