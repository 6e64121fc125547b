/* Turns shapes into solids: the body, then its layers from the lowest z on, then the rest in the file's
 * order. */
#include "meshing/model_readers.h"
#include "meshing/shapes.h"

enum { DEFAULT_SEGMENTS = 32, MOST_AUTOMATIC_SEGMENTS = 256 };

/* In a scan, where these bound the tets that a shape cuts, and most facets are half as wide. */
enum { SCAN_SEGMENTS = 16, SCAN_CYLINDER_SEGMENTS = 12 };

/* Smaller features, as a share of the body's diagonal, drown in TetGen's tolerance. */
static const double smallest_feature = 1e-6;

typedef struct {
    const Shapes *shapes;
    Model *model;
    int32_t labels[MAX_SOLIDS]; /* One for each shape. */
    double layer_depth;         /* Of all layers together. */
    Bounds body;
} Builder;

static Bounds box_bounds(const Shape *box, double layer_depth) {
    if (!shape_has(box, KEY_SIZE)) return (Bounds){shape_vector(box, KEY_MIN), shape_vector(box, KEY_MAX)};
    Vector half = vector_scale(shape_vector(box, KEY_SIZE), 0.5);
    if (half.z == 0) half.z = layer_depth / 2;
    const Vector centre = shape_has(box, KEY_CENTER) ? shape_vector(box, KEY_CENTER) : vector(0, 0, half.z);
    return (Bounds){vector_sub(centre, half), vector_add(centre, half)};
}

/* Of kind FORM_NONE for a shape that is not curved. A vessel ends well outside the body at both ends. */
static Form form_of(const Shape *shape, Bounds body) {
    const double radius = shape_number(shape, KEY_RADIUS);
    const Vector centre = shape_vector(shape, KEY_CENTER);
    if (shape->kind == SHAPE_SPHERE) return form_ellipsoid(centre, vector(radius, radius, radius));
    if (shape->kind == SHAPE_ELLIPSOID) return form_ellipsoid(centre, shape_vector(shape, KEY_RADII));
    if (shape->kind == SHAPE_CYLINDER)
        return form_cylinder(shape_vector(shape, KEY_START), shape_vector(shape, KEY_END), radius);
    if (shape->kind != SHAPE_VESSEL) return (Form){.kind = FORM_NONE};
    const Vector along = vector_unit(shape_vector(shape, KEY_DIRECTION));
    const double middle = vector_dot(vector_sub(bounds_centre(body), centre), along),
                 half = 0.6 * bounds_diagonal(body);
    return form_cylinder(vector_step(centre, along, middle - half), vector_step(centre, along, middle + half),
                         radius);
}

/* The body's extent as the user gave it, before any faceting. */
static tetmc_status find_body(Builder *builder, tetmc_error *err) {
    const Shape *body = builder->shapes->shapes.items;
    const Form form = form_of(body, builder->body);
    builder->body = form.kind ? form_bounds(&form) : box_bounds(body, builder->layer_depth);
    if (body->kind != SHAPE_SURFACE) return TETMC_OK;
    Plc surface = {0};
    const double scale = shape_has(body, KEY_UNIT) ? shape_number(body, KEY_UNIT) : 1;
    const tetmc_status status = surface_read(body->file, scale, &surface, err);
    builder->body = plc_bounds(&surface);
    plc_free(&surface);
    return status;
}

static bool layers_fill_body(const Builder *builder) {
    return builder->layer_depth > bounds_size(builder->body).z * (1 - 1e-9);
}

static bool label_is_given(const Shapes *shapes, int32_t label) {
    for (int32_t i = 0; i < shapes->shapes.count; i++)
        if (shape_number(&shapes->shapes.items[i], KEY_LABEL) == label) return true;
    return false;
}

