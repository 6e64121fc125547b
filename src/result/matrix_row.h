/* One channel's row of all of a probe's matrices, which have their columns in common. */
#ifndef TETMC_RESULT_MATRIX_ROW_H
#define TETMC_RESULT_MATRIX_ROW_H

#include "base/error.h"

#include <stdint.h>

/* A zeroed one is empty. */
typedef struct {
    size_t count;
    int32_t *columns;       /* Ascending. */
    float *values, *errors; /* [entry][matrix]; the errors are relative. */
} MatrixRow;

/* It must be freed after a failure too. */
tetmc_status matrix_row_create(size_t count, size_t matrices, MatrixRow *row, tetmc_error *err);
void matrix_row_free(MatrixRow *row);

/* Joins to a row an independent one, which gets shares[matrix] of the weight. */
tetmc_status matrix_row_pool(MatrixRow *row, const MatrixRow *other, size_t matrices, const double *shares,
                             tetmc_error *err);

#endif
