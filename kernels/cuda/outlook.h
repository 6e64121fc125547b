/* Whether light that leaves the body may meet it again, found by a whole warp. Little light does, and one
 * lane alone would take long to prove it. */
#ifndef TETMC_CUDA_OUTLOOK_H
#define TETMC_CUDA_OUTLOOK_H

#include "transport/photon.h"
#include "transport/search.h"

constexpr unsigned WHOLE_WARP = 0xFFFFFFFFu;

/* A search spends its time near the ray's start, so each pair of lanes takes a subtree that branches off the
 * way from the root to the ray's triangle. Together they are the whole tree. Returns its root, or 0 for none.
 */
__device__ __forceinline__ uint32_t share_of_tree(const BoxTree &tree, uint32_t triangle, uint32_t lane) {
    constexpr uint32_t MOST_LEVELS = 16;
    const uint32_t levels = min(tree.depth, MOST_LEVELS), count = 1u << levels, up = lane / 2;
    const uint32_t own =
        count + min((uint32_t)__fdividef((triangle + 0.5f) * count, tree.item_count), count - 1);
    if (lane < 2) return levels ? own ^ lane : lane;
    return up < levels ? 2 * ((own >> up) ^ 1) + lane % 2 : 0;
}

/* Face by face, since the walk has few registers to spare. */
__device__ __forceinline__ bool is_near_tet(const Planes &planes, Vec3 p, float reach) {
#pragma unroll 1
    for (int face = 0; face < 4; face++) {
        const auto of = [=](const PerFace &values) { return (&values.a)[face]; };
        if (plane_gap(of(planes.x), of(planes.y), of(planes.z), of(planes.offset), p) < -reach) return false;
    }
    return true;
}

/* True wherever search_ray finds a triangle under `root`: the ray crosses its plane inwards, within rounding
 * of its tet. */
__device__ __forceinline__ bool may_meet_under(const MeshView &mesh, uint32_t root, Vec3 from,
                                               Vec3 direction) {
    const Ray ray = ray_of(&mesh, from, direction, 2 * rounding_reach(&mesh, from));
    for (uint32_t node = root;;) {
        const Stretch inside = ray_in_box(&ray, mesh.triangle_tree.boxes[node], INFINITY);
        const Span items = tree_visit(&mesh.triangle_tree, &node, inside.near <= inside.far);
        for (uint32_t i = items.begin; i < items.end; i++) {
            const Triangle &t = mesh.triangles[i];
            const float facing = -vec3_dot(direction, t.normal);
            if (facing <= 0.0f) continue;
            const float height = vec3_dot(vec3_step(from, narrow(t.corner), -1.0f), t.normal),
                        spread = reciprocal(facing);
            if (height >= -ray.pad &&
                is_near_tet(mesh.planes[t.tet], vec3_step(from, direction, height * spread),
                            2 * ray.pad * spread))
                return true;
        }
        if (node < 2 * root) return false;
    }
}

/* False for a lane whose photon is not leaving. */
__device__ __forceinline__ bool may_return(const MeshView &mesh, int32_t features, const Photon &photon) {
    const uint32_t lane = threadIdx.x % 32;
    bool returns = false;
    for (uint32_t lanes = __ballot_sync(WHOLE_WARP, photon.phase == PHASE_LEAVE); lanes; lanes &= lanes - 1) {
        const int asker = trailing_zeros(lanes);
        const auto asked = [=](auto value) { return __shfl_sync(WHOLE_WARP, value, asker); };
        const auto asked_vector = [=](Vec3 v) { return vec3(asked(v.x), asked(v.y), asked(v.z)); };
        const uint32_t root = share_of_tree(mesh.triangle_tree, asked(~photon.link), lane);
        const Vec3 from = asked_vector(photon_place(features, &photon)),
                   direction = vec3_renormalise(asked_vector(photon.direction));
        const bool meets = __any_sync(WHOLE_WARP, root && may_meet_under(mesh, root, from, direction));
        if (lane == asker) returns = meets;
    }
    return returns;
}

#endif
