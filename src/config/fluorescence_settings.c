#include "config/fluorescence_settings.h"

#include "base/memory.h"
#include "config/section.h"

#include <string.h>

/* Without a `time.stop` of the user's, a lifetime that loses more of the emission earns a warning. */
#define NOTABLE_LATE_SHARE 1e-3

Settings settings_in_colour(const Settings *settings, LightColour colour) {
    Settings copy = *settings;
    if (colour == COLOUR_EXCITATION) return copy;
    copy.is_emission = !settings->is_emission;
    copy.run.wavelength = settings->fluorescence.wavelength;
    copy.fluorescence.wavelength = settings->run.wavelength;
    copy.regions = settings->other_colour.regions;
    copy.per_tet = settings->other_colour.per_tet;
    copy.other_colour.regions = settings->regions;
    copy.other_colour.per_tet = settings->per_tet;
    return copy;
}

bool settings_colours_vary_by_tet(const Settings *settings) {
    const PerTetSettings *other = &settings->other_colour.per_tet;
    return settings_vary_by_tet(settings) || other->mua || other->mus || other->musp;
}

double dye_efficiency(const Settings *settings, int region) {
    return settings->regions[region].quantum_yield * settings->run.wavelength /
           settings->fluorescence.wavelength;
}

bool region_glows(const Settings *settings, int region) {
    const RegionSettings *given = &settings->regions[region];
    return given->quantum_yield > 0 && (given->dye_mua > 0 || settings->per_tet.dye_mua);
}

bool settings_have_glow(const Settings *settings) {
    for (int i = 0; settings_have_fluorescence(settings) && i < settings->region_count; i++)
        if (region_glows(settings, i)) return true;
    return false;
}

double dye_greatest_share(const Settings *settings) {
    const bool by_tet = settings->per_tet.mua || settings->per_tet.dye_mua;
    double greatest = 0;
    for (int i = 0; i < settings->region_count; i++) {
        const RegionSettings *region = &settings->regions[i];
        if (region_glows(settings, i))
            greatest =
                fmax(greatest, dye_efficiency(settings, i) * (by_tet ? 1 : region->dye_mua / region->mua));
    }
    return greatest;
}

static tetmc_status refuse_keys_alone(const Section *section, const char *keys, tetmc_error *err) {
    const SectionSpec *spec = section_spec(section->origins->kind);
    const OptionSet options = section_options(section->origins->kind, keys);
    for (int i = 0; i < spec->option_count; i++)
        if (options & OPTION_BIT(i) && section->origins->given[i])
            return section_fault(section, spec->options[i].key, "needs the wavelength of the emission",
                                 "add a section [fluorescence] with `wavelength = 830 nm` or the like", err);
    return TETMC_OK;
}

static tetmc_status check_wavelengths(const Settings *settings, tetmc_error *err) {
    const Section *section = &settings->fluorescence.section;
    if (!section_has(section, "wavelength")) return section_lacks(section, "`wavelength`", err);
    if (settings->run.wavelength == 0)
        return section_fault(section, "wavelength", "needs that of the excitation too",
                             "set `wavelength` in [run], such as 785 nm", err);
    double longest = settings->run.wavelength;
    for (int i = 0; i < settings->probe.wavelengths.count; i++)
        longest = fmax(longest, settings->probe.wavelengths.values[i]);
    if (settings->fluorescence.wavelength >= longest) return TETMC_OK;
    return BAD_INPUT(err, section_place(section, "wavelength"),
                     "give the emission's here, and the excitation's in [run]",
                     "the emission's wavelength, %.9g nm, is shorter than the excitation's, %.9g nm",
                     settings->fluorescence.wavelength, longest);
}

static tetmc_status refuse_with(const Section *section, const char *key, const char *remedy,
                                tetmc_error *err) {
    return section_fault(section, key, "cannot be used with [fluorescence]", remedy, err);
}

/* These follow the history or the field of one wave, and a dye keeps neither. */
static tetmc_status check_company(const Settings *settings, tetmc_error *err) {
    static const char *const apart = "ask for it in a run of its own";
    if (settings->run.derivatives)
        return refuse_with(&settings->run.section, "derivatives",
                           "use a sweep, whose points have the same random numbers, or a [probe]", err);
    for (int i = 0; i < settings->detector_count; i++) {
        const DetectorSettings *detector = &settings->detectors[i];
        if (detector->jacobian)
            return refuse_with(&detector->section, "jacobian", "use a [probe] with `jacobian = dye`", err);
        if (detector->lags.count) return refuse_with(&detector->section, "lags", apart, err);
    }
    for (int i = 0; settings->run.separate_sources && i < settings->source_count; i++)
        if (strcasecmp(settings->sources[i].section.name, &EMISSION_SUFFIX[1]) == 0)
            return BAD_INPUT(err, settings->sources[i].section.at, "give it another name",
                             "the arrays of a source named `emission` would be taken for the dye's");
    return TETMC_OK;
}

