#include "config/section.h"

#include "base/memory.h"

#include <string.h>

/* Two ways of saying one thing. The file may use either; an override replaces the other. */
static const struct {
    SectionKind kind;
    const char *keys[2];
} rivals[] = {{SECTION_region, {"mus", "musp"}},
              {SECTION_region, {"mus musp", "musp_500 scatter_power"}},
              {SECTION_region, {"blood", "hbt"}},
              {SECTION_region, {"absorber_amount", "absorber_concentration"}},
              {SECTION_region, {"absorber2_amount", "absorber2_concentration"}},
              {SECTION_region, {"absorber3_amount", "absorber3_concentration"}},
              {SECTION_source, {"power", "power_per_length irradiance"}},
              {SECTION_region, {"g g2 g2_share", "phase_function"}},
              {SECTION_region, {"g g2 g2_share phase_function", "scatterer"}},
              {SECTION_region, {"g g2 g2_share phase_function scatterer", SPHERE_KEYS}},
              {SECTION_region, {"mus musp musp_500 scatter_power", "sphere_density"}},
              {SECTION_source, {"spatial_frequency phase modulation", "image"}},
              {SECTION_source, {"na focus", "profile"}},
              {SECTION_source, {"na", "focus"}},
              {SECTION_per_tet, {"mus", "musp"}},
              {SECTION_region, {"emission_mus", "emission_musp"}},
              {SECTION_per_tet, {"emission_mus", "emission_musp"}},
              {SECTION_grid, {"spacing min max", "like"}}};

/* The public Section keeps its origins read-only; this module owns them. */
static SectionOrigins *origins_of(Section *section) { return (SectionOrigins *)section->origins; }

void section_start(Section *section, SectionOrigins *origins, SectionKind kind, const char *name,
                   Location at) {
    const SectionSpec *spec = section_spec(kind);
    memcpy(section, spec->defaults, spec->size);
    *section = (Section){name, at, origins};
    origins->kind = kind;
    for (int i = 0; i < spec->option_count; i++)
        if (spec->options[i].initial) origins->valued |= OPTION_BIT(i);
}

OptionSet section_options(SectionKind kind, const char *keys) {
    const SectionSpec *spec = section_spec(kind);
    OptionSet set = 0;
    for (; *keys; keys += strspn(keys, " ")) {
        const size_t length = strcspn(keys, " ");
        for (int i = 0; i < spec->option_count; i++) {
            const char *key = spec->options[i].key;
            if (*key == *keys && strncmp(key, keys, length) == 0 && !key[length]) set |= OPTION_BIT(i);
        }
        keys += length;
    }
    return set;
}

SectionTitle section_title(const Section *section) {
    const char *kind = section_spec(section->origins->kind)->name;
    const bool lone = strcmp(section->name, kind) == 0 && section->origins->kind != SECTION_region;
    SectionTitle title;
    snprintf(title.text, sizeof title.text, "%s%s%s", kind, lone ? "" : ".", lone ? "" : section->name);
    return title;
}

tetmc_status section_lacks(const Section *section, const char *what, tetmc_error *err) {
    const bool from_override = section->origins->header && section->origins->header->overrides;
    return BAD_INPUT(err, section->at,
                     from_override ? "set that too, or check the name: the file has no such section"
                                   : "add it",
                     "[%s] lacks %s", section_title(section).text, what);
}

tetmc_status section_fault(const Section *section, const char *key, const char *complaint, const char *remedy,
                           tetmc_error *err) {
    return BAD_INPUT(err, section_place(section, key), remedy, "`%s` of [%s] %s", key,
                     section_title(section).text, complaint);
}

void section_warn_unused(const Section *section, const char *key, const char *reason, const tetmc_log *log) {
    if (section_has(section, key))
        log_warn(log, "`%s` of [%s] has no effect %s", key, section_title(section).text, reason);
}

void section_drop(Section *section, OptionSet options) {
    SectionOrigins *origins = origins_of(section);
    const SectionSpec *spec = section_spec(origins->kind);
    for (int i = 0; i < spec->option_count; i++) {
        if (!(options & OPTION_BIT(i)) || !origins->given[i]) continue;
        const Option *option = &spec->options[i];
        memcpy((char *)section + option->offset, option_field(option, spec->defaults), option->size);
        origins->given[i] = NULL;
    }
    origins->valued &= ~options;
}

