/* One photon a thread, and a thread whose photon has ended takes the next. This file holds only scheduling:
 * each warp votes on the phase to run, so that as many of its lanes as possible have work. */
#include "cuda/walk.h"

#include "cuda/dues.h"
#include "cuda/outlook.h"
#include "transport/events.h"

namespace {

constexpr int BLOCK_THREADS = WALK_BLOCK_THREADS;

/* Lanes wait for their rare events until the passes that they have sat out would have paid for one. */
constexpr int PATIENCE = 32;

/* With scores they cost more, above all in the instruction cache. */
constexpr int SCORING_PATIENCE = 96;

__device__ __forceinline__ int lanes_where(bool condition) {
    return __popc(__ballot_sync(WHOLE_WARP, condition));
}

/* Leaves out what the instance does not use, which would otherwise hold registers for the whole launch. It
 * goes word by word, since wider moves would tie the fields to neighbouring registers. */

#define SAVE_PART(type, name, member) const_cast<type volatile &>(to.member) = photon.member;
#define SAVE(type, name, features)                                                                           \
    if (!(features) || (INSTANCE & (features))) {                                                            \
        PARTS_##type(SAVE_PART, name, name)                                                                  \
    }
template <int32_t INSTANCE> __device__ __forceinline__ void save_photon(Photon &to, const Photon &photon) {
    to.tet = photon.tet;
    PHOTON_FLIGHT_FIELDS(SAVE)
    PHOTON_EVENT_FIELDS(SAVE)
}

#define LOAD_PART(type, name, member) photon.member = const_cast<type const volatile &>(from.member);
#define LOAD(type, name, features)                                                                           \
    if (!(features) || (INSTANCE & (features))) {                                                            \
        PARTS_##type(LOAD_PART, name, name)                                                                  \
    }
template <int32_t INSTANCE> __device__ __forceinline__ void load_photon(Photon &photon, const Photon &from) {
    PHOTON_FLIGHT_FIELDS(LOAD)
    PHOTON_EVENT_FIELDS(LOAD)
    photon.tet = from.tet;
}

/* A lane that gets a spare ticket stays ended, and one that finds none left retires. */
__device__ __forceinline__ void take_ticket(const Launch &launch, Walk walk, Photon &photon) {
    const uint32_t index = atomicAdd(&launch.progress->next_ticket, 1u);
    if (index >= round_tickets(&launch.round)) {
        photon.phase = PHASE_RETIRED;
        return;
    }
    const Ticket ticket = round_ticket(walk.scene, walk.features, &launch.round, index);
    if (!ticket.valid) return;
    const uint32_t place = launch.scene.starts_alike ? ticket.walk : index;
    const Start start = launch.starts[place];
    if (walk.features & FEATURE_POLARISED) photon.polarisation = launch.start_lights[place];
    photon_launch(walk, &photon, ticket.number, start, index);
}

/* Searches and detectors need many registers. The photon is put aside for this call, so that nothing is held
 * across it and the loop around it is compiled as if it were not there. */
template <int32_t SERVED>
__device__ __noinline__ void leave_aside(const Launch &launch, Photon *photon, uint32_t root) {
    const Walk walk = {&launch.scene, &launch.tally, launch.features & SERVED,
                       blockIdx.x * BLOCK_THREADS + threadIdx.x};
    const uint32_t records = walk.features & FEATURE_REPLAY ? 0 : launch.records_per_photon;
    if (records && shared_add(&launch.room->reserved, records) + records > launch.record_capacity) return;
    photon_leave(walk, photon, root);
}

/* For the whole warp. Reading the tet anew after each part frees the registers of its planes for it. Returns
 * whether the records have no room for the photon. */
template <int32_t INSTANCE>
__device__ __forceinline__ bool serve_events(const Launch &launch, Walk walk, Photon &photon) {
    const bool derives = walk.features & FEATURE_SCORES && walk.tally->layout.derivatives;
    /* The dues that are left are those of photons just launched, which had no scores. */
    if (derives) forget_dues();
    uint32_t root = WHOLE_TREE;
    /* This shortcut knows of neither other cells nor inner detectors. */
    if (walk.features & FEATURE_REENTRY && !(walk.features & FEATURES_OF_INSTRUMENTS) &&
        __any_sync(WHOLE_WARP, photon.phase == PHASE_LEAVE)) {
        root = root_of_returns(launch.scene.mesh, walk.features, photon);
        if (photon.phase == PHASE_LEAVE && !root && !exit_is_watched(walk, &photon))
            photon_leave(
                Walk{walk.scene, walk.tally, walk.features & ~(FEATURES_RARE | FEATURE_WALLS), walk.slot},
                &photon, root);
        photon_enter_tet(walk.scene, &photon, photon.tet);
    }
    const bool waits = photon.phase >= PHASE_BORDER && photon.phase != PHASE_RETIRED;
    if (!(INSTANCE & FEATURE_SCORES) && !waits) return false;
    bool is_blocked = false;
    if (waits && photon.phase < PHASE_LEAVE) {
        photon_event(walk, &photon);
    } else if (INSTANCE & FEATURES_RARE && photon.phase == PHASE_LEAVE) {
        Photon aside;
        save_photon<INSTANCE>(aside, photon);
        leave_aside<INSTANCE>(launch, &aside, max(root, WHOLE_TREE));
        load_photon<INSTANCE>(photon, aside);
        is_blocked = photon.phase == PHASE_LEAVE;
    }
    if (derives) pay_dues(walk);
    if (photon.phase == PHASE_ENDED && !photon_take_next(walk, &photon)) take_ticket(launch, walk, photon);
    photon_enter_tet(walk.scene, &photon, photon.tet);
    return is_blocked;
}

/* For the whole warp. */
__device__ __forceinline__ bool launch_is_over(const Launch &launch, const Photon &photon, uint32_t began,
                                               bool is_blocked) {
    if (lanes_where(photon.phase == PHASE_RETIRED) >= (launch.finish ? 32 : 1)) return true;
    if (!__any_sync(WHOLE_WARP, is_blocked || (uint32_t)clock() - began > launch.cycles)) return false;
    launch.progress->out_of_time = 1;
    return true;
}

/* INSTANCE has the features that the kernel can serve, and ALWAYS those that it need not test for. */
template <int32_t INSTANCE, int32_t ALWAYS, int BLOCKS>
__global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS) walk_photons(const __grid_constant__ Launch launch) {
    const SceneView *scene = &launch.scene;
    const int32_t features = (launch.features & INSTANCE) | ALWAYS;
    const Walk walk = {scene, &launch.tally, features, blockIdx.x * BLOCK_THREADS + threadIdx.x};
    const uint32_t began = clock();
    Photon photon = {};
    load_photon<INSTANCE>(photon, launch.parked[walk.slot]);
    photon_enter_tet(scene, &photon, photon.tet);
    if (photon.draw == 0 || photon.phase == PHASE_RETIRED) photon.phase = PHASE_ENDED;

    *stay_of(&photon) = photon.stay;
    photon.stay = Stay();

    const bool takes_visits = tally_takes_visits(walk.tally, features);
    int idle_passes = 0;

    for (bool stop = false; !stop;) {
        const int active = lanes_where(photon.phase <= PHASE_MOVE);
        const int quorum = (active * 9) >> 4; /* A little over half. */
        while (lanes_where(photon.phase == PHASE_SCATTER) > quorum) {
            if (photon.phase == PHASE_SCATTER) photon_scatter_twice(scene, features, &photon);
            idle_passes += 32 - active;
        }
        if (photon.phase == PHASE_MOVE) {
            const Deposit deposit = photon_move(scene, features, &photon);
            if (photon.phase == PHASE_CROSS) {
                photon_enter_tet(scene, &photon, photon.link);
                photon.phase = PHASE_RESUME;
            }
            if (features & FEATURE_PER_TET) photon.stay_track += deposit.track;
            if (features & FEATURE_DYE) photon_excite(&photon, deposit.track);
            if (features & FEATURE_DYE && photon.phase == PHASE_SCATTER)
                photon_take_glow(&photon, photon.glow);
            if (watches_inside(features)) lookout_advance(&photon, deposit.path);
            if (takes_visits) tally_visit(walk, &photon, deposit);
            if (tally_takes_extras(walk.tally, features)) tally_visit_extras(walk, &photon, deposit);
        }
        idle_passes += 33 - active;
        if (idle_passes >= (ALWAYS & FEATURE_SCORES ? SCORING_PATIENCE : PATIENCE)) {
            idle_passes = 0;
            const bool is_blocked = serve_events<INSTANCE>(launch, walk, photon);
            stop = launch_is_over(launch, photon, began, is_blocked);
        }
        if (photon.phase == PHASE_RESUME) {
            if (features & FEATURE_PER_TET)
                photon_take_optics(&photon, scene->tet_optics[photon_optics_index(scene, features, &photon)]);
            if (features & FEATURE_DYE) photon_take_glow(&photon, scene->dye.glows[photon.tet]);
            photon_resume(scene, features, &photon);
        }
    }
    photon.stay = *stay_of(&photon);
    save_photon<INSTANCE>(launch.parked[walk.slot], photon);
}

