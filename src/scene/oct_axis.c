/* Follows the axis of an OCT line through the body, as a ray that refracts and never scatters. */
#include "scene/oct_parts.h"

#include "transport/oct_strand.h"

/* The integral of mus at which the axis counts as having met scatterers. */
#define FIRST_THICKNESS 1e-6f

/* Each index keeps the direction with which the axis first came into it. */
static void note_course(OctLine *line, float n, Vec3 direction) {
    for (uint32_t i = 0; i < line->course_count; i++)
        if (line->courses[i].n == n) return;
    if (line->course_count < MOST_COURSES) line->courses[line->course_count++] = (OctCourse){direction, n};
}

/* Courses that all point one way need no search in the walk. */
static void trim_courses(OctLine *line) {
    while (line->course_count > 1) {
        const OctCourse *last = &line->courses[line->course_count - 1];
        const Vec3 chord = vec3_step(last->direction, last[-1].direction, -1);
        if (vec3_dot(chord, chord) > 1e-10f) return;
        line->course_count--;
    }
}

static bool meets_body_again(const OctShot *shot, const Strand *strand) {
    const Medium *outside = medium_beyond(shot->scene, 0, ~strand->link);
    const Contact again = surface_return(&shot->scene->mesh, WHOLE_TREE, strand->position, strand->direction);
    return outside->wall != WALL_MATCHED && again.triangle >= 0 &&
           2 * (strand->path + again.distance * outside->absorber.n) < shot->probe->path_stop;
}

static void follow(OctShot *shot, OctLine *line, Strand *strand, AxisSurvey *survey) {
    while (strand->phase != STRAND_ENDED && 2 * strand->path < shot->probe->path_stop) {
        if (strand->phase == STRAND_FLIES) {
            note_course(line, shot->media[strand->region].n, strand->direction);
            strand_fly(shot, strand);
        } else if (strand->phase == STRAND_SCATTERS) {
            survey->clear_path = strand->path;
            strand_set_out(strand, strand->direction, INFINITY);
        } else if (strand->phase == STRAND_AT_FACE) {
            const Split split = strand_split(shot, strand);
            if (split.reflectance >= 1) return;
            strand_refract(shot, strand, split);
        } else if (strand->phase == STRAND_ARRIVES) {
            strand_arrive(shot, strand, UINT32_MAX);
            if (strand->phase != STRAND_FLIES) return;
        } else {
            const bool is_followed = shot->scene->features & FEATURE_REENTRY;
            survey->ends_at_gap = !is_followed && meets_body_again(shot, strand);
            const OctCourse across = {strand->direction,
                                      medium_beyond(shot->scene, 0, ~strand->link)->absorber.n};
            strand_leave(shot, strand);
            if (strand->phase == STRAND_ARRIVES) note_course(line, across.n, across.direction);
        }
    }
}

AxisSurvey oct_follow_axis(const Scene *scene, OctLine *line) {
    const OctProbe *probe = &scene->oct.probes[line->probe];
    SceneView view = scene->view;
    view.key = rng_key(0); /* So that no shove depends on the seed. */
    OctShot shot = {.scene = &view,
                    .oct = &scene->oct,
                    .probe = probe,
                    .line = line,
                    .media = scene->oct.media + probe->first_medium};
    AxisSurvey survey = {.clear_path = INFINITY};
    const Contact contact = probe_contact(&view.mesh, probe, line, line->aperture, probe->axis);
    if (contact.triangle >= 0) {
        const double beyond =
            vector_dot(vector_sub(contact.point, widen(line->aperture)), widen(probe->axis));
        Strand strand = strand_at(narrow(contact.point), probe->axis, gap_path(line, (float)beyond), 0);
        strand.flight = FIRST_THICKNESS;
        strand.link = ~contact.triangle;
        strand.phase = STRAND_ARRIVES;
        follow(&shot, line, &strand, &survey);
    }
    if (!line->course_count) note_course(line, line->n_gap, probe->axis);
    trim_courses(line);
    return survey;
}
