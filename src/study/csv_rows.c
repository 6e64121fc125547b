#include "study/csv_rows.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    char name[1024];
    void (*visit)(void *user, const char *name, const json_t *value);
    void *user;
} Walk;

static bool is_circumstance(const char *key) {
    return strcmp(key, "seconds") == 0 || strcmp(key, "photons_per_ms") == 0 ||
           strcmp(key, "device_name") == 0 || strcmp(key, "importance") == 0;
}

static void walk_tree(Walk *walk, size_t length, const json_t *node);

static void walk_child(Walk *walk, size_t length, const char *key, const json_t *child) {
    if (length + strlen(key) + 2 > sizeof walk->name) return;
    if (length) walk->name[length++] = '.';
    walk_tree(walk, (size_t)(stpcpy(walk->name + length, key) - walk->name), child);
}

/* {"value": v, "error": e} under NAME gives NAME and NAME.error. */
static void walk_tree(Walk *walk, size_t length, const json_t *node) {
    const char *key = NULL;
    json_t *child = NULL;
    size_t index = 0;
    json_object_foreach((json_t *)node, key, child) {
        if (strcmp(key, "value") == 0 && !json_is_object(child))
            walk_tree(walk, length, child);
        else if (length || !is_circumstance(key))
            walk_child(walk, length, key, child);
    }
    json_array_foreach(node, index, child)
        walk_child(walk, length, number_text((double)index, 0).text, child);
    if (json_is_object(node) || json_is_array(node)) return;
    walk->name[length] = '\0';
    walk->visit(walk->user, walk->name, node);
}

static void add_column(void *user, const char *name, const json_t *value) {
    (void)value;
    json_t **columns = user;
    if (json_object_get(*columns, name) ||
        json_object_set_new(*columns, name, json_integer((json_int_t)json_object_size(*columns))) == 0)
        return;
    json_decref(*columns);
    *columns = NULL;
}

json_t *csv_columns(const json_t *summary) {
    json_t *columns = json_object();
    walk_tree(&(Walk){.visit = add_column, .user = &columns}, 0, summary);
    return columns;
}

/* A text that a spreadsheet would take for a formula gets an apostrophe. */
static void put_text(const char *text, FILE *stream) {
    const bool numbers = !text[strspn(text, "0123456789.+-eE ")];
    char cell[2048];
    const bool formula = *text && strchr("=+-@\t", *text) && !numbers;
    snprintf(cell, sizeof cell, "%s%s", formula ? "'" : "", text);
    for (char *c = cell; (c = strpbrk(c, "\r\n"));) *c = ' ';
    if (strpbrk(cell, ",;\""))
        text_put_quoted(cell, stream);
    else
        fputs(cell, stream);
    fputc(',', stream);
}

static void put_value(const json_t *value, FILE *stream) {
    if (json_is_string(value)) {
        put_text(json_string_value(value), stream);
        return;
    }
    if (json_is_integer(value)) fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        fputs(json_real_value(value) == 0 ? "0" : number_text(json_real_value(value), 15).text, stream);
    if (json_is_boolean(value)) fputs(json_is_true(value) ? "true" : "false", stream);
    fputc(',', stream);
}

/* Turns the last comma into the line's end. */
static char *close_line(FILE *stream, char **text) {
    char *line = text_close_stream(stream, text);
    if (line && *line) line[strlen(line) - 1] = '\n';
    return line;
}

char *csv_of_objects(const json_t *objects) {
    json_t *columns = json_object(), *object = NULL, *position = NULL;
    const char *name = NULL;
    size_t size = 0, index = 0;
    json_array_foreach(objects, index, object)
        walk_tree(&(Walk){.visit = add_column, .user = &columns}, 0, object);
    char *text = NULL;
    FILE *stream = columns ? open_memstream(&text, &size) : NULL;
    if (stream) {
        json_object_foreach(columns, name, position) put_text(name, stream);
        json_array_foreach(objects, index, object) {
            fseek(stream, -1, SEEK_CUR);
            fputc('\n', stream);
            json_object_foreach(columns, name, position) put_value(json_object_get(object, name), stream);
        }
    }
    json_decref(columns);
    return stream ? close_line(stream, &text) : NULL;
}

char *csv_header(const tetmc_sweep *sweep, const json_t *columns, bool with_file) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    for (const Axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        for (size_t i = 0; i < axis->column_count; i++) put_text(axis->columns[i].title, stream);
    const char *name = NULL;
    json_t *position = NULL;
    json_object_foreach((json_t *)columns, name, position) put_text(name, stream);
    if (with_file) put_text("file", stream);
    return close_line(stream, &text);
}

typedef struct {
    const json_t *columns;
    const json_t **values;
    const tetmc_log *log;
} Row;

static void place_value(void *user, const char *name, const json_t *value) {
    Row *row = user;
    const json_t *position = json_object_get(row->columns, name);
    const size_t index = (size_t)json_integer_value(position);
    if (position && index < json_object_size(row->columns)) {
        row->values[index] = value;
        return;
    }
    log_warn(row->log,
             "the table leaves out `%s` and its like, as its first row has none; put first a point that has, "
             "and do not resume a sweep of an earlier release",
             name);
    row->log = NULL;
}

char *csv_row(const tetmc_sweep *sweep, size_t point, const json_t *columns, const json_t *summary,
              const char *file, const tetmc_log *log) {
    Row row = {columns, memory_zeroed(json_object_size(columns), sizeof(json_t *)), log};
    char *text = NULL;
    size_t size = 0;
    FILE *stream = row.values ? open_memstream(&text, &size) : NULL;
    if (stream) {
        walk_tree(&(Walk){.visit = place_value, .user = &row}, 0, summary);
        for (size_t axis = 0; axis < sweep->axis_count; axis++) {
            const AxisCell *cells = sweep_cells(sweep, axis, point);
            for (size_t i = 0; i < sweep->axes[axis].column_count; i++) put_text(cells[i].shown, stream);
        }
        for (size_t i = 0; i < json_object_size(columns); i++) put_value(row.values[i], stream);
        if (file) put_text(file, stream);
    }
    free(row.values);
    return stream ? close_line(stream, &text) : NULL;
}
