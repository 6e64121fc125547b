/* The passes of FEATURE_DYE. */
#ifndef TETMC_BACKEND_CPU_DYE_H
#define TETMC_BACKEND_CPU_DYE_H

#include "backend/cpu_passes.h"

/* After a move and before the events. */
static __attribute__((noinline)) void excite_pass(Packet *packet) {
    for (int lane = 0; lane < CPU_LANES; lane++) {
        Photon photon = lane_photon(packet, lane);
        const bool chosen = packet->deposit_tet[lane] >= 0;
        photon_excite(&photon, packet->deposit_track[lane]);
        STORE_PART_IF_CHOSEN(float, to_site, to_site)
        STORE_PART_IF_CHOSEN(float, stay_glow, stay_glow)
    }
}

/* Takes the place of resume_pass, since each colour has its own roulette and targets. */
static __attribute__((noinline)) void dye_resume_pass(const SceneView *restrict scene,
                                                      Packet *restrict packet) {
    _Alignas(64) float glows[CPU_LANES];
    for (int lane = 0; lane < CPU_LANES; lane++) glows[lane] = scene->dye.glows[packet->tet[lane]];
    for (int lane = 0; lane < CPU_LANES; lane++) {
        Photon photon = lane_photon(packet, lane);
        const bool chosen = (photon.phase == PHASE_RESUME) |
                            ((photon.phase == PHASE_SCATTER) & (packet->deposit_tet[lane] >= 0));
        photon_take_glow(&photon, glows[lane]);
        STORE_PART_IF_CHOSEN(float, glow, glow)
        STORE_PART_IF_CHOSEN(float, room, room)
    }
    const SceneView own = *scene;
    /* Each is vectorised apart. A job without a grid has an empty one, which no flight leaves. */
#define RESUME_IF(shape, besides)                                                                            \
    if ((own.features & (FEATURE_AIMED | FEATURE_FINE)) == (shape) &&                                        \
        !(own.features & FEATURE_GRID & ~(besides))) {                                                       \
        resume_pass(&own, FEATURE_DYE | (shape) | (besides), packet);                                        \
        return;                                                                                              \
    }
    RESUME_IF(0, 0)
    RESUME_IF(0, FEATURE_GRID)
    RESUME_IF(FEATURE_AIMED, 0)
    RESUME_IF(FEATURE_AIMED, FEATURE_GRID)
    RESUME_IF(FEATURE_FINE, FEATURE_GRID)
    RESUME_IF(FEATURE_FINE | FEATURE_AIMED, FEATURE_GRID)
#undef RESUME_IF
}

#endif
