/* Union-find. Each entry holds its parent's index; a set is named by its lowest member. */
#ifndef TETMC_BASE_DISJOINT_SETS_H
#define TETMC_BASE_DISJOINT_SETS_H

#include "base/memory.h"

#include <stdint.h>

static inline tetmc_status sets_create(int32_t **parents, int32_t count, tetmc_error *err) {
    TRY(ALLOCATE(*parents, count, err));
    for (int32_t i = 0; i < count; i++) (*parents)[i] = i;
    return TETMC_OK;
}

static inline int32_t sets_find(int32_t *parents, int32_t member) {
    while (parents[member] != member) member = parents[member] = parents[parents[member]];
    return member;
}

static inline void sets_join(int32_t *parents, int32_t a, int32_t b) {
    const int32_t first = sets_find(parents, a), second = sets_find(parents, b);
    if (first < second) parents[second] = first;
    if (second < first) parents[first] = second;
}

#endif
