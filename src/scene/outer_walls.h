/* Periodic and diffuse sides, and the tips of fibres on the outer surface. */
#ifndef TETMC_SCENE_OUTER_WALLS_H
#define TETMC_SCENE_OUTER_WALLS_H

#include "scene/scene.h"

/* After the media, and before the sources. */
tetmc_status scene_add_walls(Scene *scene, const SceneRequest *request, const tetmc_log *log,
                             tetmc_error *err);

/* Whether a `fiber` source lies on the outer surface, rather than in the tissue or in the air. */
bool fiber_touches_surface(const Scene *scene, const SourceSettings *fiber);

#endif
