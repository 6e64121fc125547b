/* Where a file has the cells of today's tallies, in any format. */
#ifndef TETMC_RESULT_STORED_LAYOUT_H
#define TETMC_RESULT_STORED_LAYOUT_H

#include "tally/tally_table.h"

#define STATE_TABLE_PATH "/state/tallies"

/* `factor` times `count` cells of a stored row go to today's row. The stored cell advances by its stride. */
typedef struct {
    uint64_t to, from, from_stride, count;
    int factor;
} Transfer;

typedef struct {
    Transfer *transfers; /* For free(), after a failure too. */
    size_t count;
    uint64_t row_length; /* In the file. */
} StoredLayout;

/* The table as the JSON text of STATE_TABLE_PATH, for free(); null when out of memory. */
char *stored_layout_text(const TallyTable *table);

tetmc_status stored_layout_read(ArraySet *set, const TallyTable *table, StoreId store, StoredLayout *layout,
                                tetmc_error *err);

#endif
