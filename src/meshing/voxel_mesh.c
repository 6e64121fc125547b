/* A voxel becomes five tets, mirrored from one voxel to the next. Where the surface folds around a voxel,
 * smoothing would flatten some of those, so that voxel becomes twelve tets about a node at its centre.
 * A voxel's corners are numbered by one bit for each axis. */
#include "meshing/voxel_mesh.h"

#include "meshing/voxel_grid.h"

/* The tets while they are built, the checked mesh and its adjacency. */
static const double bytes_per_tet = 150;
static const char *const make_smaller = "use --coarsen or --crop";

typedef struct {
    int32_t label, nodes[8];
    bool on_interface[8];
    int parity; /* Of the lowest corner's indices. */
} Voxel;

static bool lies_on_interface(const Volume *volume, Index node) {
    const int32_t label = labels_at(volume, node);
    for (int axes = 1; axes < 8; axes++)
        if (labels_at(volume, index_moved(node, axes, -1)) != label) return true;
    return false;
}

static tetmc_status add_tet(VoxelGrid *grid, int32_t label, Tet tet, tetmc_error *err) {
    if (tet_measure(grid->nodes.items, tet) < 0)
        tet = (Tet){{tet.corners[1], tet.corners[0], tet.corners[2], tet.corners[3]}};
    TRY(APPEND(grid->tets, tet, err));
    return APPEND(grid->labels, label, err);
}

static bool is_even(const Voxel *voxel, int corner) { return __builtin_parity(corner) == voxel->parity; }

/* The two axes, as bits, that span face 0 to 5. */
static int face_axes(int face) { return 7 ^ 1 << face / 2; }

/* The corner from which the face's diagonal runs. It depends only on the face, so both its voxels agree. */
static int diagonal_start(const Voxel *voxel, int face) {
    int even = 0, free_corner = 0, free_count = 0;
    for (int corner = 0; corner < 8; corner++) {
        if ((corner >> face / 2 & 1) != face % 2) continue;
        if (is_even(voxel, corner)) even = corner;
        if (!voxel->on_interface[corner]) free_corner = corner, free_count++;
    }
    /* The other diagonal would make a triangle of three interface nodes, which smoothing folds over. */
    return free_count == 1 ? free_corner : even;
}

static bool needs_hub(const Voxel *voxel) {
    int moving = 0;
    for (int corner = 0; corner < 8; corner++) moving += voxel->on_interface[corner];
    for (int face = 0; face < 6; face++)
        if (!is_even(voxel, diagonal_start(voxel, face))) return true;
    return moving > 4;
}

static tetmc_status add_five_tets(VoxelGrid *grid, const Voxel *voxel, tetmc_error *err) {
    const int32_t *nodes = voxel->nodes;
    Tet core;
    for (int corner = 0, found = 0; corner < 8; corner++) {
        const Tet tip = {{nodes[corner], nodes[corner ^ 1], nodes[corner ^ 2], nodes[corner ^ 4]}};
        if (is_even(voxel, corner))
            core.corners[found++] = nodes[corner];
        else
            TRY(add_tet(grid, voxel->label, tip, err));
    }
    return add_tet(grid, voxel->label, core, err);
}

static tetmc_status add_twelve_tets(VoxelGrid *grid, const Voxel *voxel, tetmc_error *err) {
    const int32_t *nodes = voxel->nodes;
    Hub hub = {.node = grid->nodes.count};
    for (int corner = 0; corner < 8; corner++) hub.corners[corner] = nodes[corner];
    const Vector centre = mean_of(grid->nodes.items, nodes, 8);
    TRY(APPEND(grid->nodes, centre, err));
    TRY(APPEND(grid->hubs, hub, err));
    for (int face = 0; face < 6; face++) {
        const int start = diagonal_start(voxel, face), end = start ^ face_axes(face);
        for (int axis = 1; axis < 8; axis *= 2)
            if (axis & face_axes(face))
                TRY(add_tet(grid, voxel->label,
                            (Tet){{hub.node, nodes[start], nodes[end], nodes[start ^ axis]}}, err));
    }
    return TETMC_OK;
}

/* A face between two labels is added by the voxel with the higher one. */
static tetmc_status add_face(VoxelGrid *grid, const Voxel *voxel, Index at, int face, tetmc_error *err) {
    const int32_t beyond = labels_at(grid->volume, index_across(at, face)), *nodes = voxel->nodes;
    if (beyond == LABEL_BEYOND || beyond >= voxel->label) return TETMC_OK;
    const Census *census = &grid->scan->census;
    const int start = diagonal_start(voxel, face), u = 1 << (face / 2 + 1) % 3, v = 1 << (face / 2 + 2) % 3;
    /* From the lowest corner, u and then v turns about the axis; each step to another corner reverses that.
     */
    const int first = __builtin_parity(start & (u | v)) != face % 2 ? u : v;
    const GridFace added = {
        {nodes[start], nodes[start ^ first], nodes[start ^ u ^ v], nodes[start ^ u ^ v ^ first]},
        {census_rank(census, voxel->label), census_rank(census, beyond)}};
    return APPEND(grid->faces, added, err);
}

