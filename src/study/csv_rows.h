/* The lines of a sweep's output: the swept keys, then the summary's values under their dotted names. */
#ifndef TETMC_STUDY_CSV_ROWS_H
#define TETMC_STUDY_CSV_ROWS_H

#include "study/sweep.h"

#include <jansson.h>

/* The names of a summary's values, as an object that gives each name's position. Timings are left out, so
 * that a table repeats to the byte. All three return null when out of memory. */
json_t *csv_columns(const json_t *summary);

/* With `with_file`, or a `file`, a last column names each point's result file. The lines go to free(). */
char *csv_header(const tetmc_sweep *sweep, const json_t *columns, bool with_file);
char *csv_row(const tetmc_sweep *sweep, size_t point, const json_t *columns, const json_t *summary,
              const char *file, const tetmc_log *log);

/* A whole table, with a row for each of an array of flat objects. */
char *csv_of_objects(const json_t *objects);

#endif
