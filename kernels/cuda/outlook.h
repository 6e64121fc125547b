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

/* Less than infinity wherever search_ray finds the triangle: the ray crosses its plane inwards, within
 * rounding of its tet. */
__device__ __forceinline__ float way_to(const MeshView &mesh, const Triangle &t, const Ray &ray,
                                        Vec3 direction) {
    const float facing = -vec3_dot(direction, t.normal);
    if (facing <= 0.0f) return INFINITY;
    const float height = vec3_dot(vec3_step(ray.from, narrow(t.corner), -1.0f), t.normal),
                spread = reciprocal(facing);
    const bool meets =
        height >= -ray.pad && is_near_tet(mesh.planes[t.tet], vec3_step(ray.from, direction, height * spread),
                                          2 * ray.pad * spread);
    return meets ? lesser((height + 2 * ray.pad) * spread, 2 * mesh.diameter) : INFINITY;
}

/* For the whole warp, whose lanes share one ray. They all stop when one finds something. */
__device__ __forceinline__ float way_to_any(const MeshView &mesh, uint32_t root, Vec3 from, Vec3 direction) {
    const Ray ray = ray_of(&mesh, from, direction, 2 * rounding_reach(&mesh, from));
    for (uint32_t node = root; __any_sync(WHOLE_WARP, node);) {
        float way = INFINITY;
        if (node) {
            const Stretch inside = ray_in_box(&ray, mesh.triangle_tree.boxes[node], INFINITY);
            const Span items = tree_visit(&mesh.triangle_tree, &node, inside.near <= inside.far);
            for (uint32_t i = items.begin; i < items.end; i++)
                way = lesser(way, way_to(mesh, mesh.triangles[i], ray, direction));
            if (node < 2 * root) node = 0;
        }
        const uint32_t finders = __ballot_sync(WHOLE_WARP, way < INFINITY);
        if (finders) return __shfl_sync(WHOLE_WARP, way, trailing_zeros(finders));
    }
    return INFINITY;
}

/* In mm, to a triangle that the lane's photon may meet. Infinite if it meets none, or is not leaving. */
__device__ __forceinline__ float way_back(const MeshView &mesh, int32_t features, const Photon &photon) {
    const uint32_t lane = threadIdx.x % 32;
    float own = INFINITY;
    for (uint32_t lanes = __ballot_sync(WHOLE_WARP, photon.phase == PHASE_LEAVE); lanes; lanes &= lanes - 1) {
        const int asker = trailing_zeros(lanes);
        const auto asked = [=](auto value) { return __shfl_sync(WHOLE_WARP, value, asker); };
        const auto asked_vector = [=](Vec3 v) { return vec3(asked(v.x), asked(v.y), asked(v.z)); };
        const uint32_t root = share_of_tree(mesh.triangle_tree, asked(~photon.link), lane);
        const float way = way_to_any(mesh, root, asked_vector(photon_place(features, &photon)),
                                     vec3_renormalise(asked_vector(photon.direction)));
        if (lane == asker) own = way;
    }
    return own;
}

#endif
