#include "formats/vtkhdf_thin.h"

#include "formats/vtkhdf.h"

#include <string.h>

static Lattice thickened(Lattice lattice) {
    for (int k = 1; k < 3; k++) {
        if (lattice.size[k] != 1) continue;
        lattice.size[k] = 2;
        lattice.origin = vector_sub(lattice.origin, vector_scale(lattice.step[k], 0.5));
    }
    return lattice;
}

static void copy_rows(const Array *array, const Lattice *lattice, const Lattice *shown, char *copy) {
    const size_t row_bytes = (size_t)lattice->size[0] * array->width;
    for (int32_t z = 0; z < shown->size[2]; z++)
        for (int32_t y = 0; y < shown->size[1]; y++, copy += row_bytes) {
            const size_t row =
                (size_t)(z % lattice->size[2]) * (size_t)lattice->size[1] + (size_t)(y % lattice->size[1]);
            memcpy(copy, (const char *)array->data + row * row_bytes, row_bytes);
        }
}

bool vtkhdf_describe_thin_grid(ArraySet *from, ArraySet *to) {
    const Lattice lattice = vtkhdf_read_image(from, "/grid"), shown = thickened(lattice);
    const size_t voxels = lattice_voxel_count(&lattice);
    if (lattice_voxel_count(&shown) == voxels) return false;
    const H5Shape shape = {3, {shown.size[2], shown.size[1], shown.size[0]}};
    vtkhdf_describe_image(to, "/VTKHDF", &shown);
    for (size_t i = 0, count = from->count; i < count; i++) {
        const Array *array = from->arrays[i];
        const char *name = array_name_in(array, "/grid/PointData");
        if (!name || !array->data || array->type == TETMC_TEXT || h5_element_count(array->shape) != voxels)
            continue;
        char *copy = arrays_add(to, array_path("/VTKHDF/PointData/%s", name).text, array->type, shape,
                                arrays_note(from, array->path, "units"));
        if (copy) copy_rows(array, &lattice, &shown, copy);
    }
    return true;
}
