/* The rules between the keys of a camera or a lens. */
#ifndef TETMC_CONFIG_CAMERA_SETTINGS_H
#define TETMC_CONFIG_CAMERA_SETTINGS_H

#include "config/settings.h"

/* For any detector, once the keys of other types are dropped. */
tetmc_status camera_check(DetectorSettings *camera, const tetmc_log *log, tetmc_error *err);

#endif
