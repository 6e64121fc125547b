#include "formats/vtkhdf.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { VTK_TRIANGLE = 5, VTK_TETRA = 10 };

typedef struct {
    char text[512];
} Path;

static Path join(const char *group, const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", group, name);
    return path;
}

static void write_header(H5File *file, const char *group, const char *type, int32_t major_version) {
    const int32_t version[2] = {major_version, 0};
    h5_write_group(file, group);
    h5_write_text_attribute(file, group, "Type", type);
    h5_write_attribute(file, group, "Version", H5T_NATIVE_INT32, h5_list(2), version);
}

static void write_count(H5File *file, const char *group, const char *name, size_t count) {
    const int64_t value = (int64_t)count;
    h5_write(file, join(group, name).text, H5T_NATIVE_INT64, h5_list(1), &value, "1");
}

void vtkhdf_write_cells(H5File *file, const char *group, const VtkCells *cells) {
    const size_t count = cells->cell_count, corner_count = count * (size_t)cells->corners_per_cell;
    write_header(file, group, "UnstructuredGrid", cells->has_steps ? 2 : 1);
    write_count(file, group, "NumberOfPoints", cells->point_count);
    write_count(file, group, "NumberOfCells", count);
    write_count(file, group, "NumberOfConnectivityIds", corner_count);
    h5_write(file, join(group, "Points").text, H5T_NATIVE_DOUBLE, h5_table(cells->point_count, 3),
             cells->points, "mm");
    h5_write(file, join(group, "Connectivity").text, H5T_NATIVE_INT32, h5_list(corner_count), cells->corners,
             "1");

    int32_t *scratch = memory_zeroed(count + 1, sizeof *scratch);
    if (h5_check(file, scratch != NULL, group) && scratch) {
        for (size_t i = 0; i <= count; i++) scratch[i] = (int32_t)i * cells->corners_per_cell;
        h5_write(file, join(group, "Offsets").text, H5T_NATIVE_INT32, h5_list(count + 1), scratch, "1");
        memset(scratch, cells->corners_per_cell == 4 ? VTK_TETRA : VTK_TRIANGLE, count);
        h5_write(file, join(group, "Types").text, H5T_NATIVE_UINT8, h5_list(count), scratch, "1");
    }
    free(scratch);
}

void vtkhdf_write_image(H5File *file, const char *group, const Lattice *lattice) {
    int32_t extent[6] = {0};
    double spacing[3], direction[9]; /* Row-major, with the unit steps as columns. */
    for (int k = 0; k < 3; k++) {
        extent[2 * k + 1] = lattice->size[k] - 1;
        spacing[k] = vector_length(lattice->step[k]);
        for (int row = 0; row < 3; row++) direction[3 * row + k] = lattice->step[k].axis[row] / spacing[k];
    }
    write_header(file, group, "ImageData", 1);
    h5_write_attribute(file, group, "WholeExtent", H5T_NATIVE_INT32, h5_list(6), extent);
    h5_write_attribute(file, group, "Origin", H5T_NATIVE_DOUBLE, h5_list(3), lattice->origin.axis);
    h5_write_attribute(file, group, "Spacing", H5T_NATIVE_DOUBLE, h5_list(3), spacing);
    h5_write_attribute(file, group, "Direction", H5T_NATIVE_DOUBLE, h5_list(9), direction);
}

Lattice vtkhdf_read_image(H5File *file, const char *group) {
    Lattice lattice = {0};
    int32_t extent[6] = {0};
    double spacing[3] = {0}, direction[9] = {0};
    h5_read_attribute(file, group, "WholeExtent", H5T_NATIVE_INT32, 6, extent);
    h5_read_attribute(file, group, "Origin", H5T_NATIVE_DOUBLE, 3, lattice.origin.axis);
    h5_read_attribute(file, group, "Spacing", H5T_NATIVE_DOUBLE, 3, spacing);
    h5_read_attribute(file, group, "Direction", H5T_NATIVE_DOUBLE, 9, direction);
    for (int k = 0; k < 3; k++) {
        const int32_t last = extent[2 * k + 1];
        if (h5_check(file, last >= 0 && last < INT32_MAX, "WholeExtent")) lattice.size[k] = last + 1;
        for (int row = 0; row < 3; row++) lattice.step[k].axis[row] = direction[3 * row + k] * spacing[k];
    }
    return lattice;
}

typedef struct {
    H5File *file;
    const char *arrays, *offsets; /* The groups of the data and of their offsets. */
    int64_t *values;
    size_t step_count, step_length;
} StepOffsets;

static herr_t write_array_offsets(hid_t group, const char *name, const H5L_info_t *info, void *user) {
    (void)group, (void)info;
    const StepOffsets *steps = user;
    const size_t length = h5_element_count(h5_shape(steps->file, join(steps->arrays, name).text));
    const size_t stride = length > steps->step_length ? steps->step_length : 0;
    for (size_t step = 0; step < steps->step_count; step++) steps->values[step] = (int64_t)(step * stride);
    h5_write(steps->file, join(steps->offsets, name).text, H5T_NATIVE_INT64, h5_list(steps->step_count),
             steps->values, "1");
    return 0;
}

static void write_group_offsets(StepOffsets steps) {
    const herr_t result = H5Literate_by_name(steps.file->id, steps.arrays, H5_INDEX_NAME, H5_ITER_INC, NULL,
                                             write_array_offsets, &steps, H5P_DEFAULT);
    h5_check(steps.file, result >= 0, steps.offsets);
}

void vtkhdf_write_steps(H5File *file, const double *times_ns, size_t step_count, size_t cell_count) {
    static const char *const group = "/VTKHDF/Steps";
    static const char *const all_zero[] = {"PartOffsets", "PointOffsets", "CellOffsets",
                                           "ConnectivityIdOffsets"};
    int64_t *values = memory_zeroed(step_count, sizeof *values);
    if (h5_check(file, values != NULL, group) && values) {
        const H5Shape shape = h5_list(step_count);
        const int32_t count = (int32_t)step_count;
        h5_write(file, join(group, "Values").text, H5T_NATIVE_DOUBLE, shape, times_ns, "ns");
        h5_write_attribute(file, group, "NSteps", H5T_NATIVE_INT32, (H5Shape){0}, &count);
        for (size_t i = 0; i < COUNT_OF(all_zero); i++)
            h5_write(file, join(group, all_zero[i]).text, H5T_NATIVE_INT64, shape, values, "1");
        for (size_t step = 0; step < step_count; step++) values[step] = 1;
        h5_write(file, join(group, "NumberOfParts").text, H5T_NATIVE_INT64, shape, values, "1");
        write_group_offsets((StepOffsets){file, "/VTKHDF/CellData", "/VTKHDF/Steps/CellDataOffsets", values,
                                          step_count, cell_count});
        write_group_offsets((StepOffsets){file, "/VTKHDF/PointData", "/VTKHDF/Steps/PointDataOffsets", values,
                                          step_count, SIZE_MAX});
    }
    free(values);
}

tetmc_status vtkhdf_write_view(const char *path, const char *group, tetmc_error *err) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path, *extension = strrchr(name, '.');
    const int stem_length = (int)(extension ? (size_t)(extension - path) : strlen(path));
    char view_path[PATH_MAX];
    snprintf(view_path, sizeof view_path, "%.*s.%s.hdf", stem_length, path, group + 1);
    H5File file;
    TRY(h5_create(&file, view_path, err));
    h5_check(&file, H5Lcreate_external(name, group, file.id, "/VTKHDF", H5P_DEFAULT, H5P_DEFAULT) >= 0,
             "/VTKHDF");
    return h5_close(&file);
}
