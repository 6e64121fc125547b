#include "meshing/islands.h"

#include "meshing/list.h"

typedef enum { VOXEL_UNSEEN, VOXEL_FLOODED, VOXEL_STAYS } VoxelState;

typedef struct {
    int32_t label, faces;
} Shore;

typedef struct {
    Volume *volume;
    int64_t largest;
    uint8_t *states;
    LIST(Index) flooded;
    LIST(Shore) shores;
} Merger;

static uint8_t *state_at(const Merger *merger, Index at) {
    return &merger->states[index_offset(merger->volume->lattice.size, at)];
}

/* Stops as soon as the voxels are known to be no island. */
static tetmc_status flood(Merger *merger, Index start, bool *is_island, tetmc_error *err) {
    const int32_t label = labels_at(merger->volume, start), cube[3] = {3, 3, 3};
    *is_island = false;
    merger->flooded.count = 0;
    TRY(APPEND(merger->flooded, start, err));
    *state_at(merger, start) = VOXEL_FLOODED;
    for (int32_t done = 0; done < merger->flooded.count; done++)
        for (size_t i = 0; i < 27; i++) {
            const Index at = index_sum(index_moved(merger->flooded.items[done], 7, -1), index_at(cube, i));
            const int32_t found = labels_at(merger->volume, at);
            if (found == LABEL_BEYOND && !label) return TETMC_OK;
            if (found == LABEL_BEYOND || found != label || *state_at(merger, at) == VOXEL_FLOODED) continue;
            if (*state_at(merger, at) == VOXEL_STAYS || merger->flooded.count >= merger->largest)
                return TETMC_OK;
            *state_at(merger, at) = VOXEL_FLOODED;
            TRY(APPEND(merger->flooded, at, err));
        }
    *is_island = true;
    return TETMC_OK;
}

/* Leaves `label` as it is if the island fills the volume. */
static tetmc_status find_longest_shore(Merger *merger, int32_t *label, tetmc_error *err) {
    const int32_t own = *label;
    int32_t most = 0;
    merger->shores.count = 0;
    for (int64_t i = 0; i < 6LL * merger->flooded.count; i++) {
        const int32_t beyond =
            labels_at(merger->volume, index_across(merger->flooded.items[i / 6], (int)(i % 6)));
        if (beyond == own || beyond == LABEL_BEYOND) continue;
        int32_t at = 0;
        while (at < merger->shores.count && merger->shores.items[at].label != beyond) at++;
        if (at == merger->shores.count) TRY(APPEND(merger->shores, ((Shore){.label = beyond}), err));
        if (++merger->shores.items[at].faces > most) most++, *label = beyond;
    }
    return TETMC_OK;
}

/* An island that joins another small one is looked at again. It grows each time, so that ends. */
static tetmc_status merge(Merger *merger, tetmc_error *err) {
    Volume *volume = merger->volume;
    TRY(ALLOCATE(merger->states, lattice_voxel_count(&volume->lattice), err));
    for (size_t i = 0; i < lattice_voxel_count(&volume->lattice); i++)
        while (merger->states[i] == VOXEL_UNSEEN) {
            bool is_island;
            int32_t label = volume->labels[i];
            TRY(flood(merger, index_at(volume->lattice.size, i), &is_island, err));
            if (is_island) TRY(find_longest_shore(merger, &label, err));
            const VoxelState state = label == volume->labels[i] ? VOXEL_STAYS : VOXEL_UNSEEN;
            for (int32_t k = 0; k < merger->flooded.count; k++) {
                const size_t offset = index_offset(volume->lattice.size, merger->flooded.items[k]);
                volume->labels[offset] = label;
                merger->states[offset] = state;
            }
        }
    return TETMC_OK;
}

tetmc_status islands_merge(Volume *volume, int64_t largest, tetmc_error *err) {
    Merger merger = {.volume = volume, .largest = largest};
    const tetmc_status status = merge(&merger, err);
    free(merger.states);
    free(merger.flooded.items);
    free(merger.shores.items);
    return status;
}
