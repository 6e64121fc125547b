#include "formats/vtkhdf.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { VTK_TRIANGLE = 5, VTK_TETRA = 10 };

static void put_header(ArraySet *set, const char *group, const char *type, int32_t major_version) {
    const int32_t version[2] = {major_version, 0};
    arrays_put_note(set, group, "Type", type);
    arrays_put_attribute(set, group, "Version", TETMC_INT32, h5_list(2), version);
}

/* `count` numbers that start at `first` and rise by `stride`. */
static void put_series(ArraySet *set, const char *group, const char *name, size_t count, size_t first,
                       size_t stride) {
    int64_t *values =
        arrays_add(set, array_path("%s/%s", group, name).text, TETMC_INT64, h5_list(count), "1");
    for (size_t i = 0; values && i < count; i++) values[i] = (int64_t)(first + i * stride);
}

void vtkhdf_describe_cells(ArraySet *set, const char *group, VtkCells cells) {
    const size_t count = cells.cell_count;
    put_header(set, group, "UnstructuredGrid", cells.has_steps ? 2 : 1);
    put_series(set, group, "NumberOfPoints", 1, cells.point_count, 0);
    put_series(set, group, "NumberOfCells", 1, count, 0);
    put_series(set, group, "NumberOfConnectivityIds", 1, count * (size_t)cells.corners_per_cell, 0);
    int32_t *offsets =
        arrays_add(set, array_path("%s/Offsets", group).text, TETMC_INT32, h5_list(count + 1), "1");
    for (size_t i = 0; offsets && i <= count; i++) offsets[i] = (int32_t)i * cells.corners_per_cell;
    uint8_t *types = arrays_add(set, array_path("%s/Types", group).text, TETMC_UINT8, h5_list(count), "1");
    if (types) memset(types, cells.corners_per_cell == 4 ? VTK_TETRA : VTK_TRIANGLE, count);
}

void vtkhdf_describe_image(ArraySet *set, const char *group, const Lattice *lattice) {
    int32_t extent[6] = {0};
    double spacing[3], direction[9]; /* Row-major, with the unit steps as columns. */
    for (int k = 0; k < 3; k++) {
        extent[2 * k + 1] = lattice->size[k] - 1;
        spacing[k] = vector_length(lattice->step[k]);
        for (int row = 0; row < 3; row++) direction[3 * row + k] = lattice->step[k].axis[row] / spacing[k];
    }
    put_header(set, group, "ImageData", 1);
    arrays_put_attribute(set, group, "WholeExtent", TETMC_INT32, h5_list(6), extent);
    arrays_put_attribute(set, group, "Origin", TETMC_FLOAT64, h5_list(3), lattice->origin.axis);
    arrays_put_attribute(set, group, "Spacing", TETMC_FLOAT64, h5_list(3), spacing);
    arrays_put_attribute(set, group, "Direction", TETMC_FLOAT64, h5_list(9), direction);
}

Lattice vtkhdf_read_image(ArraySet *set, const char *group) {
    Lattice lattice = {0};
    int32_t extent[6] = {0};
    double spacing[3] = {0}, direction[9] = {0};
    arrays_read_attribute(set, group, "WholeExtent", TETMC_INT32, 6, extent);
    arrays_read_attribute(set, group, "Origin", TETMC_FLOAT64, 3, lattice.origin.axis);
    arrays_read_attribute(set, group, "Spacing", TETMC_FLOAT64, 3, spacing);
    arrays_read_attribute(set, group, "Direction", TETMC_FLOAT64, 9, direction);
    for (int k = 0; k < 3; k++) {
        const int32_t last = extent[2 * k + 1];
        if (arrays_check(set, last >= 0 && last < INT32_MAX, "WholeExtent")) lattice.size[k] = last + 1;
        for (int row = 0; row < 3; row++) lattice.step[k].axis[row] = direction[3 * row + k] * spacing[k];
    }
    return lattice;
}

void vtkhdf_describe_steps(ArraySet *set, double stop_ns, size_t step_count, size_t cell_count) {
    static const char *const group = "/VTKHDF/Steps";
    static const char *const all_zero[] = {"PartOffsets", "PointOffsets", "CellOffsets",
                                           "ConnectivityIdOffsets"};
    double *ends = arrays_add(set, "/VTKHDF/Steps/Values", TETMC_FLOAT64, h5_list(step_count), "ns");
    for (size_t step = 0; ends && step < step_count; step++)
        ends[step] = stop_ns * (double)(step + 1) / (double)step_count;
    arrays_put_attribute(set, group, "NSteps", TETMC_INT32, (H5Shape){0}, &(int32_t){(int32_t)step_count});
    for (size_t i = 0; i < COUNT_OF(all_zero); i++) put_series(set, group, all_zero[i], step_count, 0, 0);
    put_series(set, group, "NumberOfParts", step_count, 1, 0);
    for (size_t i = 0, count = set->count; i < count; i++) {
        const Array *array = set->arrays[i];
        const char *of_cells = array_name_in(array, "/VTKHDF/CellData");
        const char *of_points = array_name_in(array, "/VTKHDF/PointData");
        if (of_cells)
            put_series(set, "/VTKHDF/Steps/CellDataOffsets", of_cells, step_count, 0,
                       h5_element_count(array->shape) > cell_count ? cell_count : 0);
        if (of_points) put_series(set, "/VTKHDF/Steps/PointDataOffsets", of_points, step_count, 0, 0);
    }
}
