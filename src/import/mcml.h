/* MCML's input: a pencil beam on a stack of infinite layers. */
#ifndef TETMC_IMPORT_MCML_H
#define TETMC_IMPORT_MCML_H

#include "import/imported_job.h"

enum { MCML_MAX_RUNS = 10000, MCML_MAX_LAYERS = 200 };

/* In mm, although the file is in cm. */
typedef struct {
    double photons;
    double dz, dr, nz, nr, na; /* Steps and counts of the bins in depth, radius and exit angle. */
    double n_above, n_below;
    int layer_count;
    ImportedMedium media[MCML_MAX_LAYERS];
    double thickness[MCML_MAX_LAYERS];
} McmlRun;

/* Checks every run in the text, and then writes a job for each. */
tetmc_status mcml_import(const Import *import, const char *text, tetmc_error *err);

tetmc_status mcml_build_job(const McmlRun *run, ImportedJob *job, tetmc_error *err);

#endif
