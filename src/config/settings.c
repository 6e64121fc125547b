/* Sorts a config's statements into sections. */
#include "base/memory.h"
#include "base/text.h"
#include "config/fluorescence_settings.h"
#include "config/probe_settings.h"
#include "config/section.h"

#include <string.h>

enum { MAX_REGION_SECTIONS = 8192 };

typedef struct SettingsStorage {
    tetmc_config *config; /* A copy, which keeps the statements and their texts alive. */
    size_t used;
    SectionOrigins *origins;
} SettingsStorage;

typedef struct {
    Settings *settings;
    const tetmc_config *config;
    const RegionName *mesh_regions;
    int mesh_region_count;
    const tetmc_log *log;
} Resolver;

int settings_section_count(const Settings *settings, SectionKind kind) {
    if (kind == SECTION_region) return settings->region_count;
    if (kind == SECTION_source) return settings->source_count;
    return kind == SECTION_detector ? settings->detector_count : 1;
}

Section *settings_section(const Settings *settings, SectionKind kind, int index) {
    const void *const first[SECTION_KINDS] = {
        [SECTION_run] = &settings->run,           [SECTION_mesh] = &settings->mesh,
        [SECTION_ambient] = &settings->ambient,   [SECTION_time] = &settings->time,
        [SECTION_dose] = &settings->dose,         [SECTION_grid] = &settings->grid,
        [SECTION_region] = settings->regions,     [SECTION_source] = settings->sources,
        [SECTION_detector] = settings->detectors, [SECTION_per_tet] = &settings->per_tet,
        [SECTION_probe] = &settings->probe,       [SECTION_fluorescence] = &settings->fluorescence};
    return (Section *)((const char *)first[kind] + (size_t)index * section_spec(kind)->size);
}

AmbientSide ambient_side(const AmbientSettings *ambient, int side) {
    const AmbientSide sides[] = {
        {ambient->n_xmin, ambient->boundary_xmin}, {ambient->n_xmax, ambient->boundary_xmax},
        {ambient->n_ymin, ambient->boundary_ymin}, {ambient->n_ymax, ambient->boundary_ymax},
        {ambient->n_zmin, ambient->boundary_zmin}, {ambient->n_zmax, ambient->boundary_zmax}};
    return sides[side];
}

double settings_power(const Settings *settings) {
    double power = 0;
    for (int i = 0; i < settings->source_count; i++) power += settings->sources[i].power;
    return power;
}

bool settings_have_motion(const Settings *settings) {
    for (int i = 0; i < settings->region_count; i++)
        if (section_has(&settings->regions[i].section, "brownian")) return true;
    return false;
}

int settings_find_region(const Settings *settings, const char *label_or_name) {
    long long label = 0;
    char plain[24];
    const bool by_label = config_parse_label(label_or_name, &label);
    if (by_label) snprintf(plain, sizeof plain, "%lld", label);
    for (int i = 0; i < settings->region_count; i++) {
        const RegionSettings *region = &settings->regions[i];
        if (strcasecmp(region->section.name, by_label ? plain : label_or_name) == 0) return i;
        if (!by_label && region->name && strcasecmp(region->name, label_or_name) == 0) return i;
    }
    return -1;
}

static Section *add_section(Resolver *resolver, SectionKind kind, const char *name) {
    Settings *settings = resolver->settings;
    int index = 0;
    if (kind == SECTION_region) index = settings->region_count++;
    if (kind == SECTION_source) index = settings->source_count++;
    if (kind == SECTION_detector) index = settings->detector_count++;
    Section *section = settings_section(settings, kind, index);
    SectionOrigins *origins = &settings->storage->origins[settings->storage->used++];
    section_start(section, origins, kind, name ? name : origins->label, IN_FILE(resolver->config->name));
    return section;
}

static tetmc_status add_mesh_regions(Resolver *resolver, tetmc_error *err) {
    SettingsStorage *storage = resolver->settings->storage;
    for (int i = 0; i < resolver->mesh_region_count; i++) {
        const RegionName *region = &resolver->mesh_regions[i];
        snprintf(storage->origins[storage->used].label, sizeof storage->origins->label, "%d", region->label);
        Section *section = add_section(resolver, SECTION_region, NULL);
        if (region->name && *region->name) TRY(section_derive_text(section, "name", region->name, err));
    }
    return TETMC_OK;
}

