/* The steps of scene_create, in their order. */
#ifndef TETMC_SCENE_PARTS_H
#define TETMC_SCENE_PARTS_H

#include "scene/scene.h"

tetmc_status scene_add_media(Scene *scene, const SceneRequest *request, tetmc_error *err);
tetmc_status scene_add_tet_optics(Scene *scene, const tetmc_log *log, tetmc_error *err);
tetmc_status scene_add_sources(Scene *scene, const SceneRequest *request, const tetmc_log *log,
                               tetmc_error *err);
tetmc_status scene_check_sources(const Scene *scene, const SceneRequest *request, const tetmc_log *log,
                                 tetmc_error *err);
tetmc_status scene_add_grid(Scene *scene, tetmc_error *err);
tetmc_status scene_add_dyes(Scene *scene, const tetmc_log *log, tetmc_error *err);
tetmc_status scene_add_detectors(Scene *scene, tetmc_error *err);
tetmc_status scene_add_polarisation(Scene *scene, const SceneRequest *request, tetmc_error *err);

tetmc_status scene_check_detectors(const Scene *scene, const tetmc_log *log, tetmc_error *err);

/* Last, as the digest does not cover it. */
tetmc_status scene_share_photons(Scene *scene, const tetmc_log *log, tetmc_error *err);

void scene_add_to_digest(Scene *scene, const void *bytes, size_t size);

static inline double per_tet_unit(const PerTetSettings *given) { return given->unit > 0 ? given->unit : 1; }

/* What a key of [per_tet] points to, in the given unit and the mesh's order, and kept among the scene's
 * inputs. Null without a `path`. `settings` are those of one colour, and `array` is null for the usual one.
 */
tetmc_status scene_read_per_tet(Scene *scene, const Settings *settings, const char *key, const char *path,
                                const char *array, const tetmc_log *log, const double **kept,
                                tetmc_error *err);

/* Gives the view the horizons of the mesh. */
tetmc_status scene_add_horizons(Scene *scene, tetmc_error *err);

/* The first point of a walk, when given that of the walk before. */
static inline int request_next_walk(const SceneRequest *request, int walk, int first_point) {
    return first_point + (request->walk_sizes ? request->walk_sizes[walk] : 1);
}

/* The unit vector across `axis` that is nearest to the section's `up`; by default y, or z for an axis along
 * y. */
tetmc_status upright_of(const Section *section, Vector given, Vector axis, Vector *up, tetmc_error *err);

#endif