static bool gives_any(const Section *section, const char *keys) {
    const OptionSet options = section_options(section->origins->kind, keys);
    return (section->origins->valued & ~section->origins->computed & options) != 0;
}

/* The `mua` that the config states, in 1/mm, before any tissue's is added to it. */
static double stated_mua(const RegionSettings *region) {
    const Statement *given = region->section.origins->given[option_index(SECTION_region, "mua")];
    return given ? given->value[0] : 0;
}

/* Tissue's absorbers add up, so it is natural to expect that a dye is added to them too. */
static void warn_of_dye_in_tissue(const Settings *settings, const RegionSettings *region,
                                  const tetmc_log *log) {
    const Section *section = &region->section;
    if (!gives_any(section, TISSUE_ABSORPTION_KEYS) || gives_any(section, "absorber absorber2 absorber3") ||
        settings->per_tet.mua || region->dye_mua <= stated_mua(region) * (1 + 1e-12))
        return;
    log_warn(log,
             "`dye_mua` of [%s] is taken out of the tissue's own absorption; for a dye that absorbs besides "
             "the tissue, set `mua = %.9g` there, or give its spectrum as `absorber`",
             section_title(section).text, region->dye_mua);
}

static tetmc_status check_dye(const Settings *settings, const RegionSettings *region, const tetmc_log *log,
                              tetmc_error *err) {
    const Section *section = &region->section;
    if (region->dye_mua > 0 && !section_has(section, "quantum_yield"))
        return section_lacks(section, "`quantum_yield`, which `dye_mua` needs", err);
    /* Two spellings of one number, such as 0.3/cm and 0.03, may round apart. */
    if (region->dye_mua > region->mua * (1 + 1e-12) && !settings->per_tet.mua)
        return BAD_INPUT(err, section_place(section, "dye_mua"), "add it to `mua`, of which it is a part",
                         "`dye_mua` of [%s] is %.9g /mm, which is more than the region's whole `mua` of %.9g",
                         section_title(section).text, region->dye_mua, region->mua);
    warn_of_dye_in_tissue(settings, region, log);
    const double late = region->lifetime > 0 ? exp(-settings->time.stop / region->lifetime) : 0;
    if (late > NOTABLE_LATE_SHARE && !section_has(&settings->time.section, "stop"))
        log_warn(log, "%.2g%% of the emission of [%s] comes after time.stop, which is %g ns; raise that",
                 100 * late, section_title(section).text, settings->time.stop);
    return TETMC_OK;
}

/* Gives `copy` origins of its own, in which `keys` were never given. */
static void detach(Section *copy, SectionOrigins *origins, const char *keys) {
    *origins = *copy->origins;
    origins->text = NULL;
    origins->computed = 0;
    copy->origins = origins;
    section_drop(copy, section_options(origins->kind, keys));
}

/* Makes `key` of a detached section stand for what was given as emission_KEY. */
static void take_emission_key(Section *section, const char *key) {
    SectionOrigins *origins = (SectionOrigins *)section->origins;
    char twin[32];
    snprintf(twin, sizeof twin, "emission_%s", key);
    const Statement *given = origins->given[option_index(origins->kind, twin)];
    if (!given) return;
    section_derive(section, key, given->value);
    origins->given[option_index(origins->kind, key)] = given;
}

