/* Whether light that leaves the body may meet it again, found by a whole warp. Little light does, and one
 * lane alone would take long to prove it. */
#ifndef TETMC_CUDA_OUTLOOK_H
#define TETMC_CUDA_OUTLOOK_H

#include "transport/photon.h"
#include "transport/search.h"

constexpr unsigned WHOLE_WARP = 0xFFFFFFFFu;

/* The lanes test the 32 boxes five levels under a node at once, and then the triangles of eight leaves. */
enum { LEVELS_AT_ONCE = 5, LEVELS_OVER_TRIANGLES = 3 };
static_assert(TRIANGLES_PER_LEAF << LEVELS_OVER_TRIANGLES <= 32, "a lane takes one triangle");

/* Face by face, since the walk has few registers to spare. */
__device__ __forceinline__ bool is_near_tet(const Planes &planes, Vec3 p, float reach) {
#pragma unroll 1
    for (int face = 0; face < 4; face++) {
        const auto of = [=](const PerFace &values) { return (&values.a)[face]; };
        if (plane_gap(of(planes.x), of(planes.y), of(planes.z), of(planes.offset), p) < -reach) return false;
    }
    return true;
}

/* True wherever search_ray finds the triangle: the ray crosses its plane inwards, within
 * rounding of its tet. */
__device__ __forceinline__ bool may_meet(const MeshView &mesh, const Triangle &t, const Ray &ray,
                                         Vec3 direction) {
    const float facing = -vec3_dot(direction, t.normal);
    if (facing <= 0.0f) return false;
    const float height = vec3_dot(vec3_step(ray.from, narrow(t.corner), -1.0f), t.normal),
                spread = reciprocal(facing);
    return height >= -ray.pad &&
           is_near_tet(mesh.planes[t.tet], vec3_step(ray.from, direction, height * spread),
                       2 * ray.pad * spread);
}

/* For a node that is no deeper than the other. */
__device__ __forceinline__ uint32_t common_ancestor(uint32_t node, uint32_t other) {
    return node >> (32 - __clz(node ^ (other >> (__clz(node) - __clz(other)))));
}

/* For the whole warp, whose lanes share one ray. It goes depth first. */
__device__ __forceinline__ uint32_t root_of_ray(const MeshView &mesh, uint32_t lane, Vec3 from,
                                                Vec3 direction) {
    const Ray ray = ray_of(&mesh, from, direction, 2 * rounding_reach(&mesh, from));
    BoxTree upper = mesh.triangle_tree;
    upper.depth -= min(upper.depth, (uint32_t)LEVELS_OVER_TRIANGLES);
    /* `unfinished` has a bit for each step down from the root, set if it passed over other boxes. */
    for (uint32_t node = 1, level = 0, first_lane = 0, unfinished = 0, root = 0;;) {
        if (level < upper.depth) {
            const uint32_t step = level ? LEVELS_AT_ONCE : (upper.depth - 1) % LEVELS_AT_ONCE + 1;
            const Stretch inside =
                ray_in_box(&ray, upper.boxes[(node << step) + (lane & ((1u << step) - 1))], INFINITY);
            const uint32_t met = __ballot_sync(WHOLE_WARP, inside.near <= inside.far && lane >= first_lane &&
                                                               lane >> step == 0);
            if (met) {
                node = (node << step) + trailing_zeros(met);
                level += step;
                first_lane = 0;
                unfinished = 2 * unfinished + (__popc(met) > 1);
                continue;
            }
        } else {
            const Span items = tree_leaf_items(&upper, node);
            const uint32_t own = items.begin + lane;
            if (__any_sync(WHOLE_WARP,
                           own < items.end && may_meet(mesh, mesh.triangles[own], ray, direction)))
                root = common_ancestor(root ? root : node, node);
        }
        if (!unfinished) return root;
        const uint32_t finished = trailing_zeros(unfinished);
        node >>= LEVELS_AT_ONCE * finished;
        level -= LEVELS_AT_ONCE * finished;
        unfinished >>= finished + 1;
        const uint32_t step = min(level, (uint32_t)LEVELS_AT_ONCE);
        first_lane = (node & ((1u << step) - 1)) + 1;
        node >>= step;
        level -= step;
    }
}

/* The node over all the triangles that the lane's photon may meet; 0 if there are none, or it is not leaving.
 */
__device__ __forceinline__ uint32_t root_of_returns(const MeshView &mesh, int32_t features,
                                                    const Photon &photon) {
    const uint32_t lane = threadIdx.x % 32;
    uint32_t own = 0;
    for (uint32_t lanes = __ballot_sync(WHOLE_WARP, photon.phase == PHASE_LEAVE); lanes; lanes &= lanes - 1) {
        const int asker = trailing_zeros(lanes);
        const auto asked = [=](auto value) { return __shfl_sync(WHOLE_WARP, value, asker); };
        const auto asked_vector = [=](Vec3 v) { return vec3(asked(v.x), asked(v.y), asked(v.z)); };

        const uint32_t root = root_of_ray(mesh, lane, asked_vector(photon_place(features, &photon)),
                                          vec3_renormalise(asked_vector(photon.direction)));
        if (lane == asker) own = root;
    }
    return own;
}

#endif
