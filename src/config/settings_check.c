/* The rules between keys, and the values that follow from others. */
#include "base/memory.h"
#include "base/text.h"
#include "config/camera_settings.h"
#include "config/fluorescence_settings.h"
#include "config/instrument_settings.h"
#include "config/oct_settings.h"
#include "config/polarisation_settings.h"
#include "config/powers.h"
#include "config/probe_settings.h"
#include "config/section.h"

#include <pthread.h>
#include <string.h>

/* The keys that a type of source or detector needs, and those that it may have besides. */
typedef struct {
    const char *needs, *takes;
    OptionSet needed, allowed;
} TypeKeys;

// clang-format off
static TypeKeys source_keys[] = {
    [SOURCE_PENCIL]    = {.needs = "position direction",            .takes = "snap"},
    [SOURCE_ISOTROPIC] = {.needs = "position",                      .takes = "snap"},
    [SOURCE_DISK]      = {.needs = "position direction radius",     .takes = "snap irradiance focus profile"},
    [SOURCE_DIFFUSE]   = {.needs = "",                              .takes = ""},
    [SOURCE_GAUSSIAN]  = {.needs = "position direction waist",      .takes = "snap focus irradiance"},
    [SOURCE_CONE]      = {.needs = "position direction half_angle", .takes = "snap"},
    [SOURCE_FIBER]     = {.needs = "position direction radius",     .takes = "snap irradiance na profile n"},
    [SOURCE_RECTANGLE] = {.needs = "position direction size",       .takes = "snap up across irradiance focus profile"},
    [SOURCE_PATTERN]   = {.needs = "position direction size",       .takes = "snap up across image spatial_frequency phase modulation irradiance profile"},
    [SOURCE_LED]       = {.needs = "position direction",            .takes = "snap radius irradiance profile"},
    [SOURCE_LINE]      = {.needs = "position end",                  .takes = "power_per_length profile axial_profile"},
    [SOURCE_CYLINDER]  = {.needs = "position end radius",           .takes = "power_per_length profile axial_profile"},
    [SOURCE_VOLUME]    = {.needs = "",                              .takes = "region density density_array"},
    [SOURCE_RING]      = {.needs = "position direction radius inner_radius", .takes = "snap arc up focus na profile irradiance"},
    [SOURCE_SLIT]      = {.needs = "position direction end",        .takes = "power_per_length na profile axial_profile"}};
static TypeKeys detector_keys[] = {
    [DETECTOR_DISK]    = {.needs = "position radius",               .takes = "inner_radius n region"},
    [DETECTOR_RINGS]   = {.needs = "position radius rings",         .takes = "inner_radius n region"},
    [DETECTOR_ISOTROPIC] = {.needs = "position radius",             .takes = ""},
    [DETECTOR_FIBER]   = {.needs = "position direction radius",     .takes = "inner_radius rings n"},
    [DETECTOR_OCT]     = {.needs = "position radius path_stop",     .takes = "focus path_start path_bins coherence_length scan_to scan_lines sampling"},
    [DETECTOR_CAMERA]  = {.needs = "position size pixels",          .takes = "up estimate estimate_angle"},
    [DETECTOR_LENS]    = {.needs = "position size pixels aperture", .takes = "up focus estimate estimate_angle"}};
// clang-format on

static const double default_curve_ns = 5;

static void compile_types(SectionKind kind, TypeKeys *types, size_t count, const char *all_take) {
    for (TypeKeys *type = types; type < types + count; type++) {
        type->needed = section_options(kind, type->needs);
        type->allowed = type->needed | section_options(kind, type->takes) | section_options(kind, all_take);
    }
}

static void compile_all_types(void) {
    compile_types(SECTION_source, source_keys, COUNT_OF(source_keys), "type power delay detectors");
    compile_types(SECTION_detector, detector_keys, COUNT_OF(detector_keys),
                  "type direction snap na time_bins time_stop frequencies lags save_photons jacobian");
}

