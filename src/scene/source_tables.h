/* The tables from which photons pick their source, their place on it and their direction. */
#ifndef TETMC_SCENE_SOURCE_TABLES_H
#define TETMC_SCENE_SOURCE_TABLES_H

#include "scene/scene.h"

typedef double (*Weight)(const void *user, uint32_t item);

/* Appends the thresholds with which pick_weighted draws items by weight, and sets `start` to the first. */
tetmc_status scene_add_thresholds(Scene *scene, Weight weight, const void *user, uint32_t count, Location at,
                                  uint32_t *start, tetmc_error *err);

/* Gives a source that has its shape the tables that it needs. */
tetmc_status source_add_tables(Scene *scene, const SourceSettings *given, const tetmc_log *log,
                               Source *source, tetmc_error *err);

/* Of a source's `density` over the tets that glow, in its unit times mm³. NaN without one. */
double source_density_integral(const Scene *scene, const SourceSettings *given);

#endif
