/* Traces packets of photons in vector lanes. Each cpu_*.c compiles this once, for its instruction set.
 *
 * A packet stores its photons member by member. A pass copies each lane into a Photon, runs the physics on it
 * and keeps the result where the lane was in that phase; the compiler turns the loop into vector code and
 * drops the members that the phase leaves alone. Tallies and rare events go lane by lane. */
#include "backend/cpu_lanes.h"
#include "transport/events.h"

/* A thread scatters again while this many lanes are ready to. */
enum { SCATTER_QUORUM = CPU_LANES / 2 };

/* Some tens of milliseconds, which few photons outlive. Once one has, the rest of the round gets less
 * patience. */
enum { PASSES_BETWEEN_LOOKS = 1 << 16 };

enum { TURNS_BETWEEN_SHARES = 8 };

#define DECLARE_PART(type, name, member) type name[CPU_LANES];
#define DECLARE(type, name, features) PARTS_##type(DECLARE_PART, name, name)

typedef struct __attribute__((aligned(64))) {
    PHOTON_FIELDS(DECLARE)
    /* The last move's deposits, which wait for their cells to reach the cache. The tet is -1 for none. */
    float deposit_track[CPU_LANES], deposit_path[CPU_LANES];
    int32_t deposit_tet[CPU_LANES], deposit_voxel[CPU_LANES];
    uint32_t depositing;         /* A bit for each lane. */
    uint32_t retired;            /* Likewise. */
    uint32_t watched[CPU_LANES]; /* While photons are being cut short: the photon that each lane had at the
                                    last look. */
    bool is_watched;
} Packet;

#define LOAD_PART(type, name, member) photon.member = packet->name[lane];
#define STORE_PART(type, name, member) packet->name[lane] = photon.member;
/* By bits, as a conditional would become a masked store, which is slow on AMD's processors. */
#define STORE_PART_IF_CHOSEN(type, name, member)                                                             \
    {                                                                                                        \
        union {                                                                                              \
            type value;                                                                                      \
            uint32_t bits;                                                                                   \
        } kept = {packet->name[lane]}, changed = {photon.member};                                            \
        kept.bits ^= (kept.bits ^ changed.bits) & -(uint32_t)chosen;                                         \
        packet->name[lane] = kept.value;                                                                     \
    }

#define LOAD(type, name, features) PARTS_##type(LOAD_PART, name, name)
#define STORE(type, name, needs)                                                                             \
    if (!(needs) || served & (needs)) {                                                                      \
        PARTS_##type(STORE_PART, name, name)                                                                 \
    }
#define STORE_IF_CHOSEN(type, name, features) PARTS_##type(STORE_PART_IF_CHOSEN, name, name)

TETMC_HOT Photon lane_photon(const Packet *packet, int lane) {
    Photon photon;
    PHOTON_FIELDS(LOAD)
    return photon;
}

TETMC_HOT int lanes_scattering(const Packet *packet) {
    _Static_assert(PHASE_SCATTER == 0, "no phase is below it");
    return CPU_LANES - __builtin_popcount(lanes_above(packet->phase, PHASE_SCATTER));
}

/* A loop of its own, so that one scattering loop serves every phase function. */
TETMC_HOT void formula_cosines(int32_t features, const Packet *restrict packet,
                               const uint32_t *restrict words, float *restrict cosines) {
    for (int lane = 0; lane < CPU_LANES; lane++) {
        const Photon photon = lane_photon(packet, lane);
        cosines[lane] = photon_formula_cosine(features, &photon, words[lane]);
    }
}

/* What photon_scatter_twice does for a table. Lanes without one keep the cosine that they have. */
TETMC_HOT void table_cosines(const SceneView *restrict scene, const Packet *restrict packet,
                             const uint32_t *restrict words, float *restrict cosines) {
    _Alignas(64) int32_t indices[CPU_LANES], signs[CPU_LANES];
    _Alignas(64) float bases[CPU_LANES], slopes[CPU_LANES];
#pragma GCC unroll 1
    for (int lane = 0; lane < CPU_LANES; lane++)
        indices[lane] = (int32_t)strip_index(packet->table[lane], words[lane]);
    lanes_gather_pairs(scene->phase_strips, indices, bases, slopes);
#pragma GCC unroll 1
    for (int lane = 0; lane < CPU_LANES; lane++) {
        const uint32_t tabled =
            float_to_bits(strip_cosine((PhaseStrip){bases[lane], slopes[lane]}, words[lane]));
        const uint32_t kept = float_to_bits(cosines[lane]);
        cosines[lane] = float_from_bits(kept ^ ((kept ^ tabled) & -(uint32_t)(packet->table[lane] != 0)));
        signs[lane] = (int32_t)(float_to_bits(slopes[lane]) & -(uint32_t)(packet->table[lane] != 0));
    }
    for (uint32_t lanes = ~lanes_above(signs, -1); lanes; lanes &= lanes - 1) {
        const int lane = trailing_zeros(lanes);
        cosines[lane] = rest_cosine(scene, scene->phase_strips[indices[lane]], words[lane]);
    }
}