/* A key of another type suggests that the type is not the one meant, unless the type was overridden. */
static tetmc_status check_type(const Settings *settings, Section *section, const TypeKeys *types, int type,
                               bool aims_itself, const tetmc_log *log, tetmc_error *err) {
    const SectionOrigins *origins = section->origins;
    const SectionSpec *spec = section_spec(origins->kind);
    const int type_option = option_index(origins->kind, "type");
    const bool retyped = origins->given[type_option] && origins->given[type_option]->overrides;
    const char *type_name = spec->options[type_option].words[type];
    const OptionSet allowed = types[type].allowed | polarisation_keys(settings, origins->kind);
    char text[160];
    for (int i = 0; i < spec->option_count; i++) {
        const char *key = spec->options[i].key;
        const Statement *given = origins->given[i];
        if (!given && types[type].needed & OPTION_BIT(i) && !(aims_itself && strcmp(key, "direction") == 0)) {
            snprintf(text, sizeof text, "`%s`, which type `%s` needs", key, type_name);
            return section_lacks(section, text, err);
        }
        if (!given || allowed & OPTION_BIT(i)) continue;
        const bool sets_power = strcmp(key, "irradiance") == 0 || strcmp(key, "power_per_length") == 0;
        if (retyped && !given->overrides && !sets_power) continue;
        const bool harmless = strcmp(key, "position") == 0 || strcmp(key, "direction") == 0;
        snprintf(text, sizeof text, "%s type `%s`", harmless ? "on" : "does not apply to", type_name);
        if (!harmless)
            return section_fault(section, key, text,
                                 sets_power ? "give `power` in W" : "remove it or change `type`", err);
        section_warn_unused(section, key, text, log);
    }
    section_drop(section, ~allowed);
    return TETMC_OK;
}

static tetmc_status check_axes(const Section *section, Vector direction, Vector up, tetmc_error *err) {
    const bool has_direction = section_has(section, "direction"), has_up = section_has(section, "up");
    if (has_direction && vector_length(direction) < 1e-100)
        return section_fault(section, "direction", "is zero", "give an axis such as 0 0 1", err);
    if (has_up && vector_length(up) < 1e-100)
        return section_fault(section, "up", "is zero", "give an axis such as 0 1 0", err);
    if (has_direction && has_up &&
        vector_length(vector_cross(vector_unit(direction), vector_unit(up))) < 1e-6)
        return section_fault(section, "up", "is parallel to `direction`", "give an axis across it", err);
    return TETMC_OK;
}

tetmc_status settings_require_region(const Settings *settings, const char *name, Location at,
                                     tetmc_error *err) {
    if (settings_find_region(settings, name) >= 0) return TETMC_OK;
    Suggestion suggestion = {.typed = name};
    for (const RegionSettings *region = settings->regions;
         region < settings->regions + settings->region_count; region++)
        suggestion_offer(&suggestion, region->name ? region->name : region->section.name);
    return BAD_INPUT(err, at, suggestion_remedy(&suggestion), "the mesh has no region `%s`", name);
}

static tetmc_status check_source(const Settings *settings, SourceSettings *source, bool with_mesh,
                                 const tetmc_log *log, tetmc_error *err) {
    Section *section = &source->section;
    TRY(check_type(settings, section, source_keys, source->type, source->snap, log, err));
    TRY(check_axes(section, source->direction, source->up, err));
    if (source->type == SOURCE_PATTERN && !source->image && !section_has(section, "spatial_frequency"))
        return section_lacks(section, "`image` or `spatial_frequency`", err);
    if (source->type == SOURCE_FIBER && !section_has(section, "na") && !source->profile)
        return section_lacks(section, "`na`, which type `fiber` needs unless it has a `profile`", err);
    if (source->type == SOURCE_VOLUME && !source->region && !source->density)
        return section_lacks(section, "`region`, which type `volume` needs unless it has a `density`", err);
    if (!source->density) section_warn_unused(section, "density_array", "without `density`", log);
    if (source->inner_radius > source->radius)
        return section_fault(section, "inner_radius", "is larger than `radius`", "make it smaller", err);
    if (!(source_arc_share(source) > 0 && source_arc_share(source) <= 1))
        return section_fault(section, "arc", "does not rise by 0 to 360 degrees",
                             "give two angles, such as -45 45", err);
    if (section_has(section, "end") && vector_length(vector_sub(source->end, source->position)) == 0)
        return section_fault(section, "end", "is the same point as `position`",
                             "move it, or use type `isotropic`", err);
    if (section_has(section, "focus") && source->focus == 0)
        return section_fault(section, "focus", "is zero", "remove it for a parallel beam", err);
    if (source->delay >= settings->time.stop)
        return section_fault(section, "delay", "is not before `time.stop`",
                             "shorten it, or raise `time.stop`", err);
    if (source->region && with_mesh)
        return settings_require_region(settings, source->region, section_place(section, "region"), err);
    return TETMC_OK;
}