/* There is room for a section for each header, though several may be of one. */
static tetmc_status allocate(Resolver *resolver, tetmc_error *err) {
    Settings *settings = resolver->settings;
    const size_t limits[SECTION_KINDS] = {[SECTION_region] = MAX_REGION_SECTIONS,
                                          [SECTION_source] = MAX_SOURCES,
                                          [SECTION_detector] = MAX_DETECTORS};
    size_t counts[SECTION_KINDS] = {0};
    TRY(ALLOCATE(settings->storage, 1, err));
    TRY(config_copy(resolver->config, &settings->storage->config, err));
    TRY(probe_expand(settings->storage->config, resolver->log, err));
    resolver->config = settings->storage->config;
    for (size_t i = 0; i < resolver->config->count; i++) {
        const Statement *statement = resolver->config->statements[i];
        if (statement->option != SECTION_HEADER || !statement->name || statement_is_for_all(statement))
            continue;
        if (++counts[statement->kind] > limits[statement->kind])
            return BAD_INPUT(err, statement_place(statement), "use fewer", "the config has more than %zu %ss",
                             limits[statement->kind], section_spec(statement->kind)->name);
    }
    if (resolver->mesh_region_count) counts[SECTION_region] = (size_t)resolver->mesh_region_count;
    const size_t total =
        SECTION_KINDS + counts[SECTION_region] + counts[SECTION_source] + counts[SECTION_detector];
    TRY(ALLOCATE(settings->storage->origins, total, err));
    TRY(ALLOCATE(settings->regions, counts[SECTION_region], err));
    TRY(ALLOCATE(settings->sources, counts[SECTION_source], err));
    return ALLOCATE(settings->detectors, counts[SECTION_detector], err);
}

/* A name may stand for a region before the line that gives it, and the mesh's name still does after that. */
static const char *label_for_name(const Resolver *resolver, const char *name, char label[24]) {
    const int name_option = option_index(SECTION_region, "name");
    for (size_t i = 0; i < resolver->config->count; i++) {
        const Statement *naming = resolver->config->statements[i];
        if (naming->kind == SECTION_region && naming->option == name_option &&
            strcasecmp(naming->text, name) == 0)
            return naming->name;
    }
    for (int i = 0; i < resolver->mesh_region_count; i++) {
        const RegionName *region = &resolver->mesh_regions[i];
        if (!region->name || strcasecmp(region->name, name) != 0) continue;
        snprintf(label, 24, "%d", region->label);
        return label;
    }
    return name;
}

/* A config may describe more regions than one mesh has, but an override of such a region is a mistake. */
static tetmc_status report_absent_region(const Resolver *resolver, const Statement *statement,
                                         tetmc_error *err) {
    if (!statement->overrides) {
        if (statement->option == SECTION_HEADER)
            log_warn(resolver->log, "%s:%ld: the mesh has no region %s, so this section is not used",
                     statement->file, statement->line, statement->name);
        return TETMC_OK;
    }
    Suggestion suggestion = {.typed = statement->name};
    for (int i = 0; i < resolver->settings->region_count; i++) {
        const RegionSettings *region = &resolver->settings->regions[i];
        suggestion_offer(&suggestion, region->section.name);
        if (region->name) suggestion_offer(&suggestion, region->name);
    }
    return BAD_INPUT(err, statement_place(statement), suggestion_remedy(&suggestion),
                     "the mesh has no region `%s`", statement->name);
}