static tetmc_status add_regions(Builder *builder, tetmc_error *err) {
    const Shapes *shapes = builder->shapes;
    const Model *model = builder->model;
    /* The numbers go on from those of a scan. */
    int32_t last = model->regions.count ? model->regions.items[model->regions.count - 1].label : 0;
    for (int32_t i = layers_fill_body(builder) ? 1 : 0; i < shapes->shapes.count; i++) {
        const Shape *shape = &shapes->shapes.items[i];
        if (!shape_has(shape, KEY_LABEL) && last > INT32_MAX - 2 * MAX_SOLIDS)
            return BAD_INPUT(err, shape->at, "give it a `label`", "no number after the scan's is left for %s",
                             shape->title);
        if (!shape_has(shape, KEY_LABEL)) do
                last++;
            while (label_is_given(shapes, last));
        const int32_t label = shape_has(shape, KEY_LABEL) ? (int32_t)shape_number(shape, KEY_LABEL) : last;
        builder->labels[i] = label;
        if (!label) continue;
        TRY(model_add_region(builder->model, label,
                             shape->name[0] ? shape->name : shape_kind_name(shape->kind), err));
        if (shape_has(shape, KEY_ELEMENT_SIZE))
            model_region(builder->model, label)->element_size = shape_number(shape, KEY_ELEMENT_SIZE);
    }
    return TETMC_OK;
}

/* Facets are no larger than the shape's tets. A multiple of 4 keeps the shape's mirror symmetries. */
static int segments_for(const Builder *builder, const Shape *shape, const Solid *solid) {
    const Shape *chooser = shape_has(shape, KEY_SEGMENTS) ? shape : &builder->shapes->settings;
    if (shape_has(chooser, KEY_SEGMENTS)) return (int)shape_number(chooser, KEY_SEGMENTS);
    if (builder->shapes->are_in_scan)
        return solid->form.kind == FORM_CYLINDER ? SCAN_CYLINDER_SEGMENTS : SCAN_SEGMENTS;
    const double size = model_element_size(builder->model, solid->label);
    const double segments = size > 0 ? 4 * ceil(2 * M_PI * form_radius(&solid->form) / size / 4) : 0;
    return (int)fmin(fmax(segments, DEFAULT_SEGMENTS), MOST_AUTOMATIC_SEGMENTS);
}

static tetmc_status shape_solid(const Builder *builder, const Shape *shape, Solid *solid, tetmc_error *err) {
    if (shape->kind == SHAPE_BOX) return solid_make_box(solid, box_bounds(shape, builder->layer_depth), err);
    if (shape->kind == SHAPE_SURFACE) {
        const double scale = shape_has(shape, KEY_UNIT) ? shape_number(shape, KEY_UNIT) : 1;
        if (builder->shapes->are_in_scan) solid->segments = segments_for(builder, shape, solid);
        TRY(surface_read(shape->file, scale, &solid->surface, err));
        return solid_index(solid, err);
    }
    const Vector body = bounds_size(builder->body);
    solid->form = form_of(shape, builder->body);
    solid->bounds = form_bounds(&solid->form);
    solid->segments = segments_for(builder, shape, solid);
    solid->tet_size =
        edge_for_max_volume(model_max_volume(builder->model, solid->label, body.x * body.y * body.z));
    return TETMC_OK;
}

/* Adds the solid of shape `index`, as yet with no surface. */
static tetmc_status begin_solid(Builder *builder, int32_t index, Solid **solid, tetmc_error *err) {
    const Shape *shape = &builder->shapes->shapes.items[index];
    const bool cut_as_meant =
        shape_has(shape, KEY_OUTSIDE) || shape->kind == SHAPE_LAYER || shape->kind == SHAPE_VESSEL;
    Solid begun = {.label = builder->labels[index],
                   .reach = shape->keep_outside ? REACH_ANYWHERE
                            : cut_as_meant      ? REACH_CUT
                                                : REACH_CUT_WARNING,
                   .may_vanish = index == 0 && layers_fill_body(builder),
                   .origin = shape->at};
    snprintf(begun.title, sizeof begun.title, "%s", shape->title);
    SolidList *solids = &builder->model->solids;
    TRY(APPEND(*solids, begun, err));
    *solid = &solids->items[solids->count - 1];
    return TETMC_OK;
}

