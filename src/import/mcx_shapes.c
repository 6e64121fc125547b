/* MCX's Shapes. Each in turn gives its Tag to the voxels whose centres it holds. They differ in whether they
 * heed the origin and where they end, and each is taken as MCX takes it. */
#include "import/mcx.h"

#include "base/memory.h"

#include <string.h>

/* Bounds the time that a job can ask for. */
#define MAX_VISITS 1e10

typedef struct {
    Volume *voxels;
    Vector origin;
    double visits; /* Of voxels, by all shapes so far. */
    bool only_counts;
} Canvas;

typedef struct {
    enum { WHOLE_BOX, SPHERE, CYLINDER, HALF_SPACE } kind;
    Vector lower, upper; /* Bounds on a voxel's centre, in voxels. */
    Vector point, axis;  /* The centre or one end; from there to the other end, or the plane's normal. */
    double limit;        /* The radius, or the plane's distance times the normal's length. */
    double tag;
} Shape;

static bool holds(const Shape *shape, Vector centre) {
    const Vector offset = vector_sub(centre, shape->point);
    const double square = vector_dot(offset, offset), along = vector_dot(offset, shape->axis);
    const double span = vector_dot(shape->axis, shape->axis), reach = shape->limit * shape->limit;
    if (shape->kind == SPHERE) return square <= reach;
    if (shape->kind == CYLINDER)
        return along >= 0 && along <= span && square * span - along * along <= reach * span;
    return along > shape->limit;
}

static tetmc_status paint(Canvas *canvas, const Fields *fields, const Shape *shape, tetmc_error *err) {
    if (!canvas->voxels->labels)
        return BAD_INPUT(err, IN_FILE(fields->file), "start the Shapes with a Grid, or give Domain.Dim",
                         "the volume has no size");
    if (!(shape->tag >= 0 && shape->tag <= INT32_MAX)) return BAD_FIELD(fields, "Tag", "is no label", err);
    const int32_t *size = canvas->voxels->lattice.size;
    int32_t first[3], end[3];
    double count = 1;
    for (int k = 0; k < 3; k++) {
        first[k] = (int32_t)fmin(size[k], fmax(0, ceil(shape->lower.axis[k] - 0.5)));
        end[k] = (int32_t)fmin(size[k], fmax(first[k], floor(shape->upper.axis[k] + 0.5)));
        count *= end[k] - first[k];
    }
    canvas->visits += count;
    if (canvas->visits > MAX_VISITS)
        return BAD_INPUT(err, IN_FILE(fields->file), "give the volume as an array",
                         "the Shapes cover more than %g voxels between them", MAX_VISITS);
    for (int32_t z = first[2]; z < end[2] && count > 0 && !canvas->only_counts; z++)
        for (int32_t y = first[1]; y < end[1]; y++) {
            int32_t *row =
                canvas->voxels->labels + ((size_t)z * (size_t)size[1] + (size_t)y) * (size_t)size[0];
            for (int32_t x = first[0]; x < end[0]; x++)
                if (shape->kind == WHOLE_BOX || holds(shape, vector(x + 0.5, y + 0.5, z + 0.5)))
                    row[x] = (int32_t)shape->tag;
        }
    return TETMC_OK;
}

static tetmc_status require(const Fields *fields, const char *key, size_t count, double *values,
                            tetmc_error *err) {
    values[0] = NAN;
    TRY(fields_numbers(fields, key, count, values, err));
    return isnan(values[0]) ? BAD_FIELD(fields, key, "is missing", err) : TETMC_OK;
}

static Shape everywhere(void) {
    return (Shape){.lower = vector(0, 0, 0), .upper = vector(INFINITY, INFINITY, INFINITY)};
}

static tetmc_status read_box(const Canvas *canvas, const Fields *fields, bool is_subgrid, Shape *shape,
                             tetmc_error *err) {
    Vector corner, size;
    TRY(require(fields, "O", 3, corner.axis, err));
    TRY(require(fields, "Size", 3, size.axis, err));
    for (int k = 0; k < 3; k++) {
        /* A Subgrid counts voxels from 1, and takes one more than its Size. */
        const double origin = canvas->origin.axis[k];
        shape->lower.axis[k] =
            is_subgrid ? trunc(trunc(corner.axis[k]) - 1 - origin) : corner.axis[k] - origin;
        shape->upper.axis[k] = shape->lower.axis[k] + (is_subgrid ? trunc(size.axis[k]) + 1 : size.axis[k]);
    }
    return TETMC_OK;
}

/* A Sphere does not heed the origin. */
static tetmc_status read_round(const Canvas *canvas, const Fields *fields, Shape *shape, tetmc_error *err) {
    TRY(require(fields, "R", 1, &shape->limit, err));
    TRY(require(fields, shape->kind == SPHERE ? "O" : "C0", 3, shape->point.axis, err));
    if (shape->kind == CYLINDER) {
        TRY(require(fields, "C1", 3, shape->axis.axis, err));
        shape->axis = vector_sub(shape->axis, shape->point);
        shape->point = vector_sub(shape->point, canvas->origin);
        if (vector_length(shape->axis) == 0) return BAD_FIELD(fields, "C1", "is the same as C0", err);
    }
    for (int k = 0; k < 3; k++) {
        shape->lower.axis[k] = shape->point.axis[k] + fmin(0, shape->axis.axis[k]) - fabs(shape->limit);
        shape->upper.axis[k] = shape->point.axis[k] + fmax(0, shape->axis.axis[k]) + fabs(shape->limit);
    }
    return TETMC_OK;
}

