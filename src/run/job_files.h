/* The files that a run or a merge writes: the result, its views for ParaView and its checkpoint. */
#ifndef TETMC_RUN_JOB_FILES_H
#define TETMC_RUN_JOB_FILES_H

#include "config/settings.h"
#include "mesh/mesh.h"

/* Refuses, before any work, an `output` that cannot be written, or one of whose files is an input of the job.
 * With `resume`, the result and the checkpoint may then be read and still be replaced. */
tetmc_status job_files_claim(const Settings *settings, const Mesh *mesh, const char *output, bool resume,
                             tetmc_error *err);

/* The inputs of a job, for a result that may be saved in a later call. */
tetmc_status job_files_keep_inputs(const Settings *settings, const Mesh *mesh, FileList *kept,
                                   tetmc_error *err);

/* Only the test against the inputs that are noted so far, which creates no file. */
tetmc_status job_files_check(const Settings *settings, const char *output, tetmc_error *err);

/* job_files_claim for a merge of the results at `paths`, which may replace one of them: it holds them all. */
tetmc_status job_files_claim_merged(const char *const *paths, size_t count, const char *output,
                                    tetmc_error *err);

#endif
