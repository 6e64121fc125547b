/* A piecewise linear complex, which is what TetGen fills with tets: flat facets, each made of polygons. */
#ifndef TETMC_MESHING_PLC_H
#define TETMC_MESHING_PLC_H

#include "meshing/list.h"
#include "meshing/polygon.h"

#include <stdio.h>

/* A run of entries in a list. */
typedef struct {
    int32_t first, count;
} Span;

/* How a face of a solid follows the true shape, in mm. Sag and leeway are 0 where it is exact. */
typedef struct {
    double sag;    /* The depth of the curved surface that the face spans. */
    double leeway; /* How far it may be moved to spare a tiny triangle. */
    double width;  /* Its shortest edge. */
    Vector normal; /* Of unit length, to either side. */
} Fit;

typedef struct {
    Span polygons, holes;
    Location origin; /* Where the user defined it. */
    Fit fit;         /* Of the face that it is part of. */
} Facet;

/* A polygon of two corners is a segment, and of one a point, that the facet's triangles must respect. */
typedef struct {
    VectorList nodes, facet_holes;
    IndexList corners;
    LIST(Span) polygons;
    LIST(Facet) facets;
} Plc;

/* A point in a closed compartment of the complex. */
typedef struct {
    Vector point;
    int32_t label;     /* Of the compartment's tets. */
    bool hollow;       /* It gets no tets. */
    double max_volume; /* Of a tet, mm³; 0 for no limit. */
    long line;
} Seed;

typedef LIST(Seed) SeedList;

/* TetGen's tets average about half of the limit, and a regular one has the volume edge³ / (6 sqrt 2). */
static inline double max_volume_for_edge(double edge) { return pow(edge, 3) / (3 * M_SQRT2); }
static inline double edge_for_max_volume(double volume) { return cbrt(3 * M_SQRT2 * volume); }

/* Polygons and holes go into the facet that was begun last. */
tetmc_status plc_begin_facet(Plc *plc, Location origin, tetmc_error *err);
tetmc_status plc_add_polygon(Plc *plc, const int32_t *corners, int32_t count, tetmc_error *err);
tetmc_status plc_add_facet_hole(Plc *plc, Vector point, tetmc_error *err);

/* A facet of one polygon. */
tetmc_status plc_add_face(Plc *plc, const int32_t *corners, int32_t count, Location origin, tetmc_error *err);

/* Copies the parts into an empty `plc`, joining the nodes that coincide and dropping those not in use. */
tetmc_status plc_weld(const Plc *const *parts, int32_t part_count, Plc *plc, tetmc_error *err);

/* A corner of a polygon; `corner` wraps around. */
static inline int32_t plc_node(const Plc *plc, int32_t polygon, int32_t corner) {
    const Span span = plc->polygons.items[polygon];
    return plc->corners.items[span.first + corner % span.count];
}

static inline Vector plc_point(const Plc *plc, int32_t polygon, int32_t corner) {
    return plc->nodes.items[plc_node(plc, polygon, corner)];
}

static inline Vector plc_facet_point(const Plc *plc, int32_t facet) {
    return plc_point(plc, plc->facets.items[facet].polygons.first, 0);
}

static inline Bounds plc_bounds(const Plc *plc) { return bounds_of(plc->nodes.items, plc->nodes.count); }

static inline Polygon plc_polygon(const Plc *plc, int32_t polygon) {
    const Span span = plc->polygons.items[polygon];
    return (Polygon){plc->nodes.items, plc->corners.items + span.first, span.count};
}

static inline Vector plc_polygon_area(const Plc *plc, int32_t polygon) {
    return polygon_area(plc_polygon(plc, polygon));
}

/* In TetGen's .poly format. */
void plc_print(FILE *stream, const Plc *plc, const SeedList *seeds);

void plc_free(Plc *plc);

#endif
