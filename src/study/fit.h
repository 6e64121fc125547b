/* A fit from its input to its report and its files. The parts, from the bottom up:
 *   fit_keys, fit_table          what is varied, and the data as text
 *   fit_kinds, fit_curves, fit_data   each datum as a weighted sum of a run's readings
 *   fit_runs, fit_model          the runs, and from them the data's model to first order
 *   fit_step, fit_errors         the least-squares step, and the uncertainties
 *   fit_search, fit_report       the iterations, and what is said of them */
#ifndef TETMC_STUDY_FIT_H
#define TETMC_STUDY_FIT_H

#include "tetmc_fit.h"

/* As tetmc_engine_fit. */
tetmc_status fit_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                     const tetmc_fit_options *options, tetmc_summary **report, tetmc_config **fitted,
                     tetmc_error *err);

#endif
