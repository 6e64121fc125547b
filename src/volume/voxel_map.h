/* One array of voxels with its meaning, from a result's grid, a camera's image or a NIfTI volume. */
#ifndef TETMC_VOLUME_VOXEL_MAP_H
#define TETMC_VOLUME_VOXEL_MAP_H

#include "formats/volume.h"
#include "result/result.h"
#include "volume/result_lookup.h"

typedef struct {
    Volume volume; /* The array `region` has labels, and every other has values. Gates are frames. */
    MapQuantity quantity;
    int32_t outside; /* The label of voxels in no region. */
} VoxelMap;

typedef struct {
    const char *path;
    const char *camera; /* The detector whose image is read; null for the grid. */
    bool is_nifti;
    Result result; /* Unless is_nifti. */
} VoxelSource;

tetmc_status voxel_source_open(VoxelSource *source, const char *path, const char *camera, tetmc_error *err);

/* Returns `status`. */
tetmc_status voxel_source_close(VoxelSource *source, tetmc_status status);

/* Each of these fills a map that goes to voxel_map_free, also after a failure. */

/* A null `array` is the file's main one. Of a NIfTI volume, "region" reads the numbers as labels. */
tetmc_status voxel_map_read(VoxelSource *source, const char *array, VoxelMap *map, tetmc_error *err);

/* The relative errors or the regions of `map`: from the NIfTI volume at `path`, or if that is null from the
 * source. Where the source has none, the new map has no samples. */
tetmc_status voxel_map_read_errors(VoxelSource *source, const char *path, const VoxelMap *map,
                                   VoxelMap *errors, tetmc_error *err);
tetmc_status voxel_map_read_regions(VoxelSource *source, const char *path, const VoxelMap *map,
                                    VoxelMap *regions, tetmc_error *err);

void voxel_map_free(VoxelMap *map);

/* Makes the header say what the map holds, in the form that voxel_map_read takes back. */
tetmc_status voxel_map_write_nifti(const VoxelMap *map, const char *path, tetmc_error *err);

#endif