static tetmc_status add_layers(Builder *builder, tetmc_error *err) {
    const Shape *shapes = builder->shapes->shapes.items;
    /* Around a curved body the slabs stick out, so as not to graze it. */
    const double margin = shapes[0].kind == SHAPE_BOX ? 0 : 0.1 * bounds_diagonal(builder->body);
    Bounds slab = bounds_widened(builder->body, margin);
    const double beyond = slab.upper.z;
    double depth = 0;
    for (int32_t i = 0; i < builder->shapes->shapes.count; i++) {
        if (shapes[i].kind != SHAPE_LAYER) continue;
        depth += shape_number(&shapes[i], KEY_THICKNESS);
        if (depth > bounds_size(builder->body).z * (1 + 1e-9))
            return BAD_INPUT(err, shapes[i].at,
                             "make the body deeper, or give a box only its width and length",
                             "%s ends at a depth of %g mm, but the body is %g mm deep", shapes[i].title,
                             depth, bounds_size(builder->body).z);
        const bool is_last = depth == builder->layer_depth && layers_fill_body(builder);
        slab.upper.z = is_last ? beyond : builder->body.lower.z + depth;
        Solid *solid;
        TRY(begin_solid(builder, i, &solid, err));
        TRY(solid_make_box(solid, slab, err));
        slab.lower.z = slab.upper.z;
    }
    return TETMC_OK;
}

static tetmc_status check_proportions(const Builder *builder, const Shape *shape, tetmc_error *err) {
    static const ShapeKey lengths[] = {KEY_SIZE, KEY_THICKNESS, KEY_RADIUS, KEY_RADII};
    if (shape->values[KEY_SIZE].count == 2 &&
        (shape != builder->shapes->shapes.items || builder->layer_depth == 0))
        return BAD_INPUT(err, shape_place(shape, KEY_SIZE),
                         "give three numbers, or add layers to the first box", "%s has no depth",
                         shape->title);
    const double body = bounds_diagonal(builder->body);
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        for (int k = 0; k < shape->values[lengths[i]].count; k++) {
            const double length = shape_vector(shape, lengths[i]).axis[k];
            if (length < smallest_feature * body || length * smallest_feature > body)
                return BAD_INPUT(err, shape_place(shape, lengths[i]), "check the units",
                                 "%g mm is out of all proportion to a body %g mm across", length, body);
        }
    return TETMC_OK;
}

static tetmc_status build(Builder *builder, const tetmc_meshing_options *options, tetmc_error *err) {
    const Shape *shapes = builder->shapes->shapes.items, *settings = &builder->shapes->settings;
    const int32_t count = builder->shapes->shapes.count;
    Model *model = builder->model;
    for (int32_t i = 0; i < count; i++) builder->layer_depth += shape_number(&shapes[i], KEY_THICKNESS);
    if (!builder->shapes->are_in_scan) TRY(find_body(builder, err));
    for (int32_t i = 0; i < count; i++) TRY(check_proportions(builder, &shapes[i], err));
    TRY(add_regions(builder, err));
    const bool body_sizes_layers = layers_fill_body(builder) && shape_has(shapes, KEY_ELEMENT_SIZE);
    model->element_size = shape_number(body_sizes_layers ? shapes : settings, KEY_ELEMENT_SIZE);
    if (shape_has(settings, KEY_QUALITY))
        TRY(model_set_quality(model, shape_number(settings, KEY_QUALITY), shape_place(settings, KEY_QUALITY),
                              err));
    TRY(model_apply_options(model, options, err));
    for (int32_t i = 0; i < count; i++) {
        if (shapes[i].kind == SHAPE_LAYER) continue;
        Solid *solid;
        TRY(begin_solid(builder, i, &solid, err));
        TRY(shape_solid(builder, &shapes[i], solid, err));
        if (i == 0) TRY(add_layers(builder, err));
    }
    return TETMC_OK;
}

tetmc_status shapes_to_model(const Shapes *shapes, const tetmc_meshing_options *options, Model *model,
                             tetmc_error *err) {
    return build(&(Builder){.shapes = shapes, .model = model}, options, err);
}

tetmc_status shapes_add_to_scan(const Shapes *shapes, Bounds scan, const tetmc_meshing_options *options,
                                Model *model, tetmc_error *err) {
    return build(&(Builder){.shapes = shapes, .model = model, .body = scan}, options, err);
}
