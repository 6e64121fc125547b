/* Optical properties that are given for each voxel or element. Here a tet has its own mua and mus, but takes
 * g and n from its region, so each pair of those becomes one. */
#ifndef TETMC_IMPORT_CELL_MEDIA_H
#define TETMC_IMPORT_CELL_MEDIA_H

#include "import/imported_job.h"

enum { MAX_CELL_REGIONS = 4095 };

/* Starts zeroed. */
typedef struct {
    ImportedMedium firsts[MAX_CELL_REGIONS]; /* By label, from 1: the medium that first had its g and n. */
    int32_t count, latest;
    bool mua_varies, mus_varies; /* Within a region. */
} CellRegions;

/* Checks the medium, and gives the label of its region. */
tetmc_status cell_regions_add(CellRegions *regions, ImportedMedium medium, Location at, int32_t *label,
                              tetmc_error *err);

/* Writes the regions, and [per_tet] where they do not say all. `medium_of` gives that of a tet of the job. */
tetmc_status cell_regions_put(const CellRegions *regions,
                              ImportedMedium (*medium_of)(const void *user, int32_t tet), const void *user,
                              ImportedJob *job, tetmc_error *err);

#endif
