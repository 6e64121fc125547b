/* Face-plane tests. A neighbour holds the exact negation of a shared plane, and every operation here rounds
 * symmetrically, so two tets never disagree about the side of their face. */
#ifndef TETMC_TRANSPORT_TET_H
#define TETMC_TRANSPORT_TET_H

#include "transport/scene_view.h"

TETMC_HOT float plane_gap(float x, float y, float z, float offset, Vec3 p) {
    return mad(x, -p.x, mad(y, -p.y, mad(z, -p.z, offset)));
}

/* The distance from a point to each face; negative beyond it. `offsets` are those from the point's origin. */
TETMC_HOT PerFace tet_gaps(const Planes *t, PerFace offsets, Vec3 p) {
    const PerFace gaps = {
        plane_gap(t->x.a, t->y.a, t->z.a, offsets.a, p), plane_gap(t->x.b, t->y.b, t->z.b, offsets.b, p),
        plane_gap(t->x.c, t->y.c, t->z.c, offsets.c, p), plane_gap(t->x.d, t->y.d, t->z.d, offsets.d, p)};
    return gaps;
}

TETMC_HOT float tet_depth(const Planes *planes, Vec3 p) {
    const PerFace gaps = tet_gaps(planes, planes->offset, p);
    return lesser(lesser(gaps.a, gaps.b), lesser(gaps.c, gaps.d));
}

typedef struct {
    float distance;
    int32_t link;
} Exit;

TETMC_HOT Exit nearer_exit(Exit best, float gap, float approach, int32_t link) {
    keep_least(&best.distance, &best.link, gap * reciprocal(approach), link, approach);
    return best;
}

/* Where a ray leaves; at once if rounding has put it beyond a face. LINK_NONE if no face is within `limit`.
 */
TETMC_HOT Exit tet_exit(const Planes *t, const Links *links, PerFace gaps, Vec3 u, float limit) {
    Exit exit = {limit, LINK_NONE};
    exit = nearer_exit(exit, gaps.a, vec3_dot(vec3(t->x.a, t->y.a, t->z.a), u), links->a);
    exit = nearer_exit(exit, gaps.b, vec3_dot(vec3(t->x.b, t->y.b, t->z.b), u), links->b);
    exit = nearer_exit(exit, gaps.c, vec3_dot(vec3(t->x.c, t->y.c, t->z.c), u), links->c);
    exit = nearer_exit(exit, gaps.d, vec3_dot(vec3(t->x.d, t->y.d, t->z.d), u), links->d);
    exit.distance = greater(exit.distance, 0.0f);
    return exit;
}

TETMC_FN float face_value(PerFace values, int face) {
    return face == 0 ? values.a : face == 1 ? values.b : face == 2 ? values.c : values.d;
}

TETMC_FN Vec3 tet_normal(const Planes *t, int face) {
    return vec3(face_value(t->x, face), face_value(t->y, face), face_value(t->z, face));
}

TETMC_FN int face_of_link(const Links *links, int32_t link) {
    return link == links->a ? 0 : link == links->b ? 1 : link == links->c ? 2 : 3;
}

/* The corner opposite a face: where the other three planes meet. */
TETMC_FN Vector tet_corner(const Planes *t, int face) {
    Vector sum = vector(0, 0, 0);
    double determinant = 0;
    for (int k = 0; k < 3; k++) {
        const int own = (face + 1 + k) % 4, next = (face + 1 + (k + 1) % 3) % 4;
        const int last = (face + 1 + (k + 2) % 3) % 4;
        const Vector edge = vector_cross(widen(tet_normal(t, next)), widen(tet_normal(t, last)));
        sum = vector_step(sum, edge, face_value(t->offset, own));
        determinant = vector_dot(edge, widen(tet_normal(t, own)));
    }
    return vector_step(vector(0, 0, 0), sum, 1.0 / determinant);
}

#endif
