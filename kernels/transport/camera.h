/* Which pixel sees a ray, and whether the body is in the way: for the orthographic camera and the lens. */
#ifndef TETMC_TRANSPORT_CAMERA_H
#define TETMC_TRANSPORT_CAMERA_H

#include "transport/surface.h"

/* The pixel at this offset from the axis, or -1. */
TETMC_FN int32_t camera_pixel(const Detector *camera, Vec3 offset) {
    const float columns = (float)camera->columns, rows = (float)camera->rows;
    const float column = mad(0.5f, columns, vec3_dot(offset, camera->column_gradient));
    const float row = mad(0.5f, rows, vec3_dot(offset, camera->row_gradient));
    if (!(column >= 0.0f && column < columns && row >= 0.0f && row < rows)) return -1;
    return (int32_t)row * (int32_t)camera->columns + (int32_t)column;
}

/* How far a place lies in front of a camera, along its axis. */
TETMC_FN float camera_depth(const Detector *camera, Vec3 place) {
    return vec3_dot(vec3_step(place, camera->position, -1.0f), camera->axis);
}

/* Whether a point of a triangle that faces a camera is in front of it, with none of the body in between. */
TETMC_FN bool camera_sees(const SceneView *scene, int32_t features, const Detector *camera, int32_t triangle,
                          Vec3 place) {
    const Vec3 back = vec3_scale(camera->axis, -1.0f);
    const float depth = camera_depth(camera, place), slack = 1e-6f * scene->mesh.diameter;
    if (depth < -slack) return false;
    if (!(features & FEATURE_SHADOWS) || clears_horizon(scene, triangle, back)) return true;
    return surface_return(&scene->mesh, WHOLE_TREE, place, back).distance >= depth - slack;
}

/* A thin lens sends all rays from one point of the plane of focus to one pixel. This gives that pixel for a
 * ray that leaves a triangle and is known to meet the aperture; -1 outside the field, or if the body is in
 * the way. */
TETMC_FN int32_t lens_pixel_of_ray(const SceneView *scene, const Detector *lens, int32_t triangle, Vec3 place,
                                   Vec3 direction) {
    const float depth = camera_depth(lens, place), approach = -vec3_dot(direction, lens->axis);
    const Vec3 in_focus = vec3_step(place, direction, (depth - lens->focus) / approach);
    const int32_t pixel = camera_pixel(lens, vec3_step(in_focus, lens->position, -1.0f));
    if (pixel < 0 || clears_horizon(scene, triangle, direction)) return pixel;
    const float free_way = (float)surface_return(&scene->mesh, WHOLE_TREE, place, direction).distance;
    return free_way >= depth / approach - 1e-6f * scene->mesh.diameter ? pixel : -1;
}

/* The same for any ray that leaves a triangle. */
TETMC_RARE int32_t lens_pixel(const SceneView *scene, const Detector *lens, int32_t triangle, Vec3 place,
                              Vec3 direction) {
    const float depth = camera_depth(lens, place), approach = -vec3_dot(direction, lens->axis);
    if (!(approach > 0.0f) || depth < -1e-6f * scene->mesh.diameter) return -1;
    const Vec3 off_centre = vec3_step(vec3_step(place, lens->position, -1.0f), direction, depth / approach);
    if (!(vec3_dot(off_centre, off_centre) <= lens->lens_radius * lens->lens_radius)) return -1;
    return lens_pixel_of_ray(scene, lens, triangle, place, direction);
}

TETMC_FN bool is_lens(int32_t features, const Detector *detector) {
    return features & FEATURE_IMAGING && detector->lens_radius > 0.0f;
}

#endif
