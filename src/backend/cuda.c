/* The CUDA back end: shares each round evenly among its GPUs, which keep their own sums until collected. */
#include "backend/backend.h"

#include "base/memory.h"
#include "cuda/gpu.h"

#include <stdio.h>

#if TETMC_HAS_CUDA

/* Memory that may go to copies of the first gate. */
#define COPY_BYTES (600 * MEGABYTE)

/* Memory that may go to the waiting copies of an aimed run. */
#define FAMILY_BYTES (1500 * MEGABYTE)

typedef struct {
    Backend backend;
    Gpu *gpus[MAX_GPUS];
    int count;
    bool has_mesh, in_flight;
    uint64_t mesh_digest, photons_since_check;
    const Scene *scene;
    Harvest *harvest;
} Cuda;

static tetmc_status checked(GpuFault fault, tetmc_error *err) {
    if (!fault) return TETMC_OK;
    return FAILURE(err, NOWHERE, "check the GPU with nvidia-smi, or run with --device cpu", "CUDA failed: %s",
                   fault);
}

static tetmc_status begin(Backend *backend, const Scene *scene, Harvest *harvest, tetmc_error *err) {
    Cuda *cuda = (Cuda *)backend;
    TRY(device_require_own_cuda(err));
    const bool keep_mesh = cuda->has_mesh && cuda->mesh_digest == scene->geometry->mesh->digest;
    const uint32_t limit = backend_round_limit(scene, scene->view.starts_alike ? 1u << 30 : GPU_MAX_STARTS);
    const double need = keep_mesh ? backend_gpu_job_bytes(scene) : backend_gpu_bytes(scene);
    cuda->scene = scene;
    cuda->harvest = harvest;
    cuda->photons_since_check = 0;
    cuda->has_mesh = cuda->in_flight = false;
    backend->round_limit = (uint32_t)fmin((double)limit * cuda->count, TALLY_CARRY_PHOTONS);
    for (int i = 0; i < cuda->count; i++) {
        double available = 0;
        TRY(checked(gpu_release(cuda->gpus[i], keep_mesh, &available), err));
        if (need > available)
            return BAD_INPUT(err, IN_FILE(scene->settings->run.section.at.file),
                             harvest_remedy(&scene->table), "the job needs %s of GPU memory, and %s are free",
                             memory_size_text(need).text, memory_size_text(available).text);
        const GpuJob job = {.scene = &scene->view,
                            .lengths = &scene->lengths,
                            .oct = &scene->oct,
                            .layout = &scene->table.layout,
                            .record_capacity = backend_record_capacity(scene),
                            .records_per_photon = scene->records_per_photon,
                            .replays = scene->has_jacobians,
                            .spare_bytes = fmin(COPY_BYTES, (available - need) / 3),
                            .family_bytes = fmin(FAMILY_BYTES, (available - need) / 2)};
        TRY(checked(gpu_begin(cuda->gpus[i], &job), err));
    }
    cuda->has_mesh = true;
    cuda->mesh_digest = scene->geometry->mesh->digest;
    return TETMC_OK;
}

static tetmc_status take_store(Cuda *cuda, Gpu *gpu, StoreId id, const GpuMarks *marks, tetmc_error *err) {
    Store *store = &cuda->harvest->stores[id];
    const uint64_t length = store_tier_length(&store->layout);
    for (uint32_t tier = 0; tier < store->layout.tiers; tier++) {
        if (tier > 0 && !marks->lit_tiers[id][tier]) continue;
        store->lit[tier] = 1;
        for (uint64_t first = tier * length, end = first + length; first < end; first += GPU_READ_CELLS) {
            const size_t part = end - first < GPU_READ_CELLS ? end - first : GPU_READ_CELLS;
            const int64_t *cells = NULL;
            TRY(checked(gpu_read_cells(gpu, id, first, part, &cells), err));
            TRY(store_add(store, first, cells, part, err));
        }
    }
    return TETMC_OK;
}

/* Takes the store, if it is one, and all of a GPU's stores if any cell is due for a carry. */
static tetmc_status collect(Backend *backend, StoreId store, tetmc_error *err) {
    Cuda *cuda = (Cuda *)backend;
    cuda->photons_since_check = 0;
    for (int i = 0; i < cuda->count; i++) {
        GpuMarks marks;
        TRY(checked(gpu_gather_cells(cuda->gpus[i], TALLY_CARRY, &marks), err));
        harvest_add_loss(cuda->harvest, marks.loss);
        for (StoreId id = 0; id < STORES; id++)
            if (marks.large_cell || id == store) TRY(take_store(cuda, cuda->gpus[i], id, &marks, err));
    }
    return TETMC_OK;
}

static tetmc_status save_records(Cuda *cuda, Gpu *gpu, uint64_t count, tetmc_error *err) {
    Record *records = NULL;
    RegionVisit *visits = NULL;
    tetmc_status status = ALLOCATE(records, count, err);
    if (status == TETMC_OK) status = ALLOCATE(visits, count * cuda->scene->view.region_count, err);
    if (status == TETMC_OK) status = checked(gpu_read_records(gpu, count, records, visits), err);
    if (status == TETMC_OK) {
#pragma omp critical(tally_records)
        status = harvest_add_records(cuda->harvest, records, visits, count, err);
    }
    free(records);
    free(visits);
    return status;
}