/* Searching the spatial index in a kernel of its own keeps all lanes busy, and the walk's registers few. */
template <bool POLARISED>
__global__ void prepare_starts(const __grid_constant__ Launch launch, uint32_t count) {
    const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Ticket ticket = {true, halves(0), index};
    if (!launch.scene.starts_alike)
        ticket = round_ticket(&launch.scene, launch.features, &launch.round, index);
    if (!ticket.valid) return;
    Polarisation light;
    launch.starts[index] =
        polarised_start(&launch.scene, ticket.walk, ticket.number, POLARISED ? &light : nullptr);
    if (POLARISED) launch.start_lights[index] = light;
}

__global__ void cut_short(const __grid_constant__ Launch launch) {
    const Walk walk = {&launch.scene, &launch.tally, launch.features,
                       blockIdx.x * BLOCK_THREADS + threadIdx.x};
    Photon *photon = &launch.parked[walk.slot];
    forget_dues(DUES_PER_WARP); /* With its list full, a lane pays at once. */
    if (photon->draw == 0 || photon->phase >= PHASE_LEAVE) return;
    *stay_of(photon) = photon->stay;
    const uint64_t seen = (uint64_t)photon_identity(walk.features, photon) + 1;
    if (launch.watched[walk.slot] == seen) photon_cut_short(walk, photon);
    launch.watched[walk.slot] = seen;
}

