/* A GPU's memory, and the order of its launches. */
#include "cuda/gpu.h"

#include "cuda/oct_launch.h"
#include "cuda/walk.h"
#include "transport/family.h"

#include <algorithm>
#include <cstdio>
#include <new>

#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        const cudaError_t check_error = (call);                                                              \
        if (check_error != cudaSuccess) return cudaGetErrorString(check_error);                              \
    } while (0)

namespace {

constexpr uint32_t MAX_COPIES = 32;

/* About 40 ms, which a GPU that also drives a display can spare. */
constexpr uint32_t LAUNCH_CYCLES = 1u << 26;

/* The last families of an aimed round are shared out anew after each of these. */
constexpr uint32_t SHARING_CYCLES = 1u << 21;

/* Lays arrays out in one allocation. The same code runs twice: to measure, and then to place and fill. */
struct Arena {
    char *base = nullptr;
    size_t used = 0;
    cudaStream_t stream = nullptr;
    cudaError_t error = cudaSuccess;

    template <class T> void reserve(T *&array, size_t count) {
        if (base) array = reinterpret_cast<T *>(base + used);
        used += (count * sizeof(T) + 255) / 256 * 256;
    }

    template <class T> void upload(const T *&array, size_t count) {
        if (base && count && error == cudaSuccess)
            error = cudaMemcpyAsync(base + used, array, count * sizeof(T), cudaMemcpyHostToDevice, stream);
        reserve(array, count);
    }

    template <class Layout> cudaError_t fill(cudaStream_t on, Layout lay_out) {
        stream = on;
        lay_out(*this);
        if ((error = cudaMalloc(&base, used)) == cudaSuccess) error = cudaMemsetAsync(base, 0, used, stream);
        used = 0;
        if (error == cudaSuccess) lay_out(*this);
        return error == cudaSuccess ? cudaStreamSynchronize(stream) : error;
    }

    cudaError_t release() {
        const cudaError_t freed = cudaFree(base);
        *this = Arena();
        return freed;
    }
};

__global__ void fold_copies(TallyView tally, uint64_t tets) {
    const StoreLayout maps = tally.layout.stores[STORE_MAPS];
    const uint64_t total = (uint64_t)maps.batches * maps.rows * tets;
    for (uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < total; i += gridDim.x * blockDim.x) {
        const uint64_t row = i / tets, tet = i % tets;
        uint64_t sum = 0;
        for (uint32_t copy = 0; copy < tally.copy_count; copy++) {
            uint64_t &cell = tally.copies[(row * tally.copy_count + copy) * tets + tet];
            sum += cell;
            cell = 0;
        }
        tally.stores[STORE_MAPS][row * maps.row_length + tally.layout.first[TALLY_FLUENCE] + tet] += sum;
    }
}

__global__ void find_large_cell(TallyView tally, int store, int64_t limit, uint32_t *found) {
    const uint64_t count = store_tier_length(&tally.layout.stores[store]);
    const uint64_t *cells = tally.stores[store] + blockIdx.y * count;
    if (blockIdx.y > 0 && !tally.lit_tiers[store][blockIdx.y]) return;
    for (uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        if (llabs((int64_t)cells[i]) >= limit) *found = 1;
}

} // namespace

struct Gpu {
    int index, processors;
    char name[256];
    cudaStream_t stream;
    int64_t *staging; /* Pinned. */
    Arena mesh_arena, job_arena;
    MeshView mesh;
    Launch launch, replay;
    OctView oct;
    GpuMarks *marks;

    cudaError_t read(void *to, const void *from, size_t bytes) const {
        const cudaError_t error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream);
        return error == cudaSuccess ? cudaStreamSynchronize(stream) : error;
    }
};

GpuCensus gpu_census(void) {
    GpuCensus census = {};
    int driver = 0;
    const cudaError_t error = cudaGetDeviceCount(&census.count);
    if (error == cudaSuccess && census.count) return census;
    cudaDriverGetVersion(&driver);
    census.count = 0;
    census.is_unusable = driver && error != cudaErrorNoDevice && error != cudaErrorStubLibrary;
    if (!driver)
        snprintf(census.fault, sizeof census.fault, "NVIDIA's driver is not installed");
    else if (error == cudaErrorInsufficientDriver)
        snprintf(census.fault, sizeof census.fault,
                 "the driver serves CUDA %d.%d, and this tetmc was built with CUDA %d", driver / 1000,
                 driver % 1000 / 10, CUDART_VERSION / 1000);
    else
        snprintf(census.fault, sizeof census.fault, "%s%s", cudaGetErrorString(error),
                 error == cudaErrorInitializationError
                     ? ", as in a process that was forked after CUDA had started"
                     : "");
    return census;
}

