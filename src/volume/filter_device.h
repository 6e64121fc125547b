/* Runs a smoothing job on the CPU's threads or on a GPU. */
#ifndef TETMC_VOLUME_FILTER_DEVICE_H
#define TETMC_VOLUME_FILTER_DEVICE_H

#include "base/error.h"
#include "filter/filter.h"

typedef struct {
    bool on_gpu;
    bool automatic; /* The CPU takes a job that the GPU has no room for. */
    size_t gpu_bytes;
    int threads;
} FilterDevice;

/* Of several GPUs it takes the first. */
tetmc_status filter_device_choose(FilterDevice *device, const char *name, int threads, const tetmc_log *log,
                                  tetmc_error *err);

tetmc_status filter_device_run(FilterDevice *device, const FilterJob *job, tetmc_error *err);

#endif
