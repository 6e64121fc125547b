/* The parts of a scene's OctView. */
#ifndef TETMC_SCENE_OCT_PARTS_H
#define TETMC_SCENE_OCT_PARTS_H

#include "scene/scene.h"

/* After the detectors and the sources. */
tetmc_status scene_add_oct(Scene *scene, const tetmc_log *log, tetmc_error *err);
void scene_free_oct(Scene *scene);

/* Fills the media of every probe with their properties, and the knots. */
tetmc_status oct_add_media(Scene *scene, tetmc_error *err);

/* Fills the rest of a probe's media. Its bins end `span` mm of round-trip path beyond the first scatterers.
 */
void oct_choose_sampling(Scene *scene, const OctProbe *probe, double span);

/* What lies on a line's axis, as deep as the last bin. */
typedef struct {
    double clear_path; /* One way, to the first scatterers; infinite if there are none. */
    bool ends_at_gap;  /* It leaves the body and would meet it again, but reentry is off. */
} AxisSurvey;

/* Sets the line's courses. It needs the media. */
AxisSurvey oct_follow_axis(const Scene *scene, OctLine *line);

/* From the detector's position to that of a line. */
Vector oct_line_shift(const DetectorSettings *given, uint32_t column);

#endif