/* The phase functions are the job's own, and the other features are the walk's. */
TETMC_HOT void scatter_pass(const SceneView *restrict scene, int32_t features, Packet *restrict packet) {
    _Alignas(64) uint32_t words[4][CPU_LANES];
    _Alignas(64) float cosines[CPU_LANES];
    lanes_draw(&scene->key, packet->number_low, packet->number_high, packet->stream, packet->draw, words);
#pragma GCC unroll 1
    for (int lane = 0; lane < CPU_LANES; lane++) packet->draw[lane] += packet->phase[lane] == PHASE_SCATTER;
#pragma GCC unroll 1
    for (int half = 0; half < 4; half += 2) {
        if (scene->features & features & FEATURE_TWO_TERMS)
            formula_cosines(FEATURE_TWO_TERMS, packet, words[half + 1], cosines);
        else
            formula_cosines(0, packet, words[half + 1], cosines);
        if (scene->features & features & FEATURE_TABLES)
            table_cosines(scene, packet, words[half + 1], cosines);
        for (int lane = 0; lane < CPU_LANES; lane++) {
            Photon photon = lane_photon(packet, lane);
            const bool chosen = photon.phase == PHASE_SCATTER;
            photon_scatter(scene, features, &photon, cosines[lane], words[half][lane], words[half + 1][lane]);
            PHOTON_FLIGHT_FIELDS(STORE_IF_CHOSEN)
        }
    }
}

TETMC_HOT void move_pass(const SceneView *restrict scene, int32_t features, Packet *restrict packet) {
    for (int lane = 0; lane < CPU_LANES; lane++) {
        Photon photon = lane_photon(packet, lane);
        const bool chosen = photon.phase == PHASE_MOVE;
        const Deposit deposit = photon_move(scene, features, &photon);
        PHOTON_FLIGHT_FIELDS(STORE_IF_CHOSEN)
        packet->deposit_track[lane] = deposit.track;
        packet->deposit_path[lane] = deposit.path;
        packet->deposit_voxel[lane] = deposit.voxel;
        packet->deposit_tet[lane] = chosen ? deposit.tet : -1;
    }
}

TETMC_HOT void resume_pass(const SceneView *restrict scene, int32_t features, Packet *restrict packet) {
    for (int lane = 0; lane < CPU_LANES; lane++) {
        Photon photon = lane_photon(packet, lane);
        const bool chosen = photon.phase == PHASE_RESUME;
        photon_resume(scene, features, &photon);
        PHOTON_FLIGHT_FIELDS(STORE_IF_CHOSEN)
    }
}

TETMC_HOT void prefetch_crossings(Walk walk, Packet *packet) {
    packet->depositing = lanes_above(packet->deposit_tet, -1);
    for (uint32_t lanes = packet->depositing; lanes; lanes &= lanes - 1) {
        const int lane = trailing_zeros(lanes);
        const int32_t next = packet->link[lane] < 0 ? 0 : packet->link[lane] & ~LINK_BORDER;
        __builtin_prefetch(&walk.scene->mesh.planes[next]);
        __builtin_prefetch(&walk.scene->mesh.links[next]);
        if (tally_has_maps(walk.tally) && !(walk.features & FEATURE_REPLAY))
            __builtin_prefetch(packet->tet_cells[lane] + packet->deposit_tet[lane], 1);
        if (packet->deposit_voxel[lane] >= 0 && !(walk.features & FEATURE_REPLAY))
            __builtin_prefetch(packet->voxel_cells[lane] + packet->deposit_voxel[lane], 1);
    }
}

TETMC_HOT void deposit_pass(Walk walk, Packet *packet) {
    for (uint32_t lanes = packet->depositing; lanes; lanes &= lanes - 1) {
        const int lane = trailing_zeros(lanes);
        Photon photon = lane_photon(packet, lane);
        const Deposit deposit = {packet->deposit_track[lane], packet->deposit_path[lane],
                                 packet->deposit_tet[lane], packet->deposit_voxel[lane]};
        tally_visit(walk, &photon, deposit);
        if (walk.features & FEATURE_REPLAY) packet->scatters[lane] = photon.scatters;
    }
}

/* What photon_enter_tet does, for all lanes at once: reloading those that stay is cheaper than skipping them.
 */
