/* The closed spaces that a model's facets make, as a rough mesh of it shows them, and their labels. */
#ifndef TETMC_MESHING_COMPARTMENTS_H
#define TETMC_MESHING_COMPARTMENTS_H

#include "meshing/model.h"
#include "meshing/tet_soup.h"

typedef struct {
    Seed seed; /* Its point is well inside. */
    bool labelled;
    double volume;
    double depth; /* Of the point in its tet. */
} Compartment;

typedef struct {
    Compartment *items;
    int32_t count;
} Compartments;

/* `rough` was made with no seeds, so TetGen has numbered the compartments from 1. A tet that it left at 0
 * gets a number of its own. */
tetmc_status compartments_find(TetSoup *rough, Compartments *compartments, tetmc_error *err);

/* Refuses a region of the model that would be missing from the mesh. */
tetmc_status compartments_label_by_seeds(Compartments *compartments, const TetSoup *rough, const Model *model,
                                         const tetmc_log *log, tetmc_error *err);

#endif
