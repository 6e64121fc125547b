/* Groups in the layout that ParaView's VTKHDF reader takes, in 5.11 as in 6.0. */
#ifndef TETMC_FORMATS_VTKHDF_H
#define TETMC_FORMATS_VTKHDF_H

#include "base/lattice.h"
#include "formats/h5.h"

typedef struct {
    const Vector *points;
    size_t point_count;
    const int32_t *corners; /* From 0. */
    size_t cell_count;
    int corners_per_cell; /* 4 for tets, 3 for triangles. */
    bool has_steps;
} VtkCells;

/* The caller adds arrays under CellData and PointData of `group`. */
void vtkhdf_write_cells(H5File *file, const char *group, const VtkCells *cells);

/* The caller adds [nz, ny, nx] arrays under PointData: the points are the voxels' centres. */
void vtkhdf_write_image(H5File *file, const char *group, const Lattice *lattice);
Lattice vtkhdf_read_image(H5File *file, const char *group);

/* Makes time steps of the arrays already under /VTKHDF. A cell array longer than the mesh holds every step.
 */
void vtkhdf_write_steps(H5File *file, const double *times_ns, size_t step_count, size_t cell_count);

/* ParaView reads only /VTKHDF. For /surface of NAME.hdf this writes NAME.surface.hdf, which links to it. */
tetmc_status vtkhdf_write_view(const char *path, const char *group, tetmc_error *err);

#endif
