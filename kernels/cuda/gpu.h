/* One GPU, as C sees it. Each call returns null, or CUDA's description of what failed. */
#ifndef TETMC_CUDA_GPU_H
#define TETMC_CUDA_GPU_H

#include "transport/oct_view.h"
#include "transport/round.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Gpu Gpu;
typedef const char *GpuFault;

/* The most tickets in a round whose photons do not start alike. */
enum { GPU_MAX_STARTS = 1 << 21 };

/* The most cells in one gpu_read_cells. */
enum { GPU_READ_CELLS = 1 << 21 };

typedef struct {
    int count;
    bool is_unusable; /* With none: the machine has a driver, and something else is in the way. */
    char fault[200];  /* With none: why. */
} GpuCensus;

GpuCensus gpu_census(void);
GpuFault gpu_open(int index, Gpu **gpu);
void gpu_close(Gpu *gpu);
const char *gpu_name(const Gpu *gpu);

/* Drops the last job, and the mesh too unless `keep_mesh`; `free_bytes` gets the memory that is then free. */
GpuFault gpu_release(Gpu *gpu, bool keep_mesh, double *free_bytes);

typedef struct {
    const SceneView *scene;
    const SceneLengths *lengths;
    const OctView *oct;
    const TallyLayout *layout;
    size_t record_capacity;
    uint32_t records_per_photon; /* The most that one exit can leave. */
    bool replays;
    double spare_bytes;  /* For copies of the hot cells. */
    double family_bytes; /* For the slots' waiting copies; there are fewer slots if they need more. */
} GpuJob;

/* Uploads a job, and its mesh unless that was kept. */
GpuFault gpu_begin(Gpu *gpu, const GpuJob *job);

/* The photons' round goes on from where it was after a replay. */
typedef enum { GPU_PHOTONS, GPU_REPLAY } GpuWork;

/* A round is done when all its photons are launched, or with `finish` when none is left in flight. */
GpuFault gpu_start_photons(Gpu *gpu, uint64_t first, uint32_t count, bool finish);
GpuFault gpu_start_replay(Gpu *gpu, uint32_t count);

typedef struct {
    bool done;
    bool records_full; /* Photons wait until the records are taken. */
} GpuStep;

/* Works on a round for some tens of milliseconds. With `cutting`, it splits no photon, and then ends those
 * that have been in flight since the last such call. */
GpuFault gpu_launch(Gpu *gpu, GpuWork work, bool cutting, GpuStep *step);

/* The records stay until the next launch of photons, which starts with none. */
GpuFault gpu_take_records(Gpu *gpu, uint64_t *count);
GpuFault gpu_read_records(Gpu *gpu, uint64_t count, Record *records, RegionVisit *visits);

typedef struct {
    Loss loss;
    uint32_t lit_tiers[STORES][MAX_TIERS];
    uint32_t large_cell; /* Some cell's magnitude has reached the limit. */
} GpuMarks;

/* Folds the copies into their cells. */
GpuFault gpu_gather_cells(Gpu *gpu, int64_t limit, GpuMarks *marks);

/* Takes gathered cells, leaving zeros. `cells` is valid until the next call. */
GpuFault gpu_read_cells(Gpu *gpu, StoreId store, uint64_t first, size_t count, const int64_t **cells);

#ifdef __cplusplus
}
#endif

#endif
