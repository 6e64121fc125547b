/* A photon's state, declared once: FIELD(type, name, features). The Photon struct, the CPU's packets and the
 * GPU's parked photons are all made from these lists. A field with features is kept only by a walk that
 * serves one. */
#ifndef TETMC_TRANSPORT_PHOTON_FIELDS_H
#define TETMC_TRANSPORT_PHOTON_FIELDS_H

#include "transport/tally_view.h"

typedef uint64_t *Cells;

/* How a photon was when its stay began; see ledger.h. */
typedef struct {
    float weight, clock;
} Stay;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types and members.
// clang-format off

/* What photon_enter_tet sets. */
#define PHOTON_TET_FIELDS(FIELD) \
    FIELD(Planes,   planes,   0) \
    FIELD(Links,    links,    0) \
    FIELD(int32_t,  tet,      0)

/* What the functions of flight.h change. They are given all others as constants. */
#define PHOTON_FLIGHT_FIELDS(FIELD) \
    FIELD(Vec3,     position,  0) \
    FIELD(Vec3,     direction, 0) \
    FIELD(Vec3,     anchor,    FEATURE_FINE) /* See place.h. */ \
    FIELD(PerFace,  clearance, FEATURE_FINE) /* From the anchor to each face. */ \
    FIELD(Vec3,     voxel,     FEATURE_GRID) /* Whole coordinates; -1 and the size stand for all beyond the grid. */ \
    FIELD(float,    flight,    0) /* mm to the next scatter. */ \
    FIELD(float,    path,      0) /* mm of this visit; the weight and the clock are as at its start. */ \
    FIELD(float,    room,      0) /* The path at which the visit must end. */ \
    FIELD(float,    weight,    0) \
    FIELD(float,    debt,      0) /* Absorbed weight that rounding has not yet taken from `weight`. */ \
    FIELD(float,    clock,     0) \
    FIELD(float,    clock_carry, 0) /* Time that rounding has not yet given to `clock`. */ \
    FIELD(int32_t,  phase,     0) \
    FIELD(int32_t,  link,      0) \
    FIELD(uint32_t, stalls,    0) /* Visits in a row that hardly moved it. */ \
    FIELD(uint32_t, draw,      0) \
    FIELD(uint32_t, scatters,  FEATURE_DETECTORS | FEATURE_SCORES) /* In this stay; in a replay, in this visit. */

/* What the extra features add up as it flies. A waiting copy is between two stays, and needs none of them. */
#define PHOTON_SCORE_FIELDS(FIELD) \
    FIELD(float,    g_score,     FEATURE_SCORES) /* This and the next are of this stay; see scores.h. */ \
    FIELD(float,    transfer,    FEATURE_SCORES)
#define PHOTON_VISIT_FIELDS(FIELD) \
    FIELD(float,    stay_track,  FEATURE_PER_TET) /* The sum of the visits' tracks. */ \
    FIELD(float,    glow,        FEATURE_DYE) /* Of its tet; 0 if it was emitted. */ \
    FIELD(float,    stay_glow,   FEATURE_DYE) /* The weight that the dye has generated in this stay. */ \
    FIELD(Vec3,     visit_start, FEATURE_MOMENTS)

/* What only events change, but for the polarisation, which scatters do too. */
#define PHOTON_OWN_FIELDS(FIELD) \
    FIELD(Polarisation, polarisation, FEATURE_POLARISED) \
    FIELD(Halves,   number,      0) \
    FIELD(uint32_t, stream,      FEATURE_AIMED) /* Of its random numbers; see family.h. */ \
    FIELD(uint32_t, row,         0) /* Of the tallies. */ \
    FIELD(uint32_t, medium,      0) \
    FIELD(float,    gate_end,    0) \
    FIELD(float,    quantum,     FEATURE_DYE) /* See dye.h; 0 until it meets a dye. */ \
    FIELD(float,    to_site,     FEATURE_DYE) /* What is left of that, which moves lower. Infinite if it was emitted. */ \
    FIELD(float,    cutoff,      FEATURE_DYE) /* The weight under which it plays roulette. */ \
    FIELD(uint32_t, detector,    FEATURE_REPLAY) /* The one that saw it... */ \
    FIELD(float,    detected_weight, FEATURE_REPLAY) /* ...with this weight... */ \
    FIELD(float,    detected_clock, FEATURE_INNER) /* ...and, as it goes on from an inner one, at this time. */ \
    FIELD(float,    to_mark,     FEATURE_INNER) /* mm of path to the next mark of an isotropic probe... */ \
    FIELD(int32_t,  marked,      FEATURE_INNER) /* ...which is this detector, or -1. */ \
    FIELD(float,    to_fiber,    FEATURE_INNER) /* mm of path that cannot reach a fibre's face. */ \
    FIELD(uint32_t, armed,       FEATURE_INNER) /* The bits of the flat detectors that it is about to reach. */

