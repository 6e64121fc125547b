/* MMC's JSON jobs. Lengths there are in the mesh's unit, times in seconds and coefficients in 1/mm. */
#ifndef TETMC_IMPORT_MMC_H
#define TETMC_IMPORT_MMC_H

#include "import/fields.h"

#include <limits.h>

/* Labels of 0 and below are air. These two mark where a wide source starts, and where wide-field detection
 * ends. */
enum { MMC_SOURCE_LABEL = -1, MMC_DETECTOR_LABEL = -2 };

typedef struct {
    int32_t corners[4]; /* From 0. */
    int32_t label;
} MmcElement;

/* What one part of the job says about another. */
typedef struct {
    double mm_per_unit;
    const char *mesh_id;  /* Names the node_, elem_ and prop_ files beside the job; may be null. */
    double first_element; /* InitElem: where MMC first looks for the source, from 1. */
    double mismatch;      /* Session.DoMismatch: 0 no reflection, 1 Fresnel, 2 absorbing surface, 3 mirror. */
    bool asks_for_specular;
    double save_photons;
    double n_outside;

    MmcElement *elements; /* Owned. Air included; null if there is none. */
    int32_t element_count;
    bool has_detector_elements;
} MmcSettings;

tetmc_status mmc_import(const Import *import, tetmc_error *err);

/* Gives the job its mesh, in mm and without the air elements. The functions below need it. */
tetmc_status mmc_read_mesh(const Fields *mesh, MmcSettings *settings, ImportedJob *job, tetmc_error *err);

tetmc_status mmc_read_media(const Fields *domain, const MmcSettings *settings, ImportedJob *job,
                            tetmc_error *err);
tetmc_status mmc_read_sources(const Fields *optode, const MmcSettings *settings, ImportedJob *job,
                              tetmc_error *err);
tetmc_status mmc_read_detectors(const Fields *optode, const MmcSettings *settings, ImportedJob *job,
                                tetmc_error *err);

/* A source's Pattern, of `across` by `along` pixels where those are not 0. Each row of `patterns` is one,
 * whose `last_axis` runs along Param1. Free the values after a failure too. */
tetmc_status mmc_read_patterns(const Fields *source, double across, double along, const ImportedJob *job,
                               Table *patterns, tetmc_error *err);

/* Writes the `image` of a source. `mirrored` says that Param1 runs against the source's width. */
tetmc_status mmc_put_pattern(const Table *patterns, size_t index, bool mirrored, ImportedJob *job,
                             tetmc_error *err);

/* Where a source must stand, in mm, to start on the same side of the surface as in MMC. `direction` has
 * length 1, or 0 if there is none. */
Vector mmc_starting_point(Vector position, Vector direction, bool is_point, const MmcSettings *settings,
                          ImportedJob *job);

/* From a point to a triangle of the outer surface, in mm. */
double mmc_surface_distance(const Mesh *mesh, int32_t triangle, Vector point);

/* The path of a file that is named relative to the job, and that of KIND_ID.dat. */
void mmc_path_beside(const ImportedJob *job, const char *name, char path[PATH_MAX]);
void mmc_data_path(const ImportedJob *job, const MmcSettings *settings, const char *kind,
                   char path[PATH_MAX]);

#endif