/* A round, of which each GPU takes an even share. */
typedef struct {
    Cuda *cuda;
    uint64_t first, count;
    bool finishing;
    tetmc_status status;
    tetmc_error *err;
} SharedRound;

static tetmc_status take_records(Crew *crew, Cuda *cuda, Gpu *gpu, tetmc_error *err) {
    uint64_t records = 0;
    TRY(checked(gpu_take_records(gpu, &records), err));
    if (cuda->scene->saves_photons) TRY(save_records(cuda, gpu, records, err));
    if (!records || !cuda->scene->has_jacobians) return TETMC_OK;
    TRY(checked(gpu_start_replay(gpu, (uint32_t)records), err));
    for (GpuStep step = {0}; !step.done;)
        TRY(checked(gpu_launch(gpu, GPU_REPLAY, crew_is_cutting(crew), &step), err));
    return TETMC_OK;
}

static tetmc_status trace_share(Crew *crew, const SharedRound *round, uint64_t member, tetmc_error *err) {
    Cuda *cuda = round->cuda;
    Gpu *gpu = cuda->gpus[member];
    const uint64_t from = round->count * member / (uint64_t)cuda->count,
                   to = round->count * (member + 1) / (uint64_t)cuda->count;
    TRY(checked(gpu_start_photons(gpu, round->first + from, (uint32_t)(to - from), round->finishing), err));
    for (GpuStep step = {0}; !step.done;) {
        TRY(checked(gpu_launch(gpu, GPU_PHOTONS, crew_is_cutting(crew), &step), err));
        if (step.records_full || (step.done && round->finishing && cuda->scene->records_per_photon))
            TRY(take_records(crew, cuda, gpu, err));
    }
    return TETMC_OK;
}

static void work(Crew *crew, int member, void *user) {
    SharedRound *round = user;
    tetmc_error err;
    const tetmc_status status = trace_share(crew, round, (uint64_t)member, &err);
#pragma omp critical(round_status)
    if (status != TETMC_OK) {
        round->status = status;
        *round->err = err;
    }
}

static tetmc_status run_round(Cuda *cuda, uint64_t first, uint64_t count, bool finishing, tetmc_error *err) {
    SharedRound round = {cuda, first, count, finishing, TETMC_OK, err};
    cuda->in_flight = !finishing;
    crew_run(cuda->backend.watch, cuda->count, work, &round);
    return round.status;
}

static tetmc_status finish(Backend *backend, tetmc_error *err) {
    Cuda *cuda = (Cuda *)backend;
    return cuda->in_flight ? run_round(cuda, 0, 0, true, err) : TETMC_OK;
}

static tetmc_status trace(Backend *backend, uint64_t first, uint32_t count, tetmc_error *err) {
    Cuda *cuda = (Cuda *)backend;
    if (cuda->photons_since_check + backend_load(cuda->scene, count) > TALLY_CARRY_PHOTONS)
        TRY(collect(backend, STORES, err));
    cuda->photons_since_check += backend_load(cuda->scene, count);
    TRY(run_round(cuda, first, count, false, err));
    /* Large families can leave seconds of work in the slots, which would then delay any stop. */
    return cuda->scene->view.features & FEATURE_AIMED ? finish(backend, err) : TETMC_OK;
}

static void close_cuda(Backend *backend) {
    Cuda *cuda = (Cuda *)backend;
    for (int i = 0; i < cuda->count && device_require_own_cuda(NULL) == TETMC_OK; i++)
        gpu_close(cuda->gpus[i]);
    free(cuda);
}

tetmc_status cuda_open(const DeviceChoice *choice, Backend **backend, PassedOver *passed_over,
                       tetmc_error *err) {
    Cuda *cuda = NULL;
    TRY(ALLOCATE(cuda, 1, err));
    cuda->backend = (Backend){.kind = "cuda",
                              .first_round = (uint32_t)choice->gpu_count << 18,
                              .begin = begin,
                              .trace = trace,
                              .finish = finish,
                              .collect = collect,
                              .close = close_cuda};
    GpuFault fault = NULL;
    for (; !fault && cuda->count < choice->gpu_count; cuda->count++)
        fault = gpu_open(choice->gpus[cuda->count], &cuda->gpus[cuda->count]);
    if (fault) {
        close_cuda(&cuda->backend);
        return device_give_up(choice, fault, passed_over, err);
    }
    if (cuda->count == 1)
        snprintf(cuda->backend.name, sizeof cuda->backend.name, "%s", gpu_name(cuda->gpus[0]));
    else
        snprintf(cuda->backend.name, sizeof cuda->backend.name, "%d x %s", cuda->count,
                 gpu_name(cuda->gpus[0]));
    *backend = &cuda->backend;
    return TETMC_OK;
}

#endif
