/* Choosing a back end, and the limits that both keep to. */
#include "backend/backend.h"

#include "base/memory.h"
#include "cuda/gpu.h"
#include "transport/start.h"

#define RECORD_BUFFER_BYTES (256 * MEGABYTE)

/* The photons in flight on a large card. */
#define TYPICAL_GPU_SLOTS 2e5

tetmc_status backend_open(DeviceChoice choice, Backend **backend, PassedOver *passed_over, tetmc_error *err) {
    *backend = NULL;
    TRY(device_list_gpus(&choice, passed_over, err));
#if TETMC_HAS_CUDA
    if (choice.gpu_count) TRY(cuda_open(&choice, backend, passed_over, err));
#endif
    return *backend ? TETMC_OK : cpu_open(choice.threads, backend, err);
}

static double start_bytes(const Scene *scene) {
    return sizeof(Start) + (scene->view.features & FEATURE_POLARISED ? sizeof(Polarisation) : 0);
}

size_t backend_record_capacity(const Scene *scene) {
    const double lineage = scene->has_jacobians && scene->view.features & FEATURE_AIMED ? MAX_LINEAGE : 0;
    const double bytes = sizeof(Record) + start_bytes(scene) + lineage +
                         (double)scene->view.region_count * sizeof(RegionVisit);
    return scene->records_per_photon ? (size_t)fmax(scene->records_per_photon, RECORD_BUFFER_BYTES / bytes)
                                     : 0;
}

uint32_t backend_round_limit(const Scene *scene, uint64_t most_tickets) {
    /* Each walk's tickets are rounded up to whole batches. */
    const uint32_t batches = scene->table.layout.stores[STORE_MAPS].batches;
    const uint64_t per_walk = most_tickets / scene->view.walk_count / batches * batches;
    const double limit = fmin((double)per_walk, TALLY_CARRY_PHOTONS);
    return (uint32_t)fmax(limit, 1);
}

double backend_gpu_job_bytes(const Scene *scene) {
    const SceneView *view = &scene->view;
    const StoreLayout *stores = scene->table.layout.stores;
    const double tally = store_bytes(&stores[STORE_SUMMARY]) + store_bytes(&stores[STORE_MAPS]);
    const double slot =
        (scene->has_jacobians ? 2 : 1) * sizeof(Photon) + MAX_COMPANIONS * sizeof(float) +
        (view->features & FEATURE_DYE ? sizeof(Sites) : 0) +
        (view->features & FEATURE_DETECTORS ? (double)view->region_count * sizeof(RegionTotal) : 0) +
        (view->features & FEATURE_SCORES
             ? (double)view->region_count * sizeof(RegionScores) + DUES_PER_SLOT * sizeof(Due)
             : 0);
    const double tables =
        (view->features & FEATURE_DYE ? (double)view->mesh.tet_count * sizeof(float) : 0) +
        (double)(scene->lengths.thresholds + scene->lengths.targets + scene->lengths.horizons) *
            sizeof(uint32_t) +
        (double)scene->lengths.phase_strips * sizeof(PhaseStrip) +
        (double)scene->lengths.amplitudes * sizeof(Amplitudes) +
        (double)scene->lengths.phase_cells * (sizeof(PhaseCell) + sizeof(float)) +
        (double)scene->lengths.tet_optics * sizeof(TetOptics) + (double)scene->lengths.media * sizeof(Medium);
    return tally + tables + TYPICAL_GPU_SLOTS * slot +
           (view->starts_alike ? 0 : (double)GPU_MAX_STARTS * start_bytes(scene)) +
           (scene->records_per_photon ? RECORD_BUFFER_BYTES : 0);
}

double backend_gpu_bytes(const Scene *scene) {
    return backend_gpu_job_bytes(scene) + geometry_bytes(scene->geometry->mesh);
}
