/* The readings that a polarised run adds to each detector in the summary. */
#ifndef TETMC_RESULT_POLARISED_READINGS_H
#define TETMC_RESULT_POLARISED_READINGS_H

#include "tally/tally_table.h"

/* It is detectors.NAME.`group`.`name`, in W. */
typedef struct {
    const char *group;
    char name[4];
    const Tally *tally;
    uint64_t cell;
} PolarisedReading;

/* Lists a detector's, for index 0, 1, ... until it returns false. */
bool polarised_reading_at(const TallyTable *table, int detector, uint64_t index, PolarisedReading *reading);

#endif
