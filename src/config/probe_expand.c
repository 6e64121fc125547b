/* What a [probe] says, as statements that the rest of the config may overrule. */
#include "base/memory.h"
#include "base/text.h"
#include "config/ini_file.h"
#include "config/probe_settings.h"
#include "config/section.h"
#include "formats/optodes.h"

static const SectionKind section_kinds[OPTODE_KINDS] = {SECTION_source, SECTION_detector};

static tetmc_status imply(tetmc_config *config, SectionKind kind, const char *name, const char *key,
                          const char *text, Location at, tetmc_error *err) {
    KeyPath path = {.kind = kind, .option = option_index(kind, key)};
    snprintf(path.name, sizeof path.name, "%s", name);
    return config_imply(config, &path, (GivenValue){key, text, at}, err);
}

static tetmc_status check_transform(const ProbeSettings *probe, tetmc_error *err) {
    const Value_LIST *list = &probe->transform;
    const double *last = list->values + 12;
    if (!list->count || list->count == 12 ||
        (list->count == 16 && last[0] == 0 && last[1] == 0 && last[2] == 0 && last[3] == 1))
        return TETMC_OK;
    return section_fault(&probe->section, "transform", "is no affine matrix",
                         "give three rows of four numbers, row after row; 0 0 0 1 may follow", err);
}

static tetmc_status imply_position(tetmc_config *config, const ProbeSettings *probe, OptodeKind kind,
                                   const Optode *optode, tetmc_error *err) {
    Vector at = optode->position;
    for (size_t k = 0; k < 3 && probe->transform.count; k++) {
        const double *row = probe->transform.values + 4 * k;
        at.axis[k] = vector_dot(vector(row[0], row[1], row[2]), optode->position) + row[3];
    }
    char text[3 * sizeof(NumberText)];
    snprintf(text, sizeof text, "%s %s %s", number_text(at.x, 0).text, number_text(at.y, 0).text,
             number_text(at.z, 0).text);
    return imply(config, section_kinds[kind], optode->name, "position", text,
                 (Location){probe->file, optode->line}, err);
}

/* The text is empty for a source that measures nothing. */
static tetmc_status list_partners(const Optodes *optodes, int source, Location at, char text[MAX_INI_LINE],
                                  tetmc_error *err) {
    size_t length = 0;
    *text = '\0';
    for (int i = 0; i < optodes->counts[OPTODE_DETECTOR]; i++) {
        if (!optodes->is_measured[source][i]) continue;
        if (length + 2 * (size_t)OPTODE_NAME_SIZE > MAX_INI_LINE)
            return BAD_INPUT(err, at, "set `probe.max_separation`",
                             "source `%s` has too many channels to list",
                             optodes->of_kind[OPTODE_SOURCE][source].name);
        length += (size_t)snprintf(text + length, MAX_INI_LINE - length, "%s%s", length ? " " : "",
                                   optodes->of_kind[OPTODE_DETECTOR][i].name);
    }
    return TETMC_OK;
}

static tetmc_status imply_optodes(tetmc_config *config, const ProbeSettings *probe, const Optodes *optodes,
                                  tetmc_error *err) {
    const Location at = IN_FILE(probe->file);
    const bool lists_pairs = optodes->has_pairs && !section_has(&probe->section, "max_separation");
    char partners[MAX_INI_LINE];
    for (int i = 0; i < optodes->counts[OPTODE_SOURCE]; i++) {
        const Optode *source = &optodes->of_kind[OPTODE_SOURCE][i];
        if (lists_pairs) TRY(list_partners(optodes, i, at, partners, err));
        if (lists_pairs && !*partners) continue;
        TRY(imply_position(config, probe, OPTODE_SOURCE, source, err));
        if (lists_pairs) TRY(imply(config, SECTION_source, source->name, "detectors", partners, at, err));
    }
    for (int i = 0; i < optodes->counts[OPTODE_DETECTOR]; i++)
        TRY(imply_position(config, probe, OPTODE_DETECTOR, &optodes->of_kind[OPTODE_DETECTOR][i], err));
    return TETMC_OK;
}

static bool gives_wavelength(const tetmc_config *config) {
    for (size_t i = 0; i < config->count; i++) {
        const Statement *each = config->statements[i];
        if ((each->kind == SECTION_run && each->option == option_index(SECTION_run, "wavelength")) ||
            (each->kind == SECTION_probe && each->option == option_index(SECTION_probe, "wavelengths")))
            return true;
    }
    return false;
}

static tetmc_status imply_wavelengths(tetmc_config *config, const Optodes *optodes, Location at,
                                      tetmc_error *err) {
    char text[MAX_PROBE_WAVELENGTHS * sizeof(NumberText)] = "";
    for (int i = 0; i < optodes->wavelength_count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", i ? " " : "",
                 number_text(optodes->wavelengths[i], 0).text);
    if (!*text || gives_wavelength(config)) return TETMC_OK;
    return imply(config, SECTION_probe, "", "wavelengths", text, at, err);
}

static tetmc_status imply_file(tetmc_config *config, const ProbeSettings *probe, const tetmc_log *log,
                               tetmc_error *err) {
    Optodes *optodes = NULL;
    TRY(check_transform(probe, err));
    TRY(ALLOCATE(optodes, 1, err));
    tetmc_status status = optodes_read(probe->file, probe->unit, log, optodes, err);
    if (status == TETMC_OK) status = imply_optodes(config, probe, optodes, err);
    if (status == TETMC_OK) status = imply_wavelengths(config, optodes, IN_FILE(probe->file), err);
    free(optodes);
    return status;
}

tetmc_status probe_expand(tetmc_config *config, const tetmc_log *log, tetmc_error *err) {
    ProbeSettings probe;
    SectionOrigins origins = {0};
    section_start(&probe.section, &origins, SECTION_probe, "probe", NOWHERE);
    for (size_t i = 0; i < config->count; i++) {
        if (config->statements[i]->is_implied) return TETMC_OK;
        if (config->statements[i]->kind == SECTION_probe)
            TRY(section_apply(&probe.section, config->statements[i], err));
    }
    if (!origins.header) return TETMC_OK;
    const Location at = probe.section.at;
    if (probe.file) TRY(imply_file(config, &probe, log, err));
    for (OptodeKind kind = 0; kind < OPTODE_KINDS; kind++)
        TRY(imply(config, section_kinds[kind], EVERY_SECTION, "snap", "true", at, err));
    TRY(imply(config, SECTION_detector, EVERY_SECTION, "radius", number_text(probe.radius, 0).text,
              section_place(&probe.section, "radius"), err));
    return imply(config, SECTION_run, "", "importance", "detectors", at, err);
}
