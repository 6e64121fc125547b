#include "tetmc_result.h"

#include "base/guest.h"
#include "base/memory.h"
#include "base/sized_options.h"
#include "mesh/mesh_arrays.h"
#include "result/result.h"
#include "run/job.h"

static tetmc_status take_options(const tetmc_simulate_options *given, tetmc_simulate_options *options,
                                 tetmc_error *err) {
    TRY(TAKE_OPTIONS(given, options, TETMC_SIMULATE_OPTIONS, err));
    if (!options->summary_only || !options->output) return TETMC_OK;
    return BAD_INPUT(err, NOWHERE, "drop one of them", "`summary_only` leaves nothing to write to `output`");
}

static tetmc_status hand_over(Result *made, tetmc_status status, tetmc_result **result) {
    if (status == TETMC_OK && result)
        *result = made;
    else
        tetmc_result_free(made);
    return status;
}

tetmc_status tetmc_engine_simulate(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                                   const tetmc_simulate_options *options, tetmc_result **result,
                                   tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, engine ? engine->choice.threads : 0);
    if (result) *result = NULL;
    REQUIRE_ARGUMENTS(err, engine, mesh, config);
    tetmc_simulate_options own;
    Result *made = NULL;

    TRY(take_options(options, &own, err));
    TRY(ALLOCATE(made, 1, err));
    const JobPlan plan = {.output = own.output,
                          .resume = own.resume,
                          .keeps_arrays = !own.summary_only,
                          .discards_stopped = own.discard_stopped && !own.output};
    return hand_over(made, job_run_config(engine, mesh, config, plan, made, err), result);
}

tetmc_status tetmc_result_load(const char *path, tetmc_result **result, tetmc_error *err) {
    GUEST_CALL(err);
    if (result) *result = NULL;
    REQUIRE_ARGUMENTS(err, path, result);
    Result *made = NULL;

    TRY(ALLOCATE(made, 1, err));
    const tetmc_status status = result_open_run(made, path, err);
    return hand_over(made, status == TETMC_OK ? result_publish(made, err) : status, result);
}

tetmc_status tetmc_result_save(const tetmc_result *result, const char *path, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, result, path);
    return result_save(result, (SavePlan){path, .with_views = true}, err);
}

tetmc_status tetmc_result_pack(const tetmc_result *result, void **bytes, size_t *size, tetmc_error *err) {
    GUEST_CALL(err);
    if (bytes) *bytes = NULL;
    REQUIRE_ARGUMENTS(err, result, bytes, size);
    return result_pack(result, bytes, size, err);
}

tetmc_status tetmc_result_unpack(const void *bytes, size_t size, tetmc_result **result, tetmc_error *err) {
    GUEST_CALL(err);
    if (result) *result = NULL;
    REQUIRE_ARGUMENTS(err, bytes, result);
    Result *made = NULL;

    TRY(ALLOCATE(made, 1, err));
    return hand_over(made, result_unpack(made, bytes, size, err), result);
}

void tetmc_result_free(tetmc_result *result) {
    if (result) result_release(result);
    free(result);
}

const tetmc_summary *tetmc_result_summary(const tetmc_result *result) {
    return result ? result->summary : NULL;
}

tetmc_status tetmc_result_config(const tetmc_result *result, tetmc_config **config, tetmc_error *err) {
    GUEST_CALL(err);
    if (config) *config = NULL;
    REQUIRE_ARGUMENTS(err, result, config);
    return result_config(result, config, err);
}

tetmc_status tetmc_result_mesh(const tetmc_result *result, tetmc_mesh **mesh, tetmc_error *err) {
    GUEST_CALL(err);
    if (mesh) *mesh = NULL;
    REQUIRE_ARGUMENTS(err, result, mesh);
    TRY(result_require_arrays(result, err));
    return mesh_from_array_set(&result->arrays, mesh, err);
}

size_t tetmc_result_attribute(const tetmc_result *result, const char *path, const char *name, double *values,
                              size_t room) {
    const Array *found = result && path && name ? arrays_attribute(&result->arrays, path, name) : NULL;
    if (!found || found->type != TETMC_FLOAT64) return 0;
    const size_t count = h5_element_count(found->shape);
    for (size_t i = 0; values && i < count && i < room; i++) values[i] = ((const double *)found->data)[i];
    return count;
}

const tetmc_array *tetmc_result_array(const tetmc_result *result, const char *name) {
    return result && name ? result_find(result, name) : NULL;
}

const tetmc_array *tetmc_result_array_at(const tetmc_result *result, size_t index) {
    return result && index < result->named_count ? &result->named[index] : NULL;
}

const char *tetmc_array_name(const tetmc_array *array) { return array ? array->name : NULL; }
const char *tetmc_array_units(const tetmc_array *array) { return array ? array->units : NULL; }
tetmc_type tetmc_array_type(const tetmc_array *array) { return array ? array->values->type : NO_ELEMENTS; }
int tetmc_array_rank(const tetmc_array *array) { return array ? array->shape.rank : 0; }

size_t tetmc_array_extent(const tetmc_array *array, int axis) {
    return array && axis >= 0 && axis < array->shape.rank ? array->shape.size[axis] : 0;
}

size_t tetmc_array_count(const tetmc_array *array) { return array ? h5_element_count(array->shape) : 0; }
const void *tetmc_array_values(const tetmc_array *array) { return array ? array->values->data : NULL; }

const void *tetmc_array_relative_errors(const tetmc_array *array) {
    return array && array->errors ? array->errors->data : NULL;
}
