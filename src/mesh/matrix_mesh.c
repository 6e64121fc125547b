#include "mesh/matrix_mesh.h"

#include <string.h>

static bool has_numbered_rows(NumberTable table) {
    size_t row = 0;
    while (row < table.rows && table.values[row * table.columns] == (double)row + 1) row++;
    return table.columns > 3 && row == table.rows;
}

tetmc_status matrix_nodes(MeshDraft *draft, const char *name, NumberTable table, tetmc_error *err) {
    const Location at = IN_FILE(draft->path);
    if (table.columns < 3)
        return BAD_INPUT(err, at, "give each node a row of x, y and z", "`%s` has %zu columns", name,
                         table.columns);
    TRY(draft_reserve_nodes(draft, (int64_t)table.rows, at, err));
    if (has_numbered_rows(table))
        return BAD_INPUT(err, at, "leave that column out", "the first column of `%s` numbers its rows", name);
    draft->first_node = 1;
    for (size_t row = 0; row < table.rows; row++)
        memcpy(&draft->mesh->nodes[row], &table.values[row * table.columns], sizeof(Vector));
    return TETMC_OK;
}

tetmc_status matrix_tet_width(const MeshDraft *draft, const char *name, NumberTable table, size_t *width,
                              tetmc_error *err) {
    *width = table.columns >= 10 ? 10 : 4;
    if (table.columns == *width || table.columns == *width + 1) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(draft->path), "give each tet a row of 4 or 10 nodes, and perhaps a label",
                     "`%s` has %zu columns%s", name, table.columns,
                     table.columns == 3 ? ", as the triangles of a flat mesh or a surface do" : "");
}

tetmc_status matrix_tets(MeshDraft *draft, const char *name, NumberTable table, int32_t first,
                         tetmc_error *err) {
    for (size_t row = 0; row < table.rows; row++) {
        const size_t tet = (size_t)first + row;
        draft->tet_numbers[tet] = (int64_t)tet + 1;
        for (int k = 0; k < 4; k++) {
            const double node = table.values[row * table.columns + k];
            if (!(node >= 1 && node <= draft->mesh->node_count) || node != floor(node))
                return BAD_INPUT(err, IN_FILE(draft->path), "count the nodes from 1",
                                 "row %zu of `%s` uses node %.10g, out of the range 1 to %d", row + 1, name,
                                 node, draft->mesh->node_count);
            draft->mesh->tets[tet][k] = (int32_t)node - 1;
        }
    }
    return TETMC_OK;
}

tetmc_status matrix_drop_air(MeshDraft *draft, bool is_for_mmc, const tetmc_log *log, tetmc_error *err) {
    int32_t air = 0;
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) {
        air += draft->labels[tet] <= 0;
        is_for_mmc = is_for_mmc || draft->labels[tet] < 0;
    }
    if (!is_for_mmc || !air || air == draft->mesh->tet_count) return TETMC_OK;
    log_warn(
        log,
        "%s: %d tets have labels of 0 or below and are dropped as air, as in MMC; if they are tissue, label "
        "it from 1 up",
        draft->path, air);
    return draft_drop_air(draft, err);
}
