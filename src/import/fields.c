#include "import/fields.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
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

void fields_note_unread(const Fields *fields, const char *const *harmless, ImportedJob *job) {
    for (; harmless && *harmless; harmless++) fields_take(fields, *harmless);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(fields->unread, name, value) {
        if (!json_is_null(value)) job_note(job, "%s%.60s is not carried over", fields->prefix, name);
    }
}

/* Copies a string from its opening quote on, and returns its end. MMC and its MATLAB tools wrap base64 over
 * lines, which JSON forbids. The line ends move to after the string, so that a fault keeps its line. */
static const char *copy_string(const char *from, char **to) {
    size_t line_ends = 0;
    for (*(*to)++ = *from++; *from && *from != '"'; from++) {
        line_ends += *from == '\n';
        if (*from == '\\' && from[1]) *(*to)++ = *from++;
        if (!iscntrl((unsigned char)*from)) *(*to)++ = *from;
    }
    if (*from) *(*to)++ = *from++;
    while (line_ends--) *(*to)++ = '\n';
    return from;
}

/* In place, for the text only gets shorter. MMC also takes a point with no digits after it, as in 5.e-9. */
static void make_strict_json(char *text) {
    char *to = text, before = ' ';
    for (const char *from = text_after_bom(text); *from;) {
        const char letter = *from;
        if (letter == '"')
            from = copy_string(from, &to);
        else if (*from++ != '.' || !isdigit((unsigned char)before) || isdigit((unsigned char)*from))
            *to++ = letter;
        before = letter;
    }
    *to = '\0';
}

static tetmc_status parse_job(char *text, Fields *root, tetmc_error *err) {
    if (!root->read) return OUT_OF_MEMORY(err);
    /* Jansson takes up to some 25 bytes for each byte of a mesh written as lists. */
    TRY(memory_require(25.0 * (double)strlen(text), IN_FILE(root->file), "reading the job",
                       "save the mesh as node and elem files", err));
    make_strict_json(text);
    json_error_t fault;
    root->root = root->unread = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (root->unread) return TETMC_OK;
    return BAD_INPUT(err, ((Location){root->file, fault.line > 0 ? fault.line : 0}), "correct the JSON", "%s",
                     fault.text);
}

tetmc_status fields_load(const char *path, const char *given, Fields *root, tetmc_error *err) {
    *root = (Fields){.read = json_array(), .file = path};
    char *text = given ? strdup(given) : NULL;
    if (!given) TRY(text_read_file(path, MAX_JSON_BYTES, &text, err));
    if (!text) return OUT_OF_MEMORY(err);
    const tetmc_status status = parse_job(text, root, err);
    free(text);
    return status;
}
