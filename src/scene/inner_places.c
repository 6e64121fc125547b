#include "scene/inner_places.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "config/instrument_settings.h"
#include "scene/parts.h"
#include "transport/periods.h"
#include "transport/scatter.h"

/* Each has a bit of a photon's `armed`. */
enum { MAX_FLAT_DETECTORS = 32 };

enum { TRIES_PER_POINT = 20 };

/* In a smaller detector, rounding would decide whether a photon's steps move it at all. */
enum { LEAST_RADIUS_IN_ROUNDINGS = 32 };

/* Between one region and the others, with normals that point out of it. */
typedef struct {
    Triangle *faces;
    size_t count, capacity;
} Border;

static tetmc_status list_border(const Scene *scene, int region, Border *border, tetmc_error *err) {
    const Geometry *geometry = scene->geometry;
    const Mesh *mesh = geometry->mesh;
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        for (int face = 0; face < 4 && mesh->tet_region[tet] == region; face++) {
            const int32_t beyond = mesh->neighbours[tet][face];
            if (beyond < 0 || mesh->tet_region[beyond] == region) continue;
            int32_t nodes[3];
            mesh_face_nodes(mesh, tet, face, nodes);
            if (border->count == border->capacity)
                TRY(RESIZE(border->faces, border->capacity = 2 * border->count + 64, err));
            const Vector corner = mesh->nodes[nodes[0]], a = vector_sub(mesh->nodes[nodes[1]], corner),
                         b = vector_sub(mesh->nodes[nodes[2]], corner);
            border->faces[border->count++] = (Triangle){geometry_local(geometry, corner), a, b,
                                                        narrow(vector_unit(vector_cross(a, b))), tet};
        }
    return TETMC_OK;
}

static double distance_to_face(const Triangle *face, Vector p) {
    return vector_length(vector_sub(nearest_on_triangle(face, p), p));
}

static void keep_faces_in_reach(const Detector *detector, Border *border) {
    size_t kept = 0;
    for (const Triangle *face = border->faces; face < border->faces + border->count; face++)
        if (vec3_dot(face->normal, detector->facing) > 1e-6f &&
            distance_to_face(face, widen(detector->position)) < detector->outer_radius)
            border->faces[kept++] = *face;
    border->count = kept;
}

static tetmc_status place_on_border(const Scene *scene, const DetectorSettings *given, Border *border,
                                    Detector *detector, DetectorPlace *place, tetmc_error *err) {
    detector->region = settings_find_region(scene->settings, given->region);
    TRY(list_border(scene, detector->region, border, err));
    if (!border->count)
        return BAD_INPUT(err, section_place(&given->section, "region"),
                         "name another, or leave `region` out to read the outer surface",
                         "region %s borders on no other region", given->region);
    const Vector asked = geometry_local(scene->geometry, given->position);
    const Triangle *nearest = border->faces, *end = border->faces + border->count;
    for (const Triangle *face = border->faces; face < end; face++)
        if (distance_to_face(face, asked) < distance_to_face(nearest, asked)) nearest = face;
    const Vector foot = nearest_on_triangle(nearest, asked), position = given->snap ? foot : asked;
    const double blur = surface_blur(&scene->view.mesh);
    Vector normal = vector_scale(widen(nearest->normal), 1e-9);
    for (const Triangle *face = border->faces; face < end; face++)
        if (distance_to_face(face, foot) <= blur)
            normal = vector_step(normal, widen(face->normal), angle_around(face, foot, blur));
    normal = vector_unit(normal);
    *place = (DetectorPlace){
        .position = geometry_world(scene->geometry, position),
        .direction = section_has(&given->section, "direction") ? vector_unit(given->direction) : normal};
    *(given->snap ? &place->moved : &place->distance) = distance_to_face(nearest, asked);
    TRY(upright_of(&given->section, given->up, place->direction, &place->up, err));
    detector->position = narrow(position);
    detector->axis = narrow(place->direction);
    detector->facing = narrow(normal);
    keep_faces_in_reach(detector, border);
    place->triangle_count = (uint32_t)border->count;
    if (border->count) return TETMC_OK;
    return BAD_INPUT(err, section_place(&given->section, "position"),
                     "move it, widen it, or set `snap = true`",
                     "detector `%s` touches no surface of region %s: it is %.4g mm from it",
                     given->section.name, given->region, place->distance);
}

