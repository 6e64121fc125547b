/* How far a photon may go before it must look at the detectors inside the body; see inner_detectors.h. */
#ifndef TETMC_TRANSPORT_LOOKOUT_H
#define TETMC_TRANSPORT_LOOKOUT_H

#include "transport/photon.h"

TETMC_HOT bool watches_inside(int32_t features) {
    return features & FEATURE_INNER && features & FEATURE_DETECTORS;
}

/* For a photon that has appeared somewhere new. It looks before it moves. */
TETMC_FN void lookout_reset(Photon *photon) {
    photon->to_mark = photon->to_fiber = 0.0f;
    photon->marked = -1;
    photon->armed = 0;
}

/* Whenever the room has been set anew. */
TETMC_HOT void lookout_limit_room(Photon *photon) {
    photon->room = lesser(photon->room, greater(lesser(photon->to_mark, photon->to_fiber), 0.0f));
}

/* After each visit. A few roundings more are taken off, so that a visit which ends at a mark has reached it.
 */
TETMC_HOT void lookout_advance(Photon *photon, float path) {
    photon->to_mark -= path * (1.0f + 0x1p-22f);
    photon->to_fiber -= path * (1.0f + 0x1p-22f);
    lookout_limit_room(photon);
}

#endif
