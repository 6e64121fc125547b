/* Derivatives, tallied by a whole warp: four lanes to a region, and one due after another. */
#ifndef TETMC_CUDA_DUES_H
#define TETMC_CUDA_DUES_H

#include "transport/scores.h"

/* For the whole warp. Whatever its lanes owe from now on must be paid by pay_dues, or else be nothing. */
__device__ __forceinline__ void forget_dues(uint32_t count = 0) {
    __syncwarp();
    if (threadIdx.x % 32 == 0) *warp_due_count() = count;
    __syncwarp();
}

/* For the whole warp. */
__device__ __forceinline__ void pay_dues(Walk walk) {
    static_assert(sizeof(RegionScores) == 4 * sizeof(float), "a lane takes one score");
    __syncwarp();
    const TallyView *tally = walk.tally;
    const uint32_t lane = threadIdx.x % 32, count = min(*warp_due_count(), (uint32_t)DUES_PER_WARP);
    if (!count) return;
    const uint32_t length = 4 * walk.scene->region_count, properties = tally->layout.properties;
    const Due *dues = warp_dues(walk);
    const float *scores =
        reinterpret_cast<const float *>(tally->scores) + (size_t)(walk.slot - lane) * length;
#pragma unroll 1
    for (uint32_t i = lane; i < length && properties >> i % 4 & 1; i += 32) {
        const uint32_t place = derivative_place(properties, i / 4, i % 4),
                       relieved = i % 4 == BY_MUA ? i / 4 : NO_RELIEF;
#pragma unroll 2
        for (uint32_t k = 0; k < count; k++) {
            const Due due = dues[k];
            pay_one(tally, due, place, relieved, scores[due_lane(due) * length + i]);
        }
    }
    __syncwarp();
}

#endif
