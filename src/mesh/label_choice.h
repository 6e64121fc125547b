/* Where a file has several arrays that could label its regions, `mesh.labels` chooses. A reader puts its
 * usual labels in the draft, offers every array, and ends the choice. */
#ifndef TETMC_MESH_LABEL_CHOICE_H
#define TETMC_MESH_LABEL_CHOICE_H

#include "base/text.h"
#include "mesh/draft.h"

typedef struct {
    const char *name;
    const char *alias;    /* Another name that chooses it, or null. */
    const double *values; /* Tet i has values[i * stride], and NaN where the file gives it none. */
    size_t stride;
    bool is_unlikely; /* It can be chosen, but that it differs from the usual labels is no cause for a
                         warning. */
} LabelArray;

/* Starts as zeros, but for the draft. */
typedef struct {
    MeshDraft *draft;
    Suggestion offered;
    char rivals[400]; /* The arrays that would give other regions, described for the warning. */
} LabelChoice;

/* Whether `mesh.labels` is this name. */
bool label_choice_is(const MeshDraft *draft, const char *name);

/* Makes the array the draft's labels. It must hold whole numbers. */
tetmc_status label_choice_take(MeshDraft *draft, LabelArray array, tetmc_error *err);

tetmc_status label_choice_offer(LabelChoice *choice, LabelArray array, tetmc_error *err);

/* Refuses a `mesh.labels` that named no array. Without the key, warns if there was a choice. */
tetmc_status label_choice_end(LabelChoice *choice, const char *usual, const tetmc_log *log, tetmc_error *err);

#endif
