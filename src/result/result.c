#include "result/result.h"

#include "base/clock.h"
#include "base/input_files.h"
#include "base/memory.h"
#include "config/config.h"
#include "formats/array_file.h"
#include "formats/result_views.h"
#include "result/summary.h"

#include <stdio.h>
#include <string.h>

static const char *const summary_path = "/summary";

tetmc_status result_open(Result *result, const char *path, tetmc_error *err) {
    *result = (Result){0};
    const tetmc_status status = arrays_open(&result->arrays, path, err);
    char target[PATH_MAX];
    if (status == TETMC_OK || !result_view_target(path, target)) return status;
    return BAD_INPUT(err, IN_FILE(path), "give NAME.hdf itself, not the link to it for ParaView",
                     "this file only links into %s", target);
}

static tetmc_status read_summary(Result *result, tetmc_error *err) {
    const char *text = arrays_data(&result->arrays, summary_path, TETMC_TEXT, 1);
    TRY(arrays_status(&result->arrays, err));
    TRY(summary_parse(text, IN_FILE(result->arrays.file.file.path), &result->summary, err));
    arrays_remove(&result->arrays, summary_path);
    return TETMC_OK;
}

tetmc_status result_open_run(Result *result, const char *path, tetmc_error *err) {
    TRY(result_open(result, path, err));
    return read_summary(result, err);
}

tetmc_status result_unpack(Result *result, const void *bytes, size_t size, tetmc_error *err) {
    *result = (Result){0};
    TRY(arrays_open_image(&result->arrays, bytes, size, err));
    TRY(read_summary(result, err));
    return result_publish(result, err);
}

void result_release(Result *result) {
    for (size_t i = 0; i < result->named_count; i++) free(result->named[i].name);
    free(result->named);
    file_list_free(&result->inputs);
    arrays_free(&result->arrays);
    summary_free(result->summary);
    *result = (Result){0};
}

tetmc_summary *result_take_summary(Result *result) {
    tetmc_summary *summary = result->summary;
    result->summary = NULL;
    result_release(result);
    return summary;
}

tetmc_status result_require_arrays(const Result *result, tetmc_error *err) {
    if (arrays_find(&result->arrays, "/config")) return TETMC_OK;
    return BAD_INPUT(err, NOWHERE, "run it with its arrays, and in a team use that of rank 0",
                     "this result has only a summary");
}

static void write_summary(const Result *result, H5File *file) {
    char *text = summary_json(result->summary);
    if (h5_check(file, text != NULL, summary_path) && text) h5_write_text(file, summary_path, text);
    free(text);
}

tetmc_status result_pack(const Result *result, void **bytes, size_t *size, tetmc_error *err) {
    H5File file;
    TRY(arrays_begin_file(&result->arrays, &file, NULL, err));
    write_summary(result, &file);
    return h5_close_image(&file, bytes, size);
}

tetmc_status result_save(const Result *result, SavePlan plan, tetmc_error *err) {
    TRY(result_require_arrays(result, err));
    TRY(input_files_note_all(&result->inputs, err));
    if (plan.with_views) TRY(result_views_check(plan.path, arrays_find(&result->arrays, "/grid"), err));
    const double began = clock_seconds();
    H5File file;
    TRY(arrays_begin_file(&result->arrays, &file, plan.path, err));
    if (plan.timed) summary_add_write_seconds(result->summary, clock_seconds() - began);
    write_summary(result, &file);
    TRY(h5_close(&file));
    return plan.with_views ? result_views_write(&result->arrays, plan.path, err) : TETMC_OK;
}

static tetmc_status restore_table(ArraySet *arrays, const Array *input, const char *key, tetmc_config *config,
                                  tetmc_error *err) {
    H5Shape shape;
    double *values = arrays_convert(arrays, input->path, TETMC_FLOAT64, &shape);
    arrays_check(arrays, shape.rank == 2, input->path);
    tetmc_status status = arrays_status(arrays, err);
    if (status == TETMC_OK)
        status = config_set_table(config, key, (NumberTable){shape.size[0], shape.size[1], values}, err);
    free(values);
    return status;
}

tetmc_status result_config(const Result *result, tetmc_config **config, tetmc_error *err) {
    /* Everything is in memory, so reading changes only the status, and that of this copy. */
    ArraySet copy = result->arrays, *arrays = &copy;
    *config = NULL;
    TRY(result_require_arrays(result, err));
    const char *text = arrays_data(arrays, "/config", TETMC_TEXT, 1);
    TRY(arrays_status(arrays, err));
    tetmc_status status = config_parse(text, "the result's config", config, err);
    for (size_t i = 0; i < arrays->count && status == TETMC_OK; i++) {
        const char *key = array_name_in(arrays->arrays[i], "/inputs");
        if (key) status = restore_table(arrays, arrays->arrays[i], key, *config, err);
    }
    if (status == TETMC_OK) return TETMC_OK;
    config_free(*config);
    *config = NULL;
    return status;
}
