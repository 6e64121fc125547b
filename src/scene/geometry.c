#include "scene/geometry.h"

#include "base/memory.h"
#include "scene/horizon.h"
#include "scene/spatial_order.h"

enum { TETS_PER_LEAF = 16, CACHE_LINE = 64 };

double geometry_bytes(const Mesh *mesh) {
    const double tet = sizeof(Planes) + sizeof(Links) + sizeof(uint16_t) + 4.0 * sizeof(Box) / TETS_PER_LEAF;
    const double triangle = sizeof(Triangle) + 1 + 4.0 * sizeof(Box) / TRIANGLES_PER_LEAF;
    return tet * mesh->tet_count + triangle * mesh->surface_count;
}

static Box box_of_nodes(const Geometry *geometry, const int32_t *nodes, int count) {
    Box box = EMPTY_BOX;
    for (int k = 0; k < count; k++) {
        const Vec3 p = narrow(geometry_local(geometry, geometry->mesh->nodes[nodes[k]]));
        box = box_union(box, (Box){p, p});
    }
    return box;
}

static Box input_tet_box(const Geometry *geometry, int32_t tet) {
    return box_of_nodes(geometry, geometry->mesh->tets[tet], 4);
}

static Box input_triangle_box(const Geometry *geometry, int32_t triangle) {
    const int32_t face = geometry->mesh->surface[triangle];
    int32_t nodes[3];
    mesh_face_nodes(geometry->mesh, face / 4, face % 4, nodes);
    return box_of_nodes(geometry, nodes, 3);
}

static Box tet_box(const void *user, uint32_t tet) {
    const Geometry *geometry = user;
    return input_tet_box(geometry, geometry->input_tets[tet]);
}

static Box triangle_box(const void *user, uint32_t triangle) {
    const Geometry *geometry = user;
    return input_triangle_box(geometry, geometry->input_triangles[triangle]);
}

/* The new order of the tets or of the triangles, both ways. */
typedef struct {
    int32_t count;
    uint32_t leaf_size;
    Box (*input_box)(const Geometry *geometry, int32_t index);
    int32_t *inputs, *places;
    BoxTree tree;
} Order;

static tetmc_status order_items(const Geometry *geometry, Order *order, tetmc_error *err) {
    PlacedItem *items = NULL;
    TRY(ALLOCATE(order->inputs, order->count, err));
    TRY(ALLOCATE(order->places, order->count, err));
    TRY(ALLOCATE(items, order->count, err));
#pragma omp parallel for
    for (int32_t i = 0; i < order->count; i++) {
        const Box box = order->input_box(geometry, i);
        const Vec3 twice_centre = vec3_step(box.lower, box.upper, 1.0f);
        items[i] = (PlacedItem){{twice_centre.x, twice_centre.y, twice_centre.z}, i};
    }
    order->tree = spatial_order(items, (uint32_t)order->count, order->leaf_size);
#pragma omp parallel for
    for (int32_t i = 0; i < order->count; i++) {
        order->inputs[i] = items[i].index;
        order->places[items[i].index] = i;
    }
    free(items);
    return TETMC_OK;
}

typedef struct {
    Vec3 normal;
    float offset;
} Plane;

/* Both tets of a face start from its lowest node. They then take the same cross product in opposite orders,
 * which gives exact negations. */
static Plane face_plane(const Geometry *geometry, int32_t tet, int face) {
    int32_t nodes[3];
    mesh_face_nodes(geometry->mesh, tet, face, nodes);
    const int first = nodes[0] < nodes[1] && nodes[0] < nodes[2] ? 0 : nodes[1] < nodes[2] ? 1 : 2;
    const Vector *xyz = geometry->mesh->nodes, corner = xyz[nodes[first]];
    const Vector area = vector_cross(vector_sub(xyz[nodes[(first + 1) % 3]], corner),
                                     vector_sub(xyz[nodes[(first + 2) % 3]], corner));
    const double length = vector_length(area);
    const Vector normal = vector_scale(area, length > 0 ? 1 / length : 0);
    return (Plane){narrow(normal), (float)vector_dot(normal, vector_sub(corner, geometry->centre))};
}

static void flatten_tet(const Geometry *geometry, int32_t input, const Order *tets, const Order *triangles,
                        Planes *planes, Links *links) {
    const Mesh *mesh = geometry->mesh;
    Plane p[4];
    int32_t link[4];
    for (int face = 0; face < 4; face++) {
        const int32_t beyond = mesh->neighbours[input][face];
        p[face] = face_plane(geometry, input, face);
        if (beyond < 0)
            link[face] = ~triangles->places[~beyond];
        else
            link[face] = tets->places[beyond] |
                         (mesh->tet_region[beyond] != mesh->tet_region[input] ? LINK_BORDER : 0);
    }
    *planes = (Planes){{p[0].normal.x, p[1].normal.x, p[2].normal.x, p[3].normal.x},
                       {p[0].normal.y, p[1].normal.y, p[2].normal.y, p[3].normal.y},
                       {p[0].normal.z, p[1].normal.z, p[2].normal.z, p[3].normal.z},
                       {p[0].offset, p[1].offset, p[2].offset, p[3].offset}};
    *links = (Links){link[0], link[1], link[2], link[3]};
}

