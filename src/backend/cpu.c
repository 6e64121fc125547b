/* The CPU back end: OpenMP threads that add straight into the harvest. */
#include "backend/backend.h"

#include "backend/cpu_oct.h"
#include "backend/cpu_round.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#ifndef TETMC_WIDEST_CPU
#define TETMC_WIDEST_CPU "avx512"
#endif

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
    CpuWorker *workers;
    Start *starts;
    Polarisation *start_lights;
    uint64_t photons_since_carry;
} Cpu;

static void release_job(Cpu *cpu) {
    for (int i = 0; cpu->workers && i < cpu->threads; i++) {
        const TallyView *view = &cpu->workers[i].tally;
        void *const arrays[] = {view->totals,  view->scores,        view->companion_weights, view->families,
                                view->records, view->record_visits, view->record_lineages,   view->sites};
        for (size_t k = 0; k < COUNT_OF(arrays); k++) free(arrays[k]);
    }
    free(cpu->workers);
    free(cpu->starts);
    free(cpu->start_lights);
    cpu->workers = NULL;
    cpu->starts = NULL;
    cpu->start_lights = NULL;
}

static tetmc_status equip(const Cpu *cpu, CpuWorker *worker, tetmc_error *err) {
    const Scene *scene = cpu->scene;
    TallyView *view = &worker->tally;
    *view = (TallyView){.layout = scene->table.layout,
                        .loss = &cpu->harvest->loss,
                        .slot_count = CPU_SLOTS,
                        .family_layout = family_layout(
                            &scene->view, scene->has_jacobians && scene->view.features & FEATURE_AIMED),
                        .record_count = &worker->record_count};
    for (StoreId id = 0; id < STORES; id++) {
        view->stores[id] = (uint64_t *)cpu->harvest->stores[id].lows;
        view->lit_tiers[id] = cpu->harvest->stores[id].lit;
    }
    TRY(ALLOCATE(view->totals, CPU_SLOTS * scene->view.region_count, err));
    TRY(ALLOCATE(view->scores, CPU_SLOTS * scene->view.region_count, err));
    TRY(ALLOCATE(view->companion_weights, CPU_SLOTS * MAX_COMPANIONS, err));
    TRY(ALLOCATE(view->sites, CPU_SLOTS, err));
    return ALLOCATE(view->families, (size_t)CPU_SLOTS * view->family_layout.slot_words, err);
}

static tetmc_status begin(Backend *backend, const Scene *scene, Harvest *harvest, tetmc_error *err) {
    Cpu *cpu = (Cpu *)backend;
    release_job(cpu);
    cpu->scene = scene;
    cpu->harvest = harvest;
    cpu->photons_since_carry = 0;
    backend->round_limit = backend_round_limit(scene, scene->records_per_photon ? 1u << 18 : 1u << 30);
    cpu->workers = aligned_alloc(_Alignof(CpuWorker), (size_t)cpu->threads * sizeof(CpuWorker));
    if (!cpu->workers) return OUT_OF_MEMORY(err);
    memset(cpu->workers, 0, (size_t)cpu->threads * sizeof(CpuWorker));
    for (int i = 0; i < cpu->threads; i++) TRY(equip(cpu, &cpu->workers[i], err));
    TRY(ALLOCATE(cpu->starts, scene->view.walk_count, err));
    TRY(ALLOCATE(cpu->start_lights, scene->view.walk_count, err));
    const bool polarised = scene->view.features & FEATURE_POLARISED;
    for (uint32_t walk = 0; scene->view.starts_alike && walk < scene->view.walk_count; walk++)
        cpu->starts[walk] =
            polarised_start(&scene->view, walk, halves(0), polarised ? &cpu->start_lights[walk] : NULL);
    return TETMC_OK;
}

