/* Groups in the layout that ParaView's VTKHDF reader takes, in 5.11 as in 6.0. */
#ifndef TETMC_FORMATS_VTKHDF_H
#define TETMC_FORMATS_VTKHDF_H

#include "base/lattice.h"
#include "formats/array_set.h"

typedef struct {
    size_t point_count, cell_count;
    int corners_per_cell; /* 4 for tets, 3 for triangles. */
    bool has_steps;
} VtkCells;

/* The caller adds Points, Connectivity (from 0), and arrays under CellData and PointData of `group`. */
void vtkhdf_describe_cells(ArraySet *set, const char *group, VtkCells cells);

/* The caller adds [nz, ny, nx] arrays under PointData: the points are the voxels' centres. */
void vtkhdf_describe_image(ArraySet *set, const char *group, const Lattice *lattice);
Lattice vtkhdf_read_image(ArraySet *set, const char *group);

/* Makes equal time steps up to `stop_ns` of the arrays already under /VTKHDF. A cell array longer than the
 * mesh holds every step. */
void vtkhdf_describe_steps(ArraySet *set, double stop_ns, size_t step_count, size_t cell_count);

#endif