GpuFault gpu_open(int index, Gpu **opened) {
    Gpu *gpu = *opened = new (std::nothrow) Gpu();
    if (!gpu) return "the host ran out of memory";
    gpu->index = index;
    cudaDeviceProp properties;
    CHECK(cudaSetDevice(index));
    CHECK(cudaGetDeviceProperties(&properties, index));
    gpu->processors = properties.multiProcessorCount;
    std::copy_n(properties.name, sizeof gpu->name, gpu->name);
    CHECK(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    CHECK(cudaMallocHost(&gpu->staging, GPU_READ_CELLS * sizeof *gpu->staging));
    /* Loads the usual kernel now, which also shows whether this build has code for the card. */
    int slots = 0;
    CHECK(walk_slots_per_processor(0, &slots));
    return nullptr;
}

void gpu_close(Gpu *gpu) {
    if (!gpu) return;
    cudaSetDevice(gpu->index);
    gpu->job_arena.release();
    gpu->mesh_arena.release();
    cudaFreeHost(gpu->staging);
    if (gpu->stream) cudaStreamDestroy(gpu->stream);
    delete gpu;
}

const char *gpu_name(const Gpu *gpu) { return gpu->name; }

GpuFault gpu_release(Gpu *gpu, bool keep_mesh, double *free_bytes) {
    CHECK(cudaSetDevice(gpu->index));
    CHECK(gpu->job_arena.release());
    if (!keep_mesh) CHECK(gpu->mesh_arena.release());
    size_t available = 0, total = 0;
    CHECK(cudaMemGetInfo(&available, &total));
    *free_bytes = (double)available;
    return nullptr;
}

static void lay_out_mesh(Arena &arena, MeshView &mesh) {
    arena.upload(mesh.planes, mesh.tet_count);
    arena.upload(mesh.links, mesh.tet_count);
    arena.upload(mesh.regions, mesh.tet_count);
    arena.upload(mesh.triangles, mesh.triangle_count);
    arena.upload(mesh.sides, mesh.triangle_count);
    arena.upload(mesh.tet_tree.boxes, (size_t)2 << mesh.tet_tree.depth);
    arena.upload(mesh.triangle_tree.boxes, (size_t)2 << mesh.triangle_tree.depth);
}

/* What the photons and their replays each have their own of. */
static void lay_out_slots(Arena &arena, Launch &launch, size_t starts) {
    const size_t slots = launch.tally.slot_count;
    if (launch.scene.starts_alike) starts = launch.scene.walk_count;
    arena.reserve(launch.starts, starts);
    arena.reserve(launch.start_lights, launch.scene.features & FEATURE_POLARISED ? starts : 0);
    arena.reserve(launch.parked, slots);
    arena.reserve(launch.watched, slots);
    arena.reserve(launch.tally.families, slots * launch.tally.family_layout.slot_words);
    arena.reserve(launch.progress, 1);
}

static void lay_out_job(Arena &arena, Gpu *gpu, const GpuJob &job) {
    const SceneLengths &lengths = *job.lengths;
    const size_t record_capacity = job.record_capacity;
    Launch &launch = gpu->launch;
    SceneView &scene = launch.scene;
    arena.upload(scene.media, lengths.media);
    arena.upload(scene.amplitudes, lengths.amplitudes);
    arena.upload(scene.phase_strips, lengths.phase_strips);
    arena.upload(scene.phase_cells, lengths.phase_cells);
    arena.upload(scene.phase_cuts, lengths.phase_cells);
    arena.upload(scene.horizons, lengths.horizons);
    arena.upload(scene.targets.weights, lengths.targets);
    arena.upload(scene.listed, lengths.listed);
    arena.upload(scene.sources, (size_t)scene.walk_count * scene.source_count);
    arena.upload(scene.thresholds, lengths.thresholds);
    arena.upload(scene.detectors, lengths.detectors);
    arena.upload(scene.watch_starts, lengths.detectors ? scene.mesh.triangle_count + 1 : 0);
    arena.upload(scene.watchers, lengths.watchers);
    arena.upload(scene.frequencies, lengths.frequencies);
    arena.upload(scene.tips, lengths.tips);
    arena.upload(scene.lags, lengths.lags);
    arena.upload(scene.waves, scene.wave_count);
    arena.upload(scene.tet_optics, lengths.tet_optics);
    arena.upload(scene.dye.glows, scene.features & FEATURE_DYE ? scene.mesh.tet_count : 0);
    arena.upload(scene.dye.regions, scene.features & FEATURE_DYE ? scene.region_count : 0);

    OctView &oct = gpu->oct = *job.oct;
    arena.upload(oct.probes, oct.probe_count);
    arena.upload(oct.lines, oct.line_count);
    arena.upload(oct.media, (size_t)oct.probe_count * scene.region_count);
    arena.upload(oct.knots, oct.knot_count);
    arena.upload(oct.sources, (size_t)oct.line_count * scene.source_count);

    TallyView &tally = launch.tally;
    const StoreLayout *stores = tally.layout.stores;
    const size_t slots = tally.slot_count,
                 map_rows = (size_t)stores[STORE_MAPS].batches * stores[STORE_MAPS].rows;
    for (int store = 0; store < STORES; store++)
        arena.reserve(tally.stores[store], stores[store].tiers * store_tier_length(&stores[store]));
    arena.reserve(tally.copies, map_rows * tally.copy_count * scene.mesh.tet_count);
    arena.reserve(tally.totals, lengths.detectors ? slots * scene.region_count : 0);
    arena.reserve(tally.scores, scene.features & FEATURE_SCORES ? slots * scene.region_count : 0);
    arena.reserve(tally.dues, tally.layout.derivatives ? slots * DUES_PER_SLOT : 0);
    arena.reserve(tally.companion_weights, scene.features & FEATURE_COMPANIONS ? slots * MAX_COMPANIONS : 0);
    arena.reserve(tally.sites, scene.features & FEATURE_DYE ? slots : 0);
    arena.reserve(tally.records, record_capacity);
    arena.reserve(tally.record_visits, record_capacity * scene.region_count);
    arena.reserve(tally.record_lineages, record_capacity * tally.family_layout.lineage_bytes);
    arena.reserve(launch.room, 1);
    arena.reserve(launch.idle, slots);
    arena.reserve(gpu->marks, 1);
    if (arena.base) {
        tally.record_count = &launch.room->count;
        tally.loss = &gpu->marks->loss;
        for (int store = 0; store < STORES; store++) tally.lit_tiers[store] = gpu->marks->lit_tiers[store];
    }
    lay_out_slots(arena, launch, GPU_MAX_STARTS);
    if (!job.replays) return;
    gpu->replay = launch;
    gpu->replay.features |= FEATURE_REPLAY;
    if (tally.family_layout.slot_words)
        gpu->replay.tally.family_layout.slot_words = sizeof(Family) / sizeof(uint32_t);
    lay_out_slots(arena, gpu->replay, record_capacity);
}

GpuFault gpu_begin(Gpu *gpu, const GpuJob *job) {
    const SceneView *scene = job->scene;
    CHECK(cudaSetDevice(gpu->index));
    if (!gpu->mesh_arena.base) {
        gpu->mesh = scene->mesh;
        CHECK(gpu->mesh_arena.fill(gpu->stream, [&](Arena &arena) { lay_out_mesh(arena, gpu->mesh); }));
    }
    Launch &launch = gpu->launch = Launch();
    launch.scene = *scene;
    launch.scene.mesh = gpu->mesh;
    launch.features = scene->features;
    launch.record_capacity = job->record_capacity;
    launch.records_per_photon = job->records_per_photon;

    TallyView &tally = launch.tally;
    int slots = 0;
    CHECK(walk_slots_per_processor(scene->features, &slots));
    tally.layout = *job->layout;
    tally.family_layout = family_layout(scene, job->replays && scene->features & FEATURE_AIMED);
    const double affordable =
        job->family_bytes / (4.0 * tally.family_layout.slot_words * WALK_BLOCK_THREADS + 1);
    tally.slot_count =
        WALK_BLOCK_THREADS *
        (uint32_t)std::clamp(affordable, 1.0, (double)(slots / WALK_BLOCK_THREADS * gpu->processors));
    const StoreLayout &maps = tally.layout.stores[STORE_MAPS];
    const double copy_bytes = 8.0 * maps.batches * maps.rows * scene->mesh.tet_count;
    for (uint32_t copies = 2;
         tally_has_maps(&tally) && copies <= MAX_COPIES && copies * copy_bytes <= job->spare_bytes;
         copies *= 2)
        tally.copy_count = copies;
    CHECK(gpu->job_arena.fill(gpu->stream, [&](Arena &arena) { lay_out_job(arena, gpu, *job); }));
    return nullptr;
}

static GpuFault start_round(Gpu *gpu, Launch &launch, Round round, bool finish) {
    const bool starts_are_ready = launch.scene.starts_alike && launch.round.batches;
    launch.round = round;
    launch.tally.replayed = round.replayed;
    launch.finish = finish;
    CHECK(cudaSetDevice(gpu->index));
    if (!starts_are_ready) CHECK(walk_prepare_starts(launch, gpu->stream));
    CHECK(cudaMemsetAsync(launch.progress, 0, sizeof(Progress), gpu->stream));
    return nullptr;
}

GpuFault gpu_start_photons(Gpu *gpu, uint64_t first, uint32_t count, bool finish) {
    Launch &launch = gpu->launch;
    CHECK(cudaSetDevice(gpu->index));
    if (gpu->oct.line_count)
        CHECK(oct_launch(launch.scene, gpu->oct, launch.tally, first, count, gpu->stream));
    return start_round(gpu, launch, round_of_photons(&launch.scene, &launch.tally.layout, first, count),
                       finish);
}

GpuFault gpu_start_replay(Gpu *gpu, uint32_t count) {
    return start_round(gpu, gpu->replay,
                       round_of_records(gpu->launch.tally.records, gpu->launch.tally.record_lineages, count),
                       true);
}

GpuFault gpu_launch(Gpu *gpu, GpuWork work, bool cutting, GpuStep *step) {
    Launch &launch = work == GPU_REPLAY ? gpu->replay : gpu->launch;
    const bool shares = work == GPU_PHOTONS && launch.features & FEATURE_AIMED && launch.finish;
    launch.cycles = shares && !cutting ? SHARING_CYCLES : LAUNCH_CYCLES;
    launch.tally.stops_splitting = cutting;
    CHECK(walk_launch(launch, gpu->stream));
    if (cutting) CHECK(walk_cut_short(launch, gpu->stream));
    if (shares) CHECK(walk_share_copies(launch, gpu->stream));
    Progress *progress = reinterpret_cast<Progress *>(gpu->staging);
    RecordRoom *room = reinterpret_cast<RecordRoom *>(progress + 1);
    CHECK(cudaMemcpyAsync(room, launch.room, sizeof *room, cudaMemcpyDeviceToHost, gpu->stream));
    CHECK(gpu->read(progress, launch.progress, sizeof *progress));
    *step = GpuStep{!progress->out_of_time, work == GPU_PHOTONS && room->reserved > launch.record_capacity};
    if (!step->done)
        CHECK(cudaMemsetAsync(&launch.progress->out_of_time, 0,
                              sizeof(Progress) - offsetof(Progress, out_of_time), gpu->stream));
    return nullptr;
}

GpuFault gpu_take_records(Gpu *gpu, uint64_t *count) {
    CHECK(gpu->read(count, gpu->launch.tally.record_count, sizeof *count));
    CHECK(cudaMemsetAsync(gpu->launch.room, 0, sizeof(RecordRoom), gpu->stream));
    return nullptr;
}

GpuFault gpu_read_records(Gpu *gpu, uint64_t count, Record *records, RegionVisit *visits) {
    const Launch &launch = gpu->launch;
    CHECK(gpu->read(records, launch.tally.records, count * sizeof *records));
    CHECK(gpu->read(visits, launch.tally.record_visits, count * launch.scene.region_count * sizeof *visits));
    return nullptr;
}

GpuFault gpu_gather_cells(Gpu *gpu, int64_t limit, GpuMarks *marks) {
    const TallyView &tally = gpu->launch.tally;
    const int blocks = 8 * gpu->processors, threads = 256;
    uint32_t *found = &gpu->marks->large_cell;
    CHECK(cudaSetDevice(gpu->index));
    CHECK(cudaMemsetAsync(found, 0, sizeof *found, gpu->stream));
    if (tally.copy_count) fold_copies<<<blocks, threads, 0, gpu->stream>>>(tally, gpu->mesh.tet_count);
    for (int store = 0; store < STORES; store++)
        find_large_cell<<<dim3(blocks, tally.layout.stores[store].tiers), threads, 0, gpu->stream>>>(
            tally, store, limit, found);
    CHECK(cudaGetLastError());
    CHECK(gpu->read(marks, gpu->marks, sizeof *marks));
    return nullptr;
}

GpuFault gpu_read_cells(Gpu *gpu, StoreId store, uint64_t first, size_t count, const int64_t **cells) {
    uint64_t *source = gpu->launch.tally.stores[store] + first;
    CHECK(cudaSetDevice(gpu->index));
    CHECK(gpu->read(gpu->staging, source, count * sizeof *source));
    CHECK(cudaMemsetAsync(source, 0, count * sizeof *source, gpu->stream));
    *cells = gpu->staging;
    return nullptr;
}
