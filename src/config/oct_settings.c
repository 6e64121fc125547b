#include "config/oct_settings.h"

#include "base/memory.h"
#include "config/section.h"
#include "transport/scene_view.h"

#include <string.h>

/* A narrower cone is finer than the lobe in which once-scattered light is sent back, so little would hit it.
 */
#define LEAST_NA 1e-4

const DetectorSettings *settings_first_oct(const Settings *settings) {
    for (int i = 0; i < settings->detector_count; i++)
        if (settings->detectors[i].type == DETECTOR_OCT) return &settings->detectors[i];
    return NULL;
}

bool settings_have_scan(const Settings *settings) {
    for (int i = 0; i < settings->detector_count; i++)
        if (settings->detectors[i].scan_lines) return true;
    return false;
}

static tetmc_status check_detector(const TimeSettings *time, DetectorSettings *detector, tetmc_error *err) {
    static const char *const foreign[] = {"time_bins", "time_stop",    "frequencies",
                                          "lags",      "save_photons", "jacobian"};
    Section *section = &detector->section;
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        if (section_has(section, foreign[i]))
            return section_fault(section, foreign[i], "does not apply to type `oct`",
                                 "remove it, or give it to a `disk` in the same place", err);
        section_drop(section, section_options(SECTION_detector, foreign[i]));
    }
    detector->time_bins = 0;
    if (section_has(section, "na") && detector->na < LEAST_NA)
        return section_fault(section, "na", "is under 1e-4, the least for type `oct`", "widen it", err);
    if (detector->path_start >= detector->path_stop)
        return section_fault(section, "path_start", "is not before `path_stop`", "make it smaller", err);
    if (detector->path_stop > time->stop * LIGHT_MM_PER_NS * (1 + 1e-6))
        return section_fault(section, "path_stop", "is farther than light gets by `time.stop`",
                             "shorten it, or raise `time.stop`", err);
    if (section_has(section, "scan_to") != section_has(section, "scan_lines"))
        return section_lacks(section,
                             detector->scan_lines ? "`scan_to`, which `scan_lines` needs"
                                                  : "`scan_lines`, which `scan_to` needs",
                             err);
    if (detector->scan_lines && vector_length(vector_sub(detector->scan_to, detector->position)) == 0)
        return section_fault(section, "scan_to", "is the same point as `position`",
                             "give the probe's last position", err);
    return TETMC_OK;
}

/* `off` is then dropped from the config's text, so the detector keeps it as if it were its own key. */
static void follow_importance_off(const RunSettings *run, DetectorSettings *detector) {
    SectionOrigins *origins = (SectionOrigins *)detector->section.origins;
    if (!run->importance || strcasecmp(run->importance, "off") != 0 ||
        section_has(&detector->section, "sampling"))
        return;
    section_derive(&detector->section, "sampling", &(Value_CHOICE){SAMPLING_PLAIN});
    origins->given[option_index(SECTION_detector, "sampling")] =
        run->section.origins->given[option_index(SECTION_run, "importance")];
}

/* Where run.importance names only such detectors, the ordinary photons have nothing to aim at. */
static tetmc_status check_aim(Settings *settings, tetmc_error *err) {
    const Aim aim = settings_aim(settings);
    Section *run = &settings->run.section;
    int own = 0;
    for (int i = aim.first; aim.kind == AIM_DETECTORS && i < aim.first + aim.count; i++) {
        const DetectorSettings *detector = &settings->detectors[i];
        own += detector->type == DETECTOR_OCT;
        if (detector->sampling == SAMPLING_PLAIN)
            return section_fault(&detector->section, "sampling",
                                 "is `plain`, and `run.importance` aims at it", "remove one of them", err);
    }
    if (own && own < aim.count)
        return section_fault(run, "importance", "cannot aim at an `oct` detector along with others",
                             "name one of the others, as in detector.NAME; an `oct` aims itself", err);
    if (own) section_drop(run, section_options(SECTION_run, "importance"));
    return TETMC_OK;
}

tetmc_status oct_check(Settings *settings, const tetmc_log *log, tetmc_error *err) {
    const RunSettings *run = &settings->run;
    if (!settings_first_oct(settings))
        return strcasecmp(run->precision_of, "a_scan") != 0
                   ? TETMC_OK
                   : section_fault(&run->section, "precision_of", "needs a detector of type `oct`", "add one",
                                   err);
    if (run->polarised)
        return section_fault(&run->section, "polarised", "cannot be used with a detector of type `oct`",
                             "turn it off, or read the light with a `disk` and its `time_bins`", err);
    if (settings->fluorescence.section.origins->header)
        return section_fault(&settings_first_oct(settings)->section, "type",
                             "cannot be `oct` with [fluorescence]", "run them apart", err);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const BoundaryChoice boundary = ambient_side(&settings->ambient, side).boundary;
        if (boundary == BOUNDARY_PERIODIC || boundary == BOUNDARY_DIFFUSE)
            return section_fault(&settings_first_oct(settings)->section, "type",
                                 "cannot be `oct` with periodic or diffuse sides",
                                 "use `fresnel`, `absorbing` or `mirror` ones", err);
    }
    if (run->derivatives)
        return section_fault(&run->section, "derivatives", "cannot be taken with a detector of type `oct`",
                             "sweep the property instead, or remove that detector", err);
    for (int i = 0; i < settings->detector_count; i++) {
        if (settings->detectors[i].type != DETECTOR_OCT) continue;
        TRY(check_detector(&settings->time, &settings->detectors[i], err));
        follow_importance_off(run, &settings->detectors[i]);
    }
    if (run->precision > 0 && !section_has(&run->section, "precision_of"))
        log_warn(log, "`precision` is that of the absorbed power; for the `oct` detector's, set "
                      "`precision_of = a_scan`");
    return check_aim(settings, err);
}
