#include "config/config_key.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool config_parse_label(const char *text, long long *label) {
    char *end = NULL;
    *label = strtoll(text, &end, 10);
    return end != text && !*end;
}

static tetmc_status unknown_section(const char *typed, Location at, tetmc_error *err) {
    Suggestion suggestion = {.typed = typed};
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++)
        suggestion_offer(&suggestion, section_spec(kind)->name);
    const bool lacks_dot = suggestion.nearest && strpbrk(typed, " _-0123456789");
    return BAD_INPUT(err, at,
                     lacks_dot ? "put a dot before a name or number, as in [region.1]"
                               : suggestion_remedy(&suggestion),
                     "unknown section [%.80s]", typed);
}

/* The names of sources and detectors become parts of HDF5 paths and of dotted names. */
static bool is_plain_name(const char *name) {
    for (; *name; name++)
        if ((unsigned char)*name < 128 && !isalnum((unsigned char)*name) && !strchr("_-", *name))
            return false;
    return true;
}

tetmc_status config_parse_section(const char *text, size_t length, Location at, KeyPath *path,
                                  tetmc_error *err) {
    *path = (KeyPath){.option = SECTION_HEADER};
    char copy[sizeof path->name];
    if (length >= sizeof copy) return BAD_INPUT(err, at, "shorten it", "the section's name is too long");
    snprintf(copy, sizeof copy, "%.*s", (int)length, text);
    char *dot = strchr(copy, '.');
    if (dot) *dot = '\0';
    const char *kind = text_trim(copy), *name = dot ? text_trim(dot + 1) : "";
    while (path->kind < SECTION_KINDS && strcasecmp(section_spec(path->kind)->name, kind) != 0) path->kind++;
    if (path->kind == SECTION_KINDS) return unknown_section(kind, at, err);

    if (dot && !section_is_named(path->kind))
        return BAD_INPUT(err, at, "only regions, sources and detectors have names", "unknown section [%s.%s]",
                         kind, name);
    if (!*name && (dot || path->kind == SECTION_region))
        return BAD_INPUT(err, at, "add it, as in region.1 or source.laser", "the %s lacks its number or name",
                         kind);
    if (!text_is_printable(name) ||
        (path->kind != SECTION_region && !is_plain_name(name) && strcmp(name, EVERY_SECTION) != 0))
        return BAD_INPUT(err, at, "use letters, digits, _ and -, and save the file as UTF-8",
                         "`%s` cannot be the name of a %s", name, kind);
    long long label = 0;
    if (path->kind == SECTION_region && config_parse_label(name, &label))
        snprintf(path->name, sizeof path->name, "%lld", label);
    else
        snprintf(path->name, sizeof path->name, "%s", name);
    return TETMC_OK;
}

tetmc_status config_parse_option(const char *key, Location at, KeyPath *path, tetmc_error *err) {
    path->option = option_index(path->kind, key);
    if (path->option >= 0) return TETMC_OK;
    const SectionSpec *spec = section_spec(path->kind);
    Suggestion suggestion = {.typed = key};
    for (int i = 0; i < spec->option_count; i++) suggestion_offer(&suggestion, spec->options[i].key);
    suggestion_remedy(&suggestion);
    for (SectionKind other = 0; other < SECTION_KINDS; other++) {
        if (option_index(other, key) < 0) continue;
        snprintf(suggestion.remedy, sizeof suggestion.remedy, "it belongs in [%s]",
                 section_spec(other)->name);
        break;
    }
    return BAD_INPUT(err, at, suggestion.remedy, "unknown key `%.80s` in [%s%s%s]", key, spec->name,
                     *path->name ? "." : "", path->name);
}

tetmc_status config_parse_key(const char *key, Location at, KeyPath *path, tetmc_error *err) {
    const char *dot = strrchr(key, '.');
    if (!dot)
        return BAD_INPUT(err, at, "join the section and the key with a dot, as in run.seed or region.2.mua",
                         "the key `%.80s` has no section", key);
    TRY(config_parse_section(key, (size_t)(dot - key), at, path, err));
    return config_parse_option(dot + 1, at, path, err);
}
