#include "meshing/grazes.h"

/* True surfaces that cross at an angle with a smaller sine are taken to touch. Within a family, the sine
 * is in proportion to the mismatch. */
static const double least_crossing_sine = 0.01;
/* What is left of rounding, as a share of the model's diagonal. */
static const double rounding = 1e-9;

enum { NEWTON_STEPS = 14 };

typedef struct {
    const Faceting *faceting;
    double diagonal;
    GrazeList *grazes;
    VectorList crossings; /* Points where the true surfaces of the two solids in hand cross. */
} Finder;

typedef struct {
    const Solid *solid;
    Polygon polygon;
    double sag;
} Face;

static Face face_of(const Solid *solid, int32_t face) {
    return (Face){solid, plc_polygon(&solid->surface, face), solid->surface.facets.items[face].fit.sag};
}

static Tangent true_tangent(const Face *face, Vector point) {
    if (face->sag > 0) return form_tangent(&face->solid->form, point);
    const Vector normal = vector_unit(polygon_area(face->polygon));
    return (Tangent){vector_dot(normal, vector_sub(point, polygon_point(face->polygon, 0))), normal};
}

/* For a point on the face's true surface, which may lie past where that surface ends. */
static bool is_on_solid(const Face *face, Vector point, double tolerance) {
    if (face->solid->form.kind) return form_height(&face->solid->form, point) <= tolerance;
    return point_distance(polygon_nearest(face->polygon, point), point) <= tolerance;
}

/* Surfaces that cross at a small angle bend back towards each other before they are far apart, unless they
 * part along a cylinder's axis. `parting` is the difference of their normals, and about as long as the sine.
 */
static bool part_clearly(const Face faces[2], Vector parting, double least_sine) {
    double bending = 0;
    for (int k = 0; k < 2; k++) {
        const Form *form = &faces[k].solid->form;
        if (faces[k].sag == 0) continue;
        const double across = vector_length(vector_cross(vector_unit(parting), form->axes[0]));
        bending = fmax(bending, form->kind == FORM_CYLINDER ? across : 1);
    }
    return vector_length(parting) > least_sine * bending;
}

/* Newton's method, by the shortest step that would reach both surfaces if they were flat. */
static bool find_true_crossing(const Face faces[2], double least_sine, double tolerance, Vector *point) {
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const Tangent a = true_tangent(&faces[0], *point), b = true_tangent(&faces[1], *point);
        const double cosine = vector_dot(a.normal, b.normal),
                     sine = vector_length(vector_cross(a.normal, b.normal));
        if (sine < 1e-3 * least_sine) return false;
        if (fabs(a.height) + fabs(b.height) < tolerance)
            return part_clearly(faces, vector_step(a.normal, b.normal, cosine > 0 ? -1 : 1), least_sine) &&
                   is_on_solid(&faces[0], *point, 2 * tolerance) &&
                   is_on_solid(&faces[1], *point, 2 * tolerance);
        *point = vector_step(*point, a.normal, (cosine * b.height - a.height) / (sine * sine));
        *point = vector_step(*point, b.normal, (cosine * a.height - b.height) / (sine * sine));
    }
    return false;
}

/* A few facets' width: how far from a true crossing its facets may meet. */
static double reach_of(const Face faces[2]) {
    double reach = 0;
    for (int k = 0; k < 2; k++)
        if (faces[k].sag > 0)
            reach = fmax(reach, 6 * sqrt(faces[k].sag * form_radius(&faces[k].solid->form)));
    return reach;
}