/* `emission` starts as a copy of the region. `settings` are of its colour. */
static tetmc_status resolve_emission(const Settings *settings, RegionSettings *region,
                                     RegionSettings *emission, SectionOrigins *origins, tetmc_error *err) {
    Section *section = &emission->section;
    const bool has_tissue = gives_any(section, TISSUE_ABSORPTION_KEYS);
    const bool has_scattering = gives_any(section, "emission_mus emission_musp");
    if (!has_tissue && !section_has(section, "emission_mua"))
        return section_lacks(section, "`emission_mua`, or tissue such as `blood`, for [fluorescence]", err);
    if (!has_scattering &&
        !gives_any(section, section_has(section, "emission_g") ? "musp_500" : "musp_500 sphere_density"))
        return section_lacks(section, "`emission_mus`, `emission_musp` or `musp_500`, for [fluorescence]",
                             err);
    detach(section, origins,
           has_scattering ? "mua mus musp musp_500 scatter_power sphere_density" : "mua mus musp");
    if (section_has(section, "emission_g"))
        section_drop(section,
                     section_options(SECTION_region, "g g2 g2_share phase_function scatterer " SPHERE_KEYS));
    /* What was added to the tissue's absorption, and is not the dye's, holds at every wavelength. */
    emission->mua = fmax(stated_mua(region) - region->dye_mua, 0);
    emission->mus = emission->musp = 0;
    static const char *const keys[] = {"mua", "mus", "musp", "g"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) take_emission_key(section, keys[i]);
    TRY(tissue_resolve(emission, settings->run.wavelength, err));
    TRY(scatterers_resolve(settings, emission, err));
    if (has_tissue) section_compute(&region->section, "emission_mua", emission->mua);
    if (section_computes(section, "musp")) section_compute(&region->section, "emission_musp", emission->musp);
    if ((emission->mus > 0 || emission->musp > 0) && !region_has_table(emission) &&
        !section_has(section, "g"))
        return section_lacks(section, "`emission_g`", err);
    if (emission->musp > 0 && emission->g + emission->g2_share * (emission->g2 - emission->g) >= 1)
        return section_fault(section, has_scattering ? "emission_musp" : "musp_500",
                             "cannot be reached with an anisotropy of 1", "lower `emission_g`", err);
    return TETMC_OK;
}

/* A map of `mua` that comes with one of the dye may differ from the regions' values by the dye alone. */
static void warn_of_lone_maps(const PerTetSettings *given, const tetmc_log *log) {
    const char *lone = given->mua && !given->dye_mua && !given->emission_mua ? "mua" : NULL;
    if (!given->emission_mus && !given->emission_musp)
        lone = given->mus ? "mus" : given->musp ? "musp" : lone;
    if (lone)
        log_warn(log,
                 "per_tet.%s holds for the excitation only, and the emission has the regions' values; "
                 "add per_tet.emission_%s",
                 lone, lone);
}

static tetmc_status add_emission(Settings *settings, const tetmc_log *log, tetmc_error *err) {
    const int count = settings->region_count;
    OtherColour *other = &settings->other_colour;
    TRY(ALLOCATE(other->regions, count, err));
    TRY(ALLOCATE(other->origins, count + 1, err));
    other->per_tet = settings->per_tet;
    detach(&other->per_tet.section, &other->origins[count], "mua mus musp mua_array mus_array");
    static const char *const keys[] = {"mua", "mus", "musp", "mua_array", "mus_array"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) take_emission_key(&other->per_tet.section, keys[i]);
    const Settings emission = settings_in_colour(settings, COLOUR_EMISSION);
    for (int i = 0; i < count; i++) {
        TRY(check_dye(settings, &settings->regions[i], log, err));
        other->regions[i] = settings->regions[i];
        TRY(resolve_emission(&emission, &settings->regions[i], &other->regions[i], &other->origins[i], err));
    }
    warn_of_lone_maps(&settings->per_tet, log);
    if (!settings_have_glow(settings) && !settings->probe.jacobian)
        log_warn(log, "no region has both `dye_mua` and `quantum_yield` above 0, so nothing is emitted");
    return TETMC_OK;
}

tetmc_status fluorescence_check(Settings *settings, bool with_mesh, const tetmc_log *log, tetmc_error *err) {
    if (!settings->fluorescence.section.origins->header) {
        for (int i = 0; i < settings->region_count; i++)
            TRY(refuse_keys_alone(&settings->regions[i].section,
                                  "dye_mua quantum_yield lifetime emission_mua emission_mus emission_musp "
                                  "emission_g",
                                  err));
        return refuse_keys_alone(&settings->per_tet.section,
                                 "dye_mua dye_array emission_mua emission_mus emission_musp "
                                 "emission_mua_array emission_mus_array",
                                 err);
    }
    TRY(check_wavelengths(settings, err));
    TRY(check_company(settings, err));
    return with_mesh ? add_emission(settings, log, err) : TETMC_OK;
}

void fluorescence_free(Settings *settings) {
    free(settings->other_colour.regions);
    free(settings->other_colour.origins);
}
