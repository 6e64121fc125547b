/* Choosing a back end, and the limits that both keep to. */
#include "backend/backend.h"

#include "base/memory.h"
#include "cuda/gpu.h"
#include "transport/start.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define RECORD_BUFFER_BYTES (256 * MEGABYTE)

/* The photons in flight on a large card. */
#define TYPICAL_GPU_SLOTS 2e5

static bool parse_gpu_list(const char *text, DeviceChoice *choice) {
    for (; isdigit((unsigned char)*text) && choice->gpu_count < MAX_GPUS; text++) {
        char *end = NULL;
        const long index = strtol(text, &end, 10);
        if (index > INT16_MAX) return false;
        choice->gpus[choice->gpu_count++] = (int)index;
        text = end;
        if (*text != ',') return *text == '\0';
    }
    return false;
}

tetmc_status device_choice_parse(const char *text, DeviceChoice *choice, tetmc_error *err) {
    static const char *const words[] = {[DEVICE_AUTO] = "auto",
                                        [DEVICE_CPU] = "cpu",
                                        [DEVICE_ONE_GPU] = "cuda",
                                        [DEVICE_ALL_GPUS] = "cuda:all"};
    for (size_t kind = 0; kind < COUNT_OF(words); kind++) {
        choice->kind = kind;
        if (words[kind] && strcasecmp(text, words[kind]) == 0) return TETMC_OK;
    }
    choice->kind = DEVICE_LISTED_GPUS;
    if (strncasecmp(text, "cuda:", strlen("cuda:")) == 0 && parse_gpu_list(text + strlen("cuda:"), choice))
        return TETMC_OK;
    return BAD_INPUT(err, NOWHERE, "use auto, cpu, cuda, cuda:all, or numbers as in cuda:0,1",
                     "`%s` is not a device", text);
}

tetmc_status backend_open(const DeviceChoice *choice, Backend **backend, tetmc_error *err) {
    *backend = NULL;
    if (choice->kind != DEVICE_CPU) TRY(cuda_open(choice, backend, err));
    return *backend ? TETMC_OK : cpu_open(choice->threads, backend, err);
}

static double record_bytes(const Scene *scene) {
    return scene->records_per_photon *
           (sizeof(Record) + sizeof(Start) + (double)scene->view.region_count * sizeof(RegionVisit));
}

uint32_t backend_round_limit(const Scene *scene, uint64_t most_tickets) {
    /* Each walk's tickets are rounded up to whole batches. */
    const uint32_t batches = scene->table.layout.stores[STORE_MAPS].batches;
    const uint64_t per_walk = most_tickets / scene->view.walk_count / batches * batches;
    double limit = fmin((double)per_walk, TALLY_CARRY_PHOTONS);
    if (scene->records_per_photon) limit = fmin(limit, RECORD_BUFFER_BYTES / record_bytes(scene));
    return (uint32_t)fmax(limit, 1);
}

double backend_gpu_job_bytes(const Scene *scene) {
    const SceneView *view = &scene->view;
    const StoreLayout *stores = scene->table.layout.stores;
    const double tally = store_bytes(&stores[STORE_SUMMARY]) + store_bytes(&stores[STORE_MAPS]);
    const double slot =
        sizeof(Photon) + MAX_COMPANIONS * sizeof(float) +
        (view->features & FEATURE_DETECTORS ? (double)view->region_count * sizeof(RegionVisit) : 0);
    const double tables =
        (double)scene->lengths.thresholds * sizeof(uint32_t) + (double)scene->lengths.media * sizeof(Medium);
    return tally + tables + TYPICAL_GPU_SLOTS * slot +
           (view->starts_alike ? 0 : (double)GPU_MAX_STARTS * sizeof(Start)) +
           (scene->records_per_photon ? RECORD_BUFFER_BYTES : 0);
}

double backend_gpu_bytes(const Scene *scene) {
    return backend_gpu_job_bytes(scene) + geometry_bytes(scene->geometry->mesh);
}
