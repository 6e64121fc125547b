/* Joins independent runs: their summary cells add exactly, and their maps are pooled by photons. */
#ifndef TETMC_RUN_MERGE_H
#define TETMC_RUN_MERGE_H

#include "base/error.h"
#include "tetmc_run.h"

/* As tetmc_result_merge. */
tetmc_status merge_files(const char *const *paths, size_t count, const char *output, const tetmc_log *log,
                         tetmc_summary **summary, tetmc_error *err);

#endif
