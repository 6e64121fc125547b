/* What becomes of each solid, once the body has cut it and later ones have covered it. */
#ifndef TETMC_MESHING_FATES_H
#define TETMC_MESHING_FATES_H

#include "meshing/skin.h"
#include "meshing/solid.h"

/* Volumes by the facets, mm³. */
typedef struct {
    double kept, cut_off, covered;
    bool survives;
    const Solid *cover; /* One that covers a part of it, or null. */
} Fate;

/* Labels the flanks of the skin, and drops the triangles that have one label on both sides. There is a fate
 * for each solid. */
tetmc_status fates_decide(const SolidList *solids, Skin *skin, Fate *fates, tetmc_error *err);

/* Refuses a solid of which nothing is left, and warns of one that is cut unawares. */
tetmc_status fates_check(const SolidList *solids, const Fate *fates, const tetmc_log *log, tetmc_error *err);

#endif
