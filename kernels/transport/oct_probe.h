/* Where an OCT probe's light comes in, which light it takes, and what it tallies.
 *
 * Outside the body, a ray's path is counted as through an ideal lens: all rays have the axis's path between
 * the probe and the plane of its aperture. */
#ifndef TETMC_TRANSPORT_OCT_PROBE_H
#define TETMC_TRANSPORT_OCT_PROBE_H

#include "transport/oct_view.h"
#include "transport/start.h"
#include "transport/tally.h"

#define STREAM_OF_OCT_LINE 0x40000000u /* The other bits are the line's index. */

/* One photon number at one line. */
typedef struct {
    const SceneView *scene;
    const OctView *oct;
    const TallyView *tally;
    const OctProbe *probe;
    const OctLine *line;
    const OctMedium *media;
    Halves number;
    uint32_t stream, draw, row;
    uint32_t credit;       /* Of the joints' roulette. */
    float offset;          /* For rounding to units. */
    float weight;          /* Of the source's light, once it is inside. */
    float power, path_sum; /* Of all that it has scored; the path is weighted. */
    bool is_lost;
} OctShot;

TETMC_FN Random shot_draw(OctShot *shot) {
    return rng_draw(&shot->scene->key, shot->number, shot->stream, shot->draw++);
}

/* Of a ray that heads into the body, and meets it `distance` mm beyond the aperture's plane. */
TETMC_FN float gap_path(const OctLine *line, float distance) {
    return greater(line->n_gap * (line->focus + distance), 0.0f);
}

/* `source` counts through all lines' sources, in an oct_scene. */
TETMC_RARE OctEntry oct_entry(const SceneView *scene, const OctProbe *probe, const OctLine *line,
                              uint32_t source, Halves number) {
    const Start start = start_from_source(scene, 0, source, number);
    const Emission emission = source_emit(scene, &scene->sources[source], number);
    const double to_aperture =
        vector_dot(vector_sub(widen(line->aperture), emission.position), widen(probe->axis)) /
        greater(vec3_dot(emission.direction, probe->axis), 1e-3f);
    const double flown = (start.clock - scene->sources[source].delay) / line->n_gap;
    const OctEntry entry = {start.position, vec3_renormalise(start.direction), 1.0f - start.reflected,
                            gap_path(line, (float)(flown - to_aperture)),
                            start.fate == FATE_ALIVE ? start.tet : -1};
    return entry;
}

/* How far behind the probe's plane the surface still counts, as it must where the probe touches it aslant. */
TETMC_FN float probe_slack(const MeshView *mesh, const OctProbe *probe) {
    return lesser(4.0f * probe->radius, 0.01f * mesh->diameter) + 4.0f * (float)surface_blur(mesh);
}

/* Where the body is first met by the ray that passes a point of the aperture. */
TETMC_FN Contact probe_contact(const MeshView *mesh, const OctProbe *probe, const OctLine *line, Vec3 through,
                               Vec3 direction) {
    const double back = line->focus / vec3_dot(direction, probe->axis);
    return search_ray(mesh, vector_step(widen(through), widen(direction), -back), direction,
                      probe_slack(mesh, probe));
}

/* The area of the aperture times its projected solid angle and n², for light that leaves a triangle. */
TETMC_FN float probe_etendue(const OctShot *shot, int32_t triangle) {
    const SceneView *scene = shot->scene;
    const Medium *outside = medium_beyond(scene, 0, triangle);
    const float n = outside->wall == WALL_MATCHED
                        ? shot->media[scene->mesh.regions[scene->mesh.triangles[triangle].tet]].n
                        : outside->absorber.n;
    const float root = (float)TETMC_PI * shot->probe->radius * shot->line->sine * n;
    return root * root;
}

