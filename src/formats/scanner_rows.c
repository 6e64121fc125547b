/* Long tables: one quick pass finds where each block of rows starts, then threads read the blocks. */
#include "formats/scanner.h"

#include "base/memory.h"

enum { ROWS_PER_BLOCK = 8192 };

static int64_t find_blocks(Scanner *scanner, int64_t count, Scanner *starts) {
    int64_t found = 0;
    for (; found < count && scanner_seek_word(scanner); found++) {
        if (found % ROWS_PER_BLOCK == 0) starts[found / ROWS_PER_BLOCK] = *scanner;
        scanner_skip_line(scanner);
    }
    return found;
}

static tetmc_status read_block(Scanner row, int64_t block, int64_t count, RowReader read, void *user,
                               tetmc_error *err) {
    for (int64_t i = block * ROWS_PER_BLOCK; i < count && i < (block + 1) * ROWS_PER_BLOCK; i++) {
        scanner_seek_word(&row);
        TRY(read(&row, i, user, err));
        TRY(scanner_end_line(&row, err));
    }
    return TETMC_OK;
}

tetmc_status scanner_rows(Scanner *scanner, int64_t count, const char *things, RowReader read, void *user,
                          tetmc_error *err) {
    TRY(scanner_require_room(scanner, count, 2, things, err));
    Scanner *starts = NULL;
    TRY(ALLOCATE(starts, count / ROWS_PER_BLOCK + 1, err));
    const int64_t found = find_blocks(scanner, count, starts);
    const int64_t block_count = (found + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    int64_t first_bad = block_count;
#pragma omp parallel for schedule(dynamic) reduction(min : first_bad) if (block_count > 1)
    for (int64_t block = 0; block < block_count; block++)
        if (block < first_bad && read_block(starts[block], block, found, read, user, NULL) != TETMC_OK)
            first_bad = block;

    tetmc_status status = TETMC_OK;
    if (first_bad < block_count)
        status = read_block(starts[first_bad], first_bad, found, read, user, err);
    else if (found < count)
        status = BAD_INPUT(err, scanner->at, "correct the count, or copy or export the file again",
                           "the file ends early, after %lld of %lld %s", (long long)found, (long long)count,
                           things);
    free(starts);
    return status;
}

int64_t scanner_count_rows(Scanner scanner) {
    int64_t count = 0;
    for (; scanner_seek_word(&scanner); scanner_skip_line(&scanner)) count++;
    return count;
}

int64_t scanner_count_columns(Scanner scanner) {
    int64_t count = 0;
    scanner_seek_word(&scanner);
    while (scanner_word(&scanner).length) count++;
    return count;
}
