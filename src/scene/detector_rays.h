/* The light that a contact detector accepts, turned round: equal radiance over the patch that it watches and
 * within its aperture. By reciprocity, its fluence is what a photon at each place is worth to the detector.
 */
#ifndef TETMC_SCENE_DETECTOR_RAYS_H
#define TETMC_SCENE_DETECTOR_RAYS_H

#include "scene/scene.h"

typedef struct DetectorRays {
    Emission *rays;
    double *etendues; /* That each stands for: n² cos(angle) times area and solid angle, in mm² sr. */
    size_t count, capacity;
    double etendue; /* Of all. */
} DetectorRays;

/* They must be freed after a failure too. */
tetmc_status detector_rays_create(const Scene *scene, int detector, DetectorRays *rays, tetmc_error *err);
void detector_rays_free(DetectorRays *rays);

#endif
