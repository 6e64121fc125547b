/* The result file of docs/result-file.md. */
#ifndef TETMC_RESULT_RESULT_H
#define TETMC_RESULT_RESULT_H

#include "result/summary.h"

typedef struct {
    const char *path;
    bool keeps_batches; /* Those of the maps. */
    bool with_views;    /* The files through which ParaView opens the surface and the grid. */
} ResultPlan;

/* The time that it takes is added to that of `facts` in the summary, which the caller frees. */
tetmc_status result_write(const Outcome *outcome, ResultPlan plan, RunFacts facts, tetmc_summary **summary,
                          tetmc_error *err);

#endif
