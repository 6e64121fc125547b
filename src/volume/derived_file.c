#include "volume/derived_file.h"

#include "formats/result_format.h"
#include "formats/vtkhdf.h"

#include <sys/stat.h>

bool derived_is_hdf5(const char *path) {
    return volume_name_ends_in(path, ".hdf") || volume_name_ends_in(path, ".h5") ||
           volume_name_ends_in(path, ".hdf5");
}

static bool same_file(const char *path, const char *other) {
    struct stat a, b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool holds_a_run(const char *path) {
    H5File file;
    tetmc_error ignored;
    if (h5_open(&file, path, &ignored) != TETMC_OK) return false;
    const bool found = h5_exists(&file, "/summary");
    h5_close(&file);
    return found;
}

tetmc_status derived_check_output(const char *path, const char *const *inputs, size_t input_count,
                                  tetmc_error *err) {
    static const char *const other_name = "give the output another name";
    if (!derived_is_hdf5(path) && !volume_name_ends_in(path, ".nii") && !volume_name_ends_in(path, ".nii.gz"))
        return BAD_INPUT(err, IN_FILE(path), "end the name in .hdf, .nii or .nii.gz",
                         "the output is an HDF5 or a NIfTI file");
    TRY(staged_file_probe(path, err));
    for (size_t i = 0; i < input_count; i++)
        if (same_file(path, inputs[i]))
            return BAD_INPUT(err, IN_FILE(path), other_name, "this is an input, which is never overwritten");
    if (derived_is_hdf5(path) && holds_a_run(path))
        return BAD_INPUT(err, IN_FILE(path), other_name,
                         "this file holds the raw tallies of a run, which are never overwritten");
    return TETMC_OK;
}

void derived_write_array(H5File *file, const char *path, H5Shape shape, const float *values,
                         const MapQuantity *quantity) {
    h5_write(file, path, H5T_NATIVE_FLOAT, shape, values, *quantity->units ? quantity->units : "unknown");
    if (*quantity->smoothing) h5_write_text_attribute(file, path, "smoothed", quantity->smoothing);
}

tetmc_status derived_write_grid(const char *path, VoxelSource *source, const VoxelMap *map,
                                const VoxelMap *regions, tetmc_error *err) {
    const Volume *volume = &map->volume;
    const int32_t *size = volume->lattice.size;
    const H5Shape frame = {3, {size[2], size[1], size[0]}};
    const H5Shape frames = {4, {volume->frame_count, size[2], size[1], size[0]}};
    const bool gated = volume->frame_count > 1;

    H5File file;
    TRY(result_format_create(&file, path, err));
    vtkhdf_write_image(&file, "/grid", &volume->lattice);
    h5_write_text_attribute(&file, "/grid", "main_array", map->quantity.name);
    derived_write_array(&file, result_path(gated ? "/grid" : "/grid/PointData", map->quantity.name).text,
                        gated ? frames : frame, volume->values, &map->quantity);
    if (gated) {
        const double width_ns = 1e9 * volume->frame_step;
        h5_write(&file, "/gate_width", H5T_NATIVE_DOUBLE, (H5Shape){0}, &width_ns, "ns");
    }
    if (regions->volume.labels) {
        static const char *const labels = "/grid/PointData/region";
        h5_write(&file, labels, H5T_NATIVE_INT32, frame, regions->volume.labels, "1");
        h5_write_attribute(&file, labels, "outside", H5T_NATIVE_INT32, (H5Shape){0}, &regions->outside);
    }
    h5_check(&file, H5Lcreate_hard(file.id, "/grid", file.id, "/VTKHDF", H5P_DEFAULT, H5P_DEFAULT) >= 0,
             "/VTKHDF");
    if (!source->is_nifti) result_copy_setting(&source->file, &file);
    return h5_close(&file);
}
