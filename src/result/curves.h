/* The arrays of the summary's store: a detector's time of flight, rings and correlation. */
#ifndef TETMC_RESULT_CURVES_H
#define TETMC_RESULT_CURVES_H

#include "result/dual.h"

/* A bin in the curve's unit, in the reader's first spare. */
Dual curve_read(const DualReader *reader, const Tally *curve, uint64_t bin);

/* All of them, in double, with their derivatives and the edges of their bins. Failures stick to the set. */
void curves_add(const Outcome *outcome, ArraySet *set);

#endif
