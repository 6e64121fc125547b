/* The parts that text files of geometry have in common. */
#ifndef TETMC_MESHING_ROWS_H
#define TETMC_MESHING_ROWS_H

#include "formats/scanner.h"
#include "meshing/model.h"

/* Three coordinates on the current line, multiplied by `scale`. */
tetmc_status rows_point(Scanner *scanner, double scale, Vector *point, tetmc_error *err);

/* The next word, on whatever line, as a whole number in a range. */
tetmc_status rows_integer(Scanner *scanner, const char *what, int32_t lowest, int32_t highest, int32_t *value,
                          tetmc_error *err);

/* The same for a column that may be left out, in which case `value` stays as it is. */
tetmc_status rows_optional(Scanner *scanner, const char *what, int32_t lowest, int32_t highest,
                           int32_t *value, tetmc_error *err);

/* A count of corners, then that many nodes from `base`. They replace `corners`, counted from 0. */
tetmc_status rows_polygon(Scanner *scanner, int32_t base, int32_t node_count, IndexList *corners,
                          tetmc_error *err);

/* Refuses a point that is not finite or is past the limit. */
tetmc_status check_point(Vector point, Location at, tetmc_error *err);

#endif
