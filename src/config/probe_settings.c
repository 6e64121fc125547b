#include "config/probe_settings.h"

#include "base/memory.h"
#include "base/text.h"
#include "config/section.h"

/* The keys that a probe's runs can honour. A section that is not here may have none, so that no new feature
 * is ever ignored. */
#define ALL_KEYS ""
static const char *const usable_keys[SECTION_KINDS] = {
    [SECTION_run] =
        ("photons seed wavelength roulette batches importance precision precision_of precision_share "
         "time_limit checkpoint keep_batches"),
    [SECTION_mesh] = ALL_KEYS,
    [SECTION_ambient] = ALL_KEYS,
    [SECTION_time] = "stop frequencies",
    [SECTION_grid] = ALL_KEYS,
    [SECTION_probe] = ALL_KEYS,
    [SECTION_fluorescence] = ALL_KEYS,
    [SECTION_region] = ALL_KEYS,
    [SECTION_per_tet] = ALL_KEYS,
    [SECTION_source] = ALL_KEYS,
    [SECTION_detector] = "type position direction snap radius inner_radius na n frequencies"};

bool settings_have_probe(const Settings *settings) {
    return settings->probe.section.origins && settings->probe.section.origins->header;
}

tetmc_status probe_choose_wavelength(Settings *settings, tetmc_error *err) {
    Section *probe = &settings->probe.section;
    const Value_LIST *list = &settings->probe.wavelengths;
    if (!settings_have_probe(settings)) section_drop(probe, ~(OptionSet)0);
    if (!list->count) return TETMC_OK;
    if (section_has(&settings->run.section, "wavelength"))
        return section_fault(probe, "wavelengths", "takes the place of `run.wavelength`", "keep one of them",
                             err);
    for (int i = 0; i < list->count; i++)
        for (int j = 0; j < i; j++)
            if (list->values[i] == list->values[j])
                return section_fault(probe, "wavelengths", "has one wavelength twice", "list each once", err);
    section_derive(&settings->run.section, "wavelength", list->values);
    return TETMC_OK;
}

tetmc_status probe_listed_detectors(const Settings *settings, int source, bool *listed, tetmc_error *err) {
    static const char *const blanks = " \t,";
    const SourceSettings *given = &settings->sources[source];
    for (const char *rest = given->detectors; rest && *(rest += strspn(rest, blanks));) {
        char name[256];
        const size_t length = strcspn(rest, blanks);
        snprintf(name, sizeof name, "%.*s", (int)length, rest);
        rest += length;
        int index = 0;
        while (index < settings->detector_count &&
               strcasecmp(settings->detectors[index].section.name, name) != 0)
            index++;
        if (index < settings->detector_count) {
            listed[index] = true;
            continue;
        }
        Suggestion suggestion = {.typed = name};
        for (int i = 0; i < settings->detector_count; i++)
            suggestion_offer(&suggestion, settings->detectors[i].section.name);
        return BAD_INPUT(err, section_place(&given->section, "detectors"), suggestion_remedy(&suggestion),
                         "`detectors` of [%s] names `%s`, which does not exist",
                         section_title(&given->section).text, name);
    }
    return TETMC_OK;
}

static tetmc_status refuse_key(const Section *section, const char *key, tetmc_error *err) {
    const bool has_own = strcmp(key, "jacobian") == 0 || strcmp(key, "derivatives") == 0;
    return section_fault(section, key, "cannot be used with a [probe]",
                         has_own ? "set `probe.jacobian` instead"
                                 : "take it out, or run one source with its detectors and no [probe]",
                         err);
}

static tetmc_status check_keys(const Section *section, tetmc_error *err) {
    const SectionKind kind = section->origins->kind;
    const SectionSpec *spec = section_spec(kind);
    if (usable_keys[kind] && !*usable_keys[kind]) return TETMC_OK;
    const OptionSet usable = usable_keys[kind] ? section_options(kind, usable_keys[kind]) : 0;
    for (int i = 0; i < spec->option_count; i++) {
        const Option *option = &spec->options[i];
        if (section->origins->given[i] && !(usable & OPTION_BIT(i)) &&
            !option_equal(option, option_field(option, section), option_field(option, spec->defaults)))
            return refuse_key(section, option->key, err);
    }
    return TETMC_OK;
}

static tetmc_status check_detectors(Settings *settings, tetmc_error *err) {
    const Option *option =
        &section_spec(SECTION_detector)->options[option_index(SECTION_detector, "frequencies")];
    if (!settings->detector_count)
        return section_lacks(&settings->probe.section, "detectors, or a `file` with them", err);
    for (DetectorSettings *detector = settings->detectors;
         detector < settings->detectors + settings->detector_count; detector++) {
        if (detector->type != DETECTOR_DISK)
            return section_fault(&detector->section, "type", "is not `disk`", "give a probe only disks", err);
        if (!section_has(&detector->section, "frequencies"))
            section_derive(&detector->section, "frequencies", &settings->time.frequencies);
        const Value_LIST *common =
            settings->time.frequencies.count ? &settings->time.frequencies : probe_frequencies(settings);
        if (!option_equal(option, &detector->frequencies, common))
            return section_fault(&detector->section, "frequencies", "are not those of the rest of the probe",
                                 "give them once, as `time.frequencies`", err);
    }
    return TETMC_OK;
}

