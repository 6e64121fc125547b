/* Every output is written under a temporary name and renamed, so a failure never harms an earlier file. */
#ifndef TETMC_BASE_STAGED_FILE_H
#define TETMC_BASE_STAGED_FILE_H

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* Exists and is empty after staged_file_begin; ends as `path` does. */
    bool holds_signal;        /* See size_limit.h. */
} StagedFile;

/* An unwritable place is bad input, and so is one of the inputs (input_files.h). */
tetmc_status staged_file_begin(StagedFile *file, const char *path, tetmc_error *err);

/* Renames the closed temporary file into place if `written` is TETMC_OK, else removes it and returns that. */
tetmc_status staged_file_end(StagedFile *file, tetmc_status written, tetmc_error *err);

/* Whether `path` could be written now; leaves nothing behind. */
tetmc_status staged_file_probe(const char *path, tetmc_error *err);

/* Stages and commits a file that is held in memory. */
tetmc_status staged_file_write(const char *path, const void *bytes, size_t size, tetmc_error *err);

/* For an output that grows for a long time: a file without a name beside `path`, which not even a kill leaves
 * behind; and then the staging and committing of all that it holds. The caller closes it. */
tetmc_status staged_file_open_spool(const char *path, FILE **spool, tetmc_error *err);
tetmc_status staged_file_write_spool(const char *path, FILE *spool, tetmc_error *err);

/* The error for a write to `path` that has failed with errno. */
tetmc_status staged_file_failure(const char *path, tetmc_error *err);

#endif