static void work(Crew *crew, int member, void *user) {
    const Cpu *cpu = user;
    CpuWorker *worker = &cpu->workers[member];
    CpuRound *round = worker->shared;
    const bool shares = round->features & FEATURE_AIMED && !(round->features & FEATURE_REPLAY);
    worker->crew = crew;
    worker->batch = (uint32_t)member * round->round.batches / (uint32_t)cpu->threads;
    worker->batches_emptied = 0;
    round->busy_workers++;
    do cpu->instructions.trace(worker);
    while (shares && cpu_wait_for_copies(worker));
}

static void run_round(Cpu *cpu, CpuRound *round) {
    round->workers = cpu->workers;
    round->worker_count = cpu->threads;
    round->scene = &cpu->scene->view;
    round->starts = cpu->starts;
    round->start_lights = cpu->start_lights;
    for (int i = 0; i < cpu->threads; i++) {
        cpu->workers[i].shared = round;
        cpu->workers[i].tally.replayed = round->round.replayed;
    }
    crew_run(cpu->backend.watch, cpu->threads, work, cpu);
}

/* Moves all threads' records to the first. */
static tetmc_status pool_records(const Cpu *cpu, tetmc_error *err) {
    CpuWorker *first = cpu->workers;
    const size_t regions = cpu->scene->view.region_count, lineage = first->tally.family_layout.lineage_bytes;
    for (CpuWorker *other = first + 1; other < first + cpu->threads; other++) {
        const size_t start = first->record_count, count = other->record_count;
        if (other->lacks_memory || !cpu_reserve_records(first, count)) return OUT_OF_MEMORY(err);
        if (!count) continue;
        memcpy(first->tally.records + start, other->tally.records, count * sizeof(Record));
        memcpy(first->tally.record_visits + start * regions, other->tally.record_visits,
               count * regions * sizeof(RegionVisit));
        memcpy(first->tally.record_lineages + start * lineage, other->tally.record_lineages, count * lineage);
        first->record_count += count;
        other->record_count = 0;
    }
    return first->lacks_memory ? OUT_OF_MEMORY(err) : TETMC_OK;
}

static tetmc_status collect(Backend *backend, StoreId store, tetmc_error *err) {
    return store_carry(&((Cpu *)backend)->harvest->stores[store], err);
}

static tetmc_status trace(Backend *backend, uint64_t first, uint32_t count, tetmc_error *err) {
    Cpu *cpu = (Cpu *)backend;
    const Scene *scene = cpu->scene;
    if (cpu->photons_since_carry + backend_load(scene, count) > TALLY_CARRY_PHOTONS) {
        for (StoreId store = 0; store < STORES; store++) TRY(collect(backend, store, err));
        cpu->photons_since_carry = 0;
    }
    cpu->photons_since_carry += backend_load(scene, count);
    CpuRound round = {.features = scene->view.features,
                      .records_per_photon = scene->records_per_photon,
                      .round = round_of_photons(&scene->view, &scene->table.layout, first, count)};
    run_round(cpu, &round);
    if (scene->oct.line_count)
        cpu_oct_trace(backend->watch, cpu->threads, cpu->instructions.trace != cpu_trace_portable, scene,
                      &cpu->workers->tally, first, count);
    TRY(pool_records(cpu, err));
    const TallyView *pooled = &cpu->workers->tally;
    const uint32_t records = (uint32_t)cpu->workers->record_count;
    cpu->workers->record_count = 0;
    if (records && scene->has_jacobians)
        run_round(cpu,
                  &(CpuRound){.features = scene->view.features | FEATURE_REPLAY,
                              .round = round_of_records(pooled->records, pooled->record_lineages, records)});
    return harvest_add_records(cpu->harvest, pooled->records, pooled->record_visits, records, err);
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
    const char *asked = getenv("TETMC_CPU"), *widest = asked && *asked ? asked : TETMC_WIDEST_CPU;
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (sets[i].available) *chosen = sets[i];
        if (strcmp(widest, sets[i].name) == 0) return TETMC_OK;
    }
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