static tetmc_status place_in_tissue(const Scene *scene, const DetectorSettings *given, Detector *detector,
                                    const DetectorPlace *place, tetmc_error *err) {
    const MeshView *mesh = &scene->view.mesh;
    const float reach = rounding_reach(mesh, detector->position);
    if (given->radius < LEAST_RADIUS_IN_ROUNDINGS * reach)
        return BAD_INPUT(
            err, section_place(&given->section, "radius"), "widen it, or use a smaller mesh",
            "detector `%s` is too small for single precision: its radius must be over %.2g mm there",
            given->section.name, LEAST_RADIUS_IN_ROUNDINGS * (double)reach);
    detector->tip_n = (float)given->n;
    /* A radius that stands for the whole plane must not move the face. */
    detector->blur = reach + rounding_reach(mesh, vec3(fminf(detector->outer_radius, mesh->diameter), 0, 0));
    const float ahead = detector->inner == INNER_FIBER ? 4 * detector->blur : 0;
    const int32_t tet = search_tet(mesh, vec3_step(detector->position, detector->axis, ahead), reach);
    if (tet < 0)
        return BAD_INPUT(err, section_place(&given->section, "position"),
                         "move it into the tissue, or use type `disk` on the surface",
                         "detector `%s` %s outside the mesh, %.4g mm from its surface", given->section.name,
                         ahead > 0 ? "looks at a place" : "lies", place->distance);
    detector->region = mesh->regions[tet];
    return TETMC_OK;
}

static tetmc_status place_inner(Scene *scene, int index, tetmc_error *err) {
    const DetectorSettings *given = &scene->settings->detectors[index];
    Detector *detector = (Detector *)&scene->view.detectors[index];
    DetectorPlace *place = &scene->detector_places[index];
    detector->inner = given->region                   ? INNER_SURFACE
                      : given->type == DETECTOR_FIBER ? INNER_FIBER
                                                      : INNER_BALL;
    if (!given->region) return place_in_tissue(scene, given, detector, place, err);
    Border border = {0};
    const tetmc_status status = place_on_border(scene, given, &border, detector, place, err);
    free(border.faces);
    return status;
}

static tetmc_status refuse_on_seam(const Scene *scene, int index, tetmc_error *err) {
    const SceneView *view = &scene->view;
    const Section *section = &scene->settings->detectors[index].section;
    for (uint32_t triangle = 0; triangle < view->mesh.triangle_count; triangle++)
        for (uint32_t i = view->watch_starts[triangle]; i < view->watch_starts[triangle + 1]; i++)
            if (view->watchers[i] == index && !is_seam(view, (int32_t)triangle)) return TETMC_OK;
    return BAD_INPUT(err, section_place(section, "position"), "move it, or use type `fiber` in the tissue",
                     "detector `%s` reads only a periodic side, through which no light leaves",
                     section->name);
}

/* One that is wider than the cell is taken to be meant for all of it. */
static bool reaches_next_cell(const SceneView *view, const Detector *detector) {
    for (int axis = 0; axis < 3; axis++) {
        const double half = view->half_size.axis[axis], along = widen(detector->axis).axis[axis];
        const double reach = detector->outer_radius * sqrt(fmax(0, 1 - along * along));
        if (repeats_along(view, axis) && reach <= half &&
            fabs(widen(detector->position).axis[axis]) + reach > half + 4 * surface_blur(&view->mesh))
            return true;
    }
    return false;
}

static void warn_of_cuts(const Scene *scene, const tetmc_log *log) {
    NameList cut = {0};
    for (int i = 0; i < scene->settings->detector_count; i++) {
        const Detector *detector = &scene->view.detectors[i];
        const double room = scene->detector_places[i].distance + 4 * surface_blur(&scene->view.mesh);
        if (detector->inner == INNER_BALL ? room < detector->outer_radius
                                          : !detector->is_camera && reaches_next_cell(&scene->view, detector))
            name_list_add(&cut, "`%s`", scene->settings->detectors[i].section.name);
    }
    if (cut.count)
        log_warn(log,
                 "%s: it reaches out of the mesh, and that part reads as dark; move it, or make it smaller",
                 name_list_text(&cut, "detector").text);
}

