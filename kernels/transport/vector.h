/* The vector in double: for all geometry on the host, and for finding where light meets the mesh. */
#ifndef TETMC_TRANSPORT_VECTOR_H
#define TETMC_TRANSPORT_VECTOR_H

#include "transport/portable.h"

typedef union {
    struct {
        double x, y, z;
    };
    double axis[3];
} Vector;

TETMC_FN Vector vector(double x, double y, double z) {
    const Vector v = {{x, y, z}};
    return v;
}
TETMC_FN Vector vector_add(Vector a, Vector b) { return vector(a.x + b.x, a.y + b.y, a.z + b.z); }
TETMC_FN Vector vector_sub(Vector a, Vector b) { return vector(a.x - b.x, a.y - b.y, a.z - b.z); }
TETMC_FN Vector vector_scale(Vector a, double s) { return vector(s * a.x, s * a.y, s * a.z); }
TETMC_FN Vector vector_step(Vector from, Vector along, double s) {
    return vector_add(from, vector_scale(along, s));
}
TETMC_FN double vector_dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
TETMC_FN double vector_length(Vector a) { return sqrt(vector_dot(a, a)); }
TETMC_FN Vector vector_unit(Vector a) { return vector_scale(a, 1.0 / vector_length(a)); }
TETMC_FN Vector vector_cross(Vector a, Vector b) {
    return vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

#endif