/* Layers are rows of the first voxel and the last, from 1, and a tag. Slabs are rows of two bounds. */
static tetmc_status paint_rows(Canvas *canvas, const Fields *fields, const char *name, json_t *rows, int axis,
                               Shape shape, tetmc_error *err) {
    const bool are_layers = strcmp(name, "Bound") != 0;
    Table table;
    tetmc_status status = table_read(fields, name, rows, &table, err);
    if (status == TETMC_OK && (!rows || (table.rows && table.columns != (are_layers ? 3U : 2U))))
        status = BAD_FIELD(
            fields, name, are_layers ? "must have rows of three numbers" : "must have pairs of numbers", err);
    for (size_t i = 0; status == TETMC_OK && i < table.rows; i++) {
        const double *row = table.values + i * table.columns;
        const double from = fmax(0, are_layers ? trunc(row[0]) - 1 : row[0] - 0.5);
        shape.lower.axis[axis] = floor(fmin(from, row[1]));
        shape.upper.axis[axis] = floor(fmax(from, row[1]));
        if (are_layers) shape.tag = row[2];
        status = paint(canvas, fields, &shape, err);
    }
    free(table.values);
    return status;
}

static tetmc_status paint_item(Canvas *canvas, const Fields *item, const char *name, tetmc_error *err) {
    if (strcmp(name, "Name") == 0) return TETMC_OK;
    if (strcmp(name, "Origin") == 0) return require(item, "Origin", 3, canvas->origin.axis, err);
    Shape shape = everywhere();
    const int axis = *name >= 'X' && *name <= 'Z' ? *name - 'X' : -1;
    if (axis >= 0 && strcmp(name + 1, "Layers") == 0)
        return paint_rows(canvas, item, name, fields_take(item, name), axis, shape, err);

    Fields fields;
    TRY(fields_object(item, name, &fields, err));
    TRY(fields_number(&fields, "Tag", &shape.tag, err));
    if (axis >= 0 && strcmp(name + 1, "Slabs") == 0)
        return paint_rows(canvas, &fields, "Bound", fields_take(&fields, "Bound"), axis, shape, err);
    double numbers[4];
    if (strcmp(name, "Grid") == 0) {
        TRY(require(&fields, "Size", 3, numbers, err));
        TRY(mcx_resize_volume(&fields, "Size", numbers, canvas->voxels, err));
    } else if (strcmp(name, "Box") == 0 || strcmp(name, "Subgrid") == 0) {
        TRY(read_box(canvas, &fields, *name == 'S', &shape, err));
    } else if (strcmp(name, "Sphere") == 0 || strcmp(name, "Cylinder") == 0) {
        shape.kind = *name == 'S' ? SPHERE : CYLINDER;
        TRY(read_round(canvas, &fields, &shape, err));
    } else if (strcmp(name, "UpperSpace") == 0) {
        TRY(require(&fields, "Coef", 4, numbers, err));
        shape.kind = HALF_SPACE;
        shape.axis = vector(numbers[0], numbers[1], numbers[2]);
        shape.limit = numbers[3];
    } else {
        return BAD_INPUT(
            err, IN_FILE(item->file),
            "use Grid, Subgrid, Box, Sphere, Cylinder, UpperSpace, or Slabs or Layers after X, Y or Z",
            "%.*s is no shape of MCX", (int)strlen(item->prefix) - 1, item->prefix);
    }
    return paint(canvas, &fields, &shape, err);
}

static tetmc_status paint_list(Canvas canvas, const Fields *root, const json_t *shapes, tetmc_error *err) {
    for (size_t i = 0; i < json_array_size(shapes); i++) {
        char place[32], name[16];
        snprintf(place, sizeof place, "Shapes[%zu]", i);
        Fields item;
        TRY(fields_of(root, place, json_array_get(shapes, i), &item, err));
        if (json_object_size(item.unread) != 1) return BAD_FIELD(root, place, "must hold one shape", err);
        snprintf(name, sizeof name, "%s", json_object_iter_key(json_object_iter(item.unread)));
        TRY(paint_item(&canvas, &item, name, err));
    }
    /* This paints nothing, and refuses a volume that has not been given a size. */
    return paint(&canvas, root, &(Shape){0}, err);
}

tetmc_status mcx_paint_shapes(const Fields *root, const json_t *shapes, double origin, Volume *voxels,
                              tetmc_error *err) {
    /* A first pass finds faults before any time goes into painting. It needs a copy, as reading a field
     * removes it. */
    json_t *copy = json_deep_copy(shapes);
    if (!copy) return OUT_OF_MEMORY(err);
    const Vector start = vector(origin, origin, origin);
    const tetmc_status status = paint_list((Canvas){voxels, start, .only_counts = true}, root, copy, err);
    json_decref(copy);
    TRY(status);
    return paint_list((Canvas){voxels, start, .only_counts = false}, root, shapes, err);
}
