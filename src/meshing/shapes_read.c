#include "base/quantity.h"
#include "base/text.h"
#include "config/ini_file.h"
#include "meshing/paths.h"
#include "meshing/shapes.h"

typedef struct {
    const char *name;
    Quantity quantity;
    int fewest, most; /* Numbers; 0 for a word. */
    double lowest, highest;
    bool whole;
} KeySpec;

#define POSITION QUANTITY_LENGTH, 3, 3, -MAX_COORDINATE, MAX_COORDINATE, false
#define LENGTHS(fewest, most) QUANTITY_LENGTH, fewest, most, 1 / MAX_COORDINATE, MAX_COORDINATE, false

static const KeySpec keys[SHAPE_KEYS] = {
    [KEY_SIZE] = {"size", LENGTHS(2, 3)},
    [KEY_MIN] = {"min", POSITION},
    [KEY_MAX] = {"max", POSITION},
    [KEY_THICKNESS] = {"thickness", LENGTHS(1, 1)},
    [KEY_CENTER] = {"center", POSITION},
    [KEY_RADIUS] = {"radius", LENGTHS(1, 1)},
    [KEY_RADII] = {"radii", LENGTHS(3, 3)},
    [KEY_START] = {"start", POSITION},
    [KEY_END] = {"end", POSITION},
    [KEY_DIRECTION] = {"direction", QUANTITY_PLAIN, 3, 3, -MAX_COORDINATE, MAX_COORDINATE, false},
    [KEY_FILE] = {.name = "file"},
    [KEY_UNIT] = {.name = "unit"},
    [KEY_LABEL] = {"label", QUANTITY_PLAIN, 1, 1, 0, 1e9, true},
    [KEY_ELEMENT_SIZE] = {"element_size", LENGTHS(1, 1)},
    [KEY_SEGMENTS] = {"segments", QUANTITY_PLAIN, 1, 1, 8, 1024, true},
    [KEY_OUTSIDE] = {.name = "outside"},
    [KEY_QUALITY] = {"quality", QUANTITY_PLAIN, 1, 1, -INFINITY, INFINITY, false}};

#define BIT(key) (1U << KEY_##key)
#define ANY_REGION (BIT(LABEL) | BIT(ELEMENT_SIZE))
#define CURVED (ANY_REGION | BIT(OUTSIDE) | BIT(SEGMENTS))

static const struct {
    const char *name;
    unsigned needs, takes;
} kinds[SHAPE_KINDS] = {
    [SHAPE_MESH] = {"mesh", 0, BIT(ELEMENT_SIZE) | BIT(SEGMENTS) | BIT(QUALITY)},
    [SHAPE_BOX] = {"box", 0, ANY_REGION | BIT(OUTSIDE) | BIT(SIZE) | BIT(CENTER) | BIT(MIN) | BIT(MAX)},
    [SHAPE_LAYER] = {"layer", BIT(THICKNESS), ANY_REGION},
    [SHAPE_SPHERE] = {"sphere", BIT(CENTER) | BIT(RADIUS), CURVED},
    [SHAPE_ELLIPSOID] = {"ellipsoid", BIT(CENTER) | BIT(RADII), CURVED},
    [SHAPE_CYLINDER] = {"cylinder", BIT(START) | BIT(END) | BIT(RADIUS), CURVED},
    [SHAPE_VESSEL] = {"vessel", BIT(CENTER) | BIT(DIRECTION) | BIT(RADIUS), ANY_REGION | BIT(SEGMENTS)},
    [SHAPE_SURFACE] = {"surface", BIT(FILE), ANY_REGION | BIT(OUTSIDE) | BIT(UNIT)}};

const char *shape_kind_name(ShapeKind kind) { return kinds[kind].name; }

typedef struct {
    Shapes *shapes;
    Shape *current;
} ShapesReader;

static tetmc_status parse_header(const IniLine *line, Shape *shape, tetmc_error *err) {
    char text[sizeof shape->name];
    if (snprintf(text, sizeof text, "%s", line->section) >= (int)sizeof text || !text_is_printable(text))
        return BAD_INPUT(err, line->at, "shorten it, and save the file as UTF-8",
                         "this cannot be a section's name");
    char *dot = strchr(text, '.');
    if (dot) *dot = '\0';
    Suggestion suggestion = {.typed = text_trim(text)};
    for (; shape->kind < SHAPE_KINDS && strcasecmp(suggestion.typed, kinds[shape->kind].name) != 0;
         shape->kind++)
        suggestion_offer(&suggestion, kinds[shape->kind].name);
    if (shape->kind == SHAPE_KINDS) {
        const bool is_job =
            !strcasecmp(text, "run") || !strcasecmp(text, "region") || !strcasecmp(text, "source");
        return BAD_INPUT(err, line->at,
                         is_job ? "it belongs in the config of a job, which runs as `tetmc CONFIG`"
                                : suggestion_remedy(&suggestion),
                         "a shapes file has no section [%s]", line->section);
    }
    snprintf(shape->name, sizeof shape->name, "%s", dot ? text_trim(dot + 1) : "");
    snprintf(shape->title, sizeof shape->title, "[%s%s%s]", kinds[shape->kind].name, dot ? "." : "",
             shape->name);
    return TETMC_OK;
}

