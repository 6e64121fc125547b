/* A round as the CPU's threads share it. */
#ifndef TETMC_BACKEND_CPU_ROUND_H
#define TETMC_BACKEND_CPU_ROUND_H

#include "backend/crew.h"
#include "transport/family.h"
#include "transport/round.h"
#include "transport/start.h"

enum { CPU_LANES = 32, CPU_PACKETS = 2, CPU_SLOTS = CPU_LANES * CPU_PACKETS };

typedef struct CpuWorker CpuWorker;

typedef struct {
    CpuWorker *workers;
    int worker_count;
    atomic_int busy_workers;
    const SceneView *scene;
    uint32_t records_per_photon;
    int32_t features;
    Round round;
    const Start *starts;              /* One for each walk, if the starts are alike. */
    const Polarisation *start_lights; /* Likewise. */
    struct {
        _Alignas(64) uint64_t taken;
    } batches[SUMMARY_BATCHES];
} CpuRound;

/* A thread's part, which lasts as long as the job. Its tally has its own slots and records. */
struct CpuWorker {
    _Alignas(64) CpuRound *shared;
    Crew *crew;
    TallyView tally;
    uint32_t batch, batches_emptied;
    uint64_t record_count, record_capacity;
    bool lacks_memory;
    atomic_int hunger;
};

/* Makes room for so many more records. Without the memory it returns false, and the round must fail. */
bool cpu_reserve_records(CpuWorker *worker, uint64_t more);

/* Gives waiting copies to the worker's slots that have a bit in `idle`, or else to a thread that has run out
 * of work. Returns the slots that got some. */
uint64_t cpu_share_copies(CpuWorker *worker, uint64_t idle);

/* For a thread that has run out of work: returns true once another has given it some, and false when none has
 * any. */
bool cpu_wait_for_copies(CpuWorker *worker);

/* Threads start in different batches and stay there while tickets last, so they seldom share a cell. */
static inline bool cpu_take_ticket(CpuWorker *worker, uint32_t *index) {
    const Round *round = &worker->shared->round;
    for (; worker->batches_emptied < round->batches; worker->batches_emptied++) {
        const uint32_t batch = (worker->batch + worker->batches_emptied) % round->batches;
        const uint64_t taken = shared_add(&worker->shared->batches[batch].taken, 1);
        *index = batch * round->per_batch + (uint32_t)taken;
        if (taken < round->per_batch) return true;
    }
    return false;
}

/* Each traces photons until the round has none left. The last two give the same bits. */
void cpu_trace_portable(CpuWorker *worker);
void cpu_trace_avx2(CpuWorker *worker);
void cpu_trace_avx512(CpuWorker *worker);

#endif
