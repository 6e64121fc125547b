/* What a fit has found, as the JSON of docs/fitting.md. Each is null when out of memory. */
#ifndef TETMC_STUDY_FIT_REPORT_H
#define TETMC_STUDY_FIT_REPORT_H

#include "study/fit_search.h"

json_t *fit_report_create(const Search *search);

/* The table's keys at a point, by their headings. */
json_t *fit_report_keys(const FitTable *table, size_t point);

/* All that the user must be told about the values, as sentences. */
json_t *fit_report_warnings(const Search *search);

#endif
