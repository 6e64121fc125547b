/* The host's stores: exact integer sums over all photons so far. */
#ifndef TETMC_TALLY_SUMS_H
#define TETMC_TALLY_SUMS_H

#include "base/error.h"
#include "transport/tally_layout.h"

/* A cell's value is high * TALLY_CARRY + low. Photons add to the lows. After a carry these are nearer to 0
 * than TALLY_CARRY, and the next is due within TALLY_CARRY_PHOTONS, which can be expected to add at most a
 * quarter of TALLY_CARRY to a batch: a quarter of what would overflow. */
#define TALLY_CARRY ((int64_t)1 << 62)
#define TALLY_CARRY_PHOTONS ((uint64_t)1 << 25)

__extension__ typedef __int128 WideSum;

typedef struct {
    StoreLayout layout;
    int64_t *lows;
    int32_t *highs;          /* Null while all are zero. */
    uint32_t lit[MAX_TIERS]; /* 0 for a tier that is all zero, and so need not be looked at. */
} Store;

/* It must be freed after a failure too. */
tetmc_status store_create(StoreLayout layout, Store *store, tetmc_error *err);
void store_free(Store *store);

static inline double store_bytes(const StoreLayout *layout) {
    return 8.0 * layout->tiers * layout->batches * layout->rows * (double)layout->row_length;
}

tetmc_status store_carry(Store *store, tetmc_error *err);

/* The rest are for a store that is carried, and leave it so. */

static inline WideSum store_cell(const Store *store, uint64_t cell) {
    return store->lows[cell] + (store->highs ? (WideSum)TALLY_CARRY * store->highs[cell] : 0);
}

tetmc_status store_set_cell(Store *store, uint64_t cell, WideSum value, tetmc_error *err);

/* Adds any amounts to the cells from `first` on. */
tetmc_status store_add(Store *store, uint64_t first, const int64_t *amounts, size_t count, tetmc_error *err);

/* Adds `factor` times each of the cells from `first` on, with its deeper tiers, to `values`. */
void store_read(const Store *store, uint64_t first, size_t count, double factor, double *values);

#endif
