/* Keeps a lean mesh near its scan, both ways: each witness has a tet of its label near it, and each interface
 * has voxels of both its labels near it. */
#ifndef TETMC_MESHING_LEAN_FIDELITY_H
#define TETMC_MESHING_LEAN_FIDELITY_H

#include "meshing/lean_patch.h"

/* Lists in the patch's handovers a tet for each witness of the edit's old tets, or returns false. New tets
 * past the old ones count from the end of the patch's. */
bool fidelity_hand_over(Patch *patch, const Edit *edit);

/* Tests the edit's interfaces at the node, at points about a voxel apart. */
bool fidelity_follows_scan(const Patch *patch, const Edit *edit, int32_t node);

#endif
