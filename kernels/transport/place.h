/* Where a photon is. Floats from the mesh's centre resolve about 1e-7 of its size, which biases a medium
 * whose free path is not far longer. There a walk has FEATURE_FINE: the position is then an offset from an
 * anchor that follows the photon, and the faces' distances from the anchor are taken in double. */
#ifndef TETMC_TRANSPORT_PLACE_H
#define TETMC_TRANSPORT_PLACE_H

#include "transport/photon_fields.h"
#include "transport/tet.h"

/* A point given as the photon's position is, from the mesh's centre. */
TETMC_HOT Vec3 place_in_mesh(int32_t features, const Photon *photon, Vec3 position) {
    return features & FEATURE_FINE ? vec3_step(photon->anchor, position, 1.0f) : position;
}

TETMC_HOT Vec3 photon_place(int32_t features, const Photon *photon) {
    return place_in_mesh(features, photon, photon->position);
}

/* The distance from such a point to each face of the photon's tet; negative beyond it. */
TETMC_HOT PerFace photon_gaps(int32_t features, const Photon *photon, Vec3 position) {
    const PerFace fine = photon->clearance, plain = photon->planes.offset;
    const bool is_fine = features & FEATURE_FINE;
    const PerFace offsets = {is_fine ? fine.a : plain.a, is_fine ? fine.b : plain.b,
                             is_fine ? fine.c : plain.c, is_fine ? fine.d : plain.d};
    return tet_gaps(&photon->planes, offsets, position);
}

/* Products of two floats are exact in double. */
TETMC_HOT float exact_gap(float x, float y, float z, float offset, Vec3 p) {
    return (float)((double)offset - (double)x * p.x - (double)y * p.y - (double)z * p.z);
}

/* Moves the anchor as near to the photon as floats can, and leaves the remainder as its position. */
TETMC_HOT void photon_anchor(Photon *photon) {
    const Vec3 anchor = vec3_step(photon->anchor, photon->position, 1.0f);
    const Planes *t = &photon->planes;
    photon->position = vec3_step(vec3_step(photon->anchor, anchor, -1.0f), photon->position, 1.0f);
    photon->anchor = anchor;
    photon->clearance.a = exact_gap(t->x.a, t->y.a, t->z.a, t->offset.a, anchor);
    photon->clearance.b = exact_gap(t->x.b, t->y.b, t->z.b, t->offset.b, anchor);
    photon->clearance.c = exact_gap(t->x.c, t->y.c, t->z.c, t->offset.c, anchor);
    photon->clearance.d = exact_gap(t->x.d, t->y.d, t->z.d, t->offset.d, anchor);
}

/* Puts a fine photon exactly on the face with this link, which a long flight can miss by many free paths, and
 * back on any other that rounding has left it beyond. */
TETMC_FN void photon_touch_face(Photon *photon, int32_t link) {
    photon_anchor(photon);
    const int touched = link == LINK_NONE ? -1 : face_of_link(&photon->links, link);
    for (int face = 0; face < 4; face++) {
        const float gap = face_value(photon_gaps(FEATURE_FINE, photon, photon->position), face);
        if (face == touched || (touched < 0 && gap < 0.0f))
            photon->position = vec3_step(photon->position, tet_normal(&photon->planes, face), gap);
    }
}

/* `remainder` is what rounding took from `place`. */
TETMC_FN void photon_set_place(int32_t features, Photon *photon, Vec3 place, Vec3 remainder) {
    photon->anchor = place;
    photon->position = features & FEATURE_FINE ? remainder : place;
}

TETMC_FN Vec3 rounding_remainder(Vector place) { return narrow(vector_sub(place, widen(narrow(place)))); }

#endif
