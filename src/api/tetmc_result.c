#include "tetmc_result.h"

#include "base/guest.h"
#include "base/memory.h"
#include "result/result.h"
#include "run/job.h"

#include <string.h>

/* A caller built against another release has fewer members, which are 0, or more, which must be. */
static tetmc_status take_options(const tetmc_simulate_options *given, tetmc_simulate_options *options,
                                 tetmc_error *err) {
    *options = (tetmc_simulate_options){0};
    if (!given) return TETMC_OK;
    /* No release's struct has another size, which could end inside a pointer. */
    if (!given->size || given->size % _Alignof(tetmc_simulate_options) != 0 || given->size > 4096)
        return BAD_INPUT(err, NOWHERE, "start from TETMC_SIMULATE_OPTIONS", "the options' `size` is %zu",
                         given->size);
    for (size_t i = sizeof *options; i < given->size; i++)
        if (((const char *)given)[i])
            return BAD_INPUT(err, NOWHERE, "run the program with a newer libtetmc",
                             "an option is set that this release lacks");
    memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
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
    const JobPlan plan = {.output = own.output, .resume = own.resume, .keeps_arrays = !own.summary_only};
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