static tetmc_status check_detector(const Settings *settings, DetectorSettings *detector, const tetmc_log *log,
                                   tetmc_error *err) {
    const TimeSettings *time = &settings->time;
    Section *section = &detector->section;
    TRY(check_type(settings, section, detector_keys, detector->type, false, log, err));
    TRY(check_axes(section, detector->direction, detector->up, err));
    TRY(camera_check(detector, log, err));
    if (!detector_has_pixels(detector) && detector->inner_radius >= detector->radius)
        return section_fault(section, "inner_radius", "is not smaller than `radius`", "make it smaller", err);
    if (!section_has(section, "time_stop"))
        section_derive(section, "time_stop",
                       section_has(&time->section, "stop") ? &time->stop : &default_curve_ns);
    return TETMC_OK;
}

static tetmc_status check_region_complete(const Settings *settings, RegionSettings *region,
                                          tetmc_error *err) {
    const Section *section = &region->section;
    if (!section->origins->header) {
        char remedy[96];
        snprintf(remedy, sizeof remedy, "add a section [region.%s] with mua, mus, g and n", section->name);
        return BAD_INPUT(err, section->at, remedy, "region %s%s%s%s of the mesh has no properties",
                         section->name, region->name ? " (" : "", region->name ? region->name : "",
                         region->name ? ")" : "");
    }
    TRY(tissue_resolve(region, settings->run.wavelength, err));
    TRY(scatterers_resolve(settings, region, err));
    if (!section_has(section, "mua") && !section_computes(section, "mua"))
        return section_lacks(section, "`mua`, or tissue such as `blood` and `water`", err);
    if (!(section->origins->valued & section_options(SECTION_region, "mus musp")))
        return section_lacks(section, "`mus` or `musp`", err);
    if ((region->mus > 0 || region->musp > 0) && !region_has_table(region) && !section_has(section, "g"))
        return section_lacks(section, "`g` or `phase_function`", err);
    if (!section_has(section, "n")) return section_lacks(section, "`n`", err);
    if (section_has(section, "g2") != section_has(section, "g2_share"))
        return section_lacks(section,
                             section_has(section, "g2") ? "`g2_share`, which `g2` needs"
                                                        : "`g2`, which `g2_share` needs",
                             err);
    if (region->musp > 0 && region->g + region->g2_share * (region->g2 - region->g) >= 1)
        return section_fault(section, section_has(section, "musp") ? "musp" : "musp_500",
                             "cannot be reached with an anisotropy of 1", "lower `g`", err);
    return TETMC_OK;
}

static tetmc_status check_region_name(const Settings *settings, const RegionSettings *region,
                                      tetmc_error *err) {
    if (!section_has(&region->section, "name")) return TETMC_OK;
    long long label = 0;
    if (config_parse_label(region->name, &label) && strcmp(region->name, region->section.name) != 0)
        return section_fault(&region->section, "name", "would be taken for a label", "add a letter to it",
                             err);
    for (const RegionSettings *other = settings->regions; other < settings->regions + settings->region_count;
         other++)
        if (other != region && other->name && strcasecmp(other->name, region->name) == 0)
            return BAD_INPUT(err, section_place(&region->section, "name"), "give each its own name",
                             "regions %s and %s are both named `%s`", region->section.name,
                             other->section.name, region->name);
    return TETMC_OK;
}

