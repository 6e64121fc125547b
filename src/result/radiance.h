/* What a result holds of a camera besides its tallies. Failures stick to the set. */
#ifndef TETMC_RESULT_RADIANCE_H
#define TETMC_RESULT_RADIANCE_H

#include "result/outcome.h"

/* Places its pixels and, if it has an aperture, adds their etendues. */
void camera_add_setting(const DetectorSettings *given, const DetectorPlace *place, ArraySet *set);

/* Divides each image of each camera that has etendues by them, and marks those that are estimates. */
void radiance_add(const Settings *settings, ArraySet *set);

/* Warns of each estimate that the photons which did enter the aperture contradict. */
void radiance_review(const tetmc_summary *summary, const tetmc_log *log);

#endif
