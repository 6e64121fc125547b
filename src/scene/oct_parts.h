/* The parts of a scene's OctView. */
#ifndef TETMC_SCENE_OCT_PARTS_H
#define TETMC_SCENE_OCT_PARTS_H

#include "scene/scene.h"

/* After the detectors and the sources. */
tetmc_status scene_add_oct(Scene *scene, tetmc_error *err);
void scene_free_oct(Scene *scene);

/* Fills the media of every probe, and the knots. */
tetmc_status oct_add_media(Scene *scene, tetmc_error *err);

/* From the detector's position to that of a line. */
Vector oct_line_shift(const DetectorSettings *given, uint32_t column);

#endif