static tetmc_status flatten_tets(Geometry *geometry, const Order *tets, const Order *triangles,
                                 tetmc_error *err) {
    const Mesh *mesh = geometry->mesh;
    Links *links = NULL;
    uint16_t *regions = NULL;
    /* One spare element lets each tet's planes fill exactly one cache line. */
    geometry->plane_memory = memory_zeroed((size_t)mesh->tet_count + 1, sizeof(Planes));
    if (!geometry->plane_memory) return OUT_OF_MEMORY(err);
    Planes *planes =
        (Planes *)((char *)geometry->plane_memory + -(uintptr_t)geometry->plane_memory % CACHE_LINE);
    geometry->view.planes = planes;
    TRY(ALLOCATE(links, mesh->tet_count, err));
    geometry->view.links = links;
    TRY(ALLOCATE(regions, mesh->tet_count, err));
    geometry->view.regions = regions;
#pragma omp parallel for
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        /* The input's order may be any, so fetch ahead. */
        const int32_t ahead = tets->inputs[tet + 8 < mesh->tet_count ? tet + 8 : tet];
        __builtin_prefetch(mesh->tets[ahead]);
        __builtin_prefetch(mesh->neighbours[ahead]);
        flatten_tet(geometry, tets->inputs[tet], tets, triangles, &planes[tet], &links[tet]);
        regions[tet] = mesh->tet_region[tets->inputs[tet]];
    }
    return box_tree_fill(&geometry->view.tet_tree, tet_box, geometry, err);
}

/* A face at 45 degrees goes to the earlier axis, whichever way rounding has tipped it. */
static uint8_t side_of(Vec3 normal) {
    const float x = fabsf(normal.x), y = fabsf(normal.y), z = fabsf(normal.z), tie = 1e-5f;
    return x + tie >= y && x + tie >= z ? normal.x > 0
           : y + tie >= z               ? 2 + (normal.y > 0)
                                        : 4 + (normal.z > 0);
}

static tetmc_status flatten_triangles(Geometry *geometry, const Order *tets, tetmc_error *err) {
    const Mesh *mesh = geometry->mesh;
    Triangle *triangles = NULL;
    uint8_t *sides = NULL;
    TRY(ALLOCATE(triangles, mesh->surface_count, err));
    geometry->view.triangles = triangles;
    TRY(ALLOCATE(sides, mesh->surface_count, err));
    geometry->view.sides = sides;
#pragma omp parallel for
    for (int32_t i = 0; i < mesh->surface_count; i++) {
        const int32_t tet = mesh->surface[geometry->input_triangles[i]] / 4;
        const int face = mesh->surface[geometry->input_triangles[i]] % 4;
        int32_t nodes[3];
        mesh_face_nodes(mesh, tet, face, nodes);
        const Vector corner = mesh->nodes[nodes[0]];
        triangles[i] = (Triangle){geometry_local(geometry, corner), vector_sub(mesh->nodes[nodes[1]], corner),
                                  vector_sub(mesh->nodes[nodes[2]], corner),
                                  face_plane(geometry, tet, face).normal, tets->places[tet]};
        sides[i] = side_of(triangles[i].normal);
    }
    return box_tree_fill(&geometry->view.triangle_tree, triangle_box, geometry, err);
}

tetmc_status geometry_create(const Mesh *mesh, Geometry *geometry, tetmc_error *err) {
    *geometry = (Geometry){.mesh = mesh, .centre = vector_scale(vector_add(mesh->lower, mesh->upper), 0.5)};
    geometry->view.tet_count = (uint32_t)mesh->tet_count;
    geometry->view.triangle_count = (uint32_t)mesh->surface_count;
    /* A little over, so that no chord of a tet exceeds it. */
    geometry->view.diameter = 1.01f * (float)vector_length(vector_sub(mesh->upper, mesh->lower));
    TRY(memory_require(geometry_bytes(mesh) + 8.0 * mesh->tet_count, NOWHERE, "flattening the mesh",
                       "use a coarser mesh", err));

    Order tets = {.count = mesh->tet_count, .leaf_size = TETS_PER_LEAF, .input_box = input_tet_box};
    Order triangles = {
        .count = mesh->surface_count, .leaf_size = TRIANGLES_PER_LEAF, .input_box = input_triangle_box};
    tetmc_status status = order_items(geometry, &tets, err);
    if (status == TETMC_OK) status = order_items(geometry, &triangles, err);
    geometry->input_tets = tets.inputs;
    geometry->input_triangles = triangles.inputs;
    geometry->view.tet_tree = tets.tree;
    geometry->view.triangle_tree = triangles.tree;
    if (status == TETMC_OK) status = flatten_tets(geometry, &tets, &triangles, err);
    if (status == TETMC_OK) status = flatten_triangles(geometry, &tets, err);
    free(tets.places);
    free(triangles.places);
    return status;
}

tetmc_status geometry_find_horizons(Geometry *geometry, tetmc_error *err) {
    if (geometry->horizons) return TETMC_OK;
    TRY(ALLOCATE(geometry->horizons, geometry->view.triangle_count, err));
#pragma omp parallel for schedule(dynamic, 256)
    for (uint32_t i = 0; i < geometry->view.triangle_count; i++)
        geometry->horizons[i] = triangle_horizon(&geometry->view, i);
    return TETMC_OK;
}

void geometry_free(Geometry *geometry) {
    const MeshView *view = &geometry->view;
    free(geometry->plane_memory);
    free(geometry->horizons);
    free((void *)view->links);
    free((void *)view->regions);
    free((void *)view->triangles);
    free((void *)view->sides);
    free((void *)view->tet_tree.boxes);
    free((void *)view->triangle_tree.boxes);
    free(geometry->input_tets);
    free(geometry->input_triangles);
    *geometry = (Geometry){0};
}
