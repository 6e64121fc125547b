/* A detector's array of rows and columns, such as a camera's image or a B-scan, with its axes.
 *
 * Its last two axes are the rows, from the top, and the columns; any before them count frames. A camera's
 * axes follow from its pixels' steps. Any other array, or its group, may have the texts `column_axis` and
 * `row_axis`, and the pairs `column_range` and `row_range` with the outer edges. The text `scale` may be
 * "log". */
#ifndef TETMC_VOLUME_IMAGE_H
#define TETMC_VOLUME_IMAGE_H

#include "tetmc_volume.h"
#include "volume/voxel_map.h"

enum { IMAGE_HEADING_SIZE = 256 };

typedef struct {
    VoxelMap map; /* One voxel thick; a camera's lies where its pixels do. */
    tetmc_image_layout layout;
    int matrix_columns; /* Where the frames are the elements of a matrix, such as Mueller's; else 0. */
    char heading[IMAGE_HEADING_SIZE];
} Image;

/* Whether `name` is "detectors/NAME/ARRAY", "detectors/NAME", or that of some detector's image alone. */
bool image_is_named(const ArraySet *set, const char *name);

bool image_exists(const ArraySet *set);

/* All but the values. A null name stands for the usual image of the only detector that has any. */
tetmc_status image_describe(ArraySet *set, const char *name, Image *image, tetmc_error *err);

/* Its map goes to voxel_map_free, also after a failure. */
tetmc_status image_read(ArraySet *set, const char *name, Image *image, tetmc_error *err);

/* Whether only an image can be written under this name. */
bool image_is_output(const char *path);

/* As tetmc_result_export_image. */
tetmc_status image_export(ArraySet *set, const char *name, const char *output, tetmc_error *err);

#endif
