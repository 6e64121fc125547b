/* The work behind tetmc_slice_draw, which tetmc_volume.h describes. */
#ifndef TETMC_PICTURE_SLICE_H
#define TETMC_PICTURE_SLICE_H

#include "tetmc_volume.h"

tetmc_status slice_draw(const char *input, const tetmc_slice_options *options, const char *output,
                        const tetmc_log *log, tetmc_error *err);

#endif
