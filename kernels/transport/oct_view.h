/* What the walk of an OCT detector reads besides the scene; see oct_walk.h. Paths are optical, in mm. */
#ifndef TETMC_TRANSPORT_OCT_VIEW_H
#define TETMC_TRANSPORT_OCT_VIEW_H

#include "transport/tally_view.h"

/* A row of a tabulated phase function. The chord between the directions before and after a scatter has the
 * square 2 - 2 cos, which keeps its digits at small angles. */
typedef struct __attribute__((aligned(8))) {
    float chord_square, density; /* Per steradian. */
} OctKnot;

/* A region, as one probe samples it. */
typedef struct {
    float mua, mus, n, g, g2, g2_share;
    uint32_t table, first_knot, knot_count; /* `table` is the Medium's. */
    float turn_chance; /* That a scatter also sends a branch back the way that it came... */
    float turn_square; /* ...in a lobe of this squared width. */
    float faint;       /* A joint that can give less than this plays roulette. */
} OctMedium;

typedef struct {
    Vec3 axis, across, up;
    float radius;
    float path_start, path_stop, bins_per_mm, coherence_length;
    float least_n; /* Of all that light can cross between two points of the body. */
    uint32_t detector, bins, lines, first_medium;
    bool is_aimed;
} OctProbe;

/* The source's light, just inside the body. */
typedef struct {
    Vec3 position, direction;
    float weight, path;
    int32_t tet; /* -1 if none came in. */
} OctEntry;

/* The direction of a probe's axis where it has refracted into an index. Depths there are measured along it.
 */
typedef struct {
    Vec3 direction;
    float n;
} OctCourse;

enum { MOST_COURSES = 8 };

/* One place of a probe along its scan. Its aperture is a disk across the axis, `focus` mm ahead of it. */
typedef struct {
    uint32_t probe, column;
    Vec3 aperture;
    float focus;
    float n_gap;    /* Between the probe and the body. */
    float sine;     /* Of the widest angle that it takes. */
    OctEntry entry; /* Of every photon, if they start alike. */
    uint32_t course_count;
    OctCourse courses[MOST_COURSES];
} OctLine;

/* The last course also serves every index that has none. */
TETMC_FN Vec3 line_inward(const OctLine *line, float n) {
    uint32_t i = 0;
    while (i + 1 < line->course_count && line->courses[i].n != n) i++;
    return line->courses[i].direction;
}

typedef struct {
    const OctProbe *probes;
    const OctLine *lines;
    const OctMedium *media; /* [probe][region] */
    const OctKnot *knots;
    const Source *sources; /* [line][source]: they move with the probe. */
    uint32_t probe_count, line_count, knot_count;
} OctView;

/* The scene as that walk takes it. */
TETMC_FN SceneView oct_scene(const SceneView *scene, const OctView *oct) {
    SceneView moved = *scene;
    moved.sources = oct->sources;
    return moved;
}

#endif
