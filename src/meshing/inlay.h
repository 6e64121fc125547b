/* Cuts shapes into the mesh of a scan. They keep their own surfaces, however coarse the voxels are. */
#ifndef TETMC_MESHING_INLAY_H
#define TETMC_MESHING_INLAY_H

#include "mesh/mesh.h"
#include "meshing/carving.h"
#include "meshing/model.h"
#include "meshing/scan.h"

/* By a solid's true shape, mm³. */
typedef struct {
    double whole;
    double in_body; /* In voxels with a label other than 0. */
    double kept;    /* Of that, what no later solid covers. */
    double at_skin; /* What is not covered, and so near the body's surface that smoothing may move it in or
                       out. */
} InlayVolumes;

/* Gives one for each of the model's solids. Refuses a solid that misses the body or would take too many
 * tets, and warns of one that sticks out. */
tetmc_status inlay_measure(const Scan *scan, const Model *model, const tetmc_log *log, InlayVolumes *volumes,
                           tetmc_error *err);

/* A low guess at the tets that `inlay_cut` makes around a solid that lies wholly in the body. */
double inlay_tets_at_surface(const Solid *solid, double volume);

/* Splits tets until none crosses the solid's surface, and chooses those within it. `volume` is its whole. */
tetmc_status inlay_cut(Carving *carving, const Model *model, const Solid *solid, double volume,
                       tetmc_error *err);

/* Replaces the mesh by one with the model's solids in it, and corrects the volumes of the model's regions. */
tetmc_status inlay_solids(Model *model, const InlayVolumes *volumes, Mesh **mesh, tetmc_error *err);

#endif
