/* The kernels of the transport, as the GPU's host side launches them. */
#ifndef TETMC_CUDA_WALK_H
#define TETMC_CUDA_WALK_H

#include "transport/round.h"
#include "transport/start.h"

#include <cuda_runtime.h>

/* The host clears it before a round and reads it after each launch. */
struct Progress {
    uint32_t next_ticket;
    uint32_t out_of_time;           /* The launch stopped with work left. */
    uint32_t idle_slots, slots_fed; /* Of walk_share_copies. */
};

/* Of the buffer of records. The host clears it when it takes them. */
struct RecordRoom {
    uint64_t count;
    uint64_t reserved; /* By photons that were about to leave; once it passes the capacity, they wait. */
};

struct Launch {
    SceneView scene;
    TallyView tally;
    Round round;
    int32_t features;
    /* Without this the launch ends when the tickets do, and the next takes over the photons in flight. */
    bool finish;
    Start *starts;              /* One for each ticket, or for each walk if the starts are alike. */
    Polarisation *start_lights; /* Likewise, with FEATURE_POLARISED. */
    Photon *parked;             /* One for each slot; zero bytes stand for none. */
    uint32_t *idle;             /* Room for the number of each slot. */
    RecordRoom *room;
    uint64_t record_capacity;
    uint32_t records_per_photon; /* The most that one exit can leave. */
    uint32_t cycles;             /* That a launch may take. */
    uint64_t *watched; /* For each slot, 1 more than its photon's identity at the last walk_cut_short. */
    Progress *progress;
};

/* How many photons one multiprocessor holds at once. */
cudaError_t walk_slots_per_processor(int32_t features, int *slots);

cudaError_t walk_prepare_starts(const Launch &launch, cudaStream_t stream);
cudaError_t walk_launch(const Launch &launch, cudaStream_t stream);

/* Gives the waiting copies of busy slots to those that have nothing left to do. */
cudaError_t walk_share_copies(const Launch &launch, cudaStream_t stream);

/* Ends the parked photons that were parked at the last call too. */
cudaError_t walk_cut_short(const Launch &launch, cudaStream_t stream);

#endif
