/* The arrays that tallies give: estimates in physical units, each with its relative errors beside it.
 * Failures stick to the sets. */
#ifndef TETMC_RESULT_READINGS_H
#define TETMC_RESULT_READINGS_H

#include "result/outcome.h"

#include <string.h>

#define FLUENCE_PATH "/VTKHDF/CellData/fluence"

/* One array of a tally: of all the light or of one source, of either colour, and with its gates together or
 * apart. */
typedef struct {
    const Tally *tally;
    Rows rows;
    LightColour colour;
    bool gates_apart;
    uint32_t wave;              /* Of a complex tally, which has its own arrays for each frequency... */
    ArrayPath path, phase_path; /* ...with the amplitude at `path`. */
    H5Shape shape;
} Reading;

/* Lists a tally's arrays, for index 0, 1, ... until it returns false. The first is of all the light and
 * gates. */
bool reading_at(const Outcome *outcome, const Tally *tally, uint32_t index, Reading *reading);

/* Runs the statement after it for each Reading of a store. */
#define FOR_EACH_READING(outcome, store_id, reading)                                                         \
    for (size_t tally_index = 0; tally_index < (outcome)->table->count; tally_index++)                       \
        for (uint32_t reading_index = 0;                                                                     \
             (outcome)->table->tallies[tally_index].store == (store_id) &&                                   \
             reading_at(outcome, &(outcome)->table->tallies[tally_index], reading_index, &(reading));        \
             reading_index++)

static inline bool tally_is_per_size(const Tally *tally) { return strstr(tally->unit, "/mm^2") != NULL; }

/* One of the maps' store, in float, pooled with the earlier result's. */
void map_add(const Outcome *outcome, const Reading *reading, ArraySet *set);

/* That of the tets' fluence, of all the light and gates. */
void map_add_fluence(const Outcome *outcome, ArraySet *set);

/* Joins to a map the one at `group` + its path in `other`, which has `share` of all the photons. */
void map_pool(const Reading *reading, ArraySet *set, ArraySet *other, const char *group, double share);

/* `muas` are those of TET_MUA_PATH, or null without [per_tet]. */
static inline float tet_mua(const Mesh *mesh, const Settings *settings, const float *muas, size_t tet) {
    return muas ? muas[tet] : (float)fabs(settings->regions[mesh->tet_region[tet]].mua);
}

/* What follows from the tets' fluence: that at the nodes, the absorbed and the emitted power, and the dose.
 */
void fluence_add_derived(const Mesh *mesh, const Settings *settings, ArraySet *set);

/* The photons that the harvest has saved, a dataset for each column. */
void photons_add(const Outcome *outcome, ArraySet *set);

/* Puts the saved photons of `other` before or after those of `set`. */
void photons_join(ArraySet *set, ArraySet *other, bool before);

/* All that does not depend on the photons: the mesh, its surface, the grid, sources, detectors and the
 * config. */
void setting_add(const Scene *scene, ArraySet *set);

#endif
