/* A back end traces rounds of photons into a harvest. It holds memory and scheduling, and no physics. */
#ifndef TETMC_BACKEND_BACKEND_H
#define TETMC_BACKEND_BACKEND_H

#include "backend/crew.h"
#include "backend/devices.h"
#include "scene/scene.h"
#include "tally/harvest.h"

typedef struct Backend Backend;

struct Backend {
    const char *kind; /* "cpu" or "cuda" */
    char name[300];
    uint32_t first_round; /* Photons that are enough to fill it. */
    uint32_t round_limit; /* The most photon numbers in a round of the job that has begun. */

    Watch watch; /* Over `trace` and `finish`. */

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

/* Slow for a GPU, and safe to call from another thread than the one that will use it. */
tetmc_status backend_open(DeviceChoice choice, Backend **backend, PassedOver *passed_over, tetmc_error *err);

tetmc_status cpu_open(int threads, Backend **backend, tetmc_error *err);

/* For listed GPUs. If they fail to open for DEVICE_AUTO it succeeds, and leaves `backend` null. */
tetmc_status cuda_open(const DeviceChoice *choice, Backend **backend, PassedOver *passed_over,
                       tetmc_error *err);

/* Bytes that a job needs on each GPU, and without its mesh. */
double backend_gpu_bytes(const Scene *scene);
double backend_gpu_job_bytes(const Scene *scene);

/* How many records a GPU holds before they are taken. */
size_t backend_record_capacity(const Scene *scene);

/* The most photon numbers in a round whose tickets may be `most_tickets`. */
uint32_t backend_round_limit(const Scene *scene, uint64_t most_tickets);

/* What photons count for towards TALLY_CARRY_PHOTONS. In an aimed run each can have many copies in one tier.
 */
static inline uint64_t backend_load(const Scene *scene, uint64_t photons) {
    return scene->view.features & FEATURE_AIMED ? 16 * photons : photons;
}

#endif
