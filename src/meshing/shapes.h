/* A shapes file: a body, its layers and what lies in it. docs/meshing.md describes the keys. */
#ifndef TETMC_MESHING_SHAPES_H
#define TETMC_MESHING_SHAPES_H

#include "meshing/model.h"

typedef enum {
    SHAPE_MESH, /* The settings for the whole mesh. */
    SHAPE_BOX,
    SHAPE_LAYER,
    SHAPE_SPHERE,
    SHAPE_ELLIPSOID,
    SHAPE_CYLINDER,
    SHAPE_VESSEL,
    SHAPE_SURFACE,
    SHAPE_KINDS
} ShapeKind;

typedef enum {
    KEY_SIZE,
    KEY_MIN,
    KEY_MAX,
    KEY_THICKNESS,
    KEY_CENTER,
    KEY_RADIUS,
    KEY_RADII,
    KEY_START,
    KEY_END,
    KEY_DIRECTION,
    KEY_FILE,
    KEY_UNIT,
    KEY_LABEL,
    KEY_ELEMENT_SIZE,
    KEY_SEGMENTS,
    KEY_OUTSIDE,
    KEY_QUALITY,
    SHAPE_KEYS
} ShapeKey;

typedef struct {
    Vector numbers; /* mm. A single number is in x. */
    int count;      /* 0 if the key was not given. */
    long line;
} ShapeValue;

typedef struct {
    ShapeKind kind;
    char name[64];  /* Empty for a section such as [box]. */
    char title[96]; /* "[sphere.tumour]" */
    Location at;
    ShapeValue values[SHAPE_KEYS];
    char *file;        /* Relative to the working directory. */
    bool keep_outside; /* With KEY_OUTSIDE. */
} Shape;

typedef struct {
    const char *path;
    bool are_in_scan;
    Shape settings;
    LIST(Shape) shapes; /* The first is the body, unless a scan is. */
} Shapes;

static inline bool shape_has(const Shape *shape, ShapeKey key) { return shape->values[key].count > 0; }
static inline double shape_number(const Shape *shape, ShapeKey key) { return shape->values[key].numbers.x; }
static inline Vector shape_vector(const Shape *shape, ShapeKey key) { return shape->values[key].numbers; }

static inline Location shape_place(const Shape *shape, ShapeKey key) {
    return shape_has(shape, key) ? (Location){shape->at.file, shape->values[key].line} : shape->at;
}

const char *shape_kind_name(ShapeKind kind);

/* Reads the file if there is no text, and checks each section by itself. Release the shapes whatever the
 * status. */
tetmc_status shapes_read(const char *path, const char *text, bool are_in_scan, Shapes *shapes,
                         tetmc_error *err);

/* The model borrows from `shapes`. Its curved solids have no facets yet. */
tetmc_status shapes_to_model(const Shapes *shapes, const tetmc_meshing_options *options, Model *model,
                             tetmc_error *err);

/* The same for shapes in a scan with these bounds, whose regions the model has already. */
tetmc_status shapes_add_to_scan(const Shapes *shapes, Bounds scan, const tetmc_meshing_options *options,
                                Model *model, tetmc_error *err);

void shapes_free(Shapes *shapes);

#endif
