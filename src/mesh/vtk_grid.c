#include "mesh/vtk_grid.h"

#include "base/memory.h"
#include "formats/number_stream.h"

#include <stdio.h>
#include <string.h>

/* Linear, quadratic, Lagrange and Bézier. All list their corners first. */
static bool is_tet(double type) { return type == 10 || type == 24 || type == 71 || type == 78; }

/* Points, lines and faces of every order. */
static bool has_no_volume(double type) {
    static const double curved[] = {21, 22, 23, 28, 30, 34, 35, 36, 68, 69, 70, 75, 76, 77};
    for (size_t i = 0; i < COUNT_OF(curved); i++)
        if (type == curved[i]) return true;
    return type >= 0 && type <= 9;
}

static tetmc_status count_tets(const VtkGrid *grid, Location at, int64_t *count, tetmc_error *err) {
    for (int64_t cell = 0; cell < grid->cell_count; cell++) {
        const double type = grid->types[cell];
        *count += is_tet(type);
        if (is_tet(type) || has_no_volume(type)) continue;
        char kind[80];
        snprintf(kind, sizeof kind, "cell %lld has VTK's type %g", (long long)cell, type);
        return draft_refuse_solid(at, kind, err);
    }
    return TETMC_OK;
}

static tetmc_status add_tet(const VtkGrid *grid, int64_t cell, int32_t tet, tetmc_error *err) {
    MeshDraft *draft = grid->labels.draft;
    const double start = cell ? grid->ends[cell - 1] : 0, end = grid->ends[cell], type = grid->types[cell];
    const bool has_its_points = type == 10   ? end - start == 4
                                : type == 24 ? end - start == 10
                                             : end - start >= 4;
    if (!(start >= 0 && end <= (double)grid->link_count && has_its_points))
        return BAD_INPUT(err, IN_FILE(draft->path), EXPORT_AGAIN,
                         "cell %lld is a tet, but its offsets do not give it a tet's points",
                         (long long)cell);
    for (int k = 0; k < 4; k++) {
        const double point = grid->links[(size_t)start + k];
        if (!(point >= 0 && point < (double)grid->point_count) || point != floor(point))
            return BAD_INPUT(err, IN_FILE(draft->path), "count the points from 0",
                             "cell %lld uses point %.10g, out of the range 0 to %lld", (long long)cell, point,
                             (long long)grid->point_count - 1);
        draft->mesh->tets[tet][k] = (int32_t)point;
    }
    draft->tet_numbers[tet] = cell;
    return TETMC_OK;
}

tetmc_status vtk_fill_draft(VtkGrid *grid, tetmc_error *err) {
    MeshDraft *draft = grid->labels.draft;
    const Location at = IN_FILE(draft->path);
    int64_t tet_count = 0;
    TRY(count_tets(grid, at, &tet_count, err));
    TRY(draft_reserve_tets(draft, tet_count, at, err));
    TRY(draft_reserve_nodes(draft, grid->point_count, at, err));
    memcpy(draft->mesh->nodes, grid->points, (size_t)grid->point_count * sizeof(Vector));
    int32_t tet = 0;
    for (int64_t cell = 0; cell < grid->cell_count; cell++)
        if (is_tet(grid->types[cell])) TRY(add_tet(grid, cell, tet++, err));
    return TETMC_OK;
}

tetmc_status vtk_add_array(VtkGrid *grid, const char *name, bool on_points, double **values,
                           tetmc_error *err) {
    const MeshDraft *draft = grid->labels.draft;
    for (int32_t tet = 0; tet < draft->mesh->tet_count && !on_points; tet++)
        (*values)[tet] = (*values)[draft->tet_numbers[tet]];
    return label_arrays_add(&grid->labels, name, on_points, values, err);
}

tetmc_status vtk_end(VtkGrid *grid, tetmc_status status, const tetmc_log *log, tetmc_error *err) {
    free(grid->points);
    free(grid->links);
    free(grid->ends);
    free(grid->types);
    return label_arrays_end(&grid->labels, status, log, err);
}
