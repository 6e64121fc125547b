/* The sources' powers, however they are given, and the doses that they are held against. */
#include "config/powers.h"

#include "config/section.h"

double source_arc_share(const SourceSettings *source) {
    return section_has(&source->section, "arc") ? (source->arc.y - source->arc.x) / 360 : 1;
}

double source_projected_share(const SourceSettings *source) {
    if (!section_has(&source->section, "across")) return 1;
    return fabs(vector_dot(vector_cross(vector_unit(source->across), vector_unit(source->up)),
                           vector_unit(source->direction)));
}

double source_beam_area(const SourceSettings *source) {
    if (source->type == SOURCE_RING)
        return M_PI * (pow(source->radius, 2) - pow(source->inner_radius, 2)) * source_arc_share(source);
    if (source->type == SOURCE_GAUSSIAN) return M_PI * source->waist * source->waist / 2;
    if (source->type == SOURCE_RECTANGLE || source->type == SOURCE_PATTERN)
        return source->size.x * source->size.y * source_projected_share(source);
    return source->type == SOURCE_CYLINDER ? 0 : M_PI * source->radius * source->radius;
}

double source_length(const SourceSettings *source) {
    const bool has_length =
        source->type == SOURCE_LINE || source->type == SOURCE_CYLINDER || source->type == SOURCE_SLIT;
    return has_length ? vector_length(vector_sub(source->end, source->position)) : 0;
}

static tetmc_status resolve_power(SourceSettings *source, tetmc_error *err) {
    Section *section = &source->section;
    const char *key = "power";
    if (section_has(section, "irradiance")) {
        key = "irradiance";
        if (source_beam_area(source) == 0)
            return section_fault(section, key, "falls on no area",
                                 "give the beam a width, or give `power` in W", err);
        section_compute(section, "power", source->irradiance * source_beam_area(source));
    } else if (section_has(section, "power_per_length")) {
        key = "power_per_length";
        section_compute(section, "power", source->power_per_length * source_length(source));
    }
    if (source->power == 0 || (source->power >= LEAST_POWER && source->power <= MOST_POWER)) return TETMC_OK;
    return section_fault(section, key, "is out of range", "give 0, or what comes to between 1e-30 and 1e15 W",
                         err);
}

static tetmc_status resolve_thresholds(Settings *settings, tetmc_error *err) {
    static const char remedy[] = "add `exposure = 600 s` or the like to [dose]";
    const DoseSettings *dose = &settings->dose;
    if (dose->threshold > 0 && dose->exposure == 0)
        return section_fault(&dose->section, "threshold", "needs an exposure", remedy, err);
    for (RegionSettings *region = settings->regions; region < settings->regions + settings->region_count;
         region++) {
        if (region->dose_threshold > 0 && dose->exposure == 0)
            return section_fault(&region->section, "dose_threshold", "needs an exposure", remedy, err);
        if (region->dose_threshold == 0 && dose->threshold > 0)
            section_derive(&region->section, "dose_threshold", &dose->threshold);
    }
    return TETMC_OK;
}

tetmc_status settings_check_powers(Settings *settings, tetmc_error *err) {
    for (int i = 0; i < settings->source_count; i++) TRY(resolve_power(&settings->sources[i], err));
    if (settings_power(settings) == 0)
        return BAD_INPUT(err, section_place(&settings->sources->section, "power"),
                         "give at least one source a power above 0", "every source has a power of 0");
    return resolve_thresholds(settings, err);
}

bool settings_have_dose_threshold(const Settings *settings) {
    for (int i = 0; i < settings->region_count; i++)
        if (settings->regions[i].dose_threshold > 0) return true;
    return false;
}
