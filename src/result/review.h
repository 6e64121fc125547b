/* What a finished run must tell its user. */
#ifndef TETMC_RESULT_REVIEW_H
#define TETMC_RESULT_REVIEW_H

#include "result/summary.h"

/* Warns of photons that were lost or cut short, of detectors that saw too few, and of light too faint for the
 * arrays. Fails if over 1 photon in 10^6 is lost. */
tetmc_status outcome_review(const Outcome *outcome, const tetmc_summary *summary, const tetmc_log *log,
                            tetmc_error *err);

#endif
