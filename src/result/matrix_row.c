#include "result/matrix_row.h"

#include "base/memory.h"
#include "result/estimate.h"

tetmc_status matrix_row_create(size_t count, size_t matrices, MatrixRow *row, tetmc_error *err) {
    *row = (MatrixRow){.count = count};
    TRY(ALLOCATE(row->columns, count, err));
    TRY(ALLOCATE(row->values, count * matrices, err));
    return ALLOCATE(row->errors, count * matrices, err);
}

void matrix_row_free(MatrixRow *row) {
    free(row->columns);
    free(row->values);
    free(row->errors);
    *row = (MatrixRow){0};
}

static int32_t column_at(const MatrixRow *row, size_t entry) {
    return entry < row->count ? row->columns[entry] : INT32_MAX;
}

static void add_entry(Estimate *sum, const MatrixRow *row, size_t index, double share) {
    if (share == 0) return;
    sum->value += share * row->values[index];
    sum->error = hypot(sum->error, share * row->values[index] * row->errors[index]);
}

tetmc_status matrix_row_pool(MatrixRow *row, const MatrixRow *other, size_t matrices, const double *shares,
                             tetmc_error *err) {
    MatrixRow both;
    const tetmc_status status = matrix_row_create(row->count + other->count, matrices, &both, err);
    both.count = 0;
    for (size_t i = 0, j = 0; status == TETMC_OK && (i < row->count || j < other->count); both.count++) {
        const bool has_own = i < row->count && column_at(row, i) <= column_at(other, j),
                   has_other = j < other->count && column_at(other, j) <= column_at(row, i);
        both.columns[both.count] = has_own ? column_at(row, i) : column_at(other, j);
        for (size_t matrix = 0; matrix < matrices; matrix++) {
            Estimate sum = {0, 0};
            if (has_own) add_entry(&sum, row, i * matrices + matrix, 1 - shares[matrix]);
            if (has_other) add_entry(&sum, other, j * matrices + matrix, shares[matrix]);
            both.values[both.count * matrices + matrix] = (float)sum.value;
            both.errors[both.count * matrices + matrix] = (float)relative_error(sum);
        }
        i += has_own;
        j += has_other;
    }
    matrix_row_free(row);
    *row = both;
    return status;
}
