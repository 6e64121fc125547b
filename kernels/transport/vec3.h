/* The vector in float, in which photons walk. */
#ifndef TETMC_TRANSPORT_VEC3_H
#define TETMC_TRANSPORT_VEC3_H

#include "transport/vector.h"

typedef struct {
    float x, y, z;
} Vec3;

TETMC_HOT Vec3 vec3(float x, float y, float z) {
    const Vec3 v = {x, y, z};
    return v;
}
TETMC_HOT Vec3 vec3_scale(Vec3 a, float s) { return vec3(s * a.x, s * a.y, s * a.z); }
TETMC_HOT float vec3_dot(Vec3 a, Vec3 b) { return mad(a.x, b.x, mad(a.y, b.y, a.z * b.z)); }
TETMC_HOT Vec3 vec3_step(Vec3 from, Vec3 along, float s) {
    return vec3(mad(s, along.x, from.x), mad(s, along.y, from.y), mad(s, along.z, from.z));
}
TETMC_HOT Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return vec3(mad(a.y, b.z, -a.z * b.y), mad(a.z, b.x, -a.x * b.z), mad(a.x, b.y, -a.y * b.x));
}

/* For a vector whose length is already near 1. */
TETMC_HOT Vec3 vec3_renormalise(Vec3 a) { return vec3_scale(a, mad(-0.5f, vec3_dot(a, a), 1.5f)); }

TETMC_FN Vector widen(Vec3 a) { return vector(a.x, a.y, a.z); }
TETMC_FN Vec3 narrow(Vector a) { return vec3((float)a.x, (float)a.y, (float)a.z); }

#endif
