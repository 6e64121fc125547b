/* Reflection and refraction of polarised light at a plane. The directions are those of fresnel.h. */
#ifndef TETMC_TRANSPORT_POLARISED_FRESNEL_H
#define TETMC_TRANSPORT_POLARISED_FRESNEL_H

#include "transport/fresnel.h"
#include "transport/photon.h"

/* The refracted amplitudes are those of power, not of field. */
typedef struct {
    float reflectance; /* Of the light that has met it. */
    Amplitudes reflected, refracted;
} Encounter;

/* Turns the light's p into the plane of incidence. Both rays then keep its s. */
TETMC_FN void polarisation_face(Polarisation *light, Vec3 direction, Vec3 normal) {
    const Vec3 p_axis = vec3_cross(light->s_axis, direction);
    const float x = vec3_dot(normal, p_axis), y = vec3_dot(normal, light->s_axis), square = mad(x, x, y * y);
    if (square < 1e-20f) return;
    const float gain = inverse_root(square);
    turn_fields(light, gain * x, gain * y);
    turn_axis(light, p_axis, gain * x, gain * y);
}

/* The arguments are those of fresnel_split. A mirror is a perfect conductor. */
TETMC_FN Encounter polarisation_meet(Polarisation *light, Vec3 direction, Vec3 normal, float ratio,
                                     bool is_mirror) {
    Encounter met = {is_mirror ? 1.0f : 0.0f, {1.0f, -1.0f, 0.0f, 0}, {1.0f, 1.0f, 0.0f, 0}};
    polarisation_face(light, direction, normal);
    if (is_mirror || ratio == 1.0f) return met;
    const Incidence ray = fresnel_incidence(direction, normal, ratio);
    if (ray.square <= 0.0f) {
        /* Both waves are reflected whole, and s is delayed against p by twice the argument of x + i y. */
        const float x = ratio * mad(ray.cosine, ray.cosine, -ray.square),
                    y = sqrtf(-ray.square) * ray.cosine * mad(ratio, ratio, -1.0f);
        const float gain = reciprocal(mad(x, x, y * y));
        met.reflectance = 1.0f;
        met.reflected.s_real = mad(x, x, -y * y) * gain;
        met.reflected.s_imaginary = 2.0f * x * y * gain;
        return met;
    }
    met.reflected.p = -ray.p;
    met.reflected.s_real = ray.s;
    met.refracted.p = sine_of_cosine(ray.p);
    met.refracted.s_real = sine_of_cosine(ray.s);
    met.reflectance =
        intensity_after(met.reflected, pair_dot(light->p, light->p), pair_dot(light->s, light->s));
    return met;
}

/* For light that meets an outer triangle from outside. */
TETMC_FN Encounter polarisation_meet_entry(const SceneView *scene, uint32_t row_start, int32_t triangle,
                                           Vec3 direction, Polarisation *light) {
    const Medium *outside = medium_beyond(scene, row_start, triangle);
    Encounter met =
        polarisation_meet(light, direction, vec3_scale(scene->mesh.triangles[triangle].normal, -1.0f),
                          entry_ratio(scene, row_start, triangle), outside->wall == WALL_MIRROR);
    met.reflectance = greater(met.reflectance, outside->reflectance); /* Of a diffuse side. */
    return met;
}

/* Makes the light that of the reflected ray, or of the refracted one. */
TETMC_FN void polarisation_part(Polarisation *light, Encounter met, bool reflects) {
    const Amplitudes by = reflects ? met.reflected : met.refracted;
    const float gain =
        inverse_root(intensity_after(by, pair_dot(light->p, light->p), pair_dot(light->s, light->s)));
    polarisation_multiply(light, by, gain, gain);
}

/* Picks one of them. */
TETMC_FN bool photon_part(Walk walk, Photon *photon, Encounter met) {
    const bool reflects = uniform(photon_draw(walk.scene, walk.features, photon).a) < met.reflectance;
    polarisation_part(&photon->polarisation, met, reflects);
    return reflects;
}

TETMC_FN bool polarised_border_reflects(Walk walk, Photon *photon, Vec3 normal, float ratio, int32_t wall) {
    return photon_part(
        walk, photon,
        polarisation_meet(&photon->polarisation, photon->direction, normal, ratio, wall == WALL_MIRROR));
}

TETMC_FN bool polarised_entry_reflects(Walk walk, Photon *photon, int32_t triangle, Vec3 direction) {
    return photon_part(walk, photon,
                       polarisation_meet_entry(walk.scene, photon_row_start(walk.scene, photon), triangle,
                                               direction, &photon->polarisation));
}

#endif