static tetmc_status begin_section(ShapesReader *reader, const IniLine *line, tetmc_error *err) {
    Shapes *shapes = reader->shapes;
    Shape shape = {.at = {shapes->path, line->at.line}};
    TRY(parse_header(line, &shape, err));
    if (shape.kind == SHAPE_MESH) {
        if (!shapes->settings.at.line) shapes->settings = shape;
        reader->current = &shapes->settings;
        return TETMC_OK;
    }
    for (int32_t i = 0; i < shapes->shapes.count && shape.name[0]; i++)
        if (strcasecmp(shapes->shapes.items[i].name, shape.name) == 0)
            return BAD_INPUT(err, line->at, "name each differently; the same `label` makes them one region",
                             "the name `%s` is used on line %ld too", shape.name,
                             shapes->shapes.items[i].at.line);
    if (shapes->shapes.count == MAX_SOLIDS)
        return BAD_INPUT(err, line->at, "use a labelled volume instead", "there are more than %d shapes",
                         MAX_SOLIDS);
    TRY(APPEND(shapes->shapes, shape, err));
    reader->current = &shapes->shapes.items[shapes->shapes.count - 1];
    return TETMC_OK;
}

static tetmc_status parse_numbers(GivenValue given, const KeySpec *spec, ShapeValue *value,
                                  tetmc_error *err) {
    TRY(quantity_parse(given, spec->quantity, spec->fewest, spec->most, value->numbers.axis, &value->count,
                       err));
    for (int k = 0; k < value->count; k++) {
        const double number = value->numbers.axis[k];
        if (number < spec->lowest || number > spec->highest || (spec->whole && number != floor(number)))
            return BAD_INPUT(err, given.at, "correct it", "`%s` has %g, but takes %snumbers from %g to %g",
                             given.key, number, spec->whole ? "whole " : "", spec->lowest, spec->highest);
    }
    return TETMC_OK;
}

static tetmc_status parse_file(GivenValue given, Shape *shape, tetmc_error *err) {
    if (!paths_has_extension(given.text, "stl") && !paths_has_extension(given.text, "off"))
        return BAD_INPUT(err, given.at, "name an .stl or .off file", "`%s` is not a surface", given.text);
    const int folder = given.text[0] == '/' ? 0 : (int)(paths_file_name(shape->at.file) - shape->at.file);
    char *path;
    if (asprintf(&path, "%.*s%s", folder, shape->at.file, given.text) < 0) return OUT_OF_MEMORY(err);
    shape->file = path;
    return TETMC_OK;
}

static tetmc_status parse_value(GivenValue given, ShapeKey key, Shape *shape, tetmc_error *err) {
    ShapeValue *value = &shape->values[key];
    *value = (ShapeValue){.count = 1, .line = given.at.line};
    if (key == KEY_FILE) return parse_file(given, shape, err);
    if (key == KEY_UNIT) return quantity_parse_unit(given, QUANTITY_LENGTH, &value->numbers.x, err);
    if (key != KEY_OUTSIDE) return parse_numbers(given, &keys[key], value, err);
    shape->keep_outside = strcasecmp(given.text, "keep") == 0;
    if (shape->keep_outside || strcasecmp(given.text, "cut") == 0) return TETMC_OK;
    return BAD_INPUT(err, given.at, "say `cut` or `keep`", "`outside` cannot be `%.40s`", given.text);
}

static tetmc_status visit(void *user, const IniLine *line, tetmc_error *err) {
    ShapesReader *reader = user;
    if (!line->key) return begin_section(reader, line, err);
    Shape *shape = reader->current;
    if (!shape)
        return BAD_INPUT(err, line->at, "begin with a section such as [box]", "this key is in no section");
    Suggestion suggestion = {.typed = strcasecmp(line->key, "centre") == 0 ? "center" : line->key};
    for (ShapeKey key = 0; key < SHAPE_KEYS; key++) {
        if (!((kinds[shape->kind].needs | kinds[shape->kind].takes) >> key & 1)) continue;
        suggestion_offer(&suggestion, keys[key].name);
        if (strcasecmp(suggestion.typed, keys[key].name) != 0) continue;
        if (shape_has(shape, key))
            return BAD_INPUT(err, line->at, "remove one", "`%s` of %s is given on line %ld too",
                             keys[key].name, shape->title, shape->values[key].line);
        return parse_value((GivenValue){keys[key].name, line->value, line->at}, key, shape, err);
    }
    if (shape->kind == SHAPE_MESH && strcasecmp(line->key, "file") == 0)
        return BAD_INPUT(err, line->at, "run it as `tetmc CONFIG`",
                         "this is the config of a job, not a shapes file");
    return BAD_INPUT(err, line->at, suggestion_remedy(&suggestion), "unknown key `%.80s` in %s", line->key,
                     shape->title);
}

