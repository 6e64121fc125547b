/* The box is made of large cubes of six tets each. A tet is halved across its longest edge wherever the
 * middle of that edge is a wanted point of the voxels' lattice (Maubach's bisection). Each wanted point also
 * wants those that must be there before it, so that neighbouring tets always match. */
#include "meshing/lean_draft.h"

/* The edge of a large cube in voxels, and the least margin of air around the scan. */
enum { CUBE = 16 };

/* Of the draft and its copy during a round. */
static const double bytes_per_node = 500;

typedef struct {
    LeanDraft *draft;
    int32_t size[3];  /* Of the box's lattice, whose point (CUBE, CUBE, CUBE) is the scan's lowest corner. */
    int32_t *node_at; /* By point: 0 if it is not wanted; in the end 1 + its node. */
    bool *testifies;  /* By voxel: it is a witness. */
} Starter;

static int32_t *node_at(const Starter *starter, Index point) {
    return &starter->node_at[index_offset(starter->size, point)];
}

/* The largest power of two, up to CUBE, that divides all coordinates. */
static int32_t stride_of(Index point) {
    const int32_t bits = point.axis[0] | point.axis[1] | point.axis[2] | CUBE;
    return bits & -bits;
}

static int odd_axes(Index point, int32_t stride) {
    int odd = 0;
    for (int k = 0; k < 3; k++) odd |= point.axis[k] & stride ? 1 << k : 0;
    return odd;
}

/* The middle of an edge needs those of the faces around it, that of a face those of the cubes on its sides,
 * and that of a cube the three of its corners that are the middles of larger edges. */
static void want(Starter *starter, Index point) { // NOLINT(misc-no-recursion): 12 levels deep at most.
    if (!index_is_within(starter->size, point) || *node_at(starter, point)) return;
    *node_at(starter, point) = 1;
    const int32_t stride = stride_of(point);
    if (stride == CUBE) return;
    const int odd = odd_axes(point, stride);
    for (int side = 0; side < 6; side++)
        if (!(odd >> side / 2 & 1))
            want(starter, index_moved(point, 1 << side / 2, side % 2 ? stride : -stride));
    for (int corner = 0; corner < 8 && odd == 7; corner++) {
        const Index other = index_moved(index_moved(point, 7, -stride), corner, 2 * stride);
        if (__builtin_popcount(odd_axes(other, 2 * stride)) == 1) want(starter, other);
    }
}

static bool is_on_interface(const LeanDraft *draft, Index corner) {
    const uint16_t rank = draft_rank_at(draft, corner);
    for (int axes = 1; axes < 8; axes++)
        if (draft_rank_at(draft, index_moved(corner, axes, -1)) != rank) return true;
    return false;
}

static void want_points(Starter *starter) {
    const LeanDraft *draft = starter->draft;
    const int32_t *voxels = draft->scan->cells.lattice.size;
    for (int32_t k = 0; k <= voxels[2]; k++)
        for (int32_t j = 0; j <= voxels[1]; j++)
            for (int32_t i = 0; i <= voxels[0]; i++) {
                const Index corner = {{i, j, k}};
                const double longest = draft->labels[draft_rank_at(draft, corner)].longest_edge;
                if (2 * stride_of(corner) * draft->voxel_span > longest || is_on_interface(draft, corner))
                    want(starter, index_moved(corner, 7, CUBE));
            }
}

static LeanNode node_for(const Starter *starter, Index point) {
    const Index corner = index_moved(point, 7, -CUBE);
    LeanNode node = {.at = vector(corner.axis[0], corner.axis[1], corner.axis[2])};
    for (int k = 0; k < 3; k++) {
        node.on_hull |= point.axis[k] == 0 || point.axis[k] == starter->size[k] - 1;
        node.walls |= (corner.axis[k] == 0) << 2 * k;
        node.walls |= (corner.axis[k] == starter->draft->scan->cells.lattice.size[k]) << (2 * k + 1);
    }
    if (node.walls && !is_on_interface(starter->draft, corner)) node.walls = 0;
    return node;
}

static tetmc_status add_nodes(Starter *starter, const char *path, tetmc_error *err) {
    const char *remedy = "use --crop, or a larger --size";
    LeanNodeList *nodes = &starter->draft->nodes;
    const size_t points = (size_t)starter->size[0] * starter->size[1] * starter->size[2];
    double wanted = 0;
    for (size_t i = 0; i < points; i++) wanted += starter->node_at[i];
    if (wanted > 5e7)
        return BAD_INPUT(err, IN_FILE(path), remedy,
                         "a lean mesh of this volume would start from %.2g nodes; the limit is 5e+07",
                         wanted);
    TRY(memory_require(wanted * bytes_per_node, IN_FILE(path), "a lean mesh of this volume", remedy, err));
    for (Index point = {{0}}; point.axis[2] < starter->size[2]; point.axis[2]++)
        for (point.axis[1] = 0; point.axis[1] < starter->size[1]; point.axis[1]++)
            for (point.axis[0] = 0; point.axis[0] < starter->size[0]; point.axis[0]++) {
                if (!*node_at(starter, point) && stride_of(point) < CUBE) continue;
                TRY(APPEND(*nodes, node_for(starter, point), err));
                *node_at(starter, point) = nodes->count;
            }
    return TETMC_OK;
}