/* Leaves `precision_of` in lower case, with a detector's name as its section spells it. */
static tetmc_status check_precision_target(Settings *settings, bool with_mesh, tetmc_error *err) {
    Section *run = &settings->run.section;
    const char *colour = strncasecmp(settings->run.precision_of, "emission.", 9) == 0 ? "emission." : "";
    const char *target = settings->run.precision_of + strlen(colour);
    char spelt[300];
    if (*colour && !settings->fluorescence.section.origins->header)
        return section_fault(run, "precision_of", "needs fluorescence", "add that section", err);
    if (strncasecmp(target, "region.", 7) == 0) {
        if (with_mesh)
            TRY(settings_require_region(settings, target + 7, section_place(run, "precision_of"), err));
        snprintf(spelt, sizeof spelt, "%sregion.%s", colour, target + 7);
        return section_derive_text(run, "precision_of", spelt, err);
    }
    static const char *const words[] = {"absorbed", "escaped", "detectors", "dose", "a_scan"};
    if (strcasecmp(target, "detectors") == 0 && !settings->detector_count)
        return section_fault(run, "precision_of", "needs detectors", "add a [detector]", err);
    for (size_t i = 0; i < COUNT_OF(words) - (*colour ? 2 : 0); i++) { /* The last two have no emission. */
        snprintf(spelt, sizeof spelt, "%s%s", colour, words[i]);
        if (strcasecmp(target, words[i]) == 0) return section_derive_text(run, "precision_of", spelt, err);
    }
    if (strncasecmp(target, "detector.", 9) != 0)
        return section_fault(
            run, "precision_of", "is not a known quantity",
            "use absorbed, dose, detectors, detector.NAME or region.NAME, or escaped or a_scan", err);
    Suggestion suggestion = {.typed = target + 9};
    for (int i = 0; i < settings->detector_count; i++) {
        const char *name = settings->detectors[i].section.name;
        snprintf(spelt, sizeof spelt, "%sdetector.%s", colour, name);
        if (strcasecmp(name, target + 9) == 0) return section_derive_text(run, "precision_of", spelt, err);
        suggestion_offer(&suggestion, name);
    }
    return BAD_INPUT(err, section_place(run, "precision_of"), suggestion_remedy(&suggestion),
                     "`precision_of` names the detector `%s`, which does not exist", target + 9);
}

static const DetectorSettings *first_with_lags(const Settings *settings) {
    for (int i = 0; i < settings->detector_count; i++)
        if (settings->detectors[i].lags.count) return &settings->detectors[i];
    return NULL;
}

static tetmc_status check_correlation(const Settings *settings, tetmc_error *err) {
    const DetectorSettings *detector = first_with_lags(settings);
    if (detector && !settings_have_motion(settings))
        return section_fault(&detector->section, "lags", "needs scatterers that move",
                             "give a region `brownian`, such as 1e-6 mm2/s", err);
    if (detector && !section_has(&settings->run.section, "wavelength"))
        return section_fault(&detector->section, "lags", "needs the light's wavelength",
                             "set `wavelength` in [run], such as 785 nm", err);
    return TETMC_OK;
}

static tetmc_status check_per_tet(const Settings *settings, tetmc_error *err) {
    const Section *section = &settings->per_tet.section;
    const PerTetSettings *given = &settings->per_tet;
    const bool has_other =
        given->dye_mua || given->emission_mua || given->emission_mus || given->emission_musp;
    if (section->origins->header && !settings_vary_by_tet(settings) && !has_other)
        return section_lacks(section, "`mua`, `mus` or `musp`", err);
    if (settings_vary_by_tet(settings) && settings->run.derivatives)
        return section_fault(&settings->run.section, "derivatives",
                             "are by region, and [per_tet] replaces the regions' values",
                             "use a detector's `jacobian`, or a [probe]", err);
    return TETMC_OK;
}

bool settings_use_wavelength(const Settings *settings) {
    if (first_with_lags(settings) || settings->fluorescence.wavelength > 0) return true;
    for (int i = 0; i < settings->region_count; i++)
        if (settings->regions[i].section.origins->computed) return true;
    return false;
}

