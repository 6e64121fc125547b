/* Detectors inside the body. They are no part of the mesh, and stop no light.
 *
 * The scattering loop knows nothing of them. A photon's visit just ends before it could have reached one
 * (lookout.h), and then it looks again, so looks are rare where detectors are far.
 *
 * An isotropic probe reads at marks, which fall along the path as a Poisson process. Their number in its ball
 * goes with the track there, so it reads the mean fluence rate. Near a fibre's face a photon looks before
 * each flight, and stops just in front of the face if it heads for it. */
#ifndef TETMC_TRANSPORT_INNER_DETECTORS_H
#define TETMC_TRANSPORT_INNER_DETECTORS_H

#include "transport/detector.h"
#include "transport/launch.h"

/* On a ball's mean chord, 4/3 of its radius. Each gets that part of the weight, so the power is that which
 * falls on the ball. A power of two, by which weights scale exactly. */
#define MARKS_PER_CHORD 4.0f

#define FOR_EACH_INNER_DETECTOR(scene, i)                                                                    \
    TETMC_ROLLED for (uint32_t i = (scene)->first_inner; (i) < (scene)->inner_end; (i)++)

TETMC_FN Vec3 offset_from(Walk walk, const Photon *photon, const Detector *detector) {
    return vec3_step(photon_place(walk.features, photon), detector->position, -1.0f);
}

/* For a photon that has refracted at the face in its link, into `medium`. It is read before it moves on. */
TETMC_FN void inner_note_crossing(Walk walk, Photon *photon, const Medium *medium) {
    const Vec3 normal = tet_normal(&photon->planes, face_of_link(&photon->links, photon->link));
    FOR_EACH_INNER_DETECTOR(walk.scene, i) {
        const Detector *detector = &walk.scene->detectors[i];
        if (detector->inner != INNER_SURFACE || detector->region != medium->region ||
            vec3_dot(normal, detector->facing) > -1e-6f ||
            detector_element(detector, photon_place(walk.features, photon), photon->direction,
                             medium->absorber.n) < 0)
            continue;
        photon->armed |= detector->bit;
        photon->to_fiber = 0.0f;
    }
}

/* Keeps only the mark and the armed detectors that the photon has reached, and returns whether any are left.
 */
TETMC_FN bool inner_keep_reached(Walk walk, Photon *photon) {
    const Detector *detectors = walk.scene->detectors;
    if (photon->marked >= 0) {
        const Vec3 offset = offset_from(walk, photon, &detectors[photon->marked]);
        const float radius = detectors[photon->marked].outer_radius;
        if (photon->to_mark > 0.0f || vec3_dot(offset, offset) > radius * radius) photon->marked = -1;
    }
    FOR_EACH_INNER_DETECTOR(walk.scene, i) {
        const Detector *fiber = &detectors[i];
        if (photon->armed & fiber->bit && fiber->inner == INNER_FIBER &&
            vec3_dot(offset_from(walk, photon, fiber), fiber->axis) > 2.0f * fiber->blur)
            photon->armed &= ~fiber->bit;
    }
    return photon->marked >= 0 || photon->armed;
}

/* The path after which the photon, flying straight, is just in front of a face that accepts it; or infinity.
 */
TETMC_FN float way_to_fiber(Walk walk, const Photon *photon, const Detector *fiber) {
    const float height = vec3_dot(offset_from(walk, photon, fiber), fiber->axis),
                approach = -vec3_dot(photon->direction, fiber->axis);
    if (!(height > 2.0f * fiber->blur && approach > LEAST_COSINE)) return INFINITY;
    const float way = (height - fiber->blur) * reciprocal(approach);
    const Vec3 met = vec3_step(photon_place(walk.features, photon), photon->direction, way);
    return detector_element(fiber, met, photon->direction, photon->absorber.n) >= 0 ? way : INFINITY;
}

