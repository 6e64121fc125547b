/* For formats whose labels are just some array among others, by tet or by node. A reader adds every array
 * that it finds, and the usual labels are told by their name. */
#ifndef TETMC_MESH_LABEL_ARRAYS_H
#define TETMC_MESH_LABEL_ARRAYS_H

#include "mesh/draft.h"

enum { MAX_LABEL_ARRAYS = 32 };

typedef struct {
    char name[128];
    double *values;
    bool on_nodes;
} NamedValues;

/* Starts as zeros, but for the draft, which has its nodes and tets before an array is added. */
typedef struct {
    MeshDraft *draft;
    NamedValues items[MAX_LABEL_ARRAYS];
    int count;
} LabelArrays;

/* Takes the values over, and leaves null in their place. Those that cannot be labels are freed at once. */
tetmc_status label_arrays_add(LabelArrays *arrays, const char *name, bool on_nodes, double **values,
                              tetmc_error *err);

/* Adds a copy of the labels that the draft has now. */
tetmc_status label_arrays_add_present(LabelArrays *arrays, const char *name, tetmc_error *err);

/* Labels the draft if `status` is TETMC_OK, and frees the arrays. Returns the first failure. */
tetmc_status label_arrays_end(LabelArrays *arrays, tetmc_status status, const tetmc_log *log,
                              tetmc_error *err);

#endif
