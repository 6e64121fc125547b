#include "import/fields.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

static json_t *take_from(json_t *object, const char *key, json_t *keeper) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (strcasecmp(name, key) != 0) continue;
        if (json_array_append(keeper, value) == 0) json_object_del(object, name);
        return json_is_null(value) ? NULL : value;
    }
    return NULL;
}

json_t *fields_take(const Fields *fields, const char *key) {
    json_t *value = take_from(fields->unread, key, fields->read);
    char dotted[2 * sizeof fields->prefix];
    snprintf(dotted, sizeof dotted, "%s%s", fields->prefix, key);
    return value ? value : take_from(fields->root, dotted, fields->read);
}

tetmc_status fields_of(const Fields *parent, const char *name, json_t *value, Fields *child,
                       tetmc_error *err) {
    *child = (Fields){.unread = value, .root = parent->root, .read = parent->read, .file = parent->file};
    snprintf(child->prefix, sizeof child->prefix, "%.60s%.30s.", parent->prefix, name);
    return !value || json_is_object(value) ? TETMC_OK : BAD_FIELD(parent, name, "is not an object", err);
}

tetmc_status fields_object(const Fields *parent, const char *key, Fields *child, tetmc_error *err) {
    return fields_of(parent, key, fields_take(parent, key), child, err);
}

tetmc_status fields_number(const Fields *fields, const char *key, double *value, tetmc_error *err) {
    const json_t *found = fields_take(fields, key);
    if (!found) return TETMC_OK;
    if (!json_is_number(found) && !json_is_boolean(found))
        return BAD_FIELD(fields, key, "is not a number", err);
    *value = json_is_true(found) ? 1 : json_number_value(found);
    return TETMC_OK;
}

tetmc_status fields_text(const Fields *fields, const char *key, const char **text, tetmc_error *err) {
    const json_t *found = fields_take(fields, key);
    if (!found) return TETMC_OK;
    *text = json_string_value(found);
    return *text ? TETMC_OK : BAD_FIELD(fields, key, "is not text", err);
}

tetmc_status fields_table(const Fields *fields, const char *key, Table *table, tetmc_error *err) {
    return table_read(fields, key, fields_take(fields, key), table, err);
}

tetmc_status fields_numbers(const Fields *fields, const char *key, size_t count, double *values,
                            tetmc_error *err) {
    Table table;
    tetmc_status status = fields_table(fields, key, &table, err);
    const size_t given = status == TETMC_OK ? table.rows * table.columns : 0;
    for (size_t i = 0; given && i < count && status == TETMC_OK; i++) {
        values[i] = given >= count ? table.values[i] : NAN;
        if (!isfinite(values[i]))
            status = BAD_INPUT(err, IN_FILE(fields->file), "correct it in the job",
                               "%s%s must give %zu finite number%s", fields->prefix, key, count,
                               count > 1 ? "s" : "");
    }
    free(table.values);
    return status;
}

void fields_note_unread(const Fields *fields, const char *const *harmless, ImportedJob *job) {
    for (; harmless && *harmless; harmless++) fields_take(fields, *harmless);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(fields->unread, name, value) {
        if (!json_is_null(value)) job_note(job, "%s%.60s is not carried over", fields->prefix, name);
    }
}

tetmc_status table_read(const Fields *parent, const char *name, json_t *value, Table *table,
                        tetmc_error *err) {
    *table = (Table){0};
    if (!value) return TETMC_OK;
    char dotted[2 * sizeof parent->prefix];
    snprintf(dotted, sizeof dotted, "%s%s", parent->prefix, name);
    JdataArray array;
    const tetmc_status status = jdata_read(parent->file, dotted, value, &array, err);
    table->values = array.values;
    TRY(status);
    if (array.rank > 3) return BAD_FIELD(parent, name, "has more than three axes", err);
    /* MMC and MCX would take the numbers by rows all the same. */
    if (array.was_column_major) return BAD_FIELD(parent, name, "must have an _ArrayOrder_ of row", err);
    table->rows = array.rank > 1 ? array.axes[0] : array.axes[0] > 0;
    table->columns = table->rows ? jdata_count(&array) / table->rows : 0;
    table->last_axis = array.axes[2] > 1 ? array.axes[2] : 0;
    return TETMC_OK;
}

bool table_rises_within(const Table *table, double lowest, double highest) {
    bool rises = table->rows == 1 && table->columns > 0;
    for (size_t i = 0; rises && i < table->columns; i++)
        rises = table->values[i] >= (i ? table->values[i - 1] : lowest) && table->values[i] <= highest;
    return rises;
}

tetmc_status fields_load(const char *path, const char *given, Fields *root, tetmc_error *err) {
    *root = (Fields){.read = json_array(), .file = path};
    if (!root->read) return OUT_OF_MEMORY(err);
    TRY(jdata_parse(path, given, &root->root, err));
    root->unread = root->root;
    return TETMC_OK;
}
