#include "scene/outer_walls.h"

#include "base/memory.h"
#include "config/instrument_settings.h"
#include "transport/periods.h"

static tetmc_status check_period(const Scene *scene, int axis, const tetmc_log *log, tetmc_error *err) {
    const MeshView *mesh = &scene->view.mesh;
    const Section *ambient = &scene->settings->ambient.section;
    const char *const keys[] = {"boundary_xmin", "boundary_ymin", "boundary_zmin"}, name = "xyz"[axis];
    const Location at = section_place(ambient, section_has(ambient, keys[axis]) ? keys[axis] : "boundary");
    static const char remedy[] = "cut the mesh flat on both sides, with one outline, or use `mirror`";
    double areas[2] = {0, 0}, elsewhere = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        if (mesh->sides[i] / 2 != axis) continue;
        const bool lies_flat = is_seam(&scene->view, (int32_t)i);
        *(lies_flat ? &areas[mesh->sides[i] % 2] : &elsewhere) += geometry_triangle_area(scene->geometry, i);
        const Triangle *t = &mesh->triangles[i];
        Vector opposite = vector_step(t->corner, vector_add(t->edge1, t->edge2), 1.0 / 3);
        opposite.axis[axis] *= -1;
        if (!lies_flat || search_nearest(mesh, opposite, 4 * surface_blur(mesh)).triangle >= 0) continue;
        opposite = geometry_world(scene->geometry, opposite);
        return BAD_INPUT(err, at, remedy,
                         "the periodic sides of %c do not match: there is no face at %g %g %g", name,
                         opposite.x, opposite.y, opposite.z);
    }
    if (!(areas[0] > 0 && fabs(areas[1] / areas[0] - 1) < 1e-5))
        return BAD_INPUT(err, at, remedy,
                         "the periodic sides of %c have %g and %g mm² in the planes that bound the mesh",
                         name, areas[0], areas[1]);
    if (elsewhere > 0)
        log_warn(log,
                 "%.3g mm² of the surface faces along %c, but lies off the periodic planes; it reflects and "
                 "refracts by Fresnel's law",
                 elsewhere, name);
    return TETMC_OK;
}

static tetmc_status add_periods(Scene *scene, const tetmc_log *log, tetmc_error *err) {
    const Mesh *mesh = scene->geometry->mesh;
    scene->view.half_size = vector_scale(vector_sub(mesh->upper, mesh->lower), 0.5);
    for (int axis = 0; axis < 3; axis++) {
        if (ambient_side(&scene->settings->ambient, 2 * axis).boundary != BOUNDARY_PERIODIC) continue;
        scene->view.periodic_axes |= 1u << axis;
        scene->view.features |= FEATURE_WALLS;
        TRY(check_period(scene, axis, log, err));
    }
    return TETMC_OK;
}

static Contact nearest_to(const Scene *scene, Vector position) {
    return search_nearest(&scene->view.mesh, geometry_local(scene->geometry, position), INFINITY);
}

bool fiber_touches_surface(const Scene *scene, const SourceSettings *fiber) {
    const Contact contact = nearest_to(scene, fiber->position);
    return !is_seam(&scene->view, contact.triangle) &&
           (fiber->snap || contact.distance <= 0.01 * fiber->radius + 16 * surface_blur(&scene->view.mesh));
}

/* A source's tip is cut to fit the surface, so a tilted one covers an ellipse. */
static Tip tip_of_source(const Scene *scene, const SourceSettings *fiber) {
    if (!fiber_touches_surface(scene, fiber)) return (Tip){0};
    const Contact contact = nearest_to(scene, fiber->position);
    const Vector normal = surface_normal(&scene->view.mesh, contact),
                 axis = section_has(&fiber->section, "direction") ? vector_unit(fiber->direction) : normal;
    return (Tip){.centre = narrow(contact.point),
                 .axis = narrow(axis),
                 .normal = narrow(normal),
                 .outer_square = (float)(fiber->radius * fiber->radius),
                 .reach = (float)(fiber->radius / fmax(0.1, fabs(vector_dot(axis, normal)))),
                 .n = (float)fiber->n};
}

/* A detector's is the surface that it reads. */
static Tip tip_of_detector(const Scene *scene, const DetectorSettings *detector) {
    const Contact contact = nearest_to(scene, detector->position);
    return (Tip){.centre = narrow(detector->snap ? contact.point
                                                 : geometry_local(scene->geometry, detector->position)),
                 .normal = narrow(surface_normal(&scene->view.mesh, contact)),
                 .inner_square = (float)(detector->inner_radius * detector->inner_radius),
                 .outer_square = (float)(detector->radius * detector->radius),
                 .n = (float)detector->n};
}

/* Returns their number, and only counts them if `tips` is null. */
static uint32_t list_tips(const Scene *scene, const Instruments *all, Tip *tips) {
    uint32_t count = 0;
    for (const SourceSettings *each = all->sources; each < all->sources + all->source_count; each++) {
        if (each->n > 0 && tips) tips[count] = tip_of_source(scene, each);
        count += each->n > 0;
    }
    for (const DetectorSettings *each = all->detectors; each < all->detectors + all->detector_count; each++) {
        const bool has_tip = each->n > 0 && !detector_is_inner(each);
        if (has_tip && tips) tips[count] = tip_of_detector(scene, each);
        count += has_tip;
    }
    return count;
}

/* Each point of a sweep has its own tips, as its sources may lie elsewhere. One of zeros covers nothing. */
static tetmc_status add_tips(Scene *scene, const SceneRequest *request, tetmc_error *err) {
    SceneView *view = &scene->view;
    Tip *tips = NULL;
    for (int point = 0; point < request->point_count; point++)
        view->tip_count =
            (uint32_t)fmax(view->tip_count, list_tips(scene, &request->points[point]->instruments, NULL));
    if (!view->tip_count) return TETMC_OK;
    scene->lengths.tips = (size_t)request->point_count * view->tip_count;
    TRY(ALLOCATE(tips, scene->lengths.tips, err));
    view->tips = tips;
    view->features |= FEATURE_WALLS;
    for (int point = 0; point < request->point_count; point++)
        list_tips(scene, &request->points[point]->instruments, tips + (size_t)point * view->tip_count);
    return TETMC_OK;
}

tetmc_status scene_add_walls(Scene *scene, const SceneRequest *request, const tetmc_log *log,
                             tetmc_error *err) {
    SceneView *view = &scene->view;
    TRY(add_periods(scene, log, err));
    TRY(add_tips(scene, request, err));
    for (size_t start = 0; start < scene->lengths.media; start += media_row(view, 1)) {
        Medium *row = (Medium *)view->media + start;
        const int point = row->point % request->point_count;
        for (int side = 0; side < SIDE_COUNT; side++) {
            Medium *beyond = &row[view->region_count + (uint32_t)side];
            beyond->first_tip = (uint32_t)point * view->tip_count;
            beyond->reflectance = (float)ambient_reflectance(&request->points[point]->ambient, side);
            if (beyond->reflectance > 0) view->features |= FEATURE_WALLS;
        }
    }
    return TETMC_OK;
}
