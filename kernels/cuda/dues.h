/* Derivatives, tallied by a whole warp: four lanes to a region, and one lane's photon after another. */
#ifndef TETMC_CUDA_DUES_H
#define TETMC_CUDA_DUES_H

#include "cuda/outlook.h"
#include "transport/scores.h"

/* For the whole warp. */
__device__ __forceinline__ void pay_dues(Walk walk, const Photon &photon) {
    static_assert(sizeof(RegionScores) == 4 * sizeof(float), "a lane takes one score");
    const TallyView *tally = walk.tally;
    const uint32_t lane = threadIdx.x % 32, own_count = *due_count(), length = 4 * walk.scene->region_count;
    const uint32_t debtors = __ballot_sync(WHOLE_WARP, own_count), properties = tally->layout.properties;
    if (!debtors) return;
    const float own_offset = rounding_offset(walk.scene, &photon);
    const Due *dues = tally->dues + (size_t)(walk.slot - lane) * MOST_DUES;
    __syncwarp();
#pragma unroll 1
    for (uint32_t i = lane; i - lane < length; i += 32) {
        const float *scores =
            reinterpret_cast<const float *>(tally->scores) + (size_t)(walk.slot - lane) * length + i;
        const bool is_wanted = i < length && properties >> i % 4 & 1;
        const uint32_t relieved = i % 4 == BY_MUA ? i / 4 : NO_RELIEF;
        uint64_t *cells = tally->stores[STORE_SUMMARY] + derivative_place(properties, i / 4, i % 4);
#pragma unroll 1
        for (uint32_t lanes = debtors, debtor; lanes; lanes ^= 1u << debtor) {
            debtor = 31 - __clz(lanes);
            const float score = is_wanted ? scores[debtor * length] : 0.0f;
            const float offset = __shfl_sync(WHOLE_WARP, own_offset, debtor);
            const Due *due = dues + debtor * MOST_DUES,
                      *end = due + __shfl_sync(WHOLE_WARP, own_count, debtor);
            if (score == 0.0f) continue;
#pragma unroll 1
            do pay_one(tally, cells, *due, relieved, score, offset);
            while (++due != end);
        }
    }
    __syncwarp();
}

#endif
