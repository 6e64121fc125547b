/* From the user's geometry to a TetGen mesh and a config that runs on it. See docs/meshing.md. */
#ifndef TETMC_MESHING_H
#define TETMC_MESHING_H

#include "tetmc_mesh.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *region; /* A label or a name; null for every region that has no size of its own. */
    double size;        /* Typical edge of a tet, mm. */
} tetmc_element_size;

/* Zero means the default in every field but `inputs` and `stem`. */
typedef struct {
    /* One shapes .ini, .poly, .smesh or volume; any number of surfaces; or a volume, and then a shapes .ini
     * to put into it. */
    const char *const *inputs;
    int input_count;
    const char *stem; /* Of the .node, .ele and .ini files that are written. */
    bool no_config;

    /* For what TetGen meshes. */
    const char *unit; /* Of the coordinates in .poly, .smesh and surface files, such as "cm". */
    const tetmc_element_size *sizes; /* For a volume too, where any gives a lean mesh. */
    int size_count;
    double quality;        /* Bound on a tet's circumradius over its shortest edge. */
    const char *poly_path; /* Where to keep the .poly that TetGen was given. */

    /* For volumes. */
    const double *thresholds; /* Ascending. A voxel's label is the number of them that its value reaches. */
    int threshold_count;
    const int32_t *crop; /* The first and last voxel to keep along i, then j, then k, counted from 0. */
    int32_t coarsen[3];  /* Voxels to join along each axis. */
    int smoothing;       /* Passes; negative for none. */
    int32_t raw_dimensions[3];
    double raw_voxel[3];  /* mm; also for a volume in a .mat. */
    const char *raw_type; /* Such as "int16"; by default "uint8". */
} tetmc_meshing_options;

typedef struct {
    int32_t label, tet_count;
    char name[64]; /* Empty where the input gives none. */
    double volume; /* mm³ */
} tetmc_meshed_region;

typedef struct {
    int32_t node_count, tet_count, region_count;
    tetmc_meshed_region *regions; /* By ascending label. */
    char *config_path;            /* Null with `no_config`. */
    bool config_kept;             /* The user's own file was there, and was left alone. */
} tetmc_meshing_report;

/* Runs `tetgen` from the PATH, except for a volume. Release the report whatever the status. */
tetmc_status tetmc_meshing_run(const tetmc_meshing_options *options, const tetmc_log *log,
                               tetmc_meshing_report *report, tetmc_error *err);

/* The volume that the input gives `regions[index]`, mm³: that of its voxels, or of its true shapes. NaN if
 * there is no such region. */
double tetmc_meshing_asked_volume(const tetmc_meshing_report *report, int32_t index);

void tetmc_meshing_report_free(tetmc_meshing_report *report);

/* More about the inputs. Start from TETMC_GEOMETRY. Voxels in memory stand for the first file in `inputs`,
 * and shapes for the last; the file's name is then only for messages. */
typedef struct {
    size_t size;
    const char *shapes; /* The text of a shapes file. */
    const void *voxels; /* `raw_dimensions` samples of `raw_type`, aligned, with i fastest. */
    const double
        *affine; /* 3 rows of 4, from (i, j, k, 1) to a voxel's centre in mm; null for `raw_voxel`. */
    int64_t
        island_voxels; /* A volume's islands of at most so many voxels are merged into their neighbours. */
} tetmc_geometry;

#define TETMC_GEOMETRY                                                                                       \
    { sizeof(tetmc_geometry), NULL, NULL, NULL, 0 }

/* As tetmc_meshing_run. `geometry` may be null. */
tetmc_status tetmc_meshing_run_with(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                                    const tetmc_log *log, tetmc_meshing_report *report, tetmc_error *err);

/* As tetmc_meshing_run, but gives the mesh, with its regions' names, and writes nothing. `geometry` may be
 * null. */
tetmc_status tetmc_mesh_generate(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                                 const tetmc_log *log, tetmc_mesh **mesh, tetmc_error *err);

#ifdef __cplusplus
}
#endif

#endif
