/* What a result says of an OCT detector besides its tallies' arrays. */
#ifndef TETMC_RESULT_OCT_FINDINGS_H
#define TETMC_RESULT_OCT_FINDINGS_H

#include "result/summary.h"

/* The curves whose sums are readings of the summary. */
typedef struct {
    const char *name;
    DetectorTally id;
} OctPart;

enum { OCT_PARTS = 3 };
extern const OctPart oct_parts[OCT_PARTS];

/* Completes the summary's object of such a detector, or drops it when out of memory. */
void oct_summarise(const Outcome *outcome, const Settings *settings, Rows rows, int detector, json_t **json);

/* The lines' positions and the axes of the B-scans. */
void oct_add_scan(const DetectorSettings *given, const DetectorPlace *place, ArraySet *set);

/* The worst of the detectors' median relative errors: over the pixels of a B-scan, and else over the bins of
 * the A-scan. `maps` has the B-scans already, or is null. */
tetmc_status oct_precision(const Outcome *outcome, ArraySet *maps, double *reached, tetmc_error *err);

#endif
