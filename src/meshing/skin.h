/* The triangles around and between regions. TetGen keeps them as they are: left to refine them itself, it
 * shrinks the tets of a thin layer to the layer's thickness, and may never finish where surfaces cross at a
 * small angle. */
#ifndef TETMC_MESHING_SKIN_H
#define TETMC_MESHING_SKIN_H

#include "meshing/bounds_tree.h"
#include "meshing/plc.h"
#include "meshing/segments.h"

typedef struct {
    int32_t nodes[3];
    int32_t patch;
    int32_t facet; /* Of the complex that the skin was made from. */
} SkinTriangle;

/* The space on one side of a patch. */
typedef struct {
    Vector point;  /* Well inside it. */
    int32_t label; /* 0 if it gets no tets. */
    double volume; /* Signed, mm³. The flanks that face into a space add up to its volume. */
} Flank;

/* Triangles that wind alike, as far as the edges where more than two meet. */
typedef struct {
    Flank flanks[2]; /* Behind the triangles, and where their normals point. */
    double size;     /* The edge to aim for. */
} Patch;

typedef struct {
    VectorList nodes;
    LIST(SkinTriangle) triangles;
    LIST(Patch) patches;
} Skin;

static inline Polygon skin_polygon(const Skin *skin, int32_t triangle) {
    return (Polygon){skin->nodes.items, skin->triangles.items[triangle].nodes, 3};
}

static inline double skin_diagonal(const Skin *skin) {
    return bounds_diagonal(bounds_of(skin->nodes.items, skin->nodes.count));
}

/* Fills an empty skin from a complex of triangles. One that is there twice is taken once. */
tetmc_status skin_from_plc(const Plc *plc, Skin *skin, tetmc_error *err);

/* Drops the triangles whose `patch` was set to this. */
enum { SKIN_DROPPED = -1 };
void skin_compact(Skin *skin);

tetmc_status skin_index(const Skin *skin, BoundsTree *tree, tetmc_error *err);

/* The edge of a triangle that lies opposite a corner. */
typedef struct {
    Segment ends; /* Ascending. */
    int32_t triangle, corner;
} Side;

/* Sorted, so that those of one edge are together. Release with free(items). */
typedef struct {
    Side *items;
    int32_t count;
} Sides;

/* Replaces what zeroed or listed `sides` held. */
tetmc_status skin_list_sides(const Skin *skin, Sides *sides, tetmc_error *err);

/* How many triangles share the edge whose first side this is. */
int32_t sides_at_edge(const Sides *sides, int32_t first);

static inline int32_t skin_apex(const Skin *skin, Side side) {
    return skin->triangles.items[side.triangle].nodes[side.corner];
}

void skin_free(Skin *skin);

/* Divides the triangles into patches, and finds the points and volumes of their flanks. If there were patches
 * before, the new ones keep their labels. */
tetmc_status skin_find_patches(Skin *skin, tetmc_error *err);

/* Whether two triangles pass through each other, or, if they share no node, come within `gap`. */
bool triangles_clash(Polygon first, Polygon second, double gap);

/* Two triangles that pass through each other; both are -1 if there are none. */
tetmc_status skin_find_crossing(const Skin *skin, int32_t triangles[2], tetmc_error *err);

/* A triangle at an edge where the surface of some region ends, or -1. */
tetmc_status skin_find_leak(const Skin *skin, int32_t *triangle, tetmc_error *err);

/* Removes the tiny edges that are left where surfaces cross, as far as the leeway of the facets allows. */
tetmc_status skin_tidy(Skin *skin, const Plc *plc, tetmc_error *err);

/* About how many triangles skin_refine will leave. */
double skin_refined_count(const Skin *skin);

/* Cuts the triangles to their patches' sizes. The surface stays as it is, but not the way that they wind. */
tetmc_status skin_refine(Skin *skin, tetmc_error *err);

/* For a skin on the unit sphere: cuts each chosen triangle into four, and its neighbours to match. */
tetmc_status skin_refine_on_sphere(Skin *skin, const bool *chosen, tetmc_error *err);

#endif
