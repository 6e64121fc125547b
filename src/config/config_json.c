#include "config/config_json.h"

#include "base/memory.h"
#include "base/text.h"

#include <jansson.h>

/* Each of these gives null on failure. */

static json_t *table_json(NumberTable table) {
    json_t *rows = json_array();
    bool is_whole = true;
    for (size_t row = 0; row < table.rows; row++) {
        json_t *numbers = json_array();
        for (size_t column = 0; column < table.columns; column++) {
            const double number = table.values[row * table.columns + column];
            is_whole &=
                json_array_append_new(numbers, isfinite(number) ? json_real(number) : json_null()) == 0;
        }
        is_whole &= json_array_append_new(rows, numbers) == 0;
    }
    if (!is_whole) json_decref(rows);
    return is_whole ? rows : NULL;
}

/* Bare numbers and truth values become JSON's own, several of them a list. Words and units stay text. */
static json_t *printed_json(const char *text) {
    char *list = NULL;
    if (asprintf(&list, "[%s]", text) < 0) return NULL;
    for (char *space = list; (space = strchr(space, ' '));) *space = ',';
    json_t *items = json_loads(list, 0, NULL);
    free(list);
    if (!items) return json_string(text);
    if (json_array_size(items) != 1) return items;
    json_t *only = json_incref(json_array_get(items, 0));
    json_decref(items);
    return only;
}

static json_t *value_json(const Statement *statement, const Option *option) {
    if (statement->table.values) return table_json(statement->table);
    if (statement->text) return json_string(statement->text);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    option_print(option, statement->value, stream);
    json_t *value = text_close_stream(stream, &text) ? printed_json(text) : NULL;
    free(text);
    return value;
}

static tetmc_status add_statement(json_t *sections, const Statement *statement, tetmc_error *err) {
    const SectionSpec *spec = section_spec(statement->kind);
    const bool is_lone = !statement->name || strcmp(statement->name, spec->name) == 0;
    char title[512];
    snprintf(title, sizeof title, "%s%s%s", spec->name, is_lone ? "" : ".", is_lone ? "" : statement->name);
    if (!json_object_get(sections, title)) json_object_set_new(sections, title, json_object());
    json_t *section = json_object_get(sections, title);
    if (statement->option == SECTION_HEADER) return section ? TETMC_OK : OUT_OF_MEMORY(err);
    const Option *option = &spec->options[statement->option];
    if (!statement->overrides && json_object_get(section, option->key))
        return BAD_INPUT(err, statement_place(statement), "keep one", "`%s` is given twice in [%s]",
                         option->key, title);
    if (json_object_set_new(section, option->key, value_json(statement, option)) == 0) return TETMC_OK;
    return FAILURE(err, statement_place(statement), "check that its text is UTF-8", "JSON cannot hold `%s`",
                   option->key);
}

tetmc_status config_json(const tetmc_config *config, char **json, tetmc_error *err) {
    json_t *sections = json_object();
    tetmc_status status = TETMC_OK;
    for (size_t i = 0; i < config->count && status == TETMC_OK; i++)
        status = add_statement(sections, config->statements[i], err);
    *json = status == TETMC_OK ? json_dumps(sections, 0) : NULL;
    json_decref(sections);
    return status == TETMC_OK && !*json ? OUT_OF_MEMORY(err) : status;
}
