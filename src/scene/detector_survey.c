/* Finds the contact detectors that read another surface than their user is likely to mean. */
#include "scene/parts.h"

#include "base/disjoint_sets.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "transport/start.h"

/* Detectors are often set a little into the body to be sure of touching it, so depth alone counts only from
 * here on. */
#define DEEP_SHARE_OF_RADIUS 0.25

enum { PROBES = 16 };

/* Whether another region lies between the place that was asked for and the surface nearest to it. */
static bool lies_under_a_layer(const MeshView *mesh, Vector asked, Vector nearest) {
    const Vector way = vector_sub(nearest, asked);
    const double margin = fmin(0.25, 8 * surface_blur(mesh) / vector_length(way));
    int32_t first_region = -1;
    for (int i = 0; i <= PROBES; i++) {
        const Vec3 probe = narrow(vector_step(asked, way, -margin + (double)i / PROBES));
        const int32_t tet = search_tet(mesh, probe, 0);
        if (tet >= 0 && first_region < 0) first_region = mesh->regions[tet];
        if (tet >= 0 && mesh->regions[tet] != first_region) return true;
    }
    return false;
}

static bool is_buried(const Scene *scene, int index) {
    const MeshView *mesh = &scene->view.mesh;
    const DetectorSettings *given = &scene->settings->detectors[index];
    const Vector asked = geometry_local(scene->geometry, given->position);
    const Contact nearest = search_nearest(mesh, asked, INFINITY);
    if (nearest.distance <= 16 * surface_blur(mesh) || search_tet(mesh, narrow(asked), 0) < 0) return false;
    return (!given->snap && nearest.distance > DEEP_SHARE_OF_RADIUS * given->radius) ||
           lies_under_a_layer(mesh, asked, nearest.point);
}

/* Whether the triangles that it watches fall into parts that share no node. `parents` has room for every
 * node. */
static bool spans_several_surfaces(const Scene *scene, const uint32_t *triangles, size_t count,
                                   int32_t *parents) {
    const Mesh *mesh = scene->geometry->mesh;
    int32_t first_root = -1;
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < count; i++) {
            const int32_t face = mesh->surface[scene->geometry->input_triangles[triangles[i]]];
            int32_t nodes[3];
            mesh_face_nodes(mesh, face / 4, face % 4, nodes);
            for (int k = 0; k < 3 && pass == 0; k++) parents[nodes[k]] = nodes[k];
            for (int k = 1; k < 3 && pass == 1; k++) sets_join(parents, nodes[0], nodes[k]);
            if (pass == 2 && first_root < 0) first_root = sets_find(parents, nodes[0]);
            if (pass == 2 && sets_find(parents, nodes[0]) != first_root) return true;
        }
    return false;
}

static void survey(const Scene *scene, uint32_t *triangles, size_t *ends, int32_t *parents,
                   const tetmc_log *log) {
    const SceneView *view = &scene->view;
    NameList buried = {0}, spanning = {0};
    for (size_t i = 1; i < scene->lengths.detectors; i++)
        ends[i] =
            ends[i - 1] + (view->detectors[i - 1].inner ? 0 : scene->detector_places[i - 1].triangle_count);
    for (uint32_t triangle = 0; triangle < view->mesh.triangle_count; triangle++)
        for (uint32_t i = view->watch_starts[triangle]; i < view->watch_starts[triangle + 1]; i++)
            triangles[ends[view->watchers[i]]++] = triangle;
    for (int i = 0; i < scene->settings->detector_count; i++) {
        const DetectorPlace *place = &scene->detector_places[i];
        const char *name = scene->settings->detectors[i].section.name;
        if (view->detectors[i].is_camera || view->detectors[i].inner || !place->triangle_count) continue;
        if (is_buried(scene, i)) name_list_add(&buried, "`%s`, %.3g mm deep", name, place->distance);
        if (spans_several_surfaces(scene, triangles + ends[i] - place->triangle_count, place->triangle_count,
                                   parents))
            name_list_add(&spanning, "`%s`", name);
    }
    if (buried.count)
        log_warn(log,
                 "%s: placed inside the mesh, but only light that leaves its outer surface is read; put it "
                 "on that "
                 "surface, or give it a `region`, or type `fiber` or `isotropic`",
                 name_list_text(&buried, "detector").text);
    if (spanning.count)
        log_warn(log,
                 "%s: the radius reaches a second surface that faces the same way, which is read too; make "
                 "it smaller",
                 name_list_text(&spanning, "detector").text);
}

tetmc_status scene_check_detectors(const Scene *scene, const tetmc_log *log, tetmc_error *err) {
    if (!log || !scene->lengths.detectors) return TETMC_OK;
    uint32_t *triangles = NULL;
    size_t *ends = NULL;
    int32_t *parents = NULL;
    tetmc_status status = ALLOCATE(triangles, scene->lengths.watchers, err);
    if (status == TETMC_OK) status = ALLOCATE(ends, scene->lengths.detectors, err);
    if (status == TETMC_OK) status = ALLOCATE(parents, scene->geometry->mesh->node_count, err);
    if (status == TETMC_OK) survey(scene, triangles, ends, parents, log);
    free(triangles);
    free(ends);
    free(parents);
    return status;
}