static tetmc_status add_witness(Starter *starter, LeanTet *tet, Index voxel, tetmc_error *err) {
    LeanDraft *draft = starter->draft;
    const int32_t *size = draft->scan->cells.lattice.size;
    if (!index_is_within(size, voxel) || starter->testifies[index_offset(size, voxel)]) return TETMC_OK;
    starter->testifies[index_offset(size, voxel)] = true;
    const Witness witness = {{(uint16_t)voxel.axis[0], (uint16_t)voxel.axis[1], (uint16_t)voxel.axis[2]},
                             tet->witness};
    tet->witness = draft->witnesses.count;
    return APPEND(draft->witnesses, witness, err);
}

/* A face that lies in a plane of the lattice may be half of a voxel's face. */
static tetmc_status look_across(Starter *starter, const Index points[4], int face, LeanTet *tet,
                                tetmc_error *err) {
    const Index a = points[(face + 1) % 4], b = points[(face + 2) % 4], c = points[(face + 3) % 4];
    tet->beyond[face] = tet->rank;
    for (int k = 0; k < 3; k++) {
        if (a.axis[k] != b.axis[k] || a.axis[k] != c.axis[k]) continue;
        Index upper = index_sum(a, index_sum(b, c));
        for (int axis = 0; axis < 3; axis++) upper.axis[axis] = upper.axis[axis] / 3 - CUBE;
        const Index lower = index_moved(upper, 1 << k, -1);
        const bool is_above = points[face].axis[k] > a.axis[k];
        tet->beyond[face] = draft_rank_at(starter->draft, is_above ? lower : upper);
        if (tet->beyond[face] != tet->rank) return add_witness(starter, tet, is_above ? upper : lower, err);
    }
    return TETMC_OK;
}

static tetmc_status add_tet(Starter *starter, const Index path[4], tetmc_error *err) {
    LeanDraft *draft = starter->draft;
    Index points[4] = {path[0], path[1], path[2], path[3]};
    Index centre = index_sum(index_sum(path[0], path[1]), index_sum(path[2], path[3]));
    for (int k = 0; k < 3; k++) centre.axis[k] = centre.axis[k] / 4 - CUBE;
    LeanTet tet = {.rank = draft_rank_at(draft, centre), .witness = NO_WITNESS};
    for (int k = 0; k < 4; k++) tet.corners[k] = *node_at(starter, points[k]) - 1;
    if (lean_volume(draft->nodes.items, &tet) < 0) {
        points[0] = path[1], points[1] = path[0];
        for (int k = 0; k < 2; k++) tet.corners[k] = *node_at(starter, points[k]) - 1;
    }
    for (int face = 0; face < 4; face++) TRY(look_across(starter, points, face, &tet, err));
    return APPEND(draft->tets, tet, err);
}

/* The longest edge joins the first point to point `far`. */
// NOLINTNEXTLINE(misc-no-recursion): 12 levels deep at most.
static tetmc_status bisect(Starter *starter, const Index path[4], int far, tetmc_error *err) {
    Index middle = index_sum(path[0], path[far]);
    if (odd_axes(middle, 1)) return add_tet(starter, path, err);
    for (int k = 0; k < 3; k++) middle.axis[k] /= 2;
    if (!*node_at(starter, middle)) return add_tet(starter, path, err);
    for (int half = 0; half < 2; half++) {
        Index child[4];
        for (int k = 0; k < 4; k++) child[k] = k == far ? middle : path[k < far ? k + half : k];
        TRY(bisect(starter, child, far > 1 ? far - 1 : 3, err));
    }
    return TETMC_OK;
}

/* Each cube mirrors its neighbours. */
static tetmc_status add_cube(Starter *starter, Index cube, tetmc_error *err) {
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (int order = 0; order < 6; order++) {
        Index path[4];
        for (int k = 0; k < 3; k++) path[0].axis[k] = (cube.axis[k] + cube.axis[k] % 2) * CUBE;
        for (int step = 0; step < 3; step++) {
            const int k = orders[order][step];
            path[step + 1] = index_moved(path[step], 1 << k, cube.axis[k] % 2 ? -CUBE : CUBE);
        }
        TRY(bisect(starter, path, 3, err));
    }
    return TETMC_OK;
}

static tetmc_status start(Starter *starter, const char *path, tetmc_error *err) {
    const Lattice *lattice = &starter->draft->scan->cells.lattice;
    int32_t cubes[3];
    size_t points = 1;
    for (int k = 0; k < 3; k++) {
        if (lattice->size[k] > UINT16_MAX)
            return BAD_INPUT(err, IN_FILE(path), "use --crop",
                             "a lean mesh takes at most %d voxels along an axis", UINT16_MAX);
        cubes[k] = (lattice->size[k] + CUBE - 1) / CUBE + 2;
        points *= starter->size[k] = cubes[k] * CUBE + 1;
    }
    TRY(memory_require(5.0 * (double)points, IN_FILE(path), "a lean mesh of this volume", "use --crop", err));
    TRY(ALLOCATE(starter->node_at, points, err));
    TRY(ALLOCATE(starter->testifies, lattice_voxel_count(lattice), err));
    want_points(starter);
    TRY(add_nodes(starter, path, err));
    for (size_t i = 0; i < (size_t)cubes[0] * cubes[1] * cubes[2]; i++)
        TRY(add_cube(starter, index_at(cubes, i), err));
    return TETMC_OK;
}

tetmc_status lean_draft_start(LeanDraft *draft, const char *path, tetmc_error *err) {
    Starter starter = {.draft = draft};
    const tetmc_status status = start(&starter, path, err);
    free(starter.node_at);
    free(starter.testifies);
    return status;
}
