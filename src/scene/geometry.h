/* A mesh flattened for the walk: re-centred, in float, and with tets and triangles in spatial order. */
#ifndef TETMC_SCENE_GEOMETRY_H
#define TETMC_SCENE_GEOMETRY_H

#include "mesh/mesh.h"
#include "transport/scene_view.h"

typedef struct {
    const Mesh *mesh; /* Borrowed. */
    MeshView view;    /* Owns its arrays. */
    Vector centre;
    int32_t *input_tets, *input_triangles; /* The mesh's index of each of the view's. */
    void *plane_memory;
    float *horizons; /* Of each triangle; null until they are needed. */
} Geometry;

/* It must be freed after a failure too. */
tetmc_status geometry_create(const Mesh *mesh, Geometry *geometry, tetmc_error *err);
void geometry_free(Geometry *geometry);

/* Does nothing if it has them already. */
tetmc_status geometry_find_horizons(Geometry *geometry, tetmc_error *err);

/* Of the view's arrays. */
double geometry_bytes(const Mesh *mesh);

static inline Vector geometry_local(const Geometry *geometry, Vector position) {
    return vector_sub(position, geometry->centre);
}
static inline Vector geometry_world(const Geometry *geometry, Vector position) {
    return vector_add(position, geometry->centre);
}

static inline double geometry_tet_volume(const Geometry *geometry, uint32_t tet) {
    return mesh_tet_volume(geometry->mesh, geometry->input_tets[tet]);
}
static inline double geometry_triangle_area(const Geometry *geometry, uint32_t triangle) {
    const Triangle *t = &geometry->view.triangles[triangle];
    return 0.5 * vector_length(vector_cross(t->edge1, t->edge2));
}

#endif
