#include "backend/cpu_round.h"

#include "base/memory.h"

#include <sched.h>

bool cpu_reserve_records(CpuWorker *worker, uint64_t more) {
    TallyView *tally = &worker->tally;
    if (worker->record_count + more <= worker->record_capacity) return true;
    const uint64_t capacity = 2 * (worker->record_count + more);
    worker->lacks_memory =
        worker->lacks_memory || !memory_resize((void *)&tally->records, capacity, sizeof(Record)) ||
        !memory_resize((void *)&tally->record_visits, capacity * worker->shared->scene->region_count,
                       sizeof(RegionVisit)) ||
        !memory_resize((void *)&tally->record_lineages, capacity * tally->family_layout.lineage_bytes, 1);
    if (!worker->lacks_memory) worker->record_capacity = capacity;
    return !worker->lacks_memory;
}

/* Takes a level from each of the giver's slots in turn, and returns the taker's slots that got one. */
static uint64_t give_copies(const CpuWorker *giver, uint64_t giving, const CpuWorker *taker,
                            uint64_t taking) {
    _Static_assert(CPU_SLOTS == 64, "a slot has a bit");
    uint64_t fed = 0;
    for (uint32_t slot = 0; giving && taking; slot = (slot + 1) % CPU_SLOTS) {
        Family *family = family_of_slot(&giver->tally, slot);
        if (!family_has_waiting(family)) giving &= ~((uint64_t)1 << slot);
        if (!(giving >> slot & 1)) continue;
        family_give(&giver->tally.family_layout, family,
                    family_of_slot(&taker->tally, (uint32_t)__builtin_ctzll(taking)));
        fed |= taking & -taking;
        taking &= taking - 1;
    }
    return fed;
}

enum { NOT_HUNGRY, HUNGRY, BEING_FED };

uint64_t cpu_share_copies(CpuWorker *worker, uint64_t idle) {
    CpuRound *round = worker->shared;
    if (idle) return give_copies(worker, ~idle, worker, idle);
    for (CpuWorker *other = round->workers; other < round->workers + round->worker_count; other++) {
        int expected = HUNGRY;
        if (other->hunger != HUNGRY || !atomic_compare_exchange_strong(&other->hunger, &expected, BEING_FED))
            continue;
        const bool fed = give_copies(worker, UINT64_MAX, other, UINT32_MAX) != 0;
        round->busy_workers += fed;
        other->hunger = fed ? NOT_HUNGRY : HUNGRY;
        break;
    }
    return 0;
}

bool cpu_wait_for_copies(CpuWorker *worker) {
    worker->hunger = HUNGRY;
    worker->shared->busy_workers--;

    while (worker->shared->busy_workers > 0 && worker->hunger != NOT_HUNGRY) {
        crew_is_cutting(worker->crew);
        sched_yield();
    }
    int expected = HUNGRY;
    while (!atomic_compare_exchange_strong(&worker->hunger, &expected, NOT_HUNGRY) && expected != NOT_HUNGRY)
        expected = HUNGRY;
    return expected == NOT_HUNGRY;
}