tetmc_status scene_place_inner_detectors(Scene *scene, const tetmc_log *log, tetmc_error *err) {
    SceneView *view = &scene->view;
    uint32_t flat = 0, recorders = 0;
    for (int i = 0; i < scene->settings->detector_count; i++) {
        const DetectorSettings *given = &scene->settings->detectors[i];
        Detector *detector = (Detector *)&view->detectors[i];
        if (!detector_is_inner(given)) {
            if (view->periodic_axes) TRY(refuse_on_seam(scene, i, err));
            continue;
        }
        TRY(place_inner(scene, i, err));
        if (!view->inner_end) view->first_inner = (uint32_t)i;
        view->inner_end = (uint32_t)i + 1;
        view->features |= FEATURE_INNER;
        recorders += detector->keeps_records;
        if (detector->inner == INNER_BALL) continue;
        if (flat == MAX_FLAT_DETECTORS)
            return BAD_INPUT(err, given->section.at, "use fewer, or `rings`",
                             "over %d detectors are of type `fiber` or have a `region`", MAX_FLAT_DETECTORS);
        detector->bit = 1u << flat++;
    }
    if (recorders > scene->records_per_photon) scene->records_per_photon = recorders;
    warn_of_cuts(scene, log);
    return TETMC_OK;
}

static Vec3 any_direction(uint32_t first, uint32_t second) {
    const float cosine = uniform_signed(first);
    return deflect(vec3(0, 0, 1), cosine, sine_of_cosine(cosine), uniform_angle(second));
}

/* A point of the ball, which a flat detector moves to its face. They need only be about even. */
static Emission some_point(const Detector *detector, const Border *border, uint64_t number) {
    const RngKey key = rng_key(0);
    const Random r = rng_draw(&key, halves(number), STREAM_SOURCE, 0),
                 turn = rng_draw(&key, halves(number), STREAM_SOURCE, 1);
    Vec3 offset = vec3_scale(any_direction(r.a, r.b), detector->outer_radius * cbrtf(uniform(r.c)));
    if (detector->inner == INNER_FIBER)
        offset = vec3_step(offset, detector->axis, -vec3_dot(offset, detector->axis));
    const Vector p = vector_add(widen(detector->position), widen(offset));
    if (!border->count)
        return (Emission){p, detector->inner == INNER_BALL ? any_direction(turn.a, turn.b) : detector->axis,
                          -1, -1};
    const Triangle *face = &border->faces[r.d % border->count];
    return (Emission){nearest_on_triangle(face, p), face->normal, -1, -1};
}

tetmc_status inner_aim_points(const Scene *scene, int index, Extent extent, Emission *points, size_t most,
                              size_t *count, tetmc_error *err) {
    const Detector *detector = &scene->view.detectors[index];
    const MeshView *mesh = &scene->view.mesh;
    Border border = {0};
    const tetmc_status status =
        detector->inner == INNER_SURFACE ? list_border(scene, detector->region, &border, err) : TETMC_OK;
    if (border.count) keep_faces_in_reach(detector, &border);
    *count = 0;
    for (uint64_t i = 0; status == TETMC_OK && *count < most && i < most * TRIES_PER_POINT; i++) {
        const Vector p = (points[*count] = some_point(detector, &border, i)).position;
        const double radius = vector_length(vector_sub(p, widen(detector->position)));
        bool counts = radius >= detector->inner_radius && radius <= detector->outer_radius;
        for (int k = 0; k < 3; k++)
            counts &= p.axis[k] >= extent.lower.axis[k] && p.axis[k] <= extent.upper.axis[k];
        *count += counts && search_tet(mesh, narrow(p), rounding_reach(mesh, narrow(p))) >= 0;
    }
    free(border.faces);
    return status;
}
