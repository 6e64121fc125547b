#include "volume/volume_tools.h"

#include "volume/derived_file.h"
#include "volume/image.h"
#include "volume/probe_map.h"

/* Viewers take 0 for the background. */
static void clear_background(VoxelMap *map, const tetmc_log *log) {
    int32_t *labels = map->volume.labels;
    const size_t count = volume_sample_count(&map->volume);
    for (size_t i = 0; i < count && map->outside != 0; i++)
        if (labels[i] == 0) {
            log_warn(log, "a region has the label 0, so voxels outside the mesh are %d", map->outside);
            return;
        }
    for (size_t i = 0; i < count; i++)
        if (labels[i] == map->outside) labels[i] = 0;
}

/* `name` gets that of the map, if the input is a probe's result and has such a one. */
static bool asks_for_row(VoxelSource *source, const char *array, ArrayPath *name) {
    *name = array_path("%s", array ? array : result_main_array(&source->result.arrays));
    return probe_map_is_named(&source->result.arrays, name->text);
}

static tetmc_status export_row(const char *input, const char *array, const char *output, tetmc_error *err) {
    VoxelSource source;
    ArrayPath name;
    TRY(derived_check_output(output, &input, 1, err));
    TRY(voxel_source_open(&source, input, NULL, err));
    return voxel_source_close(
        &source, asks_for_row(&source, array, &name)
                     ? probe_map_export(&source.result.arrays, name.text, output, err)
                     : BAD_INPUT(err, IN_FILE(output), "end the name in .nii or .nii.gz",
                                 "only a row of a probe's matrix, such as jacobian_mua.S1.D1, is "
                                 "exported as HDF5"));
}

tetmc_status volume_export(const char *input, const char *array, const char *output, const tetmc_log *log,
                           tetmc_error *err) {
    if (volume_is_nifti_name(input))
        return BAD_INPUT(err, IN_FILE(input), "give a result file", "this is NIfTI already");
    if (derived_is_hdf5(output)) return export_row(input, array, output, err);
    VoxelSource source;
    TRY(voxel_source_open(&source, input, NULL, err));
    if (image_is_named(&source.result.arrays, array) ||
        (!array && image_is_output(output) && image_exists(&source.result.arrays)))
        return voxel_source_close(&source, image_export(&source.result.arrays, array, output, err));
    const tetmc_status writable = volume_check_output(output, err);
    if (writable != TETMC_OK) return voxel_source_close(&source, writable);
    ArrayPath name;
    if (asks_for_row(&source, array, &name) && !probe_map_is_on_grid(&source.result.arrays, name.text))
        return voxel_source_close(&source, BAD_INPUT(err, IN_FILE(output),
                                                     "end the name in .hdf, or run with `probe.basis = grid`",
                                                     "this probe's matrix is not on voxels"));
    VoxelMap map;
    tetmc_status status = voxel_source_close(&source, voxel_map_read(&source, array, &map, err));
    if (status == TETMC_OK && map.volume.labels) clear_background(&map, log);
    if (status == TETMC_OK) status = voxel_map_write_nifti(&map, output, err);
    voxel_map_free(&map);
    return status;
}
