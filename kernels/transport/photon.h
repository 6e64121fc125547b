/* A photon in flight, owned by one thread or vector lane. */
#ifndef TETMC_TRANSPORT_PHOTON_H
#define TETMC_TRANSPORT_PHOTON_H

#include "transport/place.h"

enum { WALK_BLOCK_THREADS = 128 }; /* On a GPU. */

/* What the photon does next. A back end may run the phases of different photons in any order. */
typedef enum {
    PHASE_SCATTER, /* It is at a scattering site. */
    PHASE_MOVE,    /* Something stops it before the next one. */
    PHASE_CROSS,   /* It is on a face between two tets of one region. */
    PHASE_RESUME,  /* It goes on with its flight. */
    PHASE_BORDER,  /* It is on a face of its region. This and the next two are the rare events. */
    PHASE_TICK,    /* It has reached a gate's edge or a pause. */
    PHASE_REVIEW,  /* It is too faint, too heavy, or stuck. */
    PHASE_LEAVE,   /* It has left the body where a detector watches, or where it may come back. */
    PHASE_ENDED,
    PHASE_RETIRED /* No photons are left to launch in its place. */
} Phase;

/* All that a photon's events can read or change besides the photon. */
typedef struct {
    const SceneView *scene;
    const TallyView *tally;
    int32_t features;
    uint32_t slot;
} Walk;

TETMC_HOT Random photon_draw(const SceneView *scene, int32_t features, Photon *photon) {
    return rng_draw(&scene->key, photon->number,
                    features & FEATURE_AIMED ? photon->stream : (uint32_t)STREAM_WALK, photon->draw++);
}

TETMC_FN void photon_enter_tet(const SceneView *scene, Photon *photon, int32_t tet) {
    photon->tet = tet;
    photon->planes = scene->mesh.planes[tet];
    photon->links = scene->mesh.links[tet];
}

/* The flight keeps its optical depth. */
TETMC_FN void photon_enter_medium(const SceneView *scene, int32_t features, Photon *photon, uint32_t index) {
    const Medium *medium = &scene->media[index];
    photon->flight *= medium->half_path * reciprocal(photon->half_path);
    photon->medium = index;
    photon->absorber = medium->absorber;
    photon->half_path = medium->half_path;
    photon->g = medium->g;
    photon->g2 = medium->g2;
    photon->g2_share = medium->g2_share;
    photon->table = medium->table;
    if (features & FEATURE_POLARISED) photon->amplitudes = medium->amplitudes;
    photon->lead = medium->lead;
    if (features & FEATURE_AIMED) photon->absorber.pause = medium->stride;
}

/* With FEATURE_PER_TET, before each flight that goes on after a visit's end. It keeps its optical depth too.
 */
TETMC_HOT void photon_take_optics(Photon *photon, TetOptics optics) {
    photon->flight *= optics.half_path * reciprocal(photon->half_path);
    photon->half_path = optics.half_path;
    photon->absorber.mua = optics.mua;
}

/* The sum's rounding is carried forward (Kahan), so the clock does not drift over many short visits. */
TETMC_HOT void photon_pass_time(Photon *photon, float path, float n) {
    const float added = mad(path, n, photon->clock_carry), clock = photon->clock + added;
    photon->clock_carry = added - (clock - photon->clock);
    photon->clock = clock;
}

TETMC_FN uint32_t photon_gates_opened(const SceneView *scene, const Photon *photon) {
    return (uint32_t)mad(photon->gate_end, reciprocal(scene->gate_length), 0.5f);
}

/* Tells a photon, and a copy of it, from the next in its slot. */
TETMC_FN uint32_t photon_identity(int32_t features, const Photon *photon) {
    return photon->number.low + (features & FEATURE_AIMED ? photon->stream : 0);
}

TETMC_FN uint32_t photon_row_start(const SceneView *scene, const Photon *photon) {
    return photon->medium - (uint32_t)scene->media[photon->medium].region;
}

#endif