static Vector node_place(const VoxelGrid *grid, Index node) {
    Vector place = grid->scan->extent;
    for (int k = 0; k < 3; k++)
        if (node.axis[k] < grid->size[k] - 1) place.axis[k] = node.axis[k];
    return place;
}

static tetmc_status add_voxel(VoxelGrid *grid, Index at, bool will_smooth, tetmc_error *err) {
    Voxel voxel = {.label = labels_at(grid->volume, at),
                   .parity = (at.axis[0] + at.axis[1] + at.axis[2]) % 2};
    for (int corner = 0; corner < 8; corner++) {
        const Index node = index_moved(at, corner, 1);
        if (grid_node(grid, node) < 0) {
            TRY(APPEND(grid->nodes, node_place(grid, node), err));
            grid->node_at[index_offset(grid->size, node)] = grid->nodes.count;
        }
        voxel.nodes[corner] = grid_node(grid, node);
        voxel.on_interface[corner] = will_smooth && lies_on_interface(grid->volume, node);
    }
    for (int face = 0; face < 6 && will_smooth; face++) TRY(add_face(grid, &voxel, at, face, err));
    return needs_hub(&voxel) ? add_twelve_tets(grid, &voxel, err) : add_five_tets(grid, &voxel, err);
}

static tetmc_status check_size(const Volume *volume, const char *path, tetmc_error *err) {
    const size_t count = lattice_voxel_count(&volume->lattice);
    double tets = 0;
    for (size_t i = 0; i < count; i++)
        if (label_is_meshed(volume->labels[i]))
            tets += i && volume->labels[i - 1] == volume->labels[i] ? 5 : 24;
    if (tets > MESH_MAX_TETS)
        return BAD_INPUT(err, IN_FILE(path), make_smaller,
                         "the mesh would have about %.2g tets; the limit is %d", tets, MESH_MAX_TETS);
    return memory_require(tets * bytes_per_tet + (double)count * sizeof(int32_t), IN_FILE(path),
                          "a mesh of this volume", make_smaller, err);
}

static bool is_nook(const Volume *volume, Index at) {
    int walls = 0;
    for (int face = 0; face < 6; face++) walls += label_is_meshed(labels_at(volume, index_across(at, face)));
    return walls > 1;
}

/* An empty cell that the body borders on several sides has tets while the nodes move, so that those sides
 * cannot pass through each other. */
static tetmc_status smooth(VoxelGrid *grid, int passes, tetmc_error *err) {
    const Lattice *lattice = &grid->volume->lattice;
    const int32_t nodes = grid->nodes.count, tets = grid->tets.count;
    for (size_t i = 0; i < lattice_voxel_count(lattice); i++)
        if (!grid->volume->labels[i] && is_nook(grid->volume, index_at(lattice->size, i)))
            TRY(add_voxel(grid, index_at(lattice->size, i), true, err));
    TRY(voxel_grid_smooth(grid, passes, err));
    grid->nodes.count = nodes;
    grid->tets.count = tets;
    return TETMC_OK;
}

static tetmc_status build(VoxelGrid *grid, int passes, Mesh **mesh, tetmc_error *err) {
    const Lattice *lattice = &grid->volume->lattice;
    for (int k = 0; k < 3; k++) grid->size[k] = lattice->size[k] + 1;
    TRY(ALLOCATE(grid->node_at, (size_t)grid->size[0] * grid->size[1] * grid->size[2], err));
    for (size_t i = 0; i < lattice_voxel_count(lattice); i++)
        if (label_is_meshed(grid->volume->labels[i]))
            TRY(add_voxel(grid, index_at(lattice->size, i), passes > 0, err));
    if (passes > 0) TRY(smooth(grid, passes, err));
    for (int32_t i = 0; i < grid->nodes.count; i++)
        grid->nodes.items[i] =
            lattice_position(lattice, vector_sub(grid->nodes.items[i], vector(0.5, 0.5, 0.5)));
    /* The check turns the tets of a mirrored lattice the right way out. */
    return mesh_from_arrays((const double *)grid->nodes.items, grid->nodes.count,
                            (const int32_t *)grid->tets.items, grid->labels.items, grid->tets.count, mesh,
                            err);
}

tetmc_status voxel_mesh(const Scan *scan, int passes, const char *path, Mesh **mesh, tetmc_error *err) {
    TRY(check_size(&scan->cells, path, err));
    VoxelGrid grid = {.scan = scan, .volume = &scan->cells};
    const tetmc_status status = build(&grid, passes, mesh, err);
    free(grid.node_at);
    free(grid.nodes.items);
    free(grid.tets.items);
    free(grid.labels.items);
    free(grid.hubs.items);
    free(grid.faces.items);
    free(grid.rest);
    return status;
}
