/* A lean mesh while it is made. Its tets fill a box around the scan, air included, so that interfaces cannot
 * pass through each other as long as no tet is turned over. Lengths are in voxels, and (0, 0, 0) is the
 * scan's lowest corner. Labels go by their ranks in the census. */
#ifndef TETMC_MESHING_LEAN_DRAFT_H
#define TETMC_MESHING_LEAN_DRAFT_H

#include "mesh/mesh.h"
#include "meshing/list.h"
#include "meshing/scan.h"

enum { DEBTS_AT_A_NODE = 4, NO_WITNESS = -1 };

typedef struct {
    Vector at;
    /* The volume that labels have lost near this node, and that its next moves give back. */
    float debts[DEBTS_AT_A_NODE];
    uint16_t creditors[DEBTS_AT_A_NODE];
    uint8_t walls;  /* Bit 2k or 2k + 1: it stays on the lower or upper end of the scan along axis k. */
    bool on_hull;   /* Of the box; it never changes. */
    bool is_frozen; /* For this round. */
    bool is_taut;   /* It is being smoothed in this round. */
    bool has_grown; /* It has taken in another node during this sweep. */
} LeanNode;

typedef struct {
    int32_t corners[4]; /* With a positive volume. The first is -1 once the tet is gone. */
    uint16_t beyond[4]; /* The rank across the face opposite each corner. */
    uint16_t rank;
    int32_t witness; /* The first of those that it answers for. */
} LeanTet;

/* A voxel beside an interface. One tet of its label always stays near its centre, so no part of a label can
 * be lost. */
typedef struct {
    uint16_t voxel[3];
    int32_t next;
} Witness;

typedef LIST(LeanNode) LeanNodeList;
typedef LIST(LeanTet) LeanTetList;

typedef struct {
    double longest_edge; /* mm; may be infinite. */
    double weight;       /* Of the errors at its interfaces. */
    double tension;      /* The cost of a unit of their area, which smooths them; before the weight. */
    double thickness;    /* Its volume over its area. */
    double lack;         /* The depth by which all its surface should move outwards. */
} LeanLabel;

typedef struct {
    const Scan *scan;
    uint16_t *ranks;   /* By voxel. */
    LeanLabel *labels; /* By rank. */
    double voxel_span; /* The longest diagonal of a voxel, mm. */
    LeanNodeList nodes;
    LeanTetList tets;
    LIST(Witness) witnesses;
} LeanDraft;

/* What lies past the scan's edge is air. */
static inline uint16_t draft_rank_at(const LeanDraft *draft, Index voxel) {
    const int32_t *size = draft->scan->cells.lattice.size;
    return index_is_within(size, voxel) ? draft->ranks[index_offset(size, voxel)] : 0;
}

/* Corner 0 to 2 of a face, anticlockwise as seen from outside the tet. */
static inline int32_t lean_face_node(const LeanTet *tet, int face, int corner) {
    static const int8_t corners[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    return tet->corners[corners[face & 3][corner]];
}

/* The corner of a face that comes `steps` after its corner `node`. */
static inline int32_t lean_node_after(const LeanTet *tet, int face, int32_t node, int steps) {
    const int own = (lean_face_node(tet, face, 1) == node) + 2 * (lean_face_node(tet, face, 2) == node);
    return lean_face_node(tet, face, (own + steps) % 3);
}

/* Which corner the node is, or -1. */
static inline int lean_corner_of(const LeanTet *tet, int32_t node) {
    const int32_t *corners = tet->corners;
    return (corners[0] == node) + 2 * (corners[1] == node) + 3 * (corners[2] == node) +
           4 * (corners[3] == node) - 1;
}

static inline bool lean_has_interface(const LeanTet *tet) {
    const uint16_t *beyond = tet->beyond, rank = tet->rank;
    return (beyond[0] ^ rank) | (beyond[1] ^ rank) | (beyond[2] ^ rank) | (beyond[3] ^ rank);
}

static inline double square_of(Vector a) { return vector_dot(a, a); }

static inline Vector lean_face_area(const LeanNode *nodes, const LeanTet *tet, int face) {
    return triangle_area(nodes[lean_face_node(tet, face, 0)].at, nodes[lean_face_node(tet, face, 1)].at,
                         nodes[lean_face_node(tet, face, 2)].at);
}

static inline double lean_volume(const LeanNode *nodes, const LeanTet *tet) {
    const Vector height = vector_sub(nodes[tet->corners[0]].at, nodes[tet->corners[3]].at);
    return vector_dot(lean_face_area(nodes, tet, 3), height) / 3;
}

/* The volume of a regular tet whose edges have the same sum of squares. A little is added to that sum, so
 * that a tet far smaller than a voxel counts as badly shaped. */
static inline double regular_volume(double edge_squares) {
    const double mean = edge_squares / 6 + 0.02;
    return mean * sqrt(mean) * (1 / (6 * M_SQRT2));
}

static inline double triangle_edge_squares(Vector a, Vector b, Vector c) {
    return square_of(vector_sub(a, b)) + square_of(vector_sub(b, c)) + square_of(vector_sub(c, a));
}

/* About 1 for a regular tet, 0 for a flat one, and less for one that is turned over. */
static inline double lean_shape(const LeanNode *nodes, const LeanTet *tet) {
    const Vector apex = nodes[tet->corners[0]].at, a = vector_sub(nodes[tet->corners[1]].at, apex),
                 b = vector_sub(nodes[tet->corners[2]].at, apex),
                 c = vector_sub(nodes[tet->corners[3]].at, apex);
    const double squares =
        4 * (square_of(a) + square_of(b) + square_of(c)) - square_of(vector_add(vector_add(a, b), c));
    return vector_dot(vector_cross(a, b), c) / (6 * regular_volume(squares));
}

/* Fills the box with tets that follow the voxels' faces exactly, and grow away from the interfaces. `path`
 * names the scan in messages. */
tetmc_status lean_draft_start(LeanDraft *draft, const char *path, tetmc_error *err);

#endif
