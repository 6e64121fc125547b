#include "scene/cameras.h"

#include "transport/camera.h"

/* The share of its own angle by which an estimate's cone stays clear of the horizon, where little light
 * leaves and each photon would stand for much. */
#define CONE_CLEARANCE 0.1

static EstimateCone cone_of(double degrees) {
    const double angle = degrees * (TETMC_PI / 180);
    return (EstimateCone){(float)sin(angle), (float)cos(angle), (float)cos(angle * (1 + CONE_CLEARANCE))};
}

/* The index outside a triangle, as the walk gives it to a detector. */
static double index_in_front(const SceneView *view, int32_t triangle) {
    const Medium *outside = medium_beyond(view, 0, triangle);
    const int32_t region = view->mesh.regions[view->mesh.triangles[triangle].tet];
    return outside->wall == WALL_MATCHED ? view->media[region].absorber.n : outside->absorber.n;
}

tetmc_status camera_set_up(Scene *scene, int index, Detector *camera, tetmc_error *err) {
    const DetectorSettings *given = &scene->settings->detectors[index];
    const MeshView *mesh = &scene->view.mesh;
    DetectorPlace *place = &scene->detector_places[index];
    if (!camera->is_camera) return TETMC_OK;
    const Vector position = geometry_local(scene->geometry, place->position);
    const Contact ahead = search_ray(mesh, position, camera->axis, surface_blur(mesh));
    place->outer_n = index_in_front(
        &scene->view, (ahead.triangle >= 0 ? ahead : search_nearest(mesh, position, INFINITY)).triangle);
    if (given->estimate == ESTIMATE_DIFFUSE) camera->cone = cone_of(given->estimate_angle);
    if (given->estimate == ESTIMATE_DIFFUSE || given->type == DETECTOR_LENS)
        scene->view.features |= FEATURE_IMAGING;
    if (given->type != DETECTOR_LENS) return TETMC_OK;

    const bool focuses_itself = !section_has(&given->section, "focus");
    if (focuses_itself && (ahead.triangle < 0 || ahead.distance <= 16 * surface_blur(mesh)))
        return BAD_INPUT(err, section_place(&given->section, "position"),
                         "put it outside the body with `direction` towards it, or give `focus`",
                         "lens `%s` has no surface ahead on its axis to focus on", given->section.name);
    place->focus = focuses_itself ? ahead.distance : given->focus;
    camera->focus = (float)place->focus;
    camera->lens_radius = (float)(given->aperture / 2);
    return TETMC_OK;
}

/* The least of a point's coordinate along `direction`, from the lens, over the triangle. */
static double least_along(const Detector *lens, const Triangle *t, Vector direction) {
    return vector_dot(vector_sub(t->corner, widen(lens->position)), direction) +
           fmin(0, fmin(vector_dot(t->edge1, direction), vector_dot(t->edge2, direction)));
}

/* The field lies within a pyramid from the aperture's rim, whose sides pass the far rim of the plane of
 * focus.
 */
bool lens_watches(const Detector *lens, const Triangle *t) {
    const Vector axis = widen(lens->axis), normal = widen(t->normal);
    const double radius = lens->lens_radius, slack = 1e-6 * (lens->focus + vector_length(t->edge1));
    const double height = vector_dot(vector_sub(widen(lens->position), t->corner), normal);
    if (height + radius * vector_length(vector_cross(normal, axis)) < -slack ||
        least_along(lens, t, vector_scale(axis, -1)) > slack)
        return false;
    for (int side = 0; side < 4; side++) {
        const Vector gradient = widen(side < 2 ? lens->column_gradient : lens->row_gradient);
        const double half = (side < 2 ? lens->columns : lens->rows) / (2 * vector_length(gradient));
        const Vector outward = vector_step(vector_scale(vector_unit(gradient), side % 2 ? 1 : -1), axis,
                                           -(half + radius) / lens->focus);
        if (least_along(lens, t, outward) > radius + slack) return false;
    }
    return true;
}

/* A point that is nearer than the aperture is wide may be seen through its rim alone, and counts too. */
bool lens_sees(const SceneView *scene, const Detector *lens, int32_t triangle, Vec3 place) {
    const Vector way = vector_sub(widen(lens->position), widen(place));
    if (vector_length(way) < 2 * lens->lens_radius) return true;
    const Vec3 direction = narrow(vector_unit(way));
    return camera_depth(lens, place) > 0 && vec3_dot(direction, scene->mesh.triangles[triangle].normal) > 0 &&
           lens_pixel_of_ray(scene, lens, triangle, place, direction) >= 0;
}
