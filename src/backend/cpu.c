/* The CPU back end: OpenMP threads that add straight into the harvest. */
#include "backend/backend.h"

#include "backend/cpu_round.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    bool available;
    void (*trace)(CpuWorker *worker);
} InstructionSet;

typedef struct {
    Backend backend;
    int threads;
    InstructionSet instructions;
    const Scene *scene;
    Harvest *harvest;
    TallyView view; /* Its slots are those of all threads. */
    Start *starts;
    CpuRound *round; /* While one runs. */
    uint64_t record_count, photons_since_carry;
} Cpu;

static void release_job(Cpu *cpu) {
    free(cpu->starts);
    free(cpu->view.totals);
    free(cpu->view.companion_weights);
    free(cpu->view.records);
    free(cpu->view.record_visits);
    cpu->starts = NULL;
    cpu->view = (TallyView){0};
}

static tetmc_status begin(Backend *backend, const Scene *scene, Harvest *harvest, tetmc_error *err) {
    Cpu *cpu = (Cpu *)backend;
    release_job(cpu);
    cpu->scene = scene;
    cpu->harvest = harvest;
    cpu->record_count = cpu->photons_since_carry = 0;
    backend->round_limit = backend_round_limit(scene, scene->records_per_photon ? 1u << 18 : 1u << 30);
    TallyView *view = &cpu->view;
    *view = (TallyView){.layout = scene->table.layout,
                        .loss = &harvest->loss,
                        .slot_count = CPU_SLOTS,
                        .record_count = &cpu->record_count};
    for (StoreId id = 0; id < STORES; id++) {
        view->stores[id] = (uint64_t *)harvest->stores[id].lows;
        view->lit_tiers[id] = harvest->stores[id].lit;
    }
    const size_t slots = (size_t)cpu->threads * CPU_SLOTS, regions = scene->view.region_count;
    const size_t records = (size_t)backend->round_limit * scene->records_per_photon;
    TRY(ALLOCATE(view->totals, slots * regions, err));
    TRY(ALLOCATE(view->companion_weights, slots * MAX_COMPANIONS, err));
    TRY(ALLOCATE(view->records, records, err));
    TRY(ALLOCATE(view->record_visits, records * regions, err));
    TRY(ALLOCATE(cpu->starts, scene->view.walk_count, err));
    for (uint32_t walk = 0; scene->view.starts_alike && walk < scene->view.walk_count; walk++)
        cpu->starts[walk] = start_of_photon(&scene->view, walk, halves(0));
    return TETMC_OK;
}

static void work(Crew *crew, int member, void *user) {
    Cpu *cpu = user;
    const size_t first_slot = (size_t)member * CPU_SLOTS;
    CpuWorker worker = {.shared = cpu->round,
                        .crew = crew,
                        .tally = cpu->view,
                        .batch = (uint32_t)member * cpu->round->round.batches / (uint32_t)cpu->threads};
    worker.tally.totals += first_slot * cpu->scene->view.region_count;
    worker.tally.companion_weights += first_slot * MAX_COMPANIONS;
    cpu->instructions.trace(&worker);
}

static void run_round(Cpu *cpu, Round round, int32_t features) {
    CpuRound shared = {
        .scene = &cpu->scene->view, .features = features, .round = round, .starts = cpu->starts};
    cpu->round = &shared;
    crew_run(cpu->backend.watch, cpu->threads, work, cpu);
    cpu->round = NULL;
}

static tetmc_status collect(Backend *backend, StoreId store, tetmc_error *err) {
    return store_carry(&((Cpu *)backend)->harvest->stores[store], err);
}

static tetmc_status trace(Backend *backend, uint64_t first, uint32_t count, tetmc_error *err) {
    Cpu *cpu = (Cpu *)backend;
    const Scene *scene = cpu->scene;
    if (cpu->photons_since_carry + count > TALLY_CARRY_PHOTONS) {
        for (StoreId store = 0; store < STORES; store++) TRY(collect(backend, store, err));
        cpu->photons_since_carry = 0;
    }
    cpu->photons_since_carry += count;
    run_round(cpu, round_of_photons(&scene->view, &scene->table.layout, first, count), scene->view.features);
    const uint32_t records = (uint32_t)cpu->record_count;
    cpu->record_count = 0;
    if (records && scene->has_jacobians)
        run_round(cpu, round_of_records(cpu->view.records, records), scene->view.features | FEATURE_REPLAY);
    return harvest_add_records(cpu->harvest, cpu->view.records, cpu->view.record_visits, records, err);
}

/* A round leaves no photon in flight. */
static tetmc_status finish(Backend *backend, tetmc_error *err) {
    (void)backend, (void)err;
    return TETMC_OK;
}

static void close_cpu(Backend *backend) {
    release_job((Cpu *)backend);
    free(backend);
}

/* The widest that the processor has, and no wider than the environment's TETMC_CPU. */
static tetmc_status choose_instructions(InstructionSet *chosen, tetmc_error *err) {
    const InstructionSet sets[] = {
        {"portable", true, cpu_trace_portable},
#ifdef __x86_64__
        {"avx2",
         __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi"),
         cpu_trace_avx2},
        {"avx512",
         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512bw"),
         cpu_trace_avx512},
#else
        {"avx2", false, NULL},
        {"avx512", false, NULL},
#endif
    };
    const char *widest = getenv("TETMC_CPU");
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (sets[i].available) *chosen = sets[i];
        if (widest && strcmp(widest, sets[i].name) == 0) return TETMC_OK;
    }
    if (!widest || !*widest) return TETMC_OK;
    return BAD_INPUT(err, NOWHERE, "use portable, avx2 or avx512", "TETMC_CPU=%s is not an instruction set",
                     widest);
}

tetmc_status cpu_open(int threads, Backend **backend, tetmc_error *err) {
    InstructionSet instructions = {0};
    TRY(choose_instructions(&instructions, err));
    Cpu *cpu = NULL;
    TRY(ALLOCATE(cpu, 1, err));
    *cpu = (Cpu){.backend = {.kind = "cpu",
                             .first_round = (uint32_t)threads * CPU_SLOTS * 8,
                             .begin = begin,
                             .trace = trace,
                             .finish = finish,
                             .collect = collect,
                             .close = close_cpu},
                 .threads = threads,
                 .instructions = instructions};
    snprintf(cpu->backend.name, sizeof cpu->backend.name, "%d thread%s, %s", threads, threads == 1 ? "" : "s",
             instructions.name);
    *backend = &cpu->backend;
    return TETMC_OK;
}
