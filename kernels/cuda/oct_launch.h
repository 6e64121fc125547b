/* The kernel of the OCT detectors' walk. */
#ifndef TETMC_CUDA_OCT_LAUNCH_H
#define TETMC_CUDA_OCT_LAUNCH_H

#include "transport/oct_view.h"

#include <cuda_runtime.h>

/* Shoots each of the photon numbers at every line. It leaves none in flight. */
cudaError_t oct_launch(const SceneView &scene, const OctView &oct, const TallyView &tally, uint64_t first,
                       uint32_t count, cudaStream_t stream);

#endif