static tetmc_status check_run(RunSettings *run, tetmc_error *err) {
    static const char *const detectors = "detectors";
    if (strcasecmp(run->importance, detectors) != 0 && strcasecmp(run->importance, "off") != 0)
        return section_fault(&run->section, "importance", "is for one source",
                             "take it out, as a probe aims each optode at its own channels; or use `off`",
                             err);
    if (section_has(&run->section, "precision_of") && strcmp(run->precision_of, detectors) != 0)
        return section_fault(&run->section, "precision_of", "is not a reading of a probe",
                             "take it out, as a probe's precision is that of every channel's power", err);
    if (run->precision > 0) section_derive(&run->section, "precision_of", &detectors);
    return TETMC_OK;
}

static void warn_of_unused(const Settings *settings, const tetmc_log *log) {
    static const char *const of_matrix[] = {"basis", "normalised", "cutoff"}, *const of_file[] = {
                                                                                  "unit", "transform"};
    const ProbeSettings *probe = &settings->probe;
    for (size_t i = 0; i < COUNT_OF(of_matrix) && !probe->jacobian; i++)
        section_warn_unused(&probe->section, of_matrix[i], "without `jacobian`", log);
    for (size_t i = 0; i < COUNT_OF(of_file) && !probe->file; i++)
        section_warn_unused(&probe->section, of_file[i], "without `file`", log);
    if (settings->grid.section.origins->header && probe->basis != BASIS_GRID)
        log_warn(log, "[grid] has no effect on a probe without `probe.basis = grid`");
    if (probe->wavelengths.count > 1 && !settings_use_wavelength(settings))
        log_warn(
            log,
            "no region is given as tissue, so the probe's %d wavelengths differ only by their noise; set "
            "`probe.wavelengths` to one of them",
            probe->wavelengths.count);
}

static tetmc_status check_dye_matrix(const Settings *settings, tetmc_error *err) {
    const Section *probe = &settings->probe.section;
    if (!(settings->probe.jacobian & MATRIX_DYE)) return TETMC_OK;
    if (!settings->fluorescence.section.origins->header)
        return section_fault(probe, "jacobian", "has `dye`, which needs [fluorescence]", "add that section",
                             err);
    bool yields = !settings_have_fluorescence(settings); /* The mesh's regions are not known yet. */
    for (int i = 0; i < settings->region_count; i++) yields |= settings->regions[i].quantum_yield > 0;
    if (yields) return TETMC_OK;
    return section_fault(probe, "jacobian", "has `dye`, and no region has a `quantum_yield` above 0",
                         "give it wherever the dye may be, even where `dye_mua` is 0", err);
}

tetmc_status probe_check(Settings *settings, const tetmc_log *log, tetmc_error *err) {
    const bool has_probe = settings_have_probe(settings);
    for (int i = 0; i < settings->source_count; i++) {
        const SourceSettings *source = &settings->sources[i];
        if (source->detectors && !has_probe)
            return section_fault(&source->section, "detectors", "needs a [probe]", "add that section", err);
        if (has_probe && source->power == 0)
            return section_fault(&source->section, "power", "is 0", "take the source out of the probe", err);
    }
    if (!has_probe) return TETMC_OK;
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++)
        for (int i = 0; i < settings_section_count(settings, kind); i++)
            TRY(check_keys(settings_section(settings, kind, i), err));
    if (settings->probe.basis == BASIS_GRID && !settings->grid.section.origins->header)
        return section_fault(&settings->probe.section, "basis", "needs a [grid]",
                             "add one, with its `spacing`", err);
    TRY(check_dye_matrix(settings, err));
    TRY(check_detectors(settings, err));
    TRY(check_run(&settings->run, err));
    warn_of_unused(settings, log);
    return TETMC_OK;
}

static size_t matrices_of_a_property(const Settings *settings) {
    return 1 + 2 * (size_t)probe_frequencies(settings)->count;
}

size_t probe_matrix_count(const Settings *settings) {
    return (size_t)__builtin_popcount(settings->probe.jacobian) * matrices_of_a_property(settings);
}

ProbeMatrix probe_matrix(const Settings *settings, size_t index) {
    const size_t each = matrices_of_a_property(settings), own = index % each;
    unsigned left = settings->probe.jacobian;
    for (size_t i = 0; i < index / each; i++) left &= left - 1;
    const MatrixFlags by = left & -left;
    const bool is_second = own > 0 && own % 2 == 0;
    return (ProbeMatrix){by, is_second, is_second && by != MATRIX_DYE, (int)(own + 1) / 2};
}
