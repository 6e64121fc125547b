/* The labelled skin of a model's solids: all that is done before TetGen runs. */
#ifndef TETMC_MESHING_OUTLINE_H
#define TETMC_MESHING_OUTLINE_H

#include "meshing/fates.h"
#include "meshing/grazes.h"
#include "meshing/model.h"
#include "meshing/true_volume.h"

/* Starts zeroed; release it whatever the status. */
typedef struct {
    Skin skin;
    Fate *fates;         /* By solid. */
    TrueVolume *volumes; /* By solid. */
    GrazeList grazes;    /* Those that could not be cleared. */
} Outline;

/* Facets the curved solids, finely enough for each region to have its true volume, and makes the model's
 * complex. It may be called again with another `twist`, from 0 to 1, which turns the facets differently. */
tetmc_status outline_shapes(Outline *outline, Model *model, double twist, tetmc_error *err);

/* For a model that has its complex. Refuses surfaces that cross. */
tetmc_status outline_shells(Outline *outline, Model *model, tetmc_error *err);

/* Refuses a skin that rounding has left open or crossing itself, and names the shapes there. */
tetmc_status outline_check(const Outline *outline, const Model *model, tetmc_error *err);

void outline_free(Outline *outline);

#endif
