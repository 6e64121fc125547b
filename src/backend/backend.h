/* A back end traces rounds of photons into a harvest. It holds memory and scheduling, and no physics. */
#ifndef TETMC_BACKEND_BACKEND_H
#define TETMC_BACKEND_BACKEND_H

#include "scene/scene.h"
#include "tally/harvest.h"

typedef struct Backend Backend;

struct Backend {
    const char *kind; /* "cpu" or "cuda" */
    char name[300];
    uint32_t first_round; /* Photons that are enough to fill it. */
    uint32_t round_limit; /* The most photon numbers in a round of the job that has begun. */

    /* The scene and the harvest are borrowed until the next job. */
    tetmc_status (*begin)(Backend *backend, const Scene *scene, Harvest *harvest, tetmc_error *err);
    /* May leave photons in flight, and sums outside the harvest. */
    tetmc_status (*trace)(Backend *backend, uint64_t first, uint32_t count, tetmc_error *err);
    /* Ends the photons in flight. */
    tetmc_status (*finish)(Backend *backend, tetmc_error *err);
    /* After `finish`: makes a store complete and carried. */
    tetmc_status (*collect)(Backend *backend, StoreId store, tetmc_error *err);
    void (*close)(Backend *backend);
};

enum { MAX_GPUS = 64 };

typedef struct {
    enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_ONE_GPU, DEVICE_LISTED_GPUS, DEVICE_ALL_GPUS } kind;
    int gpus[MAX_GPUS], gpu_count;
    int local_rank; /* Among MPI ranks on this host, which take one GPU each; -1 outside MPI. */
    int threads;
} DeviceChoice;

tetmc_status device_choice_parse(const char *text, DeviceChoice *choice, tetmc_error *err);

/* Slow for a GPU, and safe to call from another thread than the one that will use it. */
tetmc_status backend_open(const DeviceChoice *choice, Backend **backend, tetmc_error *err);

tetmc_status cpu_open(int threads, Backend **backend, tetmc_error *err);

/* With DEVICE_AUTO and no GPU it succeeds, and leaves `backend` null. */
tetmc_status cuda_open(const DeviceChoice *choice, Backend **backend, tetmc_error *err);

/* Bytes that a job needs on each GPU, and without its mesh. */
double backend_gpu_bytes(const Scene *scene);
double backend_gpu_job_bytes(const Scene *scene);

/* The most photon numbers in a round whose tickets may be `most_tickets`, and whose records fit their buffer.
 */
uint32_t backend_round_limit(const Scene *scene, uint64_t most_tickets);

#endif