/* Sets how far the photon may go. The marks have no memory, so each look draws the next anew. */
TETMC_FN void inner_look(Walk walk, Photon *photon) {
    float to_face = INFINITY;
    photon->to_mark = photon->to_fiber = INFINITY;
    FOR_EACH_INNER_DETECTOR(walk.scene, i) {
        const Detector *detector = &walk.scene->detectors[i];
        const Vec3 offset = offset_from(walk, photon, detector);
        const float square = vec3_dot(offset, offset), radius = detector->outer_radius;
        if (detector->inner == INNER_BALL) {
            const float gap = greater(sqrtf(square) - radius, 0.0f);
            if (gap >= photon->to_mark) continue;
            const float to_mark = mad(halvings_until_event(photon_draw(walk.scene, walk.features, photon).a),
                                      radius * (float)(TETMC_LN2 * 4 / 3 / MARKS_PER_CHORD), gap);
            if (to_mark < photon->to_mark) photon->to_mark = to_mark, photon->marked = (int32_t)i;
        } else if (detector->inner == INNER_FIBER) {
            const float height = vec3_dot(offset, detector->axis);
            const Vec3 aside = vec3_step(offset, detector->axis, -height);
            const float beyond = greater(sqrtf(vec3_dot(aside, aside)) - radius, 0.0f);
            const float gap = sqrtf(mad(height, height, beyond * beyond)) - 4.0f * detector->blur;
            const float way = gap < photon->flight ? way_to_fiber(walk, photon, detector) : INFINITY;
            photon->to_fiber = lesser(photon->to_fiber, gap);
            to_face = lesser(to_face, way);
            if (way < INFINITY) photon->armed |= detector->bit;
        }
    }
    photon_settle(walk, photon, FATE_ALIVE);
    if (photon->to_fiber >= photon->flight) return;
    /* The flight is clear as far as `to_face`, but only for this visit. Rounding must not stop the photon
     * just short of its scatter. */
    photon->to_fiber = 0.0f;
    photon->room = lesser(lesser(photon_room(photon), photon->to_mark),
                          lesser(to_face, photon->flight * (1.0f + 0x1p-20f)));
}

TETMC_FN bool inner_is_due(int32_t features, const Photon *photon) {
    return watches_inside(features) && photon->phase == PHASE_TICK &&
           lesser(photon->to_mark, photon->to_fiber) <= 0.0f;
}

/* If inner_is_due. A photon that is to be read goes through PHASE_LEAVE with no link, since the back ends
 * make room for records there. */
TETMC_FN void inner_event(Walk walk, Photon *photon) {
    if (!inner_keep_reached(walk, photon)) {
        inner_look(walk, photon);
        return;
    }
    stay_end(walk, photon);
    photon->link = LINK_NONE;
    photon->phase = PHASE_LEAVE;
}

/* Whether light gets through a fibre's face, by chance. */
TETMC_FN bool fiber_admits(Walk walk, Photon *photon, const Detector *fiber) {
    if (fiber->tip_n == 0.0f) return true;
    const Split split = fresnel_split(photon->direction, vec3_scale(fiber->axis, -1.0f),
                                      index_ratio(photon->absorber.n, fiber->tip_n, WALL_FRESNEL));
    return uniform(photon_draw(walk.scene, walk.features, photon).a) >= split.reflectance;
}

/* Returns whether this is the reading that a replay was to retrace. */
TETMC_FN bool inner_read_one(Walk walk, Photon *photon, uint32_t index) {
    const Detector *detector = &walk.scene->detectors[index];
    const float parts = detector->inner == INNER_BALL ? MARKS_PER_CHORD : 1.0f;
    /* Its direction has been accepted already. */
    const int32_t element = detector_element(detector, photon_place(walk.features, photon),
                                             vec3_scale(detector->axis, -1.0f), 0.0f);
    if (element < 0 || !fiber_admits(walk, photon, detector)) return false;
    scale_weights(walk, photon, 1.0f / parts);
    if (walk.features & FEATURE_REPLAY) {
        if (photon->detector == index && photon->clock == photon->detected_clock &&
            carried_weight(walk, photon, 0) == photon->detected_weight)
            return true;
    } else if (analyser_passes(walk, detector, photon)) {
        detector_tally_all(walk, detector, photon, element, 1.0f);
        if (detector->keeps_records) detector_record(walk, index, photon);
    }
    scale_weights(walk, photon, parts);
    return false;
}

/* For PHASE_LEAVE with no link. */
TETMC_FN void inner_read(Walk walk, Photon *photon) {
    bool is_retraced = false;
    FOR_EACH_INNER_DETECTOR(walk.scene, i)
    if (!is_retraced && ((int32_t)i == photon->marked || photon->armed & walk.scene->detectors[i].bit))
        is_retraced = inner_read_one(walk, photon, i);
    lookout_reset(photon);
    stay_begin(photon);
    photon_settle(walk, photon, is_retraced ? FATE_KILLED : FATE_ALIVE);
}

#endif
