#include "scene/detector_rays.h"

#include "base/memory.h"
#include "transport/detector.h"
#include "transport/source.h"
#include "transport/tips.h"

/* Over a flat disk of the detector's radius. They are quasi-random, so the patch's area and centre come out
 * to a few parts in 10,000. */
enum { RAYS_PER_DISK = 1 << 16 };

typedef struct {
    const Scene *scene;
    const Detector *detector;
    uint32_t drawn;
    DetectorRays *rays;
} Sampler;

/* Roberts's sequence in four dimensions: multiples of the powers of 1/x, where x^5 = x + 1. */
static Random next_point(Sampler *sampler) {
    const uint32_t n = ++sampler->drawn;
    return (Random){n * 0xDB4F0B91u, n * 0xBBE05633u, n * 0xA0F2EC76u, n * 0x89E18285u};
}

/* As the walk gives it to a detector. */
static float index_beyond(const SceneView *view, int32_t triangle, Vector position) {
    const float tip_n = tip_index(view, 0, triangle, narrow(position));
    if (tip_n > 0) return tip_n;
    const Medium *outside = medium_beyond(view, 0, triangle);
    const Medium *inside = &view->media[view->mesh.regions[view->mesh.triangles[triangle].tet]];
    return (outside->wall == WALL_MATCHED ? inside : outside)->absorber.n;
}

/* Gives a ray at `position`, which stands for `area`, a direction, and keeps it if the detector would. */
static tetmc_status add_ray(Sampler *sampler, int32_t triangle, Vector position, double area, Random r,
                            tetmc_error *err) {
    const SceneView *view = &sampler->scene->view;
    const Detector *detector = sampler->detector;
    const Vec3 inward = vec3_scale(view->mesh.triangles[triangle].normal, -1);
    const float n = index_beyond(view, triangle, position), sine = lesser(detector->na / n, 1);
    const bool is_open = !(detector->na < INFINITY);
    /* Lambert's law about the normal; or else a cone about the axis, weighted by that law. */
    const Source spread = {.spread = is_open ? SPREAD_LAMBERT : SPREAD_CONE,
                           .opening = sine * sine / (1 + sqrtf(1 - sine * sine))};
    const Vec3 direction = vec3_renormalise(
        source_direction(&spread, is_open ? inward : detector->axis, inward, (Random){r.c, r.d, 0, 0}));
    const double cosine = vec3_dot(direction, inward);
    if (cosine <= 0 || detector_element(detector, narrow(position), vec3_scale(detector->axis, -1), n) < 0)
        return TETMC_OK;
    DetectorRays *rays = sampler->rays;
    if (rays->count == rays->capacity) {
        rays->capacity += RAYS_PER_DISK;
        TRY(RESIZE(rays->rays, rays->capacity, err));
        TRY(RESIZE(rays->etendues, rays->capacity, err));
    }
    const double etendue = (double)n * n * area * TETMC_PI * (is_open ? 1 : 2 * spread.opening * cosine);
    rays->rays[rays->count] = (Emission){position, direction, -1, triangle};
    rays->etendues[rays->count++] = etendue;
    rays->etendue += etendue;
    return TETMC_OK;
}

/* Draws from the triangle, or from the disk in which the detector's reach cuts its plane if that is smaller.
 */
static tetmc_status sample_triangle(Sampler *sampler, int32_t triangle, tetmc_error *err) {
    const Triangle *t = &sampler->scene->view.mesh.triangles[triangle];
    const Vector doubled = vector_cross(t->edge1, t->edge2), normal = vector_unit(doubled);
    const Vector position = widen(sampler->detector->position);
    const double reach = sampler->detector->outer_radius, size = vector_length(doubled);
    const double height = vector_dot(vector_sub(position, t->corner), normal);
    const double disk_area = TETMC_PI * (reach * reach - height * height), area = fmin(disk_area, size / 2);
    if (!(area > 0)) return TETMC_OK;
    const Vector across = vector_unit(t->edge1), up = vector_cross(normal, across);
    const int count = (int)ceil(RAYS_PER_DISK * area / (TETMC_PI * reach * reach));
    for (int i = 0; i < count; i++) {
        const Random r = next_point(sampler);
        const double radius = sqrt(uniform(r.a) * disk_area / TETMC_PI), angle = uniform_angle(r.b);
        const Vector in_disk =
            vector_step(vector_step(vector_step(position, normal, -height), across, radius * cos(angle)), up,
                        radius * sin(angle));
        const Vector offset = vector_sub(in_disk, t->corner);
        const double u = vector_dot(vector_cross(offset, t->edge2), normal) / size,
                     v = vector_dot(vector_cross(t->edge1, offset), normal) / size;
        if (area < disk_area || (u >= 0 && v >= 0 && u + v <= 1))
            TRY(add_ray(sampler, triangle, area < disk_area ? point_on_triangle(t, r) : in_disk, area / count,
                        r, err));
    }
    return TETMC_OK;
}

tetmc_status detector_rays_create(const Scene *scene, int detector, DetectorRays *rays, tetmc_error *err) {
    const SceneView *view = &scene->view;
    Sampler sampler = {scene, &view->detectors[detector], 0, rays};
    *rays = (DetectorRays){0};
    for (uint32_t triangle = 0; triangle < view->mesh.triangle_count; triangle++)
        for (uint32_t i = view->watch_starts[triangle]; i < view->watch_starts[triangle + 1]; i++)
            if (view->watchers[i] == detector) TRY(sample_triangle(&sampler, (int32_t)triangle, err));
    if (rays->count) return TETMC_OK;
    const Section *section = &scene->settings->detectors[detector].section;
    return BAD_INPUT(err, section->at, "check its `direction`, `na` and radii",
                     "detector `%s` accepts no light that leaves the body", section->name);
}

void detector_rays_free(DetectorRays *rays) {
    free(rays->rays);
    free(rays->etendues);
    *rays = (DetectorRays){0};
}