/* Null for a region that the mesh lacks. */
static Section *section_for(Resolver *resolver, const Statement *statement) {
    Settings *settings = resolver->settings;
    const SectionKind kind = statement->kind;
    if (!statement->name) return settings_section(settings, kind, 0);
    if (kind == SECTION_region) {
        long long number = 0;
        char label[24];
        const bool by_label = config_parse_label(statement->name, &number);
        int index =
            by_label ? -1 : settings_find_region(settings, label_for_name(resolver, statement->name, label));
        if (index < 0) index = settings_find_region(settings, statement->name);
        if (index >= 0) return &settings->regions[index].section;
        if (resolver->mesh_region_count) return NULL;
    }
    for (int i = 0; i < settings_section_count(settings, kind); i++) {
        Section *section = settings_section(settings, kind, i);
        if (strcasecmp(section->name, statement->name) == 0) return section;
    }
    return statement->option == SECTION_HEADER ? add_section(resolver, kind, statement->name) : NULL;
}

/* A probe's optodes come first, and then the other sections in the order of their headers. */
static void add_named_sections(Resolver *resolver) {
    for (StatementRank rank = 0; rank < RANKS; rank++)
        for (size_t i = 0; i < resolver->config->count; i++) {
            const Statement *statement = resolver->config->statements[i];
            if (statement->option == SECTION_HEADER && statement_rank(statement) == rank &&
                !statement_is_for_all(statement))
                section_for(resolver, statement);
        }
}

static tetmc_status apply_to_all(const Resolver *resolver, const Statement *statement, tetmc_error *err) {
    const int count = settings_section_count(resolver->settings, statement->kind);
    if (!count && statement->overrides && statement->kind != SECTION_region)
        return BAD_INPUT(err, statement_place(statement), "add one, or a [probe]", "the config has no %s",
                         section_spec(statement->kind)->name);
    for (int i = 0; i < count; i++)
        TRY(section_apply(settings_section(resolver->settings, statement->kind, i), statement, err));
    return TETMC_OK;
}

static tetmc_status apply_statements(Resolver *resolver, StatementRank rank, tetmc_error *err) {
    Section *section = NULL;
    for (size_t i = 0; i < resolver->config->count; i++) {
        const Statement *statement = resolver->config->statements[i];
        if (statement_rank(statement) != rank) continue;
        if (statement_is_for_all(statement)) {
            TRY(apply_to_all(resolver, statement, err));
            continue;
        }
        if (statement->option == SECTION_HEADER || statement->overrides)
            section = section_for(resolver, statement);
        if (section)
            TRY(section_apply(section, statement, err));
        else if (resolver->mesh_region_count)
            TRY(report_absent_region(resolver, statement, err));
    }
    return TETMC_OK;
}

tetmc_status settings_resolve(const tetmc_config *config, const RegionName *regions, int region_count,
                              const tetmc_log *log, Settings *settings, tetmc_error *err) {
    *settings = (Settings){0};
    /* A job is resolved before and after its mesh is loaded, and warns only the second time. */
    Resolver resolver = {settings, config, regions, region_count, region_count ? log : NULL};
    TRY(allocate(&resolver, err));
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++)
        if (!section_is_named(kind)) add_section(&resolver, kind, section_spec(kind)->name);
    TRY(add_mesh_regions(&resolver, err));
    add_named_sections(&resolver);
    for (StatementRank rank = 0; rank < RANKS; rank++) TRY(apply_statements(&resolver, rank, err));
    if (!settings->source_count && settings_have_probe(settings))
        return section_lacks(&settings->probe.section, "`file`, and the config has no [source]", err);
    if (!settings->source_count)
        return BAD_INPUT(err, IN_FILE(config->name), "add one, with its `position` and `direction`",
                         "the config has no [source] section");
    settings->instruments = (Instruments){settings->sources, settings->detectors, settings->source_count,
                                          settings->detector_count};
    return settings_check(settings, region_count > 0, resolver.log, err);
}

const tetmc_config *settings_config(const Settings *settings) { return settings->storage->config; }

tetmc_status settings_note_inputs(const Settings *settings, tetmc_error *err) {
    return config_note_inputs(settings->storage->config, err);
}

void settings_free(Settings *settings) {
    SettingsStorage *storage = settings->storage;
    for (size_t i = 0; storage && i < storage->used; i++) free(storage->origins[i].text);
    if (storage) config_free(storage->config);
    if (storage) free(storage->origins);
    free(storage);
    fluorescence_free(settings);
    free(settings->regions);
    free(settings->sources);
    free(settings->detectors);
    *settings = (Settings){0};
}
