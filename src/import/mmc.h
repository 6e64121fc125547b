/* MMC's jobs, and all that MCX's have in common with them. Lengths there are in the unit of the mesh or in
 * voxels, times in seconds and coefficients in 1/mm. */
#ifndef TETMC_IMPORT_MMC_H
#define TETMC_IMPORT_MMC_H

#include "formats/volume.h"
#include "import/fields.h"

/* Labels of 0 and below are air. These two mark where a wide source starts, and where wide-field detection
 * ends. */
enum { MMC_SOURCE_LABEL = -1, MMC_DETECTOR_LABEL = -2 };

typedef struct {
    int32_t corners[4]; /* From 0. */
    int32_t label;
} MmcElement;

/* What one part of the job says about another. */
typedef struct {
    bool is_mcx, is_inp;
    double mm_per_unit;
    double origin;        /* In the job's unit: the position along each axis that is 0 here. */
    const char *mesh_id;  /* Names the node_, elem_ and prop_ files beside the job; may be null. */
    double first_element; /* InitElem: where MMC first looks for the source, from 1. */
    double mismatch;      /* Session.DoMismatch: 0 no reflection, 1 Fresnel, 2 absorbing surface, 3 mirror. */
    bool asks_for_specular;
    double save_photons;
    double frequency; /* Of the modulation, Hz. */
    double n_outside;
    size_t detector_room; /* How many more the config can hold. */

    MmcElement *elements; /* Owned. Air included; null if there is none. */
    int32_t element_count;
    bool has_detector_elements;

    bool is_polarised;
    const Volume *voxels; /* MCX's labels. */
    bool is_matched;      /* All of the body has the n outside. */
    bool reflects_entry;  /* The config's surface reflects and refracts light from outside. */
} MmcSettings;

static inline const char *mmc_program(const MmcSettings *settings) {
    return settings->is_mcx ? "MCX" : "MMC";
}

/* In mm. */
static inline Vector mmc_position(const MmcSettings *settings, Vector given) {
    const double origin = settings->origin;
    return vector_scale(vector_sub(given, vector(origin, origin, origin)), settings->mm_per_unit);
}

/* A job of either program: in JSON, or in the older text of one item a line. */
tetmc_status json_job_import(const Import *import, tetmc_error *err);
tetmc_status inp_import(const Import *import, tetmc_error *err);

/* The same for a job that has been parsed. */
tetmc_status fields_import(const Import *import, const Fields *root, bool is_inp, tetmc_error *err);

/* The parts that every job has. */
typedef struct {
    Fields session, forward, domain, optode;
} MmcParts;

tetmc_status mmc_build_job(const Fields *root, const MmcParts *parts, MmcSettings *settings, ImportedJob *job,
                           tetmc_error *err);
tetmc_status mmc_read_session(const Fields *session, MmcSettings *settings, ImportedJob *job,
                              tetmc_error *err);

/* Writes the [time] section, and gives its number of gates. */
tetmc_status mmc_read_times(const Fields *forward, const MmcSettings *settings, ImportedJob *job,
                            double *gates, tetmc_error *err);

/* By label. Medium 0 is the air. */
typedef struct {
    ImportedMedium *items; /* Release with free(), after a failure too. */
    size_t count;
} Media;

tetmc_status mmc_read_media_list(const Fields *domain, const json_t *list, Media *media, ImportedJob *job,
                                 tetmc_error *err);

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
tetmc_status mmc_read_patterns(const Fields *source, double across, double along, const MmcSettings *settings,
                               const ImportedJob *job, Table *patterns, tetmc_error *err);

/* Writes the `image` of a source. `mirrored` says that Param1 runs against the source's width. */
tetmc_status mmc_put_pattern(const Table *patterns, size_t index, bool mirrored, ImportedJob *job,
                             tetmc_error *err);

/* Where a source must stand, in mm, to start on the same side of the surface as in MMC. `direction` has
 * length 1, or 0 if there is none. */
Vector mmc_starting_point(Vector position, Vector direction, bool is_point, const MmcSettings *settings,
                          ImportedJob *job);

/* The path of KIND_ID.dat. */
void mmc_data_path(const ImportedJob *job, const MmcSettings *settings, const char *kind,
                   char path[PATH_MAX]);

#endif
