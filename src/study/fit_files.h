/* What is made from the report of a fit: the fitted config, and tables. */
#ifndef TETMC_STUDY_FIT_FILES_H
#define TETMC_STUDY_FIT_FILES_H

#include "study/fit_runs.h"

/* The config with the report's values. Where it is incomplete without the data's keys, it gets those of the
 * first row. */
tetmc_status fit_files_config(const FitRuns *runs, const json_t *report, tetmc_config **config,
                              tetmc_error *err);

/* Before the first run: whether the options' files can be written. */
tetmc_status fit_files_probe(const tetmc_fit_options *options, tetmc_error *err);

tetmc_status fit_files_write(const FitRuns *runs, const tetmc_fit_options *options, const json_t *report,
                             tetmc_error *err);

#endif
