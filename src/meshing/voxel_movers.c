/* A skin one voxel thick is pinched: some nodes lie on both its sides. Only one side can be smooth and the
 * volume right, so a node that touches label 0 follows the outer surface alone, which is where most light
 * reflects. */
#include "meshing/voxel_movers.h"

/* The faces that meet at an edge. */
typedef struct {
    int interfaces; /* Between unlike cells; 0 if the edge is not meshed. */
    int outer;      /* Between label 0 and another. */
} EdgeFaces;

/* For the edge from `node` up along `axis`. */
static EdgeFaces faces_at_edge(const Volume *volume, Index node, int axis) {
    const int u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3, around[4] = {0, u, u | v, v};
    int32_t labels[4];
    bool meshed = false;
    for (int i = 0; i < 4; i++) {
        labels[i] = labels_at(volume, index_moved(node, around[i], -1));
        meshed |= label_is_meshed(labels[i]);
    }
    EdgeFaces faces = {0};
    for (int i = 0; i < 4 && meshed; i++) {
        faces.interfaces += labels[i] != labels[(i + 1) % 4];
        faces.outer += !labels[i] != !labels[(i + 1) % 4];
    }
    return faces;
}

/* A speck, or a thread one cell wide, is all staircase, so that smoothing would leave nothing of it. For the
 * outer surface, all labels count as one. */
static bool is_slender(const Volume *volume, Index cell, bool outer) {
    enum { ALIKE_IN_A_SHEET = 7 };
    const int32_t label = labels_at(volume, cell), cube[3] = {3, 3, 3};
    int alike = 0;
    for (size_t i = 0; i < 27 && label_is_meshed(label); i++) {
        const int32_t other = labels_at(volume, index_sum(index_moved(cell, 7, -1), index_at(cube, i)));
        alike += outer ? label_is_meshed(other) : other == label;
    }
    return label_is_meshed(label) && alike < ALIKE_IN_A_SHEET;
}

static Mover describe_node(const VoxelGrid *grid, Index at) {
    bool outer = false;
    for (int corner = 0; corner < 8; corner++) outer |= !labels_at(grid->volume, index_moved(at, corner, -1));
    Mover surface = {.node = grid_node(grid, at)}, crease = surface;
    for (int edge = 0; edge < 6; edge++) {
        const Index other = index_across(at, edge);
        const EdgeFaces faces = faces_at_edge(grid->volume, edge % 2 ? at : other, edge / 2);
        if (outer ? !faces.outer : !faces.interfaces) continue;
        surface.neighbours[surface.neighbour_count++] = grid_node(grid, other);
        if (outer ? faces.interfaces == 3 || faces.outer == 4 : faces.interfaces > 2)
            crease.neighbours[crease.neighbour_count++] = grid_node(grid, other);
    }
    /* A line where three labels meet is smoothed as a line. */
    Mover mover = crease.neighbour_count == 2 ? crease : surface;
    for (int corner = 0; corner < 8 && mover.neighbour_count && !mover.slender; corner++)
        mover.slender = is_slender(grid->volume, index_moved(at, corner, -1), outer);
    return mover;
}

tetmc_status movers_find(const VoxelGrid *grid, MoverList *movers, tetmc_error *err) {
    const size_t places = (size_t)grid->size[0] * grid->size[1] * grid->size[2];
    for (size_t place = 0; place < places; place++) {
        if (!grid->node_at[place]) continue;
        const Mover mover = describe_node(grid, index_at(grid->size, place));
        if (mover.neighbour_count) TRY(APPEND(*movers, mover, err));
    }
    return TETMC_OK;
}
