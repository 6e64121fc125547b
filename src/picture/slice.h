/* The work behind tetmc_slice_draw, which tetmc_volume.h describes. */
#ifndef TETMC_PICTURE_SLICE_H
#define TETMC_PICTURE_SLICE_H

#include "tetmc_volume.h"

tetmc_status slice_draw(const char *input, const tetmc_slice_options *options, const char *output,
                        const tetmc_log *log, tetmc_error *err);

/* As tetmc_result_cut, or where `result` is null as tetmc_mesh_cut. */
tetmc_status slice_cut(const tetmc_result *result, const tetmc_mesh *mesh, const tetmc_slice_options *options,
                       tetmc_cut **cut, tetmc_error *err);

#endif
