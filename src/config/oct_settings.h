/* The rules for detectors of `type = oct`. */
#ifndef TETMC_CONFIG_OCT_SETTINGS_H
#define TETMC_CONFIG_OCT_SETTINGS_H

#include "config/settings.h"

/* Before run.importance is checked: such a detector aims itself, unless that is `off`. */
tetmc_status oct_check(Settings *settings, const tetmc_log *log, tetmc_error *err);

/* Null if there is none. */
const DetectorSettings *settings_first_oct(const Settings *settings);

bool settings_have_scan(const Settings *settings);

/* The places at which the detector is shot; 0 for another type. */
static inline int64_t oct_lines(const DetectorSettings *detector) {
    return detector->scan_lines ? detector->scan_lines : detector->type == DETECTOR_OCT;
}

#endif
