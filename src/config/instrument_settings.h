/* The keys of detectors inside the body, of fibres' tips, and of periodic and diffuse sides. */
#ifndef TETMC_CONFIG_INSTRUMENT_SETTINGS_H
#define TETMC_CONFIG_INSTRUMENT_SETTINGS_H

#include "config/settings.h"

static inline bool detector_is_inner(const DetectorSettings *detector) {
    return detector->type == DETECTOR_ISOTROPIC || detector->type == DETECTOR_FIBER || detector->region;
}

/* Of an `isotropic` detector, in mm²: its power over this is the fluence rate. */
static inline double detector_cross_section(const DetectorSettings *detector) {
    return M_PI * detector->radius * detector->radius;
}

/* 0 unless the side is `diffuse`. */
double ambient_reflectance(const AmbientSettings *ambient, int side);

tetmc_status instruments_check(const Settings *settings, bool with_mesh, const tetmc_log *log,
                               tetmc_error *err);

#endif
