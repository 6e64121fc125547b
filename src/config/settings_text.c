/* Settings as text: whole, and where two differ. */
#include "base/text.h"
#include "config/ini_file.h"
#include "config/probe_settings.h"
#include "config/section.h"

#include <string.h>

static bool has_value(const Section *section, int option) {
    return section && section->origins->valued & OPTION_BIT(option);
}

/* Giving these has a meaning of its own, so their defaults are written as comments. */
static bool counts_when_given(const Option *option) {
    return strcmp(option->key, "stop") == 0 || strcmp(option->key, "photons") == 0 ||
           strncmp(option->key, "precision_", 10) == 0;
}

static void print_computed(const Option *option, const Statement *given, const void *field, FILE *stream) {
    if (given) {
        fprintf(stream, "%s = ", option->key);
        option_print(option, given->value, stream);
        fputc('\n', stream);
    }
    fprintf(stream, "; %s = ", option->key);
    option_print(option, field, stream);
    fputs(" (as used)\n", stream);
}

static void print_section(const Section *section, FILE *stream) {
    const SectionSpec *spec = section_spec(section->origins->kind);
    const OptionSet spent =
        section->origins->kind == SECTION_probe ? section_options(SECTION_probe, PROBE_FILE_KEYS) : 0;
    bool started = false;
    for (int i = 0; i < spec->option_count; i++) {
        const Option *option = &spec->options[i];
        const bool given = section->origins->given[i] != NULL;
        const bool computed = section->origins->computed & OPTION_BIT(i);
        if (!has_value(section, i) || (!given && !computed && !option->initial)) continue;
        if (!started) fprintf(stream, "%s[%s]\n", ftell(stream) ? "\n" : "", section_title(section).text);
        started = true;
        const void *field = option_field(option, section);
        if (computed) {
            print_computed(option, section->origins->given[i], field, stream);
            continue;
        }
        const bool comment = !given && counts_when_given(option) &&
                             option_equal(option, field, option_field(option, spec->defaults));
        fprintf(stream, "%s%s = ", comment || spent & OPTION_BIT(i) ? "; " : "", option->key);
        option_print(option, field, stream);
        fputs(comment ? " (the default)\n" : "\n", stream);
    }
}

char *settings_to_text(const Settings *settings) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++)
        for (int i = 0; i < settings_section_count(settings, kind); i++)
            print_section(settings_section(settings, kind, i), stream);
    return text_close_stream(stream, &text);
}

static void value_text(const Section *section, int index, char text[MAX_INI_LINE]) {
    *text = '\0';
    FILE *stream = has_value(section, index) ? fmemopen(text, MAX_INI_LINE, "w") : NULL;
    if (!stream) return;
    const Option *option = &section_spec(section->origins->kind)->options[index];
    option_print(option, option_field(option, section), stream);
    fclose(stream);
}

/* Either section may be null. Returns what the visitor last did. */
static bool compare_options(SectionKind kind, const Section *a, const Section *b, OptionSet options,
                            DifferenceVisitor visit, void *user) {
    const SectionSpec *spec = section_spec(kind);
    for (int i = 0; i < spec->option_count; i++) {
        const Option *option = &spec->options[i];
        if (!(options & OPTION_BIT(i))) continue;
        if (has_value(a, i) == has_value(b, i) &&
            (!has_value(a, i) || option_equal(option, option_field(option, a), option_field(option, b))))
            continue;
        char key[sizeof(SectionTitle) + 32], text_a[MAX_INI_LINE], text_b[MAX_INI_LINE];
        snprintf(key, sizeof key, "%s.%s", section_title(a ? a : b).text, option->key);
        value_text(a, i, text_a);
        value_text(b, i, text_b);
        if (!visit(user, key, text_a, text_b)) return false;
    }
    return true;
}

static bool compare_sections(SectionKind kind, const Section *a, const Section *b, DifferenceVisitor visit,
                             void *user) {
    const OptionSet computed = (a ? a->origins->computed : 0) | (b ? b->origins->computed : 0);
    return compare_options(kind, a, b, ~computed, visit, user) &&
           compare_options(kind, a, b, computed, visit, user);
}

/* Sections pair up by position and name, since the order of the sources decides which photons are whose. */
void settings_compare(const Settings *a, const Settings *b, DifferenceVisitor visit, void *user) {
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++) {
        const int count_a = settings_section_count(a, kind), count_b = settings_section_count(b, kind);
        for (int i = 0; i < count_a || i < count_b; i++) {
            const Section *in_a = i < count_a ? settings_section(a, kind, i) : NULL;
            const Section *in_b = i < count_b ? settings_section(b, kind, i) : NULL;
            const bool paired = in_a && in_b && strcmp(in_a->name, in_b->name) == 0;
            if (!compare_sections(kind, in_a, paired ? in_b : NULL, visit, user)) return;
            if (!paired && !compare_sections(kind, NULL, in_b, visit, user)) return;
        }
    }
}

bool settings_key_is_indirect(const char *key) {
    static const char *const indirect[SECTION_KINDS] = {[SECTION_run] = "wavelength",
                                                        [SECTION_region] = TISSUE_KEYS " sphere_density",
                                                        [SECTION_source] = "power_per_length irradiance"};
    KeyPath path;
    return config_parse_key(key, NOWHERE, &path, NULL) == TETMC_OK && indirect[path.kind] &&
           section_options(path.kind, indirect[path.kind]) & OPTION_BIT(path.option);
}
