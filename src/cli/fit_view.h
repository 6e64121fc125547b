/* The report of a fit, for people. */
#ifndef TETMC_CLI_FIT_VIEW_H
#define TETMC_CLI_FIT_VIEW_H

#include "tetmc.h"

/* One line on the iteration that has just ended. */
void fit_view_print_iteration(const tetmc_summary *report);

tetmc_status fit_view_print(const tetmc_summary *report, tetmc_error *err);

#endif
