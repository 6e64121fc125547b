/* Where the light that a dye absorbs is emitted again.
 *
 * Along a photon's path the dye generates its glow times the track. That sum is combed: each time it has
 * grown by a quantum, from a random offset, the visit ends and the place is kept as a site of that weight. So
 * sites lie exactly on the path, and their number does not depend on how faint the dye is. */
#ifndef TETMC_TRANSPORT_DYE_H
#define TETMC_TRANSPORT_DYE_H

#include "transport/photon_fields.h"

/* Roulette is played below this weight even when it is off, as a float holds little less. */
#define FAINTEST_WEIGHT 1e-30f

/* Whether it has the emission's wavelength. */
TETMC_HOT bool photon_is_emission(const SceneView *scene, int32_t features, const Photon *photon) {
    return features & FEATURE_DYE && photon->medium >= scene->dye.emission_media;
}

/* Light is emitted only once. */
TETMC_HOT bool photon_excites(const Photon *photon) { return photon->to_site < INFINITY; }

/* Where `tet_optics` has the photon's tet. */
TETMC_HOT int32_t photon_optics_index(const SceneView *scene, int32_t features, const Photon *photon) {
    return photon->tet + (photon_is_emission(scene, features, photon) ? (int32_t)scene->mesh.tet_count : 0);
}

/* The path over which a photon of weight 1 leaves this track; infinite if it is absorbed first. */
TETMC_HOT float path_of_track(float mua, float track) {
    const float x = mua * track;
    const float series = track * mad(mad(mad(0.25f, x, 1.0f / 3), x, 0.5f), x, 1.0f);
    const float exact = binary_log(greater(1.0f - x, 0x1p-30f)) * (float)-TETMC_LN2 * reciprocal(mua);
    return x < 0.03f ? series : x < 1.0f ? exact : INFINITY;
}

/* With the glow of the photon's tet, at the start of a visit. That includes one that starts with a scatter,
 * as many do in a beam along a face. */
TETMC_HOT void photon_take_glow(Photon *photon, float glow) {
    photon->glow = photon_excites(photon) ? glow : 0.0f;
    const float rate = photon->glow * photon->weight;
    const float reach =
        path_of_track(photon->absorber.mua, greater(photon->to_site, 0.0f) * reciprocal(rate));
    photon->room = rate > 1e-37f ? lesser(photon->room, reach) : photon->room;
}

/* After each move. */
TETMC_HOT void photon_excite(Photon *photon, float track) {
    photon->to_site = mad(-photon->glow, track, photon->to_site);
    photon->stay_glow = mad(photon->glow, track, photon->stay_glow);
}

#endif
