/* `estimate = diffuse`: a camera's reading from photons that miss its aperture.
 *
 * A narrow aperture takes about na² of the light. This takes every photon that leaves within a wide cone
 * about the line of sight instead, and gives the camera the share of its weight that the ratio of the two
 * etendues makes. That is exact where the radiance across the cone varies as diffusion theory has it: with
 * Fresnel's transmittance, a flux along the normal of the size that the boundary condition gives, and any
 * flux along the surface. Elsewhere it is biased, and less so for a narrower cone. See docs/cameras.md. */
#ifndef TETMC_TRANSPORT_GLIMPSE_H
#define TETMC_TRANSPORT_GLIMPSE_H

#include "transport/camera.h"
#include "transport/fresnel.h"
#include "transport/scatter.h"

/* Flipped in the photon's stream for the draw of a point of the aperture, which so leaves its walk alone. */
#define STREAM_OF_GLIMPSE 0x40000000u

/* Light that has just crossed the outer surface. */
typedef struct {
    Vec3 place, direction;
    int32_t triangle;
    float inner_n, outer_n;
} Departure;

/* A way from a place into the aperture, which stands for all of them. */
typedef struct {
    Vec3 direction;
    float solid_angle;
} Sightline;

typedef struct {
    int32_t pixel; /* -1 for none. */
    float share;   /* Of the photon's weight. */
} Glimpse;

TETMC_FN bool has_estimate(int32_t features, const Detector *detector) {
    return features & FEATURE_IMAGING && detector->cone.sine > 0.0f;
}

/* Where the aperture is as wide as the cone, the estimate would gain nothing, and photons are counted. */
TETMC_FN bool estimates_at(const Detector *camera, Vec3 place, float outer_n) {
    return camera->lens_radius > 0.0f ? camera->lens_radius < camera_depth(camera, place) * camera->cone.sine
                                      : camera->na < outer_n * camera->cone.sine;
}

TETMC_FN Sightline sightline(const Detector *camera, Vec3 place, float outer_n, Random r) {
    const Vec3 back = vec3_scale(camera->axis, -1.0f);
    const float out = root_of_fraction(uniform(r.a)), azimuth = uniform_angle(r.b);
    if (camera->lens_radius == 0.0f) {
        const float widest = camera->na / outer_n, cosine = sine_of_cosine(out * widest);
        const Sightline line = {deflect(back, cosine, out * widest, azimuth),
                                (float)TETMC_PI * widest * widest / cosine};
        return line;
    }
    const Vec3 way = vec3_step(vec3_step(camera->position, place, -1.0f), deflect(back, 0.0f, 1.0f, azimuth),
                               out * camera->lens_radius);
    const float nearness = 1.0f / sqrtf(vec3_dot(way, way)), angle = camera->lens_radius * nearness;
    const Vec3 direction = vec3_scale(way, nearness);
    const Sightline line = {direction, (float)TETMC_PI * angle * angle * vec3_dot(direction, back)};
    return line;
}

/* A direction outside, as Snell's law continues it in the rarer of the two media, where light can have any.
 * `gain` is the outer index over that medium's. The cosine is 0 if there is no such direction. */
typedef struct {
    Vec3 along; /* The part in the surface. */
    float cosine;
} Slant;

TETMC_FN Slant slant_of(Vec3 direction, Vec3 normal, float gain) {
    const float cosine = vec3_dot(direction, normal);
    const Vec3 along = vec3_scale(vec3_step(direction, normal, -cosine), gain);
    const Slant slant = {along, cosine > 0.0f ? root_of_fraction(1.0f - vec3_dot(along, along)) : 0.0f};
    return slant;
}

/* Radiance that leaves a diffusing body, but for a factor, at this cosine in the rarer medium. `ratio` is the
 * inner index over the outer. Inside it goes as 1 + 3 cos / (2 A), and the boundary condition's A is within
 * 8% of the ratio's cube up to a ratio of 1.5. */
TETMC_FN float diffuse_radiance(float cosine, float ratio) {
    const Split split = fresnel_split(vec3(sine_of_cosine(cosine), 0.0f, cosine), vec3(0.0f, 0.0f, 1.0f),
                                      lesser(ratio, 1.0f / ratio));
    const float inner_cosine = ratio > 1.0f ? split.refracted.z : cosine, dense = greater(ratio, 1.0f);
    return (1.0f - split.reflectance) * (1.0f + 1.5f * inner_cosine / (dense * dense * dense));
}

/* Projected on the surface, the cone is an ellipse. It leans so far that this has the line of sight at its
 * centre, which cancels a flux along the surface; but not so far that it would reach the horizon. */
TETMC_FN Slant cone_axis(const EstimateCone *cone, Slant sight) {
    const float sine = sqrtf(vec3_dot(sight.along, sight.along));
    const float stretch =
        sine > cone->most_lean * cone->cosine ? cone->most_lean / sine : 1.0f / cone->cosine;
    const Slant axis = {vec3_scale(sight.along, stretch), sine_of_cosine(sine * stretch)};
    return axis;
}

/* Where the cone cannot lean far enough, weights that rise across the ellipse move its mean on towards the
 * line of sight. Their own mean is 1, and none is negative. */
TETMC_FN float lean_weight(const EstimateCone *cone, Slant axis, Slant sight, Slant own) {
    const float sine = sqrtf(vec3_dot(sight.along, sight.along)), centre = cone->most_lean * cone->cosine;
    if (sine <= centre) return 1.0f;
    const float half_width = cone->sine * axis.cosine;
    const float across = (vec3_dot(own.along, sight.along) / sine - centre) / half_width;
    return greater(mad(lesser(4.0f * (sine - centre) / half_width, 1.0f), across, 1.0f), 0.0f);
}

/* What a camera with an estimate makes of a photon as it crosses the surface. */
TETMC_RARE Glimpse camera_glimpse(const SceneView *scene, const Detector *camera, Departure light, Random r) {
    Glimpse glimpse = {-1, 0.0f};
    if (!estimates_at(camera, light.place, light.outer_n)) return glimpse;
    const Vec3 normal = scene->mesh.triangles[light.triangle].normal;
    const float ratio = light.inner_n / light.outer_n, gain = greater(1.0f, 1.0f / ratio);
    const Sightline line = sightline(camera, light.place, light.outer_n, r);
    const Slant sight = slant_of(line.direction, normal, gain), own = slant_of(light.direction, normal, gain);
    const Slant axis = cone_axis(&camera->cone, sight);
    if (sight.cosine == 0.0f ||
        mad(own.cosine, axis.cosine, vec3_dot(own.along, axis.along)) < camera->cone.cosine)
        return glimpse;

    if (camera->lens_radius > 0.0f)
        glimpse.pixel = lens_pixel_of_ray(scene, camera, light.triangle, light.place, line.direction);
    else if (camera_sees(scene, scene->features, camera, light.triangle, light.place))
        glimpse.pixel = camera_pixel(camera, vec3_step(light.place, camera->position, -1.0f));
    const float aperture = gain * gain * line.solid_angle * vec3_dot(line.direction, normal);
    const float cone = (float)TETMC_PI * camera->cone.sine * camera->cone.sine * axis.cosine;
    glimpse.share = aperture / cone * lean_weight(&camera->cone, axis, sight, own) *
                    (diffuse_radiance(sight.cosine, ratio) / diffuse_radiance(own.cosine, ratio));
    return glimpse;
}

#endif
