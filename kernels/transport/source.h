/* Where a source emits a photon, and in which direction. */
#ifndef TETMC_TRANSPORT_SOURCE_H
#define TETMC_TRANSPORT_SOURCE_H

#include "transport/scatter.h"
#include "transport/tet.h"

/* The draws of STREAM_SOURCE. */
enum { DRAW_DIRECTION, DRAW_POSITION, DRAW_ENTRY };

TETMC_FN uint32_t source_of_photon(const SceneView *scene, Halves number) {
    if (scene->source_count == 1) return 0;
    const Random r = rng_draw(&scene->key, number, STREAM_SOURCE, DRAW_DIRECTION);
    return pick_weighted(scene->thresholds + scene->source_table, scene->source_count, r.d);
}

/* The integral of 1 + modulation cos(wavenumber x + phase) from 0 to x. */
TETMC_FN double sinusoid_integral(const Source *source, double x) {
    const double half = 0.5 * source->wavenumber * x;
    return x *
           (1.0 + source->modulation * cos(half + source->phase) * (half == 0.0 ? 1.0 : sin(half) / half));
}

TETMC_FN float sinusoid_offset(const Source *source, float u) {
    double low = -0.5 * source->width, high = -low;
    const double first = sinusoid_integral(source, low);
    const double target = first + u * (sinusoid_integral(source, high) - first);
    for (int step = 0; step < 24; step++) {
        const double middle = 0.5 * (low + high);
        if (sinusoid_integral(source, middle) < target)
            low = middle;
        else
            high = middle;
    }
    return (float)(0.5 * (low + high));
}

TETMC_FN Vec3 source_plane_offset(const Source *source, float across, float up) {
    return vec3_step(vec3_scale(source->across, across), source->up, up);
}

TETMC_FN Vec3 source_polar_offset(const Source *source, float radius, uint32_t word) {
    float sine, cosine;
    sine_cosine(uniform_angle(word), &sine, &cosine);
    return source_plane_offset(source, radius * cosine, radius * sine);
}

/* One word picks a piece, and the other the place in it, by inverting the integral of its density. */
TETMC_FN float profile_sample(const SceneView *scene, Profile profile, uint32_t piece_word, uint32_t word) {
    const uint32_t *thresholds = scene->thresholds + profile.start;
    const uint32_t *piece =
        thresholds + profile.pieces + 2 * (size_t)pick_weighted(thresholds, profile.pieces, piece_word);
    const float from = float_from_bits(piece[0]), first = float_from_bits(piece[1]), u = uniform(word);
    const float share = u / (first + sqrtf(greater(mad(u, 1.0f - 2.0f * first, first * first), 0.0f)));
    return mad(lesser(share, 1.0f), float_from_bits(piece[2]) - from, from);
}

/* From the source's position, for the shapes that have one. `pixel` is that of an image. */
TETMC_FN Vec3 source_offset(const SceneView *scene, const Source *source, Random r, uint32_t pixel) {
    const float a = source->distances.pieces ? profile_sample(scene, source->distances, r.d, r.a)
                                             : uniform(r.a),
                b = uniform(r.b);
    switch (source->shape) {
    case SHAPE_DISK:
        return source_polar_offset(source, source->radius * sqrtf(a), r.b);
    case SHAPE_RING: {
        const float inner = source->inner_radius, outer = source->radius;
        return source_polar_offset(source, sqrtf(mad(a * (outer - inner), outer + inner, inner * inner)),
                                   source->arc_start + (uint32_t)((double)source->arc * r.b));
    }
    case SHAPE_SLIT:
        return source_plane_offset(source, source->width * (a - 0.5f), 0.0f);
    case SHAPE_GAUSSIAN:
        return source_polar_offset(
            source, source->radius * sqrtf((float)(TETMC_LN2 / 2) * halvings_until_event(r.a)), r.b);
    case SHAPE_RECTANGLE:
        return source_plane_offset(source, source->width * (a - 0.5f), source->height * (b - 0.5f));
    case SHAPE_SINUSOID:
        return source_plane_offset(source, sinusoid_offset(source, a), source->height * (b - 0.5f));
    case SHAPE_IMAGE: {
        const uint32_t rows = source->table_size / source->columns, row = pixel / source->columns;
        const float x = ((float)(pixel % source->columns) + a) / (float)source->columns;
        const float y = ((float)row + b) / (float)rows;
        return source_plane_offset(source, source->width * (x - 0.5f), source->height * (0.5f - y));
    }
    case SHAPE_LINE:
    case SHAPE_CYLINDER:
        return vec3_step(source_polar_offset(source, source->radius, r.b), source->axis, source->length * a);
    default:
        return vec3(0, 0, 0);
    }
}

