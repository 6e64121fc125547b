/* The walk of the OCT detectors on the CPU's threads, one photon at a time. */
#ifndef TETMC_BACKEND_CPU_OCT_H
#define TETMC_BACKEND_CPU_OCT_H

#include "backend/crew.h"
#include "scene/scene.h"

/* Shoots each of the photon numbers at every line. `is_wide` if the processor has AVX2 and may use it. */
void cpu_oct_trace(Watch watch, int threads, bool is_wide, const Scene *scene, const TallyView *tally,
                   uint64_t first, uint32_t count);

/* oct_shoot, compiled for AVX2's fused arithmetic. */
void cpu_oct_shoot_avx2(const SceneView *scene, const OctView *oct, const TallyView *tally, uint32_t line,
                        uint64_t photon);

#endif