static tetmc_status check_run(Settings *settings, bool with_mesh, const tetmc_log *log, tetmc_error *err) {
    const RunSettings *run = &settings->run;
    if (run->batches & (run->batches - 1))
        return section_fault(&run->section, "batches", "is not a power of two", "use 2, 4, 8 ... 256", err);
    if (section_has(&run->section, "only_photon"))
        section_derive(&settings->run.section, "photons", &(Value_COUNT){1});
    if (run->precision >= 1)
        return section_fault(&run->section, "precision", "is 100%", "write 1% or 0.01 for one percent", err);
    if (section_has(&run->section, "precision_of")) TRY(check_precision_target(settings, with_mesh, err));
    if (!settings_use_wavelength(settings))
        section_warn_unused(&run->section, "wavelength",
                            "unless a region is given as tissue or has spheres, or a detector has `lags`",
                            log);
    if (run->precision == 0) section_warn_unused(&run->section, "precision_of", "without `precision`", log);
    if (strcmp(run->precision_of, "dose") != 0)
        section_warn_unused(&run->section, "precision_share", "without `precision_of = dose`", log);
    return TETMC_OK;
}

static tetmc_status check_grid(const GridSettings *grid, tetmc_error *err) {
    const bool has_min = section_has(&grid->section, "min"), has_max = section_has(&grid->section, "max");
    if (grid->section.origins->header && !grid->like && !section_has(&grid->section, "spacing"))
        return section_lacks(&grid->section, "`spacing` or `like`", err);
    for (int axis = 0; axis < 3 && has_min && has_max; axis++)
        if (grid->max.axis[axis] <= grid->min.axis[axis])
            return section_fault(&grid->section, "max", "is not above `min` on every axis",
                                 "check both corners", err);
    return TETMC_OK;
}

static void fill_sides(AmbientSettings *ambient) {
    static const char *const keys[][2] = {{"n_xmin", "boundary_xmin"}, {"n_xmax", "boundary_xmax"},
                                          {"n_ymin", "boundary_ymin"}, {"n_ymax", "boundary_ymax"},
                                          {"n_zmin", "boundary_zmin"}, {"n_zmax", "boundary_zmax"}};
    Section *section = &ambient->section;
    for (size_t side = 0; side < COUNT_OF(keys); side++) {
        if (!section_has(section, keys[side][0])) section_derive(section, keys[side][0], &ambient->n);
        if (!section_has(section, keys[side][1])) section_derive(section, keys[side][1], &ambient->boundary);
    }
}

tetmc_status settings_check(Settings *settings, bool with_mesh, const tetmc_log *log, tetmc_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_all_types);
    fill_sides(&settings->ambient);
    TRY(probe_choose_wavelength(settings, err));
    TRY(check_grid(&settings->grid, err));
    /* Without the mesh's names it is not known which sections describe the same region. */
    for (int i = 0; i < settings->region_count && with_mesh; i++) {
        TRY(check_region_complete(settings, &settings->regions[i], err));
        TRY(check_region_name(settings, &settings->regions[i], err));
        scatterers_warn(&settings->regions[i], log);
    }
    for (int i = 0; i < settings->source_count; i++)
        TRY(check_source(settings, &settings->sources[i], with_mesh, log, err));
    for (int i = 0; i < settings->detector_count; i++)
        TRY(check_detector(settings, &settings->detectors[i], log, err));
    if (with_mesh) TRY(check_correlation(settings, err));
    TRY(instruments_check(settings, with_mesh, log, err));
    TRY(check_per_tet(settings, err));
    TRY(fluorescence_check(settings, with_mesh, log, err));
    TRY(polarisation_check(settings, with_mesh, log, err));
    TRY(settings_check_powers(settings, err));
    if (!settings_have_probe(settings)) TRY(oct_check(settings, log, err));
    if (!settings_have_probe(settings)) TRY(settings_check_aim(settings, with_mesh, err));
    TRY(check_run(settings, with_mesh, log, err));
    return probe_check(settings, log, err);
}
