/* The outputs of `smooth` and `crop`: NIfTI or HDF5, and never in place of the raw data. */
#ifndef TETMC_VOLUME_DERIVED_FILE_H
#define TETMC_VOLUME_DERIVED_FILE_H

#include "volume/voxel_map.h"

bool derived_is_hdf5(const char *path);

/* Refuses an unknown format, an unwritable place, the result of a run, and any of the inputs (null ones are
 * skipped). */
tetmc_status derived_check_output(const char *path, const char *const *inputs, size_t input_count,
                                  tetmc_error *err);

/* Adds a zeroed array with its units, and its smoothing if it had any. */
float *derived_add_array(ArraySet *set, const char *path, H5Shape shape, const MapQuantity *quantity);

/* A file with only a grid, which ParaView and the volume commands read. `regions` may have no samples. */
tetmc_status derived_write_grid(const char *path, VoxelSource *source, const VoxelMap *map,
                                const VoxelMap *regions, tetmc_error *err);

#endif
