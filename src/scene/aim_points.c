#include "scene/aim_points.h"

#include "base/memory.h"
#include "scene/cameras.h"
#include "scene/inner_places.h"
#include "transport/detector.h"

/* A thin ring or a sliver refuses most of its box. */
enum { TRIES_PER_POINT = 200 };

/* A tet or a triangle, the box in which its points are drawn, and the measure of all such boxes up to this
 * one. */
typedef struct {
    uint32_t item;
    int flat_axis; /* Along which a triangle's point follows from its plane; -1 for a tet. */
    Extent box;
    double measure_so_far;
} Piece;

typedef struct {
    Piece *pieces;
    size_t count, capacity;
} Pieces;

static tetmc_status add_piece(Pieces *list, Piece piece, double density, tetmc_error *err) {
    double measure = density;
    for (int k = 0; k < 3; k++) {
        const double side = piece.box.upper.axis[k] - piece.box.lower.axis[k];
        measure *= side < 0 ? 0 : k == piece.flat_axis ? 1 : side;
    }
    if (!(measure > 0)) return TETMC_OK;
    if (list->count == list->capacity) TRY(RESIZE(list->pieces, list->capacity = 2 * list->count + 64, err));
    piece.measure_so_far = measure + (list->count ? list->pieces[list->count - 1].measure_so_far : 0);
    list->pieces[list->count++] = piece;
    return TETMC_OK;
}

static Extent box_of_tet(const Geometry *geometry, uint32_t tet) {
    const int32_t *corners = geometry->mesh->tets[geometry->input_tets[tet]];
    Extent box = EMPTY_EXTENT;
    for (int k = 0; k < 4; k++)
        box = extent_with(box, geometry_local(geometry, geometry->mesh->nodes[corners[k]]));
    return box;
}

Vector aim_nearest_dye(const Scene *scene, Extent sources) {
    const Vector middle = vector_scale(vector_add(sources.lower, sources.upper), 0.5);
    Vector nearest = middle;
    double least = INFINITY;
    for (uint32_t tet = 0; tet < scene->view.mesh.tet_count; tet++) {
        if (scene->view.dye.glows[tet] == 0) continue;
        const Extent box = box_of_tet(scene->geometry, tet);
        Vector p;
        for (int k = 0; k < 3; k++)
            p.axis[k] = fmin(fmax(middle.axis[k], box.lower.axis[k]), box.upper.axis[k]);
        if (distance_to(sources, p) >= least) continue;
        least = distance_to(sources, p);
        nearest = p;
    }
    return nearest;
}

static tetmc_status list_tets(const Scene *scene, int region, Extent extent, Pieces *list, tetmc_error *err) {
    const Geometry *geometry = scene->geometry;
    for (uint32_t tet = 0; tet < geometry->view.tet_count; tet++) {
        if (geometry->view.regions[tet] != region) continue;
        TRY(add_piece(list, (Piece){tet, -1, extent_overlap(box_of_tet(geometry, tet), extent), 0}, 1, err));
    }
    return TETMC_OK;
}

static Extent reach_of(const Scene *scene, int index) {
    const DetectorSettings *given = &scene->settings->detectors[index];
    const DetectorPlace *place = &scene->detector_places[index];
    const Vector centre = geometry_local(scene->geometry, place->position);
    const Extent point = {centre, centre};
    if (!detector_has_pixels(given)) return extent_widened(point, given->radius);
    const double depth = vector_length(centre) + scene->view.mesh.diameter;
    if (given->type == DETECTOR_LENS) return extent_widened(point, depth);
    return extent_widened(extent_with(point, vector_step(centre, place->direction, depth)),
                          hypot(given->size.x, given->size.y) / 2);
}

static tetmc_status list_triangles(const Scene *scene, int detector, Extent extent, Pieces *list,
                                   tetmc_error *err) {
    const SceneView *view = &scene->view;
    extent = extent_overlap(extent, reach_of(scene, detector));
    for (uint32_t triangle = 0; triangle < view->mesh.triangle_count; triangle++)
        for (uint32_t i = view->watch_starts[triangle]; i < view->watch_starts[triangle + 1]; i++) {
            if (view->watchers[i] != detector) continue;
            const Triangle *t = &view->mesh.triangles[triangle];
            const int flat_axis = view->mesh.sides[triangle] / 2;
            const Extent box =
                extent_with(extent_with((Extent){t->corner, t->corner}, vector_add(t->corner, t->edge1)),
                            vector_add(t->corner, t->edge2));
            TRY(add_piece(list,
                          (Piece){triangle, flat_axis,
                                  extent_overlap(extent_widened(box, surface_blur(&view->mesh)), extent), 0},
                          1 / fabs(widen(t->normal).axis[flat_axis]), err));
        }
    return TETMC_OK;
}

static const Piece *pick_piece(const Pieces *list, double share) {
    const double wanted = share * list->pieces[list->count - 1].measure_so_far;
    size_t low = 0, high = list->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (list->pieces[middle].measure_so_far > wanted)
            high = middle;
        else
            low = middle + 1;
    }
    return &list->pieces[low];
}

/* Returns whether the point is on what is aimed at. */
static bool try_point(const Scene *scene, int index, const Piece *piece, Random r, Emission *point) {
    const MeshView *mesh = &scene->view.mesh;
    const uint32_t words[] = {r.a, r.b, r.c};
    Vector p;
    for (int k = 0; k < 3; k++)
        p.axis[k] = piece->box.lower.axis[k] +
                    uniform(words[k]) * (piece->box.upper.axis[k] - piece->box.lower.axis[k]);
    *point = (Emission){p, vec3(0, 0, 1), (int32_t)piece->item, -1};
    if (piece->flat_axis < 0) return tet_depth(&mesh->planes[piece->item], narrow(p)) > 0;

    const Triangle *t = &mesh->triangles[piece->item];
    const Vector normal = vector_cross(t->edge1, t->edge2);
    const Detector *detector = &scene->view.detectors[index];
    p.axis[piece->flat_axis] -= vector_dot(vector_sub(p, t->corner), normal) / normal.axis[piece->flat_axis];
    *point = (Emission){p, vec3_scale(t->normal, -1), -1, (int32_t)piece->item};
    if (vector_length(vector_sub(nearest_on_triangle(t, p), p)) > surface_thickness(mesh)) return false;
    if (is_lens(scene->view.features, detector))
        return lens_sees(&scene->view, detector, point->triangle, narrow(p));
    return detector_element(detector, narrow(p), vec3_scale(detector->axis, -1), 0) >= 0 &&
           (!detector->is_camera ||
            camera_sees(&scene->view, scene->view.features, detector, point->triangle, narrow(p)));
}

tetmc_status aim_points_sample(const Scene *scene, bool of_region, int index, Extent extent, Emission *points,
                               size_t most, size_t *count, tetmc_error *err) {
    if (!of_region && scene->view.detectors[index].inner)
        return inner_aim_points(scene, index, extent, points, most, count, err);
    const RngKey key = rng_key(0);
    Pieces list = {0};
    const tetmc_status status = (of_region ? list_tets : list_triangles)(scene, index, extent, &list, err);
    *count = 0;
    for (uint64_t i = 0; status == TETMC_OK && list.count && *count < most && i < most * TRIES_PER_POINT;
         i++) {
        const Random r = rng_draw(&key, halves(i), STREAM_SOURCE, 0);
        *count += try_point(scene, index, pick_piece(&list, uniform(r.d)), r, &points[*count]);
    }
    free(list.pieces);
    return status;
}
