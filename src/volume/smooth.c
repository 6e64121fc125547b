#include "volume/volume_tools.h"

#include "base/memory.h"
#include "volume/derived_file.h"
#include "volume/filter_device.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_DIFFUSION_PASSES = 6, MAX_PASSES = 1000, NOISE_SAMPLES = 1 << 18 };
static const double default_strength = 4.0;

typedef struct {
    const tetmc_smooth_options *options;
    const tetmc_log *log;
    VoxelSource source;
    FilterDevice device;
    VoxelMap map, regions;
    VoxelMap noise; /* Relative errors as read, then absolute ones. */
} Smoothing;

static tetmc_status check_options(const tetmc_smooth_options *options, tetmc_error *err) {
    if (options->passes < 0 || options->passes > MAX_PASSES)
        return BAD_INPUT(err, NOWHERE, "use fewer", "%d passes are outside 1..%d", options->passes,
                         MAX_PASSES);
    if (!(options->strength >= 0.0 && options->strength <= 1e6))
        return BAD_INPUT(err, NOWHERE, "use a positive number up to 1e6", "the strength is %g",
                         options->strength);
    if (!(options->noise >= 0.0 && options->noise <= FLT_MAX))
        return BAD_INPUT(err, NOWHERE, "use a positive number", "the noise is %g", options->noise);
    if (options->noise > 0.0 && options->errors)
        return BAD_INPUT(err, NOWHERE, "give one of them", "both a noise level and an error map are given");
    if (options->filter == TETMC_FILTER_BOX &&
        (options->strength > 0.0 || options->noise > 0.0 || options->errors || options->regions))
        return BAD_INPUT(err, NOWHERE, "leave them out, or use the diffusion filter",
                         "the box filter takes no strength, noise, errors or regions");
    return TETMC_OK;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* From the median difference of successive voxels, which edges hardly move. Pairs of zeros are background. */
static tetmc_status estimate_noise(const Volume *volume, double *noise, tetmc_error *err) {
    const size_t total = volume_sample_count(volume), stride = (total / NOISE_SAMPLES + 1) | 1;
    float *differences = NULL;
    TRY(ALLOCATE(differences, NOISE_SAMPLES + 1, err));
    size_t count = 0;
    for (size_t i = 1; i < total; i += stride) {
        const float difference = fabsf(volume->values[i] - volume->values[i - 1]);
        if (isfinite(difference) && (difference > 0.0f || volume->values[i] != 0.0f))
            differences[count++] = difference;
    }
    qsort(differences, count, sizeof *differences, compare_floats);
    const double median_over_sigma = 0.6745 * sqrt(2.0); /* For the difference of two normal variables. */
    *noise = differences[count / 2] / median_over_sigma;
    free(differences);
    return TETMC_OK;
}

static tetmc_status make_errors_absolute(Smoothing *work, tetmc_error *err) {
    const float *values = work->map.volume.values;
    float *noise = work->noise.volume.values;
    for (size_t i = 0, count = volume_sample_count(&work->map.volume); i < count; i++) {
        if (noise[i] < 0.0f)
            return BAD_INPUT(err, IN_FILE(work->options->errors ? work->options->errors : work->source.path),
                             "give a map of standard errors over magnitudes", "a relative error is %g",
                             noise[i]);
        noise[i] *= fabsf(values[i]);
        /* An error is unknown where too few photons gave an estimate; the voxel is then all noise. */
        if (!isfinite(noise[i])) noise[i] = isfinite(values[i]) ? fabsf(values[i]) : 0.0f;
    }
    return TETMC_OK;
}

static tetmc_status find_noise(Smoothing *work, tetmc_error *err) {
    double noise = work->options->noise;
    if (noise == 0.0) {
        TRY(voxel_map_read_errors(&work->source, work->options->errors, &work->map, &work->noise, err));
        if (work->noise.volume.values) return make_errors_absolute(work, err);
        TRY(estimate_noise(&work->map.volume, &noise, err));
        log_warn(
            work->log,
            "%s has no error map, so its noise is taken as %.3g in every voxel; --errors or --noise says "
            "otherwise",
            work->source.path, noise);
    }
    const size_t count = volume_sample_count(&work->map.volume);
    TRY(memory_require((double)count * sizeof(float), NOWHERE, "the filter", "crop or downsample the volume",
                       err));
    TRY(ALLOCATE(work->noise.volume.values, count, err));
    for (size_t i = 0; i < count; i++) work->noise.volume.values[i] = (float)noise;
    return TETMC_OK;
}

/* Diffuses alike in all directions, in mm. An axis that is one voxel long sets no pace. */
static DiffusionRule diffusion_rule(const Smoothing *work) {
    const Lattice *lattice = &work->map.volume.lattice;
    const double strength = work->options->strength;
    DiffusionRule rule = {.strength = (float)(strength > 0.0 ? strength : default_strength),
                          .outside = work->regions.outside};
    double finest = INFINITY;
    for (int k = 0; k < 3; k++)
        if (lattice->size[k] > 1) finest = fmin(finest, vector_length(lattice->step[k]));
    for (int k = 0; k < 3; k++)
        if (lattice->size[k] > 1)
            rule.rate[k] = (float)(DIFFUSION_RATE * pow(finest / vector_length(lattice->step[k]), 2));
    return rule;
}

static tetmc_status check_input(const Smoothing *work, tetmc_error *err) {
    const Volume *volume = &work->map.volume;
    const Location at = IN_FILE(work->source.path);
    const char *name = work->map.quantity.name;
    if (volume->labels || strcmp(name, "region") == 0 || volume_name_ends_in(name, "_rel_error"))
        return BAD_INPUT(err, at, "choose a tally, such as fluence", "'%s' cannot be smoothed", name);
    if (work->options->filter != TETMC_FILTER_BOX) return TETMC_OK;
    for (size_t i = 0, count = volume_sample_count(volume); i < count; i++)
        if (!(fabsf(volume->values[i]) <= FLT_MAX / 32))
            return BAD_INPUT(err, at, "use the diffusion filter, which leaves such voxels alone",
                             "a voxel holds %g, which the box filter would spread", volume->values[i]);
    return TETMC_OK;
}

static void mark_as_smoothed(MapQuantity *quantity, const FilterJob *job) {
    const size_t name_length = strlen(quantity->name), length = strlen(quantity->smoothing);
    if (!length) snprintf(quantity->name + name_length, sizeof quantity->name - name_length, "_smoothed");
    char *end = quantity->smoothing + length;
    const size_t room = sizeof quantity->smoothing - length;
    if (job->noise)
        snprintf(end, room, "%sdiffusion %g x%d", length ? ", " : "", job->rule.strength, job->passes);
    else
        snprintf(end, room, "%sbox x%d", length ? ", " : "", job->passes);
}

static tetmc_status smooth(Smoothing *work, const char *output, tetmc_error *err) {
    const tetmc_smooth_options *options = work->options;
    const bool box = options->filter == TETMC_FILTER_BOX;
    TRY(voxel_map_read(&work->source, options->array, &work->map, err));
    TRY(check_input(work, err));
    TRY(voxel_map_read_regions(&work->source, options->regions, &work->map, &work->regions, err));
    if (!box) TRY(find_noise(work, err));

    const Volume *volume = &work->map.volume;
    const int32_t *size = volume->lattice.size;
    const int default_passes = box ? 1 : DEFAULT_DIFFUSION_PASSES;
    const FilterJob job = {.shape = {{size[0], size[1], size[2]}, size[0]},
                           .frame_count = (size_t)volume->frame_count,
                           .passes = options->passes ? options->passes : default_passes,
                           .values = volume->values,
                           .noise = work->noise.volume.values,
                           .labels = work->regions.volume.labels,
                           .rule = diffusion_rule(work)};
    TRY(filter_device_run(&work->device, &job, err));
    mark_as_smoothed(&work->map.quantity, &job);
    return derived_is_hdf5(output)
               ? derived_write_grid(output, &work->source, &work->map, &work->regions, err)
               : voxel_map_write_nifti(&work->map, output, err);
}

tetmc_status volume_smooth(const char *input, const tetmc_smooth_options *options, const char *output,
                           const tetmc_log *log, const char **device_used, tetmc_error *err) {
    TRY(check_options(options, err));
    const char *const inputs[] = {input, options->errors, options->regions};
    TRY(derived_check_output(output, inputs, COUNT_OF(inputs), err));
    Smoothing work = {.options = options, .log = log};
    TRY(filter_device_choose(&work.device, options->device, options->threads, log, err));
    TRY(voxel_source_open(&work.source, input, NULL, err));
    const tetmc_status status = voxel_source_close(&work.source, smooth(&work, output, err));
    if (device_used) *device_used = work.device.on_gpu ? "cuda" : "cpu";
    voxel_map_free(&work.map);
    voxel_map_free(&work.regions);
    voxel_map_free(&work.noise);
    return status;
}
