/* The devices that a user can ask for, and whether the GPUs among them can be had. */
#ifndef TETMC_BACKEND_DEVICES_H
#define TETMC_BACKEND_DEVICES_H

#include "base/error.h"

#include <stdbool.h>

enum { MAX_GPUS = 64, MAX_THREADS = 4096 };

typedef struct {
    enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_ONE_GPU, DEVICE_LISTED_GPUS, DEVICE_ALL_GPUS } kind;
    int gpus[MAX_GPUS], gpu_count;
    int local_rank; /* Among MPI ranks on this host, which take one GPU each; -1 outside MPI. */
    int threads;
} DeviceChoice;

/* A null `text` is "auto", and 0 threads are as many as OpenMP would use. */
tetmc_status device_choice_parse(const char *text, int threads, DeviceChoice *choice, tetmc_error *err);

/* Why `auto` left a GPU of this machine unused; empty if it did not. */
typedef struct {
    char reason[256];
} PassedOver;

/* Starts CUDA, unless the choice is the CPU, and lists the GPUs to use. `auto` may get none. */
tetmc_status device_list_gpus(DeviceChoice *choice, PassedOver *passed_over, tetmc_error *err);

/* For a GPU that was listed and then failed to open: a failure, unless the choice is `auto`. */
tetmc_status device_give_up(const DeviceChoice *choice, const char *fault, PassedOver *passed_over,
                            tetmc_error *err);

void device_warn(const PassedOver *passed_over, const tetmc_log *log);

/* Fails in a process that was forked after CUDA had started, where no call of CUDA works. */
tetmc_status device_require_own_cuda(tetmc_error *err);

#endif
