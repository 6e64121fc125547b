#include "meshing/carving.h"

tetmc_status carving_focus(Carving *carving, tetmc_error *err) {
    bool *is_touched = NULL;
    TRY(ALLOCATE(is_touched, carving->nodes.count, err));
    const CarvedTet *tets = carving->tets.items;
    for (int32_t i = 0; i < carving->tets.count; i++)
        for (int k = 0; k < 4 && tets[i].is_chosen; k++) is_touched[tets[i].corners[k]] = true;
    carving->near.count = 0;
    tetmc_status status = TETMC_OK;
    for (int32_t i = 0; i < carving->tets.count && status == TETMC_OK; i++) {
        int touched = 0;
        for (int k = 0; k < 4; k++) touched += is_touched[tets[i].corners[k]];
        if (touched >= 2) status = APPEND(carving->near, i, err);
    }
    free(is_touched);
    return status;
}

static Split split_of(int32_t first, int32_t second) {
    return (Split){.ends = {first < second ? first : second, first < second ? second : first}, .share = 0.5};
}

tetmc_status carving_ask(Carving *carving, int32_t first, int32_t second, double urgency, tetmc_error *err) {
    Split split = split_of(first, second);
    split.urgency = urgency;
    return APPEND(carving->splits, split, err);
}

static int by_ends(const void *left, const void *right) {
    const int32_t *a = ((const Split *)left)->ends, *b = ((const Split *)right)->ends;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

void carving_review(Carving *carving) {
    if (!carving->splits.count) return;
    Split *splits = carving->splits.items;
    qsort(splits, carving->splits.count, sizeof *splits, by_ends);
    int32_t last = 0;
    for (int32_t i = 1; i < carving->splits.count; i++)
        if (by_ends(&splits[last], &splits[i]))
            splits[++last] = splits[i];
        else
            splits[last].urgency = fmax(splits[last].urgency, splits[i].urgency);
    carving->splits.count = last + 1;
}

/* Every tet takes its splits in the same order, so two that share a face divide it alike. `is_end` is by
 * node. */
static const Split *next_split(const Carving *carving, const bool *is_end, const int32_t corners[4]) {
    const Split *next = NULL;
    for (int k = 1; k < 4; k++)
        for (int other = 0; other < k && is_end[corners[k]]; other++) {
            if (!is_end[corners[other]]) continue;
            const Split edge = split_of(corners[k], corners[other]),
                        *split = bsearch(&edge, carving->splits.items, carving->splits.count, sizeof edge,
                                         by_ends);
            if (split && (!next || split->urgency > next->urgency ||
                          (split->urgency == next->urgency && split < next)))
                next = split;
        }
    return next;
}

static tetmc_status split_tets(Carving *carving, const bool *is_end, tetmc_error *err) {
    for (int32_t i = 0; i < carving->near.count; i++)
        for (;;) {
            CarvedTet *tet = &carving->tets.items[carving->near.items[i]], half = *tet;
            const Split *split = next_split(carving, is_end, tet->corners);
            if (!split) break;
            for (int k = 0; k < 4; k++) {
                if (tet->corners[k] == split->ends[0]) tet->corners[k] = split->node;
                if (half.corners[k] == split->ends[1]) half.corners[k] = split->node;
            }
            TRY(APPEND(carving->near, carving->tets.count, err));
            TRY(APPEND(carving->tets, half, err));
        }
    return TETMC_OK;
}

tetmc_status carving_split(Carving *carving, tetmc_error *err) {
    for (int32_t i = 0; i < carving->splits.count; i++) {
        Split *split = &carving->splits.items[i];
        const Vector from = carving->nodes.items[split->ends[0]], to = carving->nodes.items[split->ends[1]];
        split->node = carving->nodes.count;
        TRY(APPEND(carving->nodes, vector_step(from, vector_sub(to, from), split->share), err));
    }
    bool *is_end = NULL;
    TRY(ALLOCATE(is_end, carving->nodes.count, err));
    for (int32_t i = 0; i < carving->splits.count; i++)
        for (int k = 0; k < 2; k++) is_end[carving->splits.items[i].ends[k]] = true;
    const tetmc_status status = split_tets(carving, is_end, err);
    free(is_end);
    carving->splits.count = 0;
    return status;
}

void carving_free(Carving *carving) {
    free(carving->nodes.items);
    free(carving->tets.items);
    free(carving->near.items);
    free(carving->splits.items);
}
