/* The work behind the volume functions of tetmc_volume.h, which describes them. */
#ifndef TETMC_VOLUME_VOLUME_TOOLS_H
#define TETMC_VOLUME_VOLUME_TOOLS_H

#include "tetmc_volume.h"

tetmc_status volume_export(const char *input, const char *array, const char *output, const tetmc_log *log,
                           tetmc_error *err);
tetmc_status volume_smooth(const char *input, const tetmc_smooth_options *options, const char *output,
                           const tetmc_log *log, const char **device_used, tetmc_error *err);
tetmc_status volume_crop(const char *input, const tetmc_crop_options *options, const char *output,
                         tetmc_error *err);

#endif
