/* A row of a probe's matrix as an ordinary map. Its name is MATRIX.CHANNEL, as in jacobian_mua.S1.D2, or
 * MATRIX alone for the sum of all rows; _per_volume or _rel_error may follow. */
#ifndef TETMC_VOLUME_PROBE_MAP_H
#define TETMC_VOLUME_PROBE_MAP_H

#include "formats/array_set.h"
#include "transport/vector.h"

/* Null unless the set is a probe's. */
const char *probe_map_default(const ArraySet *set);

/* Whether the name is that of such a map of the set, with any channel; and whether that lies on the grid. */
bool probe_map_is_named(const ArraySet *set, const char *name);
bool probe_map_is_on_grid(const ArraySet *set, const char *name);

/* Adds the named map and its two companions to the tets or to the grid. Those of nodes go to the nodes, and
 * are shared out among the tets too. Any other name adds nothing. Failures stick to the set. */
void probe_map_add(ArraySet *set, const char *name);

/* Finds the source of the map's channel, its direction, and the way from it to the detector. */
bool probe_map_channel(ArraySet *set, const char *name, Vector *source, Vector *beam, Vector *way);

/* Writes a file for ParaView with only that map and what it lies on. */
tetmc_status probe_map_export(ArraySet *set, const char *name, const char *output, tetmc_error *err);

#endif
