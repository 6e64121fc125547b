/* Fibres that touch the outer surface. Under a tip, the index outside is the fibre's, whatever the side. */
#ifndef TETMC_TRANSPORT_TIPS_H
#define TETMC_TRANSPORT_TIPS_H

#include "transport/scene_view.h"

/* That of the first tip over a place of a triangle; 0 for none. */
TETMC_FN float tip_index(const SceneView *scene, uint32_t row_start, int32_t triangle, Vec3 place) {
    TETMC_ROLLED
    for (uint32_t i = 0; i < scene->tip_count; i++) {
        const Tip *tip = &scene->tips[medium_beyond(scene, row_start, triangle)->first_tip + i];
        const Vec3 offset = vec3_step(place, tip->centre, -1.0f);
        const float along = vec3_dot(offset, tip->axis);
        const Vec3 aside = vec3_step(offset, tip->axis, -along);
        const float square = vec3_dot(aside, aside);
        if (square <= tip->outer_square && square >= tip->inner_square && fabsf(along) <= tip->reach &&
            vec3_dot(scene->mesh.triangles[triangle].normal, tip->normal) > 1e-6f)
            return tip->n;
    }
    return 0.0f;
}

#endif