static tetmc_status check_box(const Shape *box, bool is_body, tetmc_error *err) {
    const bool by_size = shape_has(box, KEY_SIZE);
    if (shape_has(box, KEY_MIN) == by_size || shape_has(box, KEY_MAX) == by_size ||
        (shape_has(box, KEY_CENTER) && !by_size))
        return BAD_INPUT(err, box->at, "give `size` and perhaps `center`, or else `min` and `max`",
                         "%s does not say clearly where it is", box->title);
    if (by_size && !is_body && !shape_has(box, KEY_CENTER))
        return BAD_INPUT(err, box->at, "add it", "%s lacks `center`", box->title);
    for (int k = 0; k < 3 && !by_size; k++)
        if (shape_vector(box, KEY_MAX).axis[k] <= shape_vector(box, KEY_MIN).axis[k])
            return BAD_INPUT(err, shape_place(box, KEY_MAX), "correct it",
                             "`max` of %s is not above `min` along %c", box->title, "xyz"[k]);
    return TETMC_OK;
}

static tetmc_status check_shape(const Shape *shape, bool is_body, tetmc_error *err) {
    for (ShapeKey key = 0; key < SHAPE_KEYS; key++)
        if (kinds[shape->kind].needs >> key & 1 && !shape_has(shape, key))
            return BAD_INPUT(err, shape->at, "add it", "%s lacks `%s`", shape->title, keys[key].name);
    if (is_body && (shape->kind == SHAPE_LAYER || shape->kind == SHAPE_VESSEL))
        return BAD_INPUT(err, shape->at, "put [box] with `size = WIDTH LENGTH` before it",
                         "%s needs a body to lie in", shape->title);
    const Vector axis = shape->kind == SHAPE_VESSEL
                            ? shape_vector(shape, KEY_DIRECTION)
                            : vector_sub(shape_vector(shape, KEY_END), shape_vector(shape, KEY_START));
    if (shape->kind == SHAPE_VESSEL && vector_length(axis) < 1e-100)
        return BAD_INPUT(err, shape_place(shape, KEY_DIRECTION), "give an axis such as 1 0 0",
                         "`direction` is zero");
    if (shape->kind == SHAPE_CYLINDER && vector_length(axis) < 1e-100)
        return BAD_INPUT(err, shape_place(shape, KEY_END), "move it", "`end` is the same point as `start`");
    return shape->kind == SHAPE_BOX ? check_box(shape, is_body, err) : TETMC_OK;
}

static tetmc_status check_fit_for_scan(const Shapes *shapes, tetmc_error *err) {
    if (shape_has(&shapes->settings, KEY_QUALITY))
        return BAD_INPUT(err, shape_place(&shapes->settings, KEY_QUALITY), "leave it out",
                         "`quality` does not apply to a scan");
    for (const Shape *shape = shapes->shapes.items; shape < shapes->shapes.items + shapes->shapes.count;
         shape++) {
        if (shape->kind == SHAPE_LAYER)
            return BAD_INPUT(err, shape->at, "give it as a [box] with `min` and `max`",
                             "%s cannot lie in a scan", shape->title);
        if (shape->keep_outside)
            return BAD_INPUT(err, shape_place(shape, KEY_OUTSIDE),
                             "say `cut`, or label those voxels in the scan",
                             "%s cannot add to the body of a scan", shape->title);
    }
    return TETMC_OK;
}

tetmc_status shapes_read(const char *path, const char *text, bool are_in_scan, Shapes *shapes,
                         tetmc_error *err) {
    *shapes = (Shapes){.path = path, .are_in_scan = are_in_scan};
    ShapesReader reader = {shapes, NULL};
    TRY(text ? ini_file_parse(text, path, visit, &reader, err) : ini_file_read(path, visit, &reader, err));
    if (!shapes->shapes.count)
        return BAD_INPUT(err, IN_FILE(path),
                         are_in_scan ? "begin with a section such as [sphere]"
                                     : "begin with [box] and `size = 20 20 10`",
                         "the file has no shapes");
    for (int32_t i = 0; i < shapes->shapes.count; i++)
        TRY(check_shape(&shapes->shapes.items[i], i == 0 && !are_in_scan, err));
    return are_in_scan ? check_fit_for_scan(shapes, err) : TETMC_OK;
}

void shapes_free(Shapes *shapes) {
    for (int32_t i = 0; i < shapes->shapes.count; i++) free(shapes->shapes.items[i].file);
    free(shapes->shapes.items);
    *shapes = (Shapes){0};
}
