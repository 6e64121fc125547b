/* VTK's unstructured grid, as both its XML and its legacy files hold it. */
#ifndef TETMC_MESH_VTK_GRID_H
#define TETMC_MESH_VTK_GRID_H

#include "mesh/label_arrays.h"

/* Starts as zeros, but for the draft in `labels`. */
typedef struct {
    int64_t point_count, cell_count, link_count;
    double *points; /* x, y and z of each. */
    double *links;  /* The points of all cells, from 0. */
    double *ends;   /* Where each cell's links end. */
    double *types;
    LabelArrays labels;
} VtkGrid;

/* Gives the draft the points and the tets. Cells without volume are left out, and other solids refused. */
tetmc_status vtk_fill_draft(VtkGrid *grid, tetmc_error *err);

/* After that: takes over an array with one value for each point, or for each cell. */
tetmc_status vtk_add_array(VtkGrid *grid, const char *name, bool on_points, double **values,
                           tetmc_error *err);

/* Labels the draft if `status` is TETMC_OK, and frees the grid. Returns the first failure. */
tetmc_status vtk_end(VtkGrid *grid, tetmc_status status, const tetmc_log *log, tetmc_error *err);

#endif
