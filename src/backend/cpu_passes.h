/* A packet of photons, and the passes that take all its lanes through one phase.
 *
 * A packet stores its photons member by member. A pass copies each lane into a Photon, runs the physics on it
 * and keeps the result where the lane was in that phase; the compiler turns the loop into vector code and
 * drops the members that the phase leaves alone. Tallies go lane by lane. The extra features have loops of
 * their own, so that they cost the others only a test. */
#ifndef TETMC_BACKEND_CPU_PASSES_H
#define TETMC_BACKEND_CPU_PASSES_H

#include "backend/cpu_lanes.h"
#include "transport/events.h"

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

static __attribute__((noinline)) void score_pass(int32_t features, Packet *restrict packet,
                                                 const uint32_t *restrict words,
                                                 const float *restrict cosines) {
#define SCORE_LANES(phase_function)                                                                          \
    for (int lane = 0; lane < CPU_LANES; lane++) {                                                           \
        Photon photon = lane_photon(packet, lane);                                                           \
        const bool chosen = photon.phase == PHASE_SCATTER;                                                   \
        photon_score_scatter(FEATURE_DETECTORS | (phase_function), &photon, cosines[lane], words[lane]);     \
        PHOTON_SCORE_FIELDS(STORE_IF_CHOSEN)                                                                 \
    }
    if (features & FEATURE_TWO_TERMS) {
        SCORE_LANES(FEATURE_TWO_TERMS)
    } else {
        SCORE_LANES(0)
    }
#undef SCORE_LANES
}

/* Turns the photons that scatter, and leaves cosines of 1. The usual loop then only takes their flights, so
 * every walk serves polarised light with no code of its own. */
static __attribute__((noinline)) void polarised_pass(const Amplitudes *restrict table,
                                                     Packet *restrict packet,
                                                     const uint32_t *restrict first_words,
                                                     const uint32_t *restrict second_words,
                                                     float *restrict cosines) {
    _Alignas(64) int32_t indices[CPU_LANES];
    _Alignas(64) float sines[CPU_LANES], columns[4][CPU_LANES];
#pragma GCC unroll 1
    for (int lane = 0; lane < CPU_LANES; lane++) {
        const Photon photon = lane_photon(packet, lane);
        sines[lane] = sine_of_cosine(cosines[lane]);
        indices[lane] = (int32_t)amplitude_index(photon.amplitudes, cosines[lane], sines[lane]);
    }
    lanes_transpose(table, sizeof *table, indices, columns);
    for (int lane = 0; lane < CPU_LANES; lane++) {
        Photon photon = lane_photon(packet, lane);
        const bool chosen = photon.phase == PHASE_SCATTER;
        const Amplitudes by = {columns[0][lane], columns[1][lane], columns[2][lane],
                               float_to_bits(columns[3][lane])};
        photon_turn_polarised(&photon, by, cosines[lane], sines[lane], first_words[lane], second_words[lane]);
        STORE_IF_CHOSEN(Vec3, direction, 0)
        STORE_IF_CHOSEN(Polarisation, polarisation, 0)
        cosines[lane] = 1.0f;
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
        if (features && scene->features & FEATURE_SCORES)
            score_pass(scene->features, packet, words[half + 1], cosines);
        if (features && scene->features & FEATURE_POLARISED)
            polarised_pass(scene->amplitudes, packet, words[half], words[half + 1], cosines);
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

/* With FEATURE_PER_TET, after a move and before the events. */
static __attribute__((noinline)) void track_pass(Packet *packet) {
    for (int lane = 0; lane < CPU_LANES; lane++)
        packet->stay_track[lane] += float_from_bits(float_to_bits(packet->deposit_track[lane]) &
                                                    -(uint32_t)(packet->deposit_tet[lane] >= 0));
}

/* With detectors inside the body, after a move and before the events. */
static __attribute__((noinline)) void lookout_pass(Packet *packet) {
    for (int lane = 0; lane < CPU_LANES; lane++) {
        Photon photon = lane_photon(packet, lane);
        const bool chosen = packet->deposit_tet[lane] >= 0;
        lookout_advance(&photon, packet->deposit_path[lane]);
        STORE_PART_IF_CHOSEN(float, to_mark, to_mark)
        STORE_PART_IF_CHOSEN(float, to_fiber, to_fiber)
        STORE_PART_IF_CHOSEN(float, room, room)
    }
}

/* With FEATURE_PER_TET, before the photons resume. */
static __attribute__((noinline)) void optics_pass(const SceneView *restrict scene, Packet *restrict packet) {
    _Alignas(64) float muas[CPU_LANES], half_paths[CPU_LANES];
    _Alignas(64) int32_t indices[CPU_LANES];
    const bool has_colours = scene->features & FEATURE_DYE;
    for (int lane = 0; has_colours && lane < CPU_LANES; lane++) {
        const Photon photon = lane_photon(packet, lane);
        indices[lane] = photon_optics_index(scene, FEATURE_DYE, &photon);
    }
    lanes_gather_pairs(scene->tet_optics, has_colours ? indices : packet->tet, muas, half_paths);
    for (int lane = 0; lane < CPU_LANES; lane++) {
        Photon photon = lane_photon(packet, lane);
        const bool chosen = photon.phase == PHASE_RESUME;
        photon_take_optics(&photon, (TetOptics){muas[lane], half_paths[lane]});
        STORE_PART_IF_CHOSEN(float, flight, flight)
        STORE_PART_IF_CHOSEN(float, half_path, half_path)
        STORE_PART_IF_CHOSEN(float, absorber_mua, absorber.mua)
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
        if (walk.features & FEATURE_PER_TET) __builtin_prefetch(&walk.scene->tet_optics[next]);
        if (tally_has_maps(walk.tally) && !(walk.features & FEATURE_REPLAY))
            __builtin_prefetch(packet->tet_cells[lane] + packet->deposit_tet[lane], 1);
        if (packet->deposit_voxel[lane] >= 0 && !(walk.features & FEATURE_REPLAY))
            __builtin_prefetch(packet->voxel_cells[lane] + packet->deposit_voxel[lane], 1);
    }
}

TETMC_HOT Deposit lane_deposit(const Packet *packet, int lane) {
    return (Deposit){packet->deposit_track[lane], packet->deposit_path[lane], packet->deposit_tet[lane],
                     packet->deposit_voxel[lane]};
}

TETMC_HOT void deposit_pass(Walk walk, Packet *packet) {
    for (uint32_t lanes = packet->depositing; lanes; lanes &= lanes - 1) {
        const int lane = trailing_zeros(lanes);
        Photon photon = lane_photon(packet, lane);
        tally_visit(walk, &photon, lane_deposit(packet, lane));
        if (walk.features & FEATURE_REPLAY) packet->scatters[lane] = photon.scatters;
    }
}

static __attribute__((noinline, flatten)) void extras_pass(Walk walk, Packet *packet) {
    const uint32_t first_slot = walk.slot;
    for (uint32_t lanes = packet->depositing; lanes; lanes &= lanes - 1) {
        const int lane = trailing_zeros(lanes);
        Photon photon = lane_photon(packet, lane);
        walk.slot = first_slot + (uint32_t)lane;
        tally_visit_extras(walk, &photon, lane_deposit(packet, lane));
        PARTS_Vec3(STORE_PART, visit_start, visit_start)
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

#endif
