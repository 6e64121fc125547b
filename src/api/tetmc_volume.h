/* Voxel maps and pictures from result files and NIfTI volumes (docs/volumes.md). In the option structures,
 * zero is the default for every field. An `array` is a name from the result file, by default "fluence". */
#ifndef TETMC_VOLUME_H
#define TETMC_VOLUME_H

#include "tetmc_result.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes an array of a result's grid as NIfTI, in the mesh's coordinates; or an image, as
 * tetmc_result_export_image does. */
tetmc_status tetmc_volume_export(const char *input, const char *array, const char *output,
                                 const tetmc_log *log, tetmc_error *err);

/* ---- Images: a detector's arrays of rows and columns (docs/cameras.md) ----
 *
 * One is named "detectors/NAME/ARRAY". "detectors/NAME" is that detector's radiance or image, and where only
 * one detector fits, "ARRAY" or null will do. */

/* Writes 16-bit grey PNG, CSV or NIfTI, by the end of the name. */
tetmc_status tetmc_result_export_image(const tetmc_result *result, const char *array, const char *output,
                                       tetmc_error *err);

/* For a program that draws by itself. Start from TETMC_IMAGE_LAYOUT. */
typedef struct {
    size_t size;
    char path[768];          /* For tetmc_result_array. */
    char axis_titles[2][64]; /* Horizontal and vertical, with their units. */
    char estimate[16];       /* The approximation that made it; empty for none. */
    double left, right, bottom, top;
    bool is_log, is_to_scale; /* How it is best drawn. */
} tetmc_image_layout;

#define TETMC_IMAGE_LAYOUT                                                                                   \
    { sizeof(tetmc_image_layout), "", {"", ""}, "", 0, 0, 0, 0, false, false }

tetmc_status tetmc_result_image_layout(const tetmc_result *result, const char *array,
                                       tetmc_image_layout *layout, tetmc_error *err);

/* ---- Smoothing ---- */

typedef enum { TETMC_FILTER_DIFFUSION, TETMC_FILTER_BOX } tetmc_filter;

typedef struct {
    const char *array;
    tetmc_filter filter;
    int passes;
    const char *device; /* "auto", "cpu", "cuda" or "cuda:N" */
    int threads;
    /* For diffusion. The last three replace a result's own errors and regions. */
    double strength;     /* Neighbours that differ by this many standard errors are not mixed. */
    double noise;        /* One standard error for all voxels, in their units. */
    const char *errors;  /* A NIfTI volume of relative errors. */
    const char *regions; /* A NIfTI volume of labels; 0 is left alone. */
} tetmc_smooth_options;

/* Writes NIfTI, or HDF5 if `output` ends in .hdf. `device_used` (may be null) gets "cpu" or "cuda". */
tetmc_status tetmc_volume_smooth(const char *input, const tetmc_smooth_options *options, const char *output,
                                 const tetmc_log *log, const char **device_used, tetmc_error *err);

/* ---- Windows ---- */

typedef struct {
    const char *array;
    const char *camera; /* Crop this detector's image instead of the grid. */
    int size[3];        /* In voxels; a camera ignores the third. */
    bool pad;           /* Fill what lies outside the data with NaN, instead of refusing it. */
    /* The windows' centres, in this order. */
    const double *points; /* 3 coordinates each. */
    size_t point_count;
    const char *point_file; /* CSV with the columns x, y, z and perhaps name. */
    bool detectors;
    bool indices; /* `points` and `point_file` count voxels from 0 instead of mm. */
} tetmc_crop_options;

/* Writes NIfTI, or HDF5 if `output` ends in .hdf. */
tetmc_status tetmc_volume_crop(const char *input, const tetmc_crop_options *options, const char *output,
                               tetmc_error *err);

/* ---- Pictures ---- */

typedef enum { TETMC_SCALE_AUTO, TETMC_SCALE_LOG, TETMC_SCALE_LINEAR } tetmc_scale;

typedef struct {
    const char *array;
    bool grid;                      /* Draw the voxels of a result that also has tets. */
    const char *regions;            /* A NIfTI volume of labels to outline on voxels. */
    const double *normal, *through; /* Of the plane: 3 numbers each, or null. */
    const double *view;             /* Limits of the horizontal axis, then of the vertical, in mm; or null. */
    const double *range;            /* The ends of the colour bar, or null. */
    tetmc_scale scale;
    int size;  /* Pixels along the plot's longer side. */
    int stack; /* Draw this many parallel planes, evenly spread through the data. */
    int gate;  /* Draw this gate, counted from 1. */
    bool every_gate;
    bool no_outlines;
    /* Called with the name of each picture written. */
    void (*written)(void *user, const char *path);
    void *user;
} tetmc_slice_options;

/* Draws a result, one of its images, a NIfTI volume or a mesh as PNG. The pictures of a series are numbered
 * before ".png". */
tetmc_status tetmc_slice_draw(const char *input, const tetmc_slice_options *options, const char *output,
                              const tetmc_log *log, tetmc_error *err);

/* Which tet or voxel lies at each pixel of a plane, for a program that draws by itself. */
typedef struct {
    int rows, columns;
    const int64_t *cells; /* Row by row from the top: an index into an array's values, or -1 for none. */
    double axes[3][3];    /* The horizontal and the vertical direction, and the normal. */
    char axis_names[3][64];
    double left, right, bottom, top, offset; /* Dot products with those, in mm. */
    bool stretched;                          /* A very thin plane's pixels are not square. */
} tetmc_cut;

/* Cut the plane that tetmc_slice_draw would, by its options `grid`, `normal`, `through`, `view` and `size`.
 * `cut` goes to free(), and its cells with it. */
tetmc_status tetmc_result_cut(const tetmc_result *result, const tetmc_slice_options *options, tetmc_cut **cut,
                              tetmc_error *err);
tetmc_status tetmc_mesh_cut(const tetmc_mesh *mesh, const tetmc_slice_options *options, tetmc_cut **cut,
                            tetmc_error *err);

#ifdef __cplusplus
}
#endif

#endif
