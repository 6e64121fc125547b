#include "volume/derived_file.h"

#include "base/input_files.h"
#include "formats/array_file.h"
#include "formats/vtkhdf.h"
#include "formats/vtkhdf_thin.h"

#include <string.h>

bool derived_is_hdf5(const char *path) {
    return volume_name_ends_in(path, ".hdf") || volume_name_ends_in(path, ".h5") ||
           volume_name_ends_in(path, ".hdf5");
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
    if (!derived_is_hdf5(path) && !volume_name_ends_in(path, ".nii") && !volume_name_ends_in(path, ".nii.gz"))
        return BAD_INPUT(err, IN_FILE(path), "end the name in .hdf, .nii or .nii.gz",
                         "the output is an HDF5 or a NIfTI file");
    for (size_t i = 0; i < input_count; i++) TRY(input_files_note(inputs[i], err));
    TRY(staged_file_probe(path, err));
    /* Looking into it does not make it an input. */
    if (derived_is_hdf5(path)) TRY(input_files_allow_replacing(path, err));
    if (derived_is_hdf5(path) && holds_a_run(path))
        return BAD_INPUT(err, IN_FILE(path), "give the output another name",
                         "this file holds the raw tallies of a run, which are never overwritten");
    return TETMC_OK;
}

float *derived_add_array(ArraySet *set, const char *path, H5Shape shape, const MapQuantity *quantity) {
    float *values =
        arrays_add(set, path, TETMC_FLOAT32, shape, *quantity->units ? quantity->units : "unknown");
    if (*quantity->smoothing) arrays_put_note(set, path, "smoothed", quantity->smoothing);
    return values;
}

tetmc_status derived_write_grid(const char *path, VoxelSource *source, const VoxelMap *map,
                                const VoxelMap *regions, tetmc_error *err) {
    const Volume *volume = &map->volume;
    const int32_t *size = volume->lattice.size;
    const H5Shape frame = {3, {size[2], size[1], size[0]}};
    const H5Shape frames = {4, {volume->frame_count, size[2], size[1], size[0]}};
    const bool gated = volume->frame_count > 1;

    ArraySet set = {0};
    vtkhdf_describe_image(&set, "/grid", &volume->lattice);
    arrays_put_note(&set, "/grid", "main_array", map->quantity.name);
    float *values = derived_add_array(
        &set, array_path(gated ? "/grid/%s" : "/grid/PointData/%s", map->quantity.name).text,
        gated ? frames : frame, &map->quantity);
    if (values) memcpy(values, volume->values, volume_sample_count(volume) * sizeof *values);
    if (gated)
        arrays_put(&set, "/gate_width", TETMC_FLOAT64, (H5Shape){0}, &(double){1e9 * volume->frame_step},
                   "ns");
    if (regions->volume.labels) {
        static const char *const labels = "/grid/PointData/region";
        arrays_lend(&set, labels, TETMC_INT32, frame, regions->volume.labels, "1");
        arrays_put_attribute(&set, labels, "outside", TETMC_INT32, (H5Shape){0}, &regions->outside);
    }
    result_copy_setting(&source->result.arrays, &set);
    Array *grid = arrays_find(&set, "/grid");
    if (grid && !vtkhdf_describe_thin_grid(&set, &set)) grid->alias = "/VTKHDF";
    tetmc_status status = arrays_status(&source->result.arrays, err);
    if (status == TETMC_OK) status = arrays_save(&set, path, err);
    arrays_free(&set);
    return status;
}
