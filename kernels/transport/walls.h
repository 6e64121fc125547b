/* With FEATURE_WALLS: what seams, fibres' tips and diffuse sides do to a photon that meets them from inside.
 */
#ifndef TETMC_TRANSPORT_WALLS_H
#define TETMC_TRANSPORT_WALLS_H

#include "transport/fresnel.h"
#include "transport/grid.h"
#include "transport/lookout.h"
#include "transport/periods.h"
#include "transport/scatter.h"
#include "transport/tips.h"

/* What lies beyond the face that a photon is on. */
typedef struct {
    uint32_t medium;
    int32_t wall;
    float n;
    int32_t tet;       /* Across a seam; else -1. */
    float reflectance; /* Diffuse. */
} FarSide;

TETMC_FN bool body_repeats(Walk walk) { return walk.features & FEATURE_WALLS && walk.scene->periodic_axes; }

/* For a photon on the outer triangle in its link. */
TETMC_FN float photon_tip_index(Walk walk, const Photon *photon) {
    if (!(walk.features & FEATURE_WALLS)) return 0.0f;
    return tip_index(walk.scene, photon_row_start(walk.scene, photon), ~photon->link,
                     photon_place(walk.features, photon));
}

TETMC_FN Vec3 across_seam(Vec3 p, int side) {
    return vec3(side / 2 == 0 ? -p.x : p.x, side / 2 == 1 ? -p.y : p.y, side / 2 == 2 ? -p.z : p.z);
}

/* The two sides need not be cut into the same triangles, so the tet is searched for. Where rounding has left
 * their outlines apart, the seam is a mirror. */
TETMC_FN FarSide far_side_of_wall(Walk walk, const Photon *photon, FarSide side) {
    const SceneView *scene = walk.scene;
    const MeshView *mesh = &scene->mesh;
    const uint32_t row_start = photon_row_start(scene, photon);
    const int32_t triangle = ~photon->link;
    const Vec3 place = photon_place(walk.features, photon);
    if (is_seam(scene, triangle)) {
        side.tet = search_tet(mesh, across_seam(place, mesh->sides[triangle]),
                              mad(1e-6f, mesh->diameter, rounding_reach(mesh, place)));
        side.wall = side.tet < 0 ? WALL_MIRROR : WALL_FRESNEL;
        if (side.tet < 0) return side;
        side.medium = row_start + mesh->regions[side.tet];
        side.n = scene->media[side.medium].absorber.n;
        return side;
    }
    const float tip_n = photon_tip_index(walk, photon);
    if (tip_n > 0.0f) {
        side.wall = WALL_FRESNEL;
        side.n = tip_n;
    } else {
        side.reflectance = scene->media[side.medium].reflectance;
    }
    return side;
}

/* The mean of the four Jones matrices that the word picks among leaves nothing of Q, U and V. */
TETMC_FN void depolarise(Polarisation *light, Vec3 before, Vec3 after, uint32_t word) {
    const WavePair p = light->p, s = light->s;
    light->s_axis = carry_axis(light->s_axis, before, after);
    light->p = pair_scale(pair_choose(word & 1, s, p), word & 2 ? -1.0f : 1.0f);
    light->s = pair_choose(word & 1, p, s);
}

/* Sends the photon back in by Lambert's law, with this chance. */
TETMC_FN bool photon_rebounds(Walk walk, Photon *photon, float reflectance) {
    if (reflectance == 0.0f) return false;
    const Random r = photon_draw(walk.scene, walk.features, photon);
    if (!(uniform(r.a) < reflectance)) return false;
    const Vec3 inward = vec3_scale(walk.scene->mesh.triangles[~photon->link].normal, -1.0f);
    const Vec3 before = photon->direction;
    photon->direction = deflect(inward, root_of_fraction(1.0f - uniform(r.b)), root_of_fraction(uniform(r.b)),
                                uniform_angle(r.c));
    if (walk.features & FEATURE_POLARISED) depolarise(&photon->polarisation, before, photon->direction, r.d);
    return true;
}

/* For a photon that has been given the tet across the seam in its link. */
TETMC_FN void photon_cross_seam(Walk walk, Photon *photon) {
    const int side = walk.scene->mesh.sides[~photon->link];
    photon->position = across_seam(photon->position, side);
    if (walk.features & FEATURE_FINE) {
        photon->anchor = across_seam(photon->anchor, side);
        photon_touch_face(photon, LINK_NONE);
    }
    if (walk.features & FEATURE_GRID)
        photon->voxel = grid_voxel_at(&walk.scene->grid, photon_place(walk.features, photon));
    if (walk.features & FEATURE_INNER) lookout_reset(photon);
}

#endif
