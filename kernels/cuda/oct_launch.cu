/* One thread for each photon number and line. A warp's threads are in different batches of one line. */
#include "cuda/oct_launch.h"

#include "transport/oct_walk.h"

#include <algorithm>

namespace {

constexpr uint32_t BLOCK_THREADS = 64;

/* Keeps each launch short, for a GPU that also drives a display. */
constexpr uint64_t MOST_SHOTS = 1 << 22;

struct Shots {
    SceneView scene;
    OctView oct;
    TallyView tally;
    uint64_t first_photon, first_shot, end_shot;
    uint32_t photons;
};

__global__ void __launch_bounds__(BLOCK_THREADS, 8) shoot(const __grid_constant__ Shots shots) {
    const uint64_t shot = shots.first_shot + blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (shot < shots.end_shot)
        oct_shoot(&shots.scene, &shots.oct, &shots.tally, (uint32_t)(shot / shots.photons),
                  shots.first_photon + shot % shots.photons);
}

} // namespace

cudaError_t oct_launch(const SceneView &scene, const OctView &oct, const TallyView &tally, uint64_t first,
                       uint32_t count, cudaStream_t stream) {
    Shots shots = {oct_scene(&scene, &oct), oct, tally, first, 0, 0, count};
    for (const uint64_t all = (uint64_t)count * oct.line_count; shots.end_shot < all;) {
        shots.first_shot = shots.end_shot;
        shots.end_shot = std::min(all, shots.first_shot + MOST_SHOTS);
        const uint32_t blocks = (uint32_t)(shots.end_shot - shots.first_shot - 1) / BLOCK_THREADS + 1;
        shoot<<<blocks, BLOCK_THREADS, 0, stream>>>(shots);
    }
    return cudaGetLastError();
}
