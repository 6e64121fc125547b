#include "result/matrix_basis.h"

#include "base/memory.h"

tetmc_status matrix_basis_create(const Scene *scene, MatrixBasis *basis, tetmc_error *err) {
    const Mesh *mesh = scene->geometry->mesh;
    const BasisChoice choice = scene->settings->probe.basis;
    *basis = (MatrixBasis){0};
    TRY(tissue_cells_create(scene, choice == BASIS_GRID, &basis->cells, &basis->cell_count, err));
    basis->column_count = choice == BASIS_NODES ? (size_t)mesh->node_count : basis->cell_count;
    if (choice != BASIS_NODES) return TETMC_OK;
    TRY(ALLOCATE(basis->starts, basis->column_count + 1, err));
    TRY(ALLOCATE(basis->members, 4 * basis->cell_count, err));
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        for (int k = 0; k < 4; k++) basis->starts[mesh->tets[tet][k]]++;
    for (size_t node = 0; node < basis->column_count; node++) basis->starts[node + 1] += basis->starts[node];
    for (int32_t tet = mesh->tet_count; tet-- > 0;)
        for (int k = 0; k < 4; k++) basis->members[--basis->starts[mesh->tets[tet][k]]] = tet;
    return TETMC_OK;
}

void matrix_basis_free(MatrixBasis *basis) {
    free(basis->cells);
    free(basis->starts);
    free(basis->members);
    *basis = (MatrixBasis){0};
}