/* What events derive from the rest, so that a waiting copy need not keep it. */
#define PHOTON_DERIVED_FIELDS(FIELD) \
    FIELD(Absorber, absorber,    0) /* This and the next seven are of `medium`. */ \
    FIELD(float,    half_path,   0) \
    FIELD(float,    g,           0) \
    FIELD(float,    g2,          FEATURE_TWO_TERMS) \
    FIELD(float,    g2_share,    FEATURE_TWO_TERMS) \
    FIELD(uint32_t, table,       FEATURE_TABLES) \
    FIELD(AmplitudeTable, amplitudes, FEATURE_POLARISED) \
    FIELD(float,    lead,        FEATURE_AIMED) \
    FIELD(float,    ceiling,     FEATURE_AIMED) /* The multiple of its target over which it is split. */ \
    FIELD(Stay,     stay,        0) \
    FIELD(float,    stay_carry,  0) /* The clock_carry of then. */ \
    FIELD(float,    stay_rest,   FEATURE_PER_TET) /* What rounding took from the stay's weight. */ \
    FIELD(float,    floor,       0) /* The weight under which it moves on to the maps' next tier. */ \
    FIELD(Cells,    tet_cells,   0) /* Of its tier, batch, row and gate. */ \
    FIELD(Cells,    voxel_cells, FEATURE_GRID) \
    FIELD(float,    voxel_scale, FEATURE_GRID) /* This and the absorber's track_scale are those of its tier. */

#define PHOTON_EVENT_FIELDS(FIELD) \
    PHOTON_OWN_FIELDS(FIELD) PHOTON_DERIVED_FIELDS(FIELD) PHOTON_SCORE_FIELDS(FIELD) PHOTON_VISIT_FIELDS(FIELD)
#define PHOTON_FIELDS(FIELD) PHOTON_TET_FIELDS(FIELD) PHOTON_FLIGHT_FIELDS(FIELD) PHOTON_EVENT_FIELDS(FIELD)

/* The scalars of each type, for vector lanes: PART(type, flat name, member). */
#define PARTS_float(PART, name, member) PART(float, name, member)
#define PARTS_int32_t(PART, name, member) PART(int32_t, name, member)
#define PARTS_uint32_t(PART, name, member) PART(uint32_t, name, member)
#define PARTS_Cells(PART, name, member) PART(Cells, name, member)
#define PARTS_Halves(PART, name, member) \
    PART(uint32_t, name##_low, member.low) PART(uint32_t, name##_high, member.high)
#define PARTS_Vec3(PART, name, member) \
    PART(float, name##_x, member.x) PART(float, name##_y, member.y) PART(float, name##_z, member.z)
#define FACE_PARTS(PART, type, name, member) \
    PART(type, name##_a, member.a) PART(type, name##_b, member.b) \
    PART(type, name##_c, member.c) PART(type, name##_d, member.d)
#define PARTS_PerFace(PART, name, member) FACE_PARTS(PART, float, name, member)
#define PARTS_Links(PART, name, member) FACE_PARTS(PART, int32_t, name, member)
#define PARTS_Planes(PART, name, member) \
    FACE_PARTS(PART, float, name##_x, member.x) FACE_PARTS(PART, float, name##_y, member.y) \
    FACE_PARTS(PART, float, name##_z, member.z) FACE_PARTS(PART, float, name##_offset, member.offset)
#define PARTS_Absorber(PART, name, member) \
    PART(float, name##_mua, member.mua) PART(float, name##_track_scale, member.track_scale) \
    PART(float, name##_n, member.n) PART(float, name##_pause, member.pause)
#define PARTS_WavePair(PART, name, member) \
    PART(float, name##_first_real, member.first_real) PART(float, name##_first_imaginary, member.first_imaginary) \
    PART(float, name##_second_real, member.second_real) PART(float, name##_second_imaginary, member.second_imaginary)
#define PARTS_Polarisation(PART, name, member) \
    PARTS_Vec3(PART, name##_s_axis, member.s_axis) \
    PARTS_WavePair(PART, name##_p, member.p) PARTS_WavePair(PART, name##_s, member.s)
#define PARTS_AmplitudeTable(PART, name, member) \
    PART(uint32_t, name##_first, member.first) PART(float, name##_half_steps, member.half_steps)
#define PARTS_Stay(PART, name, member) \
    PART(float, name##_weight, member.weight) PART(float, name##_clock, member.clock)

#define ADD_SIZE(type, name, member) +sizeof(type)
#define CHECK_PARTS(type, name, features) \
    static_assert(sizeof(type) == 0 PARTS_##type(ADD_SIZE, name, name), "PARTS_" #type " lacks a member");
PHOTON_FIELDS(CHECK_PARTS)
#undef CHECK_PARTS
#undef ADD_SIZE

#define DECLARE_FIELD(type, name, features) type name;
typedef struct {
    PHOTON_FIELDS(DECLARE_FIELD)
} Photon;
#undef DECLARE_FIELD

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#endif