/* Uniform: each step draws a point between a corner and a uniform point of the face or edge opposite. */
TETMC_FN Vector point_in_tet(const Planes *planes, Random r) {
    const double shares[3] = {uniform(r.a), sqrtf(uniform(r.b)), cbrtf(uniform(r.c))};
    Vector p = tet_corner(planes, 3);
    for (int k = 0; k < 3; k++) {
        const Vector corner = tet_corner(planes, k);
        p = vector_step(corner, vector_sub(p, corner), shares[k]);
    }
    return p;
}

TETMC_FN Vector point_on_triangle(const Triangle *triangle, Random r) {
    const double reach = sqrtf(uniform(r.a)), share = uniform(r.b);
    return vector_step(vector_step(triangle->corner, triangle->edge1, reach * share), triangle->edge2,
                       reach * (1 - share));
}

/* Sines come straight from the random number, never from a cosine, so the narrowest cones keep their shape.
 */
TETMC_FN Vec3 source_direction(const Source *source, Vec3 axis, Vec3 offset, Random r) {
    const float part = source->opening * uniform(r.a), azimuth = uniform_angle(r.b);
    if (source->spread == SPREAD_CONE)
        return deflect(axis, 1.0f - part, sqrtf(part * (2.0f - part)), azimuth);
    if (source->spread == SPREAD_LAMBERT) return deflect(axis, sqrtf(1.0f - part), sqrtf(part), azimuth);
    if (source->opening == 0.0f) return axis;
    const Vec3 aim = vec3_step(axis, offset, -source->opening);
    return vec3_scale(aim, 1.0f / sqrtf(vec3_dot(aim, aim)));
}

/* A cylinder's angles are from its axis. Round that axis its light follows Lambert's law about `outward`. */
TETMC_FN Vec3 source_profile_direction(const SceneView *scene, const Source *source, Vec3 outward, Random r) {
    const float part = profile_sample(scene, source->angles, r.c, r.a);
    const float square = greater(source->opening * part * (2.0f - part), 0.0f), sine = sqrtf(square);
    const float cosine = source->opening < 1.0f ? sqrtf(1.0f - square) : 1.0f - part;
    if (source->shape != SHAPE_CYLINDER) return deflect(source->axis, cosine, sine, uniform_angle(r.b));
    const float aside = uniform_signed(r.b);
    const Vec3 tangent = narrow(vector_cross(widen(source->axis), widen(outward)));
    const Vec3 heading = vec3_step(vec3_scale(outward, sine_of_cosine(aside)), tangent, aside);
    return vec3_step(vec3_scale(source->axis, cosine), heading, sine);
}

TETMC_FN Emission source_emit(const SceneView *scene, const Source *source, Halves number) {
    const Random r = rng_draw(&scene->key, number, STREAM_SOURCE, DRAW_POSITION);
    const uint32_t item =
        source->table_size ? pick_weighted(scene->thresholds + source->table_start, source->table_size, r.d)
                           : 0;
    const Vec3 offset = source_offset(scene, source, r, item);
    Emission emission = {vector_step(source->position, widen(offset), 1), source->axis, -1, -1};
    if (source->shape == SHAPE_CYLINDER) emission.direction = source_polar_offset(source, 1.0f, r.b);
    if (source->shape == SHAPE_VOLUME) {
        emission.tet = (int32_t)item;
        emission.position = point_in_tet(&scene->mesh.planes[item], r);
    }
    if (source->shape == SHAPE_SURFACE) {
        emission.triangle = (int32_t)item;
        emission.position = point_on_triangle(&scene->mesh.triangles[item], r);
        emission.direction = vec3_scale(scene->mesh.triangles[item].normal, -1.0f);
    }
    if (source->shape == SHAPE_LISTED) emission = scene->listed[item];
    const Random turn = rng_draw(&scene->key, number, STREAM_SOURCE, DRAW_DIRECTION);
    emission.direction = vec3_renormalise(
        source->spread == SPREAD_PROFILE ? source_profile_direction(scene, source, emission.direction, turn)
                                         : source_direction(source, emission.direction, offset, turn));
    return emission;
}

#endif
