/* A probe on its mesh: where the optodes have landed, and which pairs are channels. */
#ifndef TETMC_SCENE_PROBE_LAYOUT_H
#define TETMC_SCENE_PROBE_LAYOUT_H

#include "scene/scene.h"

typedef struct {
    int source, detector;
    double separation; /* mm, in a straight line. */
} Channel;

typedef struct {
    Vector *sources;   /* After snapping. */
    Channel *channels; /* By source, and then by detector. */
    size_t count;
    size_t *starts; /* Source i has the channels from starts[i] to before starts[i + 1]. */
} ProbeLayout;

/* `scene` has all the optodes. It must be freed after a failure too. */
tetmc_status probe_layout_create(const Scene *scene, const tetmc_log *log, ProbeLayout *layout,
                                 tetmc_error *err);
void probe_layout_free(ProbeLayout *layout);

#endif