/* Lists the two faces as a graze if they are too near, unless they lead to a true crossing. */
static tetmc_status examine(Finder *finder, Graze graze, double mismatch, tetmc_error *err) {
    const Solid *solids = finder->faceting->solids->items;
    const Face faces[2] = {face_of(&solids[graze.solids[0]], graze.faces[0]),
                           face_of(&solids[graze.solids[1]], graze.faces[1])};
    const double sags = faces[0].sag + faces[1].sag;
    if (sags == 0 || mismatch == 0) return TETMC_OK;
    graze.clearance = fmax(sags * mismatch, LEAST_CLEARANCE * finder->diagonal);
    if (polygon_is_clear_of(faces[0].polygon, faces[1].polygon, graze.clearance) ||
        polygon_is_clear_of(faces[1].polygon, faces[0].polygon, graze.clearance))
        return TETMC_OK;
    graze.approach = polygons_approach(faces[0].polygon, faces[1].polygon);
    const Vector near = graze.approach.points[0];
    if (graze.approach.distance >= graze.clearance) return TETMC_OK;
    Vector crossing = near;
    if (find_true_crossing(faces, least_crossing_sine * mismatch, rounding * finder->diagonal, &crossing)) {
        TRY(APPEND(finder->crossings, crossing, err));
        if (point_distance(crossing, near) < reach_of(faces)) return TETMC_OK;
    }
    if (!bounds_meet(&finder->faceting->extent, &(Bounds){near, near}, graze.clearance)) return TETMC_OK;
    return APPEND(*finder->grazes, graze, err);
}

/* Drops the grazes from `first` on that are near a true crossing which other faces led to. */
static void excuse(Finder *finder, int32_t first) {
    const Solid *solids = finder->faceting->solids->items;
    GrazeList *grazes = finder->grazes;
    int32_t kept = first;
    for (int32_t i = first; i < grazes->count; i++) {
        Graze graze = grazes->items[i];
        const double reach = reach_of((Face[]){face_of(&solids[graze.solids[0]], graze.faces[0]),
                                               face_of(&solids[graze.solids[1]], graze.faces[1])});
        bool excused = false;
        for (int32_t k = 0; k < finder->crossings.count && !excused; k++)
            excused = point_distance(finder->crossings.items[k], graze.approach.points[0]) < reach;
        graze.solids_cross = finder->crossings.count > 0;
        if (!excused) grazes->items[kept++] = graze;
    }
    grazes->count = kept;
}

/* Searches from the faces of solid `own` for those of `other` that have less sag, so that twice a face's own
 * sag is as far as it need look. */
static tetmc_status search_from(Finder *finder, int32_t own, int32_t other, tetmc_error *err) {
    const Solid *solids = finder->faceting->solids->items;
    const double mismatch = faceting_mismatch(finder->faceting, own, other);
    BoundsSearch nearby = bounds_search(&solids[own].faces, finder->faceting->extent);
    for (int32_t face; solids[own].form.kind && (face = bounds_search_next(&nearby)) >= 0;) {
        const Face found = face_of(&solids[own], face);
        const double margin = 2 * found.sag * mismatch + LEAST_CLEARANCE * finder->diagonal;
        BoundsSearch search =
            bounds_search(&solids[other].faces, bounds_widened(polygon_bounds(found.polygon), margin));
        for (int32_t near; found.sag > 0 && (near = bounds_search_next(&search)) >= 0;) {
            const double sag = face_of(&solids[other], near).sag;
            if (sag < found.sag || (sag == found.sag && own < other))
                TRY(examine(finder, (Graze){.solids = {own, other}, .faces = {face, near}}, mismatch, err));
        }
    }
    return TETMC_OK;
}

static tetmc_status find_all(Finder *finder, tetmc_error *err) {
    const SolidList *solids = finder->faceting->solids;
    for (int32_t a = 0; a < solids->count; a++)
        for (int32_t b = 0; b < a; b++) {
            const Solid *first = &solids->items[a], *second = &solids->items[b];
            if (!first->form.kind && !second->form.kind) continue;
            const double margin = 0.1 * fmax(form_radius(&first->form), form_radius(&second->form));
            if (!bounds_meet(&first->bounds, &second->bounds, margin)) continue;
            const int32_t before = finder->grazes->count;
            finder->crossings.count = 0;
            TRY(search_from(finder, a, b, err));
            TRY(search_from(finder, b, a, err));
            excuse(finder, before);
        }
    return TETMC_OK;
}

tetmc_status grazes_find(const Faceting *faceting, GrazeList *grazes, tetmc_error *err) {
    Finder finder = {.faceting = faceting, .diagonal = bounds_diagonal(faceting->extent), .grazes = grazes};
    grazes->count = 0;
    const tetmc_status status = find_all(&finder, err);
    free(finder.crossings.items);
    return status;
}
