#include "config/polarisation_settings.h"

#include "config/fluorescence_settings.h"
#include "config/section.h"

/* A length up to this is taken for 1, so that 0.71 0.71 0 is no error. */
#define LONGEST_STOKES 1.01

#define POLARISED_REMEDY "add `polarised = true` to [run], or take it out"

OptionSet polarisation_keys(const Settings *settings, SectionKind kind) {
    const OptionSet axes = section_has(&settings->run.section, "polarised") ? section_options(kind, "up") : 0;
    return axes | section_options(kind, "stokes analyser mueller");
}

static bool needs_rule(const Settings *settings, const RegionSettings *region) {
    const bool may_scatter = (settings->per_tet.mus || settings->per_tet.musp) &&
                             (section_has(&region->section, "g") || region->phase_function);
    return settings->run.polarised && !region_has_scatterers(region) &&
           (region->mus > 0 || region->musp > 0 || may_scatter);
}

const char *region_polarisation_rule(const Settings *settings, const RegionSettings *region) {
    const Option *option =
        &section_spec(SECTION_region)->options[option_index(SECTION_region, "polarisation_rule")];
    return needs_rule(settings, region) ? option->words[region->polarisation_rule] : NULL;
}

static tetmc_status check_region(const Settings *settings, const RegionSettings *region, tetmc_error *err) {
    if (!needs_rule(settings, region) || section_has(&region->section, "polarisation_rule")) return TETMC_OK;
    const bool is_emitted = settings->is_emission && section_has(&region->section, "emission_g");
    return section_fault(
        &region->section,
        is_emitted               ? "emission_g"
        : region->phase_function ? "phase_function"
                                 : "g",
        "does not say what a scatter does to polarised light",
        "give the region spheres or `scatterer = rayleigh` instead, or add an approximation: "
        "`polarisation_rule = rayleigh_like` or `depolarising`",
        err);
}

static bool is_beam(const SourceSettings *source) {
    return section_has(&source->section, "direction") || (source->snap && source->type != SOURCE_ISOTROPIC);
}

/* `polarised = false` turns a polarised job into a scalar one, whose sources need no change. */
static tetmc_status check_source(const Settings *settings, const SourceSettings *source, const tetmc_log *log,
                                 tetmc_error *err) {
    const Section *section = &source->section;
    if (!section_has(section, "stokes")) return TETMC_OK;
    if (!section_has(&settings->run.section, "polarised"))
        return section_fault(section, "stokes", "needs a polarised run", POLARISED_REMEDY, err);
    if (!settings->run.polarised) section_warn_unused(section, "stokes", "with `polarised = false`", log);
    const double degree = vector_length(source->stokes);
    if (degree > LONGEST_STOKES)
        return section_fault(section, "stokes", "is more than fully polarised",
                             "give Q, U and V over I, whose squares add up to 1 or less", err);
    if (degree > 0 && !is_beam(source))
        return section_fault(section, "stokes", "needs a beam, and this type of source has no `direction`",
                             "take it out, for unpolarised light", err);
    return TETMC_OK;
}

static tetmc_status check_mueller(const Settings *settings, const DetectorSettings *detector,
                                  tetmc_error *err) {
    if (section_has(&detector->section, "analyser"))
        return section_fault(&detector->section, "mueller", "cannot be had behind an `analyser`",
                             "give the analyser a detector of its own, in the same place", err);
    if (settings_have_fluorescence(settings))
        return section_fault(&detector->section, "mueller", "cannot be used with [fluorescence]",
                             "sweep the source's `stokes` instead", err);
    for (int i = 0; i < settings->source_count; i++) {
        if (!is_beam(&settings->sources[i]))
            return section_fault(&detector->section, "mueller",
                                 "needs beams, and a source has no `direction` to set the axes of its light",
                                 "take it out: the detector gives I, Q, U and V without it", err);
        if (vector_length(settings->sources[i].stokes) > 0)
            return section_fault(
                &settings->sources[i].section, "stokes",
                "cannot be used with a detector's `mueller`, which needs unpolarised sources",
                "take it out: the matrix times (1, Q, U, V) is the reading for any source", err);
    }
    return TETMC_OK;
}

static tetmc_status check_detector(const Settings *settings, const DetectorSettings *detector,
                                   tetmc_error *err) {
    const Section *section = &detector->section;
    const bool has_analyser = section_has(section, "analyser");
    if (!settings->run.polarised && (has_analyser || detector->mueller))
        return section_fault(section, has_analyser ? "analyser" : "mueller", "needs a polarised run",
                             POLARISED_REMEDY, err);
    if (settings->run.polarised && detector->estimate != ESTIMATE_EXACT)
        return section_fault(
            section, "estimate", "cannot be used in a polarised run",
            "take it out: it forgets the light's direction, on which its polarisation depends", err);
    if (has_analyser && vector_length(detector->analyser) < 1e-100)
        return section_fault(section, "analyser", "is zero",
                             "give Q, U and V of the light that passes, such as -1 0 0", err);
    return detector->mueller ? check_mueller(settings, detector, err) : TETMC_OK;
}

static tetmc_status check_emission(const Settings *settings, tetmc_error *err) {
    if (!section_has(&settings->fluorescence.section, "polarisation_rule"))
        return section_fault(
            &settings->run.section, "polarised", "needs to know how the dyes' light is polarised",
            "add the approximation `polarisation_rule = depolarising` to [fluorescence]", err);
    const Settings emission = settings_in_colour(settings, COLOUR_EMISSION);
    for (int i = 0; i < settings->region_count; i++) TRY(check_region(&emission, &emission.regions[i], err));
    return TETMC_OK;
}

/* A rule in [region.*] reaches regions that need none, so it is enough that one region follows a rule. */
static void warn_of_idle_rules(const Settings *settings, const tetmc_log *log) {
    if (!section_has(&settings->run.section, "polarised"))
        section_warn_unused(&settings->fluorescence.section, "polarisation_rule", "without `run.polarised`",
                            log);
    else if (!settings->run.polarised)
        return;
    const Settings last = settings_in_colour(
        settings, settings_have_fluorescence(settings) ? COLOUR_EMISSION : COLOUR_EXCITATION);
    for (int i = 0; i < settings->region_count; i++)
        if (needs_rule(settings, &settings->regions[i]) || needs_rule(&last, &last.regions[i])) return;
    for (int i = 0; i < settings->region_count; i++)
        section_warn_unused(&settings->regions[i].section, "polarisation_rule",
                            "unless the region scatters by `g` or `phase_function` in a polarised run", log);
}

tetmc_status polarisation_check(const Settings *settings, bool with_mesh, const tetmc_log *log,
                                tetmc_error *err) {
    for (int i = 0; i < settings->region_count && with_mesh; i++)
        TRY(check_region(settings, &settings->regions[i], err));
    for (int i = 0; i < settings->source_count; i++)
        TRY(check_source(settings, &settings->sources[i], log, err));
    for (int i = 0; i < settings->detector_count; i++)
        TRY(check_detector(settings, &settings->detectors[i], err));
    if (with_mesh) warn_of_idle_rules(settings, log);
    if (!settings->run.polarised || !settings_have_fluorescence(settings)) return TETMC_OK;
    return with_mesh ? check_emission(settings, err) : TETMC_OK;
}
