/* A round as the CPU's threads share it. */
#ifndef TETMC_BACKEND_CPU_ROUND_H
#define TETMC_BACKEND_CPU_ROUND_H

#include "backend/crew.h"
#include "transport/round.h"
#include "transport/start.h"

enum { CPU_LANES = 32, CPU_PACKETS = 2, CPU_SLOTS = CPU_LANES * CPU_PACKETS };

typedef struct {
    const SceneView *scene;
    int32_t features;
    Round round;
    const Start *starts; /* One for each walk, if the starts are alike. */
    struct {
        _Alignas(64) uint64_t taken;
    } batches[SUMMARY_BATCHES];
} CpuRound;

typedef struct {
    CpuRound *shared;
    Crew *crew;
    TallyView tally; /* With the thread's own slots. */
    uint32_t batch, batches_emptied;
} CpuWorker;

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