__global__ void list_idle_slots(const __grid_constant__ Launch launch) {
    const uint32_t slot = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (launch.parked[slot].phase == PHASE_RETIRED)
        launch.idle[atomicAdd(&launch.progress->idle_slots, 1u)] = slot;
}

__global__ void feed_idle_slots(const __grid_constant__ Launch launch) {
    const uint32_t slot = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    Family *family = family_of_slot(&launch.tally, slot);
    while (launch.parked[slot].phase != PHASE_RETIRED && family_has_waiting(family)) {
        const uint32_t taken = atomicAdd(&launch.progress->slots_fed, 1u);
        if (taken >= launch.progress->idle_slots) return;
        family_give(&launch.tally.family_layout, family, family_of_slot(&launch.tally, launch.idle[taken]));
    }
}

using Kernel = void (*)(Launch);

Kernel kernel_for(int32_t features) {
#define WALK(serves, always, blocks)                                                                         \
    if (walk_suits(serves, always, features)) return walk_photons<serves, always, blocks>;
#include "transport/walks.def"
    return nullptr;
}

} // namespace

cudaError_t walk_slots_per_processor(int32_t features, int *slots) {
    int blocks = 0;
    const cudaError_t error =
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_for(features), BLOCK_THREADS, 0);
    *slots = blocks * BLOCK_THREADS;
    return error;
}

cudaError_t walk_prepare_starts(const Launch &launch, cudaStream_t stream) {
    const uint32_t count = launch.scene.starts_alike ? launch.scene.walk_count : round_tickets(&launch.round);
    const auto prepare = launch.features & FEATURE_POLARISED ? prepare_starts<true> : prepare_starts<false>;
    if (count)
        prepare<<<(count + BLOCK_THREADS - 1) / BLOCK_THREADS, BLOCK_THREADS, 0, stream>>>(launch, count);
    return cudaGetLastError();
}

cudaError_t walk_launch(const Launch &launch, cudaStream_t stream) {
    kernel_for(launch.features)<<<launch.tally.slot_count / BLOCK_THREADS, BLOCK_THREADS, 0, stream>>>(
        launch);
    return cudaGetLastError();
}

cudaError_t walk_cut_short(const Launch &launch, cudaStream_t stream) {
    cut_short<<<launch.tally.slot_count / BLOCK_THREADS, BLOCK_THREADS, 0, stream>>>(launch);
    return cudaGetLastError();
}

cudaError_t walk_share_copies(const Launch &launch, cudaStream_t stream) {
    list_idle_slots<<<launch.tally.slot_count / BLOCK_THREADS, BLOCK_THREADS, 0, stream>>>(launch);
    feed_idle_slots<<<launch.tally.slot_count / BLOCK_THREADS, BLOCK_THREADS, 0, stream>>>(launch);
    return cudaGetLastError();
}