TETMC_HOT void cross_pass(const MeshView *mesh, Packet *packet) {
#pragma GCC unroll 1
    for (int lane = 0; lane < CPU_LANES; lane++) {
        const bool crosses = packet->phase[lane] == PHASE_CROSS;
        packet->tet[lane] = crosses ? packet->link[lane] : packet->tet[lane];
        packet->phase[lane] = crosses ? PHASE_RESUME : packet->phase[lane];
    }
    lanes_transpose(&mesh->planes->x, sizeof(Planes), packet->tet, packet->planes_x_a);
    lanes_transpose(&mesh->planes->y, sizeof(Planes), packet->tet, packet->planes_y_a);
    lanes_transpose(&mesh->planes->z, sizeof(Planes), packet->tet, packet->planes_z_a);
    lanes_transpose(&mesh->planes->offset, sizeof(Planes), packet->tet, packet->planes_offset_a);
    lanes_transpose(mesh->links, sizeof(Links), packet->tet, packet->links_a);
}

static void launch_next(Walk walk, CpuWorker *worker, Photon *photon) {
    const CpuRound *shared = worker->shared;
    uint32_t index = 0;
    if (!cpu_take_ticket(worker, &index)) {
        photon->phase = PHASE_RETIRED;
        return;
    }
    const Ticket ticket = round_ticket(walk.scene, walk.features, &shared->round, index);
    if (!ticket.valid) return;
    const Start start = walk.scene->starts_alike ? shared->starts[ticket.walk]
                                                 : start_of_photon(walk.scene, ticket.walk, ticket.number);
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
    while (photon.phase == PHASE_ENDED && !family_take_next(walk, &photon))
        launch_next(walk, worker, &photon);
    packet->retired |= (uint32_t)(photon.phase == PHASE_RETIRED) << lane;
    packet->tet[lane] = photon.tet; /* cross_pass loads its planes and links. */
    PHOTON_FLIGHT_FIELDS(STORE)
    PHOTON_EVENT_FIELDS(STORE)
}

/* These add nothing to a visit, and little to an event. */
enum { FEATURES_LIGHT = FEATURES_RARE | FEATURE_TWO_TERMS | FEATURE_TABLES };

#define EVENT_FUNCTION(name, served)                                                                         \
    static __attribute__((noinline, flatten)) void name(Walk walk, CpuWorker *worker, Packet *packet,        \
                                                        int lane) {                                          \
        lane_event(served, walk, worker, packet, lane);                                                      \
    }
EVENT_FUNCTION(plain_event, 0)
EVENT_FUNCTION(light_event, FEATURES_LIGHT)
EVENT_FUNCTION(aimed_event, FEATURES_LIGHT | FEATURE_AIMED)
EVENT_FUNCTION(any_event, ~0)

TETMC_HOT void event_pass(int32_t served, Walk walk, CpuWorker *worker, Packet *packet) {
    uint32_t waiting = lanes_above(packet->phase, PHASE_RESUME) & ~lanes_above(packet->phase, PHASE_ENDED);
    for (; waiting; waiting &= waiting - 1)
        (!served                    ? plain_event
         : served == FEATURES_LIGHT ? light_event
         : served == (FEATURES_LIGHT | FEATURE_AIMED)
             ? aimed_event
             : any_event)(walk, worker, packet, trailing_zeros(waiting));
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
 * that the job may have; it does have those that change the passes in vector lanes. */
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
            const Walk walk = {worker->shared->scene, &worker->tally, worker->shared->features & features,
                               (uint32_t)p * CPU_LANES};
            if (tally_takes_visits(walk.tally, features)) deposit_pass(walk, packet);
            if (looking && cut_pass(walk, packet)) between_looks = PASSES_BETWEEN_LOOKS / 16;
            event_pass(features, walk, worker, packet);
            cross_pass(&scene.mesh, packet);
            resume_pass(&scene, features, packet);
            for (int quorum = 1; lanes_scattering(packet) >= quorum; quorum = SCATTER_QUORUM, passes++)
                scatter_pass(&scene, features, packet);
            move_pass(&scene, features, packet);
            prefetch_crossings(walk, packet);
        }
    }
}

/* Walks that differ only in what is tested as they run are compiled as one. */
#define LANE_FEATURES(serves)                                                                                \
    (!(serves)                                         ? 0                                                   \
     : !((serves) & ~(FEATURES_LIGHT | FEATURE_AIMED)) ? (serves) | FEATURES_LIGHT                           \
                                                       : (serves) | (FEATURES_OPTIONAL & ~FEATURE_GRID))

static void trace_tickets(CpuWorker *worker) {
    int32_t chosen = -1;
#define WALK(serves, always, blocks)                                                                         \
    if (chosen < 0 && walk_suits(serves, always, worker->shared->features)) chosen = LANE_FEATURES(serves);
#include "transport/walks.def"
    /* Where several walks have the same, the compiler drops all but the first. */
#define WALK(serves, always, blocks)                                                                         \
    if (chosen == LANE_FEATURES(serves)) {                                                                   \
        trace_packets(worker, LANE_FEATURES(serves));                                                        \
        return;                                                                                              \
    }
#include "transport/walks.def"
}
