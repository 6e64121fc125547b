#include "backend/cpu_oct.h"

#include "transport/oct_walk.h"

void cpu_oct_shoot_avx2(const SceneView *scene, const OctView *oct, const TallyView *tally, uint32_t line,
                        uint64_t photon) {
    oct_shoot(scene, oct, tally, line, photon);
}
