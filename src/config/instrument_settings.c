#include "config/instrument_settings.h"

#include "base/memory.h"
#include "config/powers.h"
#include "config/section.h"
#include "transport/tally_layout.h"

typedef struct {
    char text[24];
} SideKey;

static SideKey side_key(const char *key, int side) {
    SideKey own;
    snprintf(own.text, sizeof own.text, "%s_%c%s", key, "xyz"[side / 2], side % 2 ? "max" : "min");
    return own;
}

/* The side's own key if it is given, and else the one for all sides. */
static SideKey key_in_force(const AmbientSettings *ambient, const char *key, int side) {
    SideKey found = side_key(key, side);
    if (!section_has(&ambient->section, found.text)) snprintf(found.text, sizeof found.text, "%s", key);
    return found;
}

double ambient_reflectance(const AmbientSettings *ambient, int side) {
    const double own[] = {ambient->reflectance_xmin, ambient->reflectance_xmax, ambient->reflectance_ymin,
                          ambient->reflectance_ymax, ambient->reflectance_zmin, ambient->reflectance_zmax};
    if (ambient_side(ambient, side).boundary != BOUNDARY_DIFFUSE) return 0;
    return section_has(&ambient->section, side_key("reflectance", side).text) ? own[side]
                                                                              : ambient->reflectance;
}

static tetmc_status check_sides(const AmbientSettings *ambient, const tetmc_log *log, tetmc_error *err) {
    const Section *section = &ambient->section;
    bool any_diffuse = false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const BoundaryChoice boundary = ambient_side(ambient, side).boundary;
        const SideKey key = key_in_force(ambient, "boundary", side);
        if (boundary == BOUNDARY_PERIODIC && ambient_side(ambient, side ^ 1).boundary != BOUNDARY_PERIODIC)
            return BAD_INPUT(err, section_place(section, key.text), "make both sides periodic, or neither",
                             "`%s` is periodic, and `%s` is not", key.text,
                             side_key("boundary", side ^ 1).text);
        if (boundary != BOUNDARY_DIFFUSE)
            section_warn_unused(section, side_key("reflectance", side).text, "unless that side is `diffuse`",
                                log);
        else if (!section_has(section, key_in_force(ambient, "reflectance", side).text))
            return section_fault(section, key.text, "is `diffuse`, and has no reflectance",
                                 "add `reflectance = 90%` or the like", err);
        any_diffuse |= boundary == BOUNDARY_DIFFUSE;
    }
    if (!any_diffuse) section_warn_unused(section, "reflectance", "unless a side is `diffuse`", log);
    return TETMC_OK;
}

static tetmc_status check_detector(const Settings *settings, const DetectorSettings *detector, bool with_mesh,
                                   tetmc_error *err) {
    const Section *section = &detector->section;
    if (detector->type == DETECTOR_ISOTROPIC && section_has(section, "na"))
        return section_fault(section, "na", "does not apply to type `isotropic`",
                             "remove it, or use type `fiber`", err);
    if (settings->run.polarised && detector->type == DETECTOR_ISOTROPIC)
        return section_fault(section, "type",
                             "is `isotropic`, which has no frame for the Stokes vector of `run.polarised`",
                             "use type `fiber`, or turn polarisation off", err);
    if (settings->run.polarised && detector->type == DETECTOR_FIBER && detector->n > 0)
        return section_fault(section, "n", "cannot be used with `run.polarised` in the tissue", "remove it",
                             err);
    if (detector->snap && detector_is_inner(detector) && !detector->region)
        return section_fault(section, "snap", "would take it out of the tissue",
                             "remove it, or use type `disk` on the surface", err);
    if (detector->region && detector->n > 0)
        return section_fault(section, "n", "does not apply with `region`", "give that region the index", err);
    if (detector->n > 0 && detector->na > detector->n)
        return section_fault(section, "na", "exceeds the fibre's `n`", "lower it", err);
    if (detector->region && with_mesh)
        return settings_require_region(settings, detector->region, section_place(section, "region"), err);
    return TETMC_OK;
}

static tetmc_status check_across(const SourceSettings *source, tetmc_error *err) {
    const Section *section = &source->section;
    if (!section_has(section, "across")) return TETMC_OK;
    if (source->snap)
        return section_fault(section, "across", "cannot be used with `snap`", "give its `position` instead",
                             err);
    if (!section_has(section, "up")) return section_lacks(section, "`up`, which `across` needs", err);
    if (source_projected_share(source) > 1e-6) return TETMC_OK;
    return section_fault(section, "across", "lies in one plane with `up` and `direction`", "check the three",
                         err);
}

tetmc_status instruments_check(const Settings *settings, bool with_mesh, const tetmc_log *log,
                               tetmc_error *err) {
    for (int i = 0; i < settings->detector_count; i++) {
        const DetectorSettings *detector = &settings->detectors[i];
        TRY(check_detector(settings, detector, with_mesh, err));
        if (detector->type == DETECTOR_ISOTROPIC)
            section_warn_unused(&detector->section, "direction", "on type `isotropic`", log);
    }
    for (int i = 0; i < settings->source_count; i++) TRY(check_across(&settings->sources[i], err));
    return check_sides(&settings->ambient, log, err);
}
