/* Reflection and refraction of unpolarised light at a plane. */
#ifndef TETMC_TRANSPORT_FRESNEL_H
#define TETMC_TRANSPORT_FRESNEL_H

#include "transport/scene_view.h"

/* A ray is taken to be no nearer to grazing than this, so that rounding cannot leave it on the wrong side. */
#define LEAST_COSINE 1e-6f

typedef struct {
    float reflectance;
    Vec3 reflected, refracted;
} Split;

typedef struct {
    float cosine;
    float square,
        through; /* Of the refracted ray's cosine, and that cosine; 0 or less for total reflection. */
    float s, p;  /* The reflected amplitudes, which are equal at normal incidence. */
} Incidence;

/* `normal` points into the far medium, and `ratio` is the near index over the far one. */
TETMC_FN Incidence fresnel_incidence(Vec3 direction, Vec3 normal, float ratio) {
    Incidence ray;
    ray.cosine = greater(vec3_dot(direction, normal), LEAST_COSINE);
    ray.square = mad(-ratio * ratio, mad(-ray.cosine, ray.cosine, 1.0f), 1.0f);
    ray.through = root_of_fraction(ray.square);
    ray.s = mad(ratio, ray.cosine, -ray.through) * reciprocal(mad(ratio, ray.cosine, ray.through));
    ray.p = mad(ratio, ray.through, -ray.cosine) * reciprocal(mad(ratio, ray.through, ray.cosine));
    return ray;
}

TETMC_FN Split fresnel_split(Vec3 direction, Vec3 normal, float ratio) {
    const Incidence ray = fresnel_incidence(direction, normal, ratio);
    Split split;
    split.reflectance = ratio == 1.0f        ? 0.0f
                        : ray.square <= 0.0f ? 1.0f
                                             : 0.5f * mad(ray.s, ray.s, ray.p * ray.p);
    split.reflected = vec3_step(direction, normal, -2.0f * ray.cosine);
    split.refracted =
        ratio == 1.0f ? direction
                      : vec3_step(vec3_scale(direction, ratio), normal, mad(-ratio, ray.cosine, ray.through));
    return split;
}

/* Exactly 1 for equal indices, which an approximate reciprocal would miss. */
TETMC_FN float index_ratio(float near, float far, int32_t wall) {
    return wall == WALL_MATCHED || near == far ? 1.0f : near * reciprocal(far);
}

/* This and the next are for light that meets an outer triangle from outside. */
TETMC_FN float entry_ratio(const SceneView *scene, uint32_t row_start, int32_t triangle) {
    const Medium *outside = medium_beyond(scene, row_start, triangle);
    const Medium *inside =
        &scene->media[row_start + scene->mesh.regions[scene->mesh.triangles[triangle].tet]];
    return index_ratio(outside->absorber.n, inside->absorber.n, outside->wall);
}

TETMC_FN Split fresnel_entry(const SceneView *scene, uint32_t row_start, int32_t triangle, Vec3 direction) {
    Split split = fresnel_split(direction, vec3_scale(scene->mesh.triangles[triangle].normal, -1.0f),
                                entry_ratio(scene, row_start, triangle));
    const Medium *outside = medium_beyond(scene, row_start, triangle);
    if (outside->wall == WALL_MATCHED) split.reflectance = outside->reflectance;
    if (outside->wall == WALL_MIRROR) split.reflectance = 1.0f;
    return split;
}

#endif
