/* What a lens and an estimate add to the placing of a camera. */
#ifndef TETMC_SCENE_CAMERAS_H
#define TETMC_SCENE_CAMERAS_H

#include "scene/scene.h"

/* Completes the place and the description of any detector, and the scene's features. */
tetmc_status camera_set_up(Scene *scene, int index, Detector *camera, tetmc_error *err);

/* Whether light from a triangle may enter the lens within its field. Shadows are judged photon by photon. */
bool lens_watches(const Detector *lens, const Triangle *t);

/* Whether some pixel of the lens sees a point of a triangle, through the aperture's centre. */
bool lens_sees(const SceneView *scene, const Detector *lens, int32_t triangle, Vec3 place);

#endif
