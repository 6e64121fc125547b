/* The columns of a probe's matrices, and the cells of tissue that each is made of. */
#ifndef TETMC_RESULT_MATRIX_BASIS_H
#define TETMC_RESULT_MATRIX_BASIS_H

#include "scene/tissue_cells.h"

typedef struct {
    TissueCell *cells;
    size_t cell_count, column_count;
    /* For nodes: column i has a quarter of each of the tets members[starts[i]] to before members[starts[i +
     * 1]]. Null where the columns are the cells. */
    size_t *starts;
    int32_t *members;
} MatrixBasis;

/* For the scene's probe.basis. It must be freed after a failure too. */
tetmc_status matrix_basis_create(const Scene *scene, MatrixBasis *basis, tetmc_error *err);
void matrix_basis_free(MatrixBasis *basis);

static inline size_t basis_first(const MatrixBasis *basis, size_t column) {
    return basis->starts ? basis->starts[column] : column;
}
static inline size_t basis_cell(const MatrixBasis *basis, size_t member) {
    return basis->starts ? (size_t)basis->members[member] : member;
}
static inline double basis_share(const MatrixBasis *basis) { return basis->starts ? 0.25 : 1; }

#endif
