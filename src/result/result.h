/* A result in memory: the summary, and the arrays of docs/result-file.md. */
#ifndef TETMC_RESULT_RESULT_H
#define TETMC_RESULT_RESULT_H

#include "base/file_list.h"
#include "formats/array_set.h"

/* An array as a program sees it. */
struct tetmc_array {
    char *name;
    const Array *values, *errors; /* The errors may be null. */
    const char *units;
    H5Shape shape;
};

/* A zeroed one is empty. */
typedef struct tetmc_result {
    ArraySet arrays;
    tetmc_summary *summary;
    tetmc_array *named; /* After result_publish. */
    size_t named_count;
    FileList inputs; /* Of its run, which saving it must not replace. */
} Result;

/* Opens the arrays of a result, or of a file made from one, to be read as they are needed. It must be
 * released after a failure too. */
tetmc_status result_open(Result *result, const char *path, tetmc_error *err);

/* The same, with the summary, which only a run's result has. */
tetmc_status result_open_run(Result *result, const char *path, tetmc_error *err);

void result_release(Result *result);

/* Releases all but the summary, which becomes the caller's. */
tetmc_summary *result_take_summary(Result *result);

/* Makes it independent of its file and of all that it borrows, and gives its arrays their names. */
tetmc_status result_publish(Result *result, tetmc_error *err);

/* By name or by path, in a published result; null if there is none. */
const tetmc_array *result_find(const Result *result, const char *name);

typedef struct {
    const char *path;
    bool with_views; /* The files through which ParaView opens the surface and the grid. */
    bool timed;      /* The summary's seconds get the time that the writing takes. */
} SavePlan;

tetmc_status result_save(const Result *result, SavePlan plan, tetmc_error *err);

/* As tetmc_result_pack and tetmc_result_unpack. The latter's result must be released after a failure too. */
tetmc_status result_pack(const Result *result, void **bytes, size_t *size, tetmc_error *err);
tetmc_status result_unpack(Result *result, const void *bytes, size_t size, tetmc_error *err);

/* Refuses one that has only a summary. */
tetmc_status result_require_arrays(const Result *result, tetmc_error *err);

/* The config that a published result was run with, and the tables that it holds. */
tetmc_status result_config(const Result *result, tetmc_config **config, tetmc_error *err);

static inline ArrayPath errors_path(const char *path) { return array_path("%s_rel_error", path); }

#endif