static OptionSet rivals_of(SectionKind kind, int option) {
    const char *key = section_spec(kind)->options[option].key;
    OptionSet set = 0;
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        for (int side = 0; side < 2 && rivals[i].kind == kind; side++)
            if (strstr(rivals[i].keys[side], key) &&
                section_options(kind, rivals[i].keys[side]) & OPTION_BIT(option))
                set |= section_options(kind, rivals[i].keys[!side]);
    return set;
}

static bool overrules(const Statement *statement, const Statement *earlier) {
    return statement->overrides || statement_rank(statement) > statement_rank(earlier);
}

static tetmc_status replace_rivals(Section *section, const Statement *statement, tetmc_error *err) {
    const SectionSpec *spec = section_spec(statement->kind);
    const OptionSet others = rivals_of(statement->kind, statement->option);
    if (!others) return TETMC_OK;
    for (int i = 0; i < spec->option_count; i++) {
        const Statement *rival = section->origins->given[i];
        if (others & OPTION_BIT(i) && rival && (rival->overrides || !overrules(statement, rival)))
            return BAD_INPUT(err, statement_place(statement), "keep one of them",
                             "[%s] has both `%s` and `%s`", section_title(section).text, spec->options[i].key,
                             spec->options[statement->option].key);
    }
    section_drop(section, others);
    return TETMC_OK;
}

tetmc_status section_apply(Section *section, const Statement *statement, tetmc_error *err) {
    SectionOrigins *origins = origins_of(section);
    if (!origins->header || (statement_rank(statement) == RANK_OWN && !statement->overrides &&
                             statement_rank(origins->header) != RANK_OWN)) {
        origins->header = statement;
        section->at = statement_place(statement);
    }
    if (statement->option == SECTION_HEADER) return TETMC_OK;
    const Option *option = &section_spec(origins->kind)->options[statement->option];
    const Statement *earlier = origins->given[statement->option];
    if (earlier && !overrules(statement, earlier))
        return BAD_INPUT(err, statement_place(statement),
                         section_is_named(origins->kind) ? "keep one, or give each section a name of its own"
                                                         : "keep one",
                         "`%s` is given twice in [%s], first on line %ld", option->key,
                         section_title(section).text, earlier->line);
    TRY(replace_rivals(section, statement, err));
    memcpy((char *)section + option->offset, statement->value, option->size);
    origins->given[statement->option] = statement;
    origins->valued |= OPTION_BIT(statement->option);
    return TETMC_OK;
}

void section_derive(Section *section, const char *key, const void *value) {
    SectionOrigins *origins = origins_of(section);
    const int index = option_index(origins->kind, key);
    const Option *option = &section_spec(origins->kind)->options[index];
    memcpy((char *)section + option->offset, value, option->size);
    origins->valued |= OPTION_BIT(index);
}

void section_compute(Section *section, const char *key, double value) {
    section_derive(section, key, &value);
    origins_of(section)->computed |= section_options(section->origins->kind, key);
}

bool section_computes(const Section *section, const char *key) {
    return (section->origins->computed & section_options(section->origins->kind, key)) != 0;
}

tetmc_status section_derive_text(Section *section, const char *key, const char *text, tetmc_error *err) {
    SectionOrigins *origins = origins_of(section);
    origins->text = strdup(text);
    if (!origins->text) return OUT_OF_MEMORY(err);
    section_derive(section, key, &origins->text);
    return TETMC_OK;
}

static const Statement *statement_of(const Section *section, const char *key) {
    const int index = section->origins ? option_index(section->origins->kind, key) : -1;
    return index < 0 ? NULL : section->origins->given[index];
}

bool section_has(const Section *section, const char *key) { return statement_of(section, key) != NULL; }

Location section_place(const Section *section, const char *key) {
    const Statement *statement = statement_of(section, key);
    return statement ? statement_place(statement) : section->at;
}

tetmc_status section_table(const Section *section, const char *key, NumberTable *table, tetmc_error *err) {
    const Statement *statement = statement_of(section, key);
    *table = statement->table;
    if (table->values || !stands_for_numbers(statement->text)) return TETMC_OK;
    return BAD_INPUT(err, statement_place(statement),
                     "name a file; the run's result has the numbers under /inputs",
                     "`%s` stands for numbers that a program gave", key);
}
