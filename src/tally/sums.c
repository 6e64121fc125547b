#include "tally/sums.h"

#include "base/memory.h"

tetmc_status store_create(StoreLayout layout, Store *store, tetmc_error *err) {
    *store = (Store){.layout = layout, .lit = {1}};
    return ALLOCATE(store->lows, layout.tiers * store_tier_length(&layout), err);
}

void store_free(Store *store) {
    free(store->lows);
    free(store->highs);
    *store = (Store){0};
}

static bool needs_carry(int64_t low) { return low >= TALLY_CARRY || low <= -TALLY_CARRY; }

tetmc_status store_set_cell(Store *store, uint64_t cell, WideSum value, tetmc_error *err) {
    const bool small = value < TALLY_CARRY && value > -TALLY_CARRY;
    if (!small && !store->highs)
        TRY(ALLOCATE(store->highs, store->layout.tiers * store_tier_length(&store->layout), err));
    store->lows[cell] = (int64_t)(small ? value : value % TALLY_CARRY);
    if (store->highs) store->highs[cell] = small ? 0 : (int32_t)(value / TALLY_CARRY);
    return TETMC_OK;
}

static bool any_needs_carry(const int64_t *lows, uint64_t count) {
    /* Moved up by TALLY_CARRY, or by 1 less, a small cell has no sign. */
    uint64_t signs = 0;
#pragma omp parallel for reduction(| : signs) if (count > 100000)
    for (uint64_t i = 0; i < count; i++)
        signs |= ((uint64_t)lows[i] + TALLY_CARRY - 1) | ((uint64_t)lows[i] + TALLY_CARRY);
    return signs >> 63;
}

tetmc_status store_carry(Store *store, tetmc_error *err) {
    const uint64_t length = store_tier_length(&store->layout);
    for (uint32_t tier = 0; tier < store->layout.tiers; tier++) {
        if (!store->lit[tier] || !any_needs_carry(store->lows + tier * length, length)) continue;
        for (uint64_t cell = tier * length; cell < (tier + 1) * length; cell++)
            if (needs_carry(store->lows[cell]))
                TRY(store_set_cell(store, cell, store_cell(store, cell), err));
    }
    return TETMC_OK;
}

tetmc_status store_add(Store *store, uint64_t first, const int64_t *amounts, size_t count, tetmc_error *err) {
    int64_t *lows = store->lows + first;
    bool any_large = false;
    /* Cells that no light reached stay untouched, and so do their pages. */
#pragma omp parallel for reduction(|| : any_large) if (count > 100000)
    for (size_t i = 0; i < count; i++) {
        if (!amounts[i]) continue;
        lows[i] += amounts[i] % TALLY_CARRY;
        any_large = any_large || needs_carry(lows[i]) || needs_carry(amounts[i]);
    }
    for (size_t i = 0; any_large && i < count; i++) {
        const int64_t rest = amounts[i] - amounts[i] % TALLY_CARRY;
        if (rest || needs_carry(lows[i]))
            TRY(store_set_cell(store, first + i, store_cell(store, first + i) + rest, err));
    }
    return TETMC_OK;
}

static void read_tier(const Store *store, uint64_t first, size_t count, double factor,
                      double *restrict values) {
    const int64_t *lows = store->lows + first;
    if (store->highs)
        for (size_t i = 0; i < count; i++) values[i] += factor * (double)store_cell(store, first + i);
    else
        for (size_t i = 0; i < count; i++) values[i] += factor * (double)lows[i];
}

void store_read(const Store *store, uint64_t first, size_t count, double factor, double *values) {
    for (uint32_t tier = 0; tier < store->layout.tiers; tier++) {
        if (store->lit[tier])
            read_tier(store, first + tier * store_tier_length(&store->layout), count, factor, values);
        factor /= TIER_GAIN;
    }
}
