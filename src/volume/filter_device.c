#include "volume/filter_device.h"

#include "backend/devices.h"
#include "base/memory.h"
#include "cuda/filter_launch.h"

#include <string.h>

/* ---- The CPU ---- */

static void box_row(const FilterShape *shape, const float *from, int y, int z, float *restrict sums) {
    const int width = shape->size[0];
    const float *before = from + filter_row(shape, filter_clamp(y - 1, shape->size[1]), z);
    const float *after = from + filter_row(shape, filter_clamp(y + 1, shape->size[1]), z);
    const float *here = from + filter_row(shape, y, z);
    float left = box_sum(before[0], here[0], after[0]), middle = left;
    for (int x = 0; x < width; x++) {
        const float right = x + 1 < width ? box_sum(before[x + 1], here[x + 1], after[x + 1]) : middle;
        sums[x] = box_sum(left, middle, right);
        left = middle;
        middle = right;
    }
}

static void box_pass(const FilterShape *shape, float *values, float *sums, int threads) {
    const int height = shape->size[1], depth = shape->size[2];
#pragma omp parallel for collapse(2) num_threads(threads)
    for (int z = 0; z < depth; z++)
        for (int y = 0; y < height; y++) box_row(shape, values, y, z, sums + filter_row(shape, y, z));
#pragma omp parallel for collapse(2) num_threads(threads)
    for (int z = 0; z < depth; z++)
        for (int y = 0; y < height; y++) {
            const size_t row = filter_row(shape, y, z);
            const float *below = sums + filter_row(shape, y, filter_clamp(z - 1, depth));
            const float *above = sums + filter_row(shape, y, filter_clamp(z + 1, depth));
            for (int x = 0; x < shape->size[0]; x++)
                values[row + x] = box_mean(below[x], sums[row + x], above[x]);
        }
}

static void diffusion_pass(const FilterJob *job, DiffusionState from, DiffusionState to, int threads) {
    const int32_t *size = job->shape.size;
#pragma omp parallel for collapse(2) num_threads(threads)
    for (int z = 0; z < size[2]; z++)
        for (int y = 0; y < size[1]; y++)
            for (int x = 0; x < size[0]; x++)
                diffusion_step(&job->shape, &job->rule, job->labels, from, to, (const int[3]){x, y, z});
}

static void diffuse(const FilterJob *job, DiffusionState frame, DiffusionState spare, size_t count,
                    int threads) {
    for (int pass = 0; pass < job->passes; pass++)
        diffusion_pass(job, pass % 2 ? spare : frame, pass % 2 ? frame : spare, threads);
    if (job->passes % 2) memcpy(frame.values, spare.values, count * sizeof(float));
}

static tetmc_status run_on_cpu(const FilterJob *job, int threads, tetmc_error *err) {
    const size_t count = filter_row(&job->shape, 0, job->shape.size[2]), spare_count = job->noise ? 2 : 1;
    TRY(memory_require((double)(spare_count * count * sizeof(float)), NOWHERE, "the filter",
                       "crop or downsample the volume", err));
    float *spare = NULL;
    TRY(ALLOCATE(spare, spare_count * count, err));
    for (size_t start = 0; start < job->frame_count * count; start += count) {
        if (job->noise)
            diffuse(job, (DiffusionState){job->values + start, job->noise + start},
                    (DiffusionState){spare, spare + count}, count, threads);
        else
            for (int pass = 0; pass < job->passes; pass++)
                box_pass(&job->shape, job->values + start, spare, threads);
    }
    free(spare);
    return TETMC_OK;
}

/* ---- Choosing ---- */

tetmc_status filter_device_choose(FilterDevice *device, const char *name, int threads, const tetmc_log *log,
                                  tetmc_error *err) {
    DeviceChoice choice;
    PassedOver passed_over = {0};
    TRY(device_choice_parse(name, threads, &choice, err));
    *device = (FilterDevice){.automatic = choice.kind == DEVICE_AUTO, .threads = choice.threads};
    TRY(device_list_gpus(&choice, &passed_over, err));
#if TETMC_HAS_CUDA
    const char *fault = choice.gpu_count ? cuda_filter_select(choice.gpus[0], &device->gpu_bytes) : NULL;
    device->on_gpu = choice.gpu_count && !fault;
    if (fault) TRY(device_give_up(&choice, fault, &passed_over, err));
#endif
    device_warn(&passed_over, log);
    return TETMC_OK;
}

tetmc_status filter_device_run(FilterDevice *device, const FilterJob *job, tetmc_error *err) {
#if TETMC_HAS_CUDA
    const size_t needed = cuda_filter_bytes(job) + (size_t)(16 * MEGABYTE);
    if (device->on_gpu && needed <= device->gpu_bytes) {
        const char *failure = cuda_filter_run(job);
        return failure ? FAILURE(err, NOWHERE, "try --device cpu", "the GPU failed: %s", failure) : TETMC_OK;
    }
    if (device->on_gpu && !device->automatic)
        return BAD_INPUT(err, NOWHERE, "use --device cpu, or crop the volume",
                         "the filter needs %s of GPU memory, and %s are free",
                         memory_size_text((double)needed).text,
                         memory_size_text((double)device->gpu_bytes).text);
#endif
    device->on_gpu = false;
    return run_on_cpu(job, device->threads, err);
}
