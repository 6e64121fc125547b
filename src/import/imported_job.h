/* A job on its way from another simulator: the config's text, the mesh, and what was not carried over. */
#ifndef TETMC_IMPORT_IMPORTED_JOB_H
#define TETMC_IMPORT_IMPORTED_JOB_H

#include "formats/grey_image.h"
#include "mesh/mesh.h"
#include "tetmc_import.h"

#include <limits.h>
#include <stdio.h>

/* Of a job, or a file that it names, that is a table of text. */
enum { MAX_TABLE_BYTES = 16000000 };

/* Of a config: sources, and as many detectors. */
enum { MAX_IMPORTED_OPTODES = 1024 };

/* Where the jobs of one input go. */
typedef struct {
    const char *input;
    const char *stem;
    const tetmc_import_options *options;
    const tetmc_log *log;
    double mm_per_unit, tet_size; /* 0 unless the user gave them. */
    /* A job in memory has these, and neither a stem nor options. */
    const char *text;
    tetmc_config **config;
    Mesh **mesh;
} Import;

/* A file STEM.NAME.txt that the config names. */
typedef struct {
    char name[24];
    size_t rows, columns;
    double *values;
} JobTable;

typedef struct {
    const Import *import;
    FILE *config, *notes; /* Memory streams over the texts below; the job must not move. */
    char *config_text, *notes_text;
    size_t config_size, notes_size;
    Mesh *mesh;        /* Owned. */
    GreyImage *images; /* Owned: the patterns of its sources. */
    JobTable *tables;  /* Owned. */
    int image_count, table_count;
    bool needs_editing; /* The config holds a placeholder that keeps it from running. */
} ImportedJob;

typedef struct {
    double mua, mus; /* 1/mm */
    double g, n;
} ImportedMedium;

/* Refuses a file that exists, unless `overwrite`, and one that cannot be written. */
tetmc_status import_claim_file(const char *path, bool overwrite, tetmc_error *err);

/* The same for the three files of a job. `number` counts the input's jobs from 1, and is 0 for an only one.
 */
tetmc_status import_claim_job(const Import *import, int number, tetmc_error *err);

/* Refuses properties that no medium has. `what` names the medium in the user's terms. */
tetmc_status import_check_medium(ImportedMedium medium, Location at, const char *what, tetmc_error *err);

tetmc_status job_begin(ImportedJob *job, const Import *import, tetmc_error *err);

/* Writes the job's files, or hands it over, if `built` is TETMC_OK, and releases it either way. */
tetmc_status job_end(ImportedJob *job, int number, tetmc_status built, tetmc_error *err);

/* The path of a file that is named relative to the job. */
void import_path_beside(const Import *import, const char *name, char path[PATH_MAX]);

/* Names something that is not carried over as it was, in one sentence. */
__attribute__((format(printf, 2, 3))) void job_note(ImportedJob *job, const char *format, ...);

/* Takes the image over, after a failure too, and writes the `image` key that names its file. */
tetmc_status job_put_image(ImportedJob *job, GreyImage image, tetmc_error *err);

/* Writes `key`, which names a file of these rows of numbers. `name` tells it from the job's other tables;
 * with that of the latest one, the file is shared. */
tetmc_status job_put_table(ImportedJob *job, const char *key, const char *name, const double *values,
                           size_t rows, size_t columns, tetmc_error *err);

void job_put_number(ImportedJob *job, const char *key, double value);
void job_put_vector(ImportedJob *job, const char *key, Vector value);
void job_put_region(ImportedJob *job, int label, ImportedMedium medium);

#endif
