/* Derivatives, tallied by a whole warp: four lanes to a region, and one lane's photon after another. */
#ifndef TETMC_CUDA_DUES_H
#define TETMC_CUDA_DUES_H

#include "cuda/outlook.h"
#include "transport/scores.h"

/* For the whole warp. */
__device__ __forceinline__ void pay_dues(Walk walk, const Photon &photon) {
    static_assert(sizeof(RegionScores) == 4 * sizeof(float), "a lane takes one score");
    const TallyView *tally = walk.tally;
    const uint32_t lane = threadIdx.x % 32, own_count = *due_count(), scores = 4 * walk.scene->region_count;
    const float own_offset = rounding_offset(walk.scene, &photon);
    *due_count() = 0;
    __syncwarp();
    for (uint32_t lanes = __ballot_sync(WHOLE_WARP, own_count); lanes; lanes &= lanes - 1) {
        const int debtor = trailing_zeros(lanes);
        const size_t slot = walk.slot - lane + debtor;
        const uint32_t count = __shfl_sync(WHOLE_WARP, own_count, debtor);
        const float offset = __shfl_sync(WHOLE_WARP, own_offset, debtor);
        for (uint32_t i = lane; i < scores; i += 32) {
            const float score = reinterpret_cast<const float *>(tally->scores)[slot * scores + i];
#pragma unroll 1
            for (uint32_t k = 0; k < count; k++)
                pay_one(tally, tally->dues[slot * MOST_DUES + k], i / 4, i % 4, score, offset);
        }
    }
    __syncwarp();
}

#endif
