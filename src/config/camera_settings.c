#include "config/camera_settings.h"

#include "config/section.h"

/* At `na` 0.05 it needs about 1/150 of the photons. */
static const double default_cone_degrees = 45;

tetmc_status camera_check(DetectorSettings *camera, const tetmc_log *log, tetmc_error *err) {
    Section *section = &camera->section;
    if (camera->type == DETECTOR_LENS && section_has(section, "na"))
        return section_fault(section, "na", "does not apply to type `lens`",
                             "remove it; an `aperture` of 2 × focus × na has about that effect", err);
    if (camera->type == DETECTOR_LENS && camera->snap && !section_has(section, "focus"))
        return section_lacks(section, "`focus`, which a lens on the surface needs", err);
    if (camera->estimate == ESTIMATE_EXACT) {
        section_warn_unused(section, "estimate_angle", "without `estimate = diffuse`", log);
        return TETMC_OK;
    }
    if (camera->type == DETECTOR_CAMERA && !section_has(section, "na"))
        return section_lacks(section, "`na`, which `estimate = diffuse` needs", err);
    if (camera->save_photons || camera->jacobian)
        return section_fault(section, camera->jacobian ? "jacobian" : "save_photons",
                             "needs photons that enter the aperture, and `estimate = diffuse` uses others",
                             "give it to a second detector that has no `estimate`", err);
    if (!section_has(section, "estimate_angle"))
        section_derive(section, "estimate_angle", &default_cone_degrees);
    return TETMC_OK;
}
