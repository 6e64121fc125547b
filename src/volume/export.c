#include "volume/volume_tools.h"

#include "volume/voxel_map.h"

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

tetmc_status volume_export(const char *input, const char *array, const char *output, const tetmc_log *log,
                           tetmc_error *err) {
    if (volume_is_nifti_name(input))
        return BAD_INPUT(err, IN_FILE(input), "give a result file", "this is NIfTI already");
    TRY(volume_check_output(output, err));
    VoxelSource source;
    TRY(voxel_source_open(&source, input, NULL, err));
    VoxelMap map;
    tetmc_status status = voxel_source_close(&source, voxel_map_read(&source, array, &map, err));
    if (status == TETMC_OK && map.volume.labels) clear_background(&map, log);
    if (status == TETMC_OK) status = voxel_map_write_nifti(&map, output, err);
    voxel_map_free(&map);
    return status;
}