/* The path that is left for light which leaves a triangle, if the probe takes it; else -1. */
TETMC_FN float probe_takes(const OctShot *shot, int32_t triangle, Vec3 place, Vec3 direction) {
    const OctProbe *probe = shot->probe;
    const OctLine *line = shot->line;
    const MeshView *mesh = &shot->scene->mesh;
    const Vec3 back = vec3_scale(direction, -1.0f);
    const float along = vec3_dot(back, probe->axis);
    const Vec3 sideways = vec3_step(back, probe->axis, -along);
    if (along <= 0.0f || vec3_dot(sideways, sideways) > line->sine * line->sine) return -1.0f;
    const Vec3 offset = vec3_step(place, line->aperture, -1.0f);
    const float distance = vec3_dot(offset, probe->axis) / along;
    const Vec3 through = vec3_step(offset, back, -distance);
    if (vec3_dot(through, through) > probe->radius * probe->radius) return -1.0f;
    const bool is_in_the_open = clears_horizon(shot->scene, triangle, direction) &&
                                mad(distance, along, line->focus) > -probe_slack(mesh, probe) * along;
    if (!is_in_the_open) {
        const Contact seen = probe_contact(mesh, probe, line, vec3_step(line->aperture, through, 1.0f), back);
        const bool is_here = vector_length(vector_sub(seen.point, widen(place))) < 1e-5 * mesh->diameter;
        if (seen.triangle != triangle && (seen.triangle < 0 || !is_here)) return -1.0f;
    }
    return gap_path(line, distance);
}

TETMC_FN uint64_t *shot_row(const OctShot *shot, StoreId store) {
    const StoreLayout *layout = &shot->tally->layout.stores[store];
    return shot->tally->stores[store] +
           store_row_start(layout, shot->number.low & (layout->batches - 1), shot->row);
}

TETMC_FN void shot_add(const OctShot *shot, StoreId store, DetectorTally tally, uint64_t place,
                       float weight) {
    const uint64_t first = shot->scene->detectors[shot->probe->detector].first[tally];
    if (first != NO_CELLS)
        tally_add_rounded(shot->tally, store, shot_row(shot, store) + first + place, weight, UNITS_PER_PHOTON,
                          shot->offset);
}

/* `deepest` is the greatest optical depth that the light reached. The A-scans are means over the lines. */
TETMC_RARE void oct_score(OctShot *shot, float weight, float path, float deepest, bool is_single) {
    const OctProbe *probe = shot->probe;
    const float bin = (path - probe->path_start) * probe->bins_per_mm;
    if (!(weight > 0.0f && bin >= 0.0f && bin < (float)probe->bins)) return;
    const bool is_class_1 = fabsf(mad(-2.0f, deepest, path)) <= probe->coherence_length;
    const float share = weight * reciprocal((float)probe->lines);
    shot->power += share;
    shot->path_sum += share * path;
    shot_add(shot, STORE_SUMMARY, DETECTED_A_SCAN, (uint32_t)bin, share);
    shot_add(shot, STORE_SUMMARY, is_class_1 ? DETECTED_CLASS_1 : DETECTED_CLASS_2, (uint32_t)bin, share);
    if (is_single) shot_add(shot, STORE_SUMMARY, DETECTED_SINGLE_SCATTER, (uint32_t)bin, share);
    if (probe->lines == 1) return;
    const uint64_t pixel = (uint64_t)(uint32_t)bin * probe->lines + shot->line->column;
    shot_add(shot, STORE_MAPS, DETECTED_B_SCAN, pixel, weight);
    shot_add(shot, STORE_MAPS, is_class_1 ? DETECTED_B_CLASS_1 : DETECTED_B_CLASS_2, pixel, weight);
    if (is_single) shot_add(shot, STORE_MAPS, DETECTED_B_SINGLE_SCATTER, pixel, weight);
}

TETMC_FN void shot_end(const OctShot *shot) {
    const SceneView *scene = shot->scene;
    uint64_t *row = shot_row(shot, STORE_SUMMARY);
    if (shot->is_lost) {
        shared_add(row + shot->tally->layout.first[TALLY_LOST_PHOTONS], 1);
        if (shared_max(&shot->tally->loss->inverted_number, ~joined(shot->number)) == 0)
            shot->tally->loss->place = shot->line->aperture;
    }
    if (shot->power == 0.0f) return;
    shared_add(row + scene->detectors[shot->probe->detector].first[DETECTED_PACKETS], 1);
    shot_add(shot, STORE_SUMMARY, DETECTED_POWER, 0, shot->power);
    shot_add(shot, STORE_SUMMARY, DETECTED_DELAY, 0,
             shot->path_sum / (scene->gate_length * (float)scene->gate_count));
}

#endif
