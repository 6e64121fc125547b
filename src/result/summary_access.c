/* Reading a summaryas text and by dotted names. */
#include "result/summary.h"

#include "base/memory.h"

#include <string.h>

tetmc_status summary_parse(const char *text, Location at, tetmc_summary **summary, tetmc_error *err) {
    TRY(ALLOCATE(*summary, 1, err));
    (*summary)->tree = json_loads(text, 0, NULL);
    if (json_is_object((*summary)->tree)) return TETMC_OK;
    summary_free(*summary);
    *summary = NULL;
    return BAD_INPUT(err, at, "give a whole file that tetmc wrote", "the summary is damaged");
}

void summary_add_write_seconds(tetmc_summary *summary, double seconds) {
    static const char *const keys[] = {"write", "total"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *number = json_object_get(json_object_get(summary->tree, "seconds"), keys[i]);
        json_real_set(number, json_real_value(number) + seconds);
    }
}

char *summary_json(const tetmc_summary *summary) {
    return json_dumps(summary->tree, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
}

/* A detector's name may itself hold dots, so each dot is tried in turn as the end of a key. */
static const json_t *member_named(const json_t *node, const char **name) {
    for (const char *end = strchrnul(*name, '.');; end = strchrnul(end + 1, '.')) {
        char *after_number = NULL;
        const size_t index = strtoul(*name, &after_number, 10);
        /* Copied, since json_object_getn needs Jansson 2.14. */
        char *key = strndup(*name, (size_t)(end - *name));
        const json_t *member = after_number == end && json_is_array(node) ? json_array_get(node, index)
                                                                          : json_object_get(node, key);
        free(key);
        if (!member && *end) continue;
        *name = *end ? end + 1 : NULL;
        return member;
    }
}

static double number_or_nan(const json_t *node) {
    return json_is_number(node) ? json_number_value(node) : NAN;
}

Estimate estimate_of_json(const json_t *estimate) {
    return (Estimate){number_or_nan(json_object_get(estimate, "value")),
                      number_or_nan(json_object_get(estimate, "error"))};
}

bool summary_value(const tetmc_summary *summary, const char *name, double *value, double *error) {
    const json_t *node = summary->tree;
    while (node && name) node = member_named(node, &name);
    const json_t *spread = json_object_get(node, "error");
    if (spread) node = json_object_get(node, "value");
    if (!json_is_number(node) && !json_is_null(node)) return false;
    *value = number_or_nan(node);
    if (error) *error = spread ? number_or_nan(spread) : 0;
    return true;
}

void summary_free(tetmc_summary *summary) {
    if (summary) json_decref(summary->tree);
    free(summary);
}
