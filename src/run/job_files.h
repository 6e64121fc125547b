/* The files that a run or a merge writes: the result, its views for ParaView and its checkpoint. */
#ifndef TETMC_RUN_JOB_FILES_H
#define TETMC_RUN_JOB_FILES_H

#include "config/settings.h"
#include "mesh/mesh.h"
#include "result/result.h"

/* Refuses, before any work, an `output` that cannot be written, or one of whose files is an input of the job.
 * With `resume`, the result and the checkpoint may then be read and still be replaced. */
tetmc_status job_files_claim(const Settings *settings, const Mesh *mesh, const char *output, bool resume,
                             tetmc_error *err);

/* The file that a run continues; null if it starts afresh. */
const char *job_files_to_resume(const char *output, const char *checkpoint, bool resume,
                                const tetmc_log *log);

/* Once the output is written: removes the checkpoint, which may be null, and publishes the result's arrays or
 * frees them. */
tetmc_status job_files_finish(const Settings *settings, const Mesh *mesh, const char *checkpoint,
                              bool keeps_arrays, Result *result, tetmc_error *err);

/* Only the test against the inputs that are noted so far, which creates no file. */
tetmc_status job_files_check(const Settings *settings, const char *output, tetmc_error *err);

/* job_files_claim for a merge of the results at `paths`, which may replace one of them: it holds them all. */
tetmc_status job_files_claim_merged(const char *const *paths, size_t count, const char *output,
                                    tetmc_error *err);

#endif
