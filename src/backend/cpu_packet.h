/* Traces packets of photons: their rare events, lane by lane, and the order of the passes. Each cpu_*.c
 * compiles this once, for its instruction set. */
#include "backend/cpu_dye.h"

/* A thread scatters again while this many lanes are ready to. */
enum { SCATTER_QUORUM = CPU_LANES / 2 };

/* Some tens of milliseconds, which few photons outlive. Once one has, the rest of the round gets less
 * patience. */
enum { PASSES_BETWEEN_LOOKS = 1 << 16 };

enum { TURNS_BETWEEN_SHARES = 8 };

static void launch_next(Walk walk, CpuWorker *worker, Photon *photon) {
    const CpuRound *shared = worker->shared;
    uint32_t index = 0;
    if (!cpu_take_ticket(worker, &index)) {
        photon->phase = PHASE_RETIRED;
        return;
    }
    const Ticket ticket = round_ticket(walk.scene, walk.features, &shared->round, index);
    if (!ticket.valid) return;
    Polarisation *light = walk.features & FEATURE_POLARISED ? &photon->polarisation : NULL;
    const Start start = walk.scene->starts_alike
                            ? shared->starts[ticket.walk]
                            : polarised_start(walk.scene, ticket.walk, ticket.number, light);
    if (light && walk.scene->starts_alike) *light = shared->start_lights[ticket.walk];
    photon_launch(walk, photon, ticket.number, start, index);
}

TETMC_HOT void lane_event(int32_t served, Walk walk, CpuWorker *worker, Packet *packet, int lane) {
    Photon photon = lane_photon(packet, lane);
    walk.features &= served;
    walk.slot += (uint32_t)lane;
    if (photon.phase != PHASE_ENDED) photon_event(walk, &photon);
    if (photon.phase == PHASE_LEAVE && !cpu_reserve_records(worker, worker->shared->records_per_photon))
        photon.phase = PHASE_ENDED;
    if (photon.phase == PHASE_LEAVE) photon_leave(walk, &photon, WHOLE_TREE);
    while (photon.phase == PHASE_ENDED && !photon_take_next(walk, &photon))
        launch_next(walk, worker, &photon);
    packet->retired |= (uint32_t)(photon.phase == PHASE_RETIRED) << lane;
    packet->tet[lane] = photon.tet; /* cross_pass loads its planes and links. */
    PHOTON_FLIGHT_FIELDS(STORE)
    PHOTON_EVENT_FIELDS(STORE)
}

/* These add nothing to a visit, and little to an event. */
enum { FEATURES_LIGHT = FEATURES_RARE | FEATURE_TWO_TERMS | FEATURE_TABLES };

/* These have passes of their own, which every walk but the plain one tests for. */
enum { FEATURES_APART = FEATURES_EXTRA | FEATURE_POLARISED };

#define EVENT_FUNCTION(name, served)                                                                         \
    static __attribute__((noinline, flatten)) void name(Walk walk, CpuWorker *worker, Packet *packet,        \
                                                        int lane) {                                          \
        lane_event(served, walk, worker, packet, lane);                                                      \
    }
EVENT_FUNCTION(plain_event, 0)
EVENT_FUNCTION(light_event, FEATURES_LIGHT)
EVENT_FUNCTION(aimed_event, FEATURES_LIGHT | FEATURE_AIMED)
EVENT_FUNCTION(scoring_event, FEATURES_LIGHT | FEATURE_SCORES | FEATURE_PER_TET)
EVENT_FUNCTION(any_event, ~FEATURE_POLARISED)
EVENT_FUNCTION(polarised_event, ~0)

typedef void EventFunction(Walk walk, CpuWorker *worker, Packet *packet, int lane);

TETMC_HOT EventFunction *event_function(int32_t served, int32_t features) {
    if (!served) return plain_event;
    if (features & FEATURE_POLARISED) return polarised_event;
    if (features & FEATURES_EXTRA)
        return walk_suits(FEATURES_LIGHT | FEATURE_SCORES | FEATURE_PER_TET, 0, features) ? scoring_event
                                                                                          : any_event;
    return served == FEATURES_LIGHT                     ? light_event
           : served == (FEATURES_LIGHT | FEATURE_AIMED) ? aimed_event
                                                        : any_event;
}

TETMC_HOT void event_pass(int32_t served, Walk walk, CpuWorker *worker, Packet *packet) {
    uint32_t waiting = lanes_above(packet->phase, PHASE_RESUME) & ~lanes_above(packet->phase, PHASE_ENDED);
    for (; waiting; waiting &= waiting - 1)
        event_function(served, walk.features)(walk, worker, packet, trailing_zeros(waiting));
}

/* Ends the photons that have been in their lanes since the last look, and returns whether there were any. */
static __attribute__((noinline)) bool cut_pass(Walk walk, Packet *packet) {
    bool any = false;
    for (int lane = 0; lane < CPU_LANES; lane++, walk.slot++) {
        Photon photon = lane_photon(packet, lane);
        if (packet->is_watched && packet->watched[lane] == photon_identity(walk.features, &photon) &&
            photon.phase < PHASE_ENDED) {
            photon_cut_short(walk, &photon);
            packet->phase[lane] = photon.phase;
            any = true;
        }
        packet->watched[lane] = photon_identity(walk.features, &photon);
    }
    packet->is_watched = true;
    return any;
}

