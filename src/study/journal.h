/* The finished rows of a sweep, on disk until it ends. Each sweep has a file of its own, STEM.XXXXXX.sweep,
 * and locks it, so sweeps that run at once in one folder leave each other alone. Its lines are the sweep's
 * identity and its columns, both as JSON, and then the rows as CSV. A last line that is cut short does not
 * count. */
#ifndef TETMC_STUDY_JOURNAL_H
#define TETMC_STUDY_JOURNAL_H

#include "base/error.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

typedef struct {
    FILE *file; /* Null if no journal is kept; every function then does nothing. */
    char path[PATH_MAX];
    size_t rows;
} Journal;

/* Takes over the journal of a broken sweep with this identity, or starts one. With `resume` it keeps up to
 * `most_rows` rows and gives their `columns`, and it refuses when it finds only journals of other sweeps. */
tetmc_status journal_open(Journal *journal, const char *stem, const json_t *identity, bool resume,
                          size_t most_rows, json_t **columns, const tetmc_log *log, tetmc_error *err);

/* Passes on the rows that were kept. */
tetmc_status journal_replay(Journal *journal,
                            tetmc_status (*take)(void *user, const char *line, tetmc_error *err), void *user,
                            tetmc_error *err);

/* The columns are stored with the first row. */
tetmc_status journal_append(Journal *journal, const json_t *columns, const char *line, tetmc_error *err);

/* Removes the file if the sweep is `finished` or has no row. */
void journal_close(Journal *journal, bool finished);

#endif
