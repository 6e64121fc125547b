/* What a probe has found so far: a row for each channel and wavelength. Rows hold estimates and no sums, so
 * more photons, from a later run or from another seed, are pooled with them. */
#ifndef TETMC_RESULT_PROBE_FINDINGS_H
#define TETMC_RESULT_PROBE_FINDINGS_H

#include "result/matrix_row.h"
#include "result/summary.h"
#include "scene/probe_layout.h"

typedef struct {
    const Settings *settings; /* Borrowed. */
    json_t *channels;         /* The summary's, by name. */
    json_t **readings;        /* The same by row; borrowed from those. */
    MatrixRow *rows;
    size_t count, column_count;
    uint64_t photons, lost_photons, cut_photons; /* Of all its runs. */
} ProbeFindings;

/* Rows without photons, wavelength after wavelength. They must be freed after a failure too. */
tetmc_status probe_findings_create(const Scene *scene, const ProbeLayout *layout, ProbeFindings *findings,
                                   tetmc_error *err);

/* The rows of a result of the same probe: without their matrices, or with them. */
tetmc_status probe_findings_of_summary(const Settings *settings, const tetmc_summary *summary,
                                       ProbeFindings *findings, tetmc_error *err);
tetmc_status probe_findings_read(const Settings *settings, Result *result, ProbeFindings *findings,
                                 tetmc_error *err);
void probe_findings_free(ProbeFindings *findings);

/* `readings` are laid out as a detector's in a summary, and have `photons`. `row` may be empty. */
tetmc_status probe_findings_pool(ProbeFindings *findings, size_t index, const json_t *readings,
                                 const MatrixRow *row, tetmc_error *err);

/* Pools all the rows of a result of the same probe with the findings, which may be zeroed. */
tetmc_status probe_findings_merge(const Settings *settings, Result *result, ProbeFindings *findings,
                                  tetmc_error *err);

/* Adds the photons that a summary counts. */
void probe_findings_count(ProbeFindings *findings, const tetmc_summary *summary);

/* Those of the row's source. */
int64_t probe_row_photons(const ProbeFindings *findings, size_t index);

/* The relative error of the row's power, or of its emitted power if that is larger; infinite while there is
 * too little light to trust it. */
double probe_row_precision(const ProbeFindings *findings, size_t index);

/* The worst of all. */
double probe_precision(const ProbeFindings *findings);

/* ---- probe_summary.c ---- */

tetmc_status probe_summary_create(const ProbeFindings *findings, const RunFacts *facts,
                                  tetmc_summary **summary, tetmc_error *err);

/* Warns of channels and matrices that cannot be trusted. */
void probe_review(const ProbeFindings *findings, const tetmc_log *log);

/* ---- probe_arrays.c. Failures stick to the set. ---- */

#define PROBE_APPROXIMATION "reciprocity of fluence and flux"
#define PROBE_GROUP "/probe"
#define PROBE_NAMES_PATH "/probe/channels/name"

/* What does not depend on the photons: the tets' volumes, and where each row's optodes are. */
void probe_places_add(const Scene *scene, const ProbeLayout *layout, ArraySet *set);

void probe_arrays_add(const ProbeFindings *findings, ArraySet *set);

/* Fills the rows of findings that have their `count`. */
tetmc_status probe_arrays_read(ArraySet *set, ProbeFindings *findings, tetmc_error *err);

/* A matrix in compressed rows, checked so that every index is within its array. It borrows from the set. */
typedef struct {
    const float *values, *errors;
    const int32_t *columns;
    const int64_t *starts;
    size_t row_count, column_count;
} StoredMatrix;

tetmc_status stored_matrix_read(ArraySet *set, const char *group, StoredMatrix *matrix, tetmc_error *err);

#endif