/* A retired lane that is given copies takes them up as if its photon had just ended. */
static void share_pass(CpuWorker *worker, Packet *packets) {
    _Static_assert(CPU_PACKETS == 2 && CPU_LANES == 32, "a slot has a bit");
    for (uint64_t fed =
             cpu_share_copies(worker, (uint64_t)packets[1].retired << CPU_LANES | packets[0].retired);
         fed; fed &= fed - 1) {
        const int slot = __builtin_ctzll(fed), lane = slot % CPU_LANES;
        packets[slot / CPU_LANES].phase[lane] = PHASE_ENDED;
        packets[slot / CPU_LANES].retired &= ~(1u << lane);
    }
}

/* The packets take turns, so one's memory arrives while the other computes. `features` is a constant with all
 * that the job may have, but for the extra ones; it does have those that change the passes in vector lanes.
 */
TETMC_HOT void trace_packets(CpuWorker *worker, int32_t features) {
    const SceneView scene = *worker->shared->scene;
    Packet packets[CPU_PACKETS] = {0};
    for (int p = 0; p < CPU_PACKETS; p++)
        for (int lane = 0; lane < CPU_LANES; lane++) packets[p].phase[lane] = PHASE_ENDED;
    uint32_t turns = 0;
    int passes = 0, between_looks = PASSES_BETWEEN_LOOKS;
    for (bool busy = true; busy;) {
        const bool looking = passes >= between_looks && crew_is_cutting(worker->crew);
        passes = passes < between_looks ? passes + CPU_PACKETS : 0;
        busy = false;
        worker->tally.stops_splitting |= looking;
        if (features & FEATURE_AIMED && !(worker->shared->features & FEATURE_REPLAY) &&
            ++turns % TURNS_BETWEEN_SHARES == 0)
            share_pass(worker, packets);
        for (int p = 0; p < CPU_PACKETS; p++) {
            Packet *packet = &packets[p];
            if (packet->retired == UINT32_MAX) continue;
            busy = true;
            const Walk walk = {worker->shared->scene, &worker->tally,
                               worker->shared->features & (features ? features | FEATURES_APART : 0),
                               (uint32_t)p * CPU_LANES};
            if (tally_takes_visits(walk.tally, features)) deposit_pass(walk, packet);
            if (tally_takes_extras(walk.tally, walk.features)) extras_pass(walk, packet);
            if (looking && cut_pass(walk, packet)) between_looks = PASSES_BETWEEN_LOOKS / 16;
            event_pass(features, walk, worker, packet);
            cross_pass(&scene.mesh, packet);
            if (walk.features & FEATURE_PER_TET) optics_pass(walk.scene, packet);
            if (walk.features & FEATURE_DYE)
                dye_resume_pass(walk.scene, packet);
            else
                resume_pass(&scene, features, packet);
            for (int quorum = 1; lanes_scattering(packet) >= quorum; quorum = SCATTER_QUORUM, passes++)
                scatter_pass(&scene, features, packet);
            move_pass(&scene, features, packet);
            if (walk.features & FEATURE_PER_TET) track_pass(packet);
            if (walk.features & FEATURE_DYE) excite_pass(packet);
            if (watches_inside(walk.features)) lookout_pass(packet);
            prefetch_crossings(walk, packet);
        }
    }
}

/* A job takes the first of these that serves its features: WALK(name, serves). Aiming and the fine walk must
 * be on in a walk that serves them. Each is a function of its own, which compiles much sooner than all in
 * one. */
#define LANE_WALKS(WALK)                                                                                     \
    WALK(plain_walk, 0)                                                                                      \
    WALK(light_walk, FEATURES_LIGHT)                                                                         \
    WALK(light_aimed_walk, FEATURES_LIGHT | FEATURE_AIMED)                                                   \
    WALK(gridless_walk, FEATURES_OPTIONAL & ~FEATURE_GRID)                                                   \
    WALK(general_walk, FEATURES_OPTIONAL)                                                                    \
    WALK(aimed_walk, FEATURES_OPTIONAL | FEATURE_AIMED)                                                      \
    WALK(fine_walk, FEATURES_OPTIONAL | FEATURE_FINE)                                                        \
    WALK(fine_aimed_walk, FEATURES_OPTIONAL | FEATURE_FINE | FEATURE_AIMED)

#define DEFINE_WALK(name, serves)                                                                            \
    static __attribute__((noinline)) void name(CpuWorker *worker) { trace_packets(worker, serves); }
LANE_WALKS(DEFINE_WALK)

static void trace_tickets(CpuWorker *worker) {
#define TRY_WALK(name, serves)                                                                               \
    if (walk_suits((serves) ? (serves) | FEATURES_APART : 0, (serves) & (FEATURE_AIMED | FEATURE_FINE),      \
                   worker->shared->features)) {                                                              \
        name(worker);                                                                                        \
        return;                                                                                              \
    }
    LANE_WALKS(TRY_WALK)
}
