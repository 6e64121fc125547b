/* MCML's input: a point source in or on a stack of infinite layers. */
#ifndef TETMC_IMPORT_MCML_H
#define TETMC_IMPORT_MCML_H

#include "formats/scanner.h"
#include "import/imported_job.h"

enum { MCML_MAX_RUNS = 10000, MCML_MAX_LAYERS = 200 };

#define MM_PER_CM 10.0
#define MCML_LAYOUT "docs/import.md lists the lines of an .mci file"

/* In mm and ns, although the file is in cm and ps. */
typedef struct {
    bool is_version_2;
    double photons;
    double dz, dr, nz, nr, na; /* Steps and counts of the bins in depth, radius and exit angle. */
    bool maps_absorption;
    double n_above, n_below;
    int layer_count;
    ImportedMedium media[MCML_MAX_LAYERS];
    double thickness[MCML_MAX_LAYERS];

    /* Only version 2 has these; each is 0 where it does not apply. */
    double seconds, seed,
        threshold; /* The limit on computing time, and the weight at which roulette starts. */
    double dt, nt; /* Bins in the time at which light leaves. */
    bool times_absorption;
    bool is_isotropic;
    int source_layer;    /* From 1; 0 for a beam from above. */
    double source_depth; /* Under the top of that layer. */
} McmlRun;

/* Checks every run in the file, and then writes a job for each. */
tetmc_status mcml_import(const Import *import, tetmc_error *err);

/* These take `count` numbers from `lowest` to `highest` from the current line. As in MCML, words may follow
 * them. */
tetmc_status mcml_numbers(Scanner *file, const char *what, int count, double lowest, double highest,
                          double *values, tetmc_error *err);

/* These take them from the next line that is not blank; counts are whole numbers from 1. */
tetmc_status mcml_line(Scanner *file, const char *what, int count, double lowest, double highest,
                       double *values, tetmc_error *err);
tetmc_status mcml_counts(Scanner *file, const char *what, int count, double highest, double *values,
                         tetmc_error *err);

/* Moves to the first word of the next line that is not blank, from anywhere on the current one. */
tetmc_status mcml_next_line(Scanner *file, const char *what, tetmc_error *err);

/* From n, mua, mus and g as the file has them. */
ImportedMedium mcml_medium(const double values[4]);

/* Appends a layer whose thickness is in cm. */
tetmc_status mcml_add_layer(McmlRun *run, ImportedMedium medium, double thickness, Location at,
                            tetmc_error *err);

/* Version 2 lists its media once, after the version's line. A run's layers find theirs from that line,
 * `media`. */
tetmc_status mcml2_check_media(Scanner *file, tetmc_error *err);
tetmc_status mcml2_read_run(Scanner *file, const Scanner *media, McmlRun *run, tetmc_error *err);

/* Whether the next line is `end`, or there is none. */
bool mcml2_ends(Scanner file);

tetmc_status mcml_build_job(const McmlRun *run, ImportedJob *job, tetmc_error *err);

#endif
