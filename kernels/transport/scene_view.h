/* What photons read: flat arrays, borrowed and shared by all threads, in host or device memory.
 * Lengths are in mm from the centre of the mesh's bounds. Times are optical paths: c t, in mm. */
#ifndef TETMC_TRANSPORT_SCENE_VIEW_H
#define TETMC_TRANSPORT_SCENE_VIEW_H

#include "transport/polarisation.h"
#include "transport/rng.h"
#include "transport/tally_layout.h"
#include "transport/vec3.h"

#define LIGHT_MM_PER_NS 299.792458

/* Work that only some jobs need. A walk of walks.def has no code for those that it does not serve. */
enum {
    FEATURE_DETECTORS = 1,
    FEATURE_GRID = 2,
    FEATURE_COMPANIONS = 4, /* One walk carries the weights of several absorption coefficients. */
    FEATURE_TWO_TERMS = 8,
    FEATURE_TABLES = 16,
    FEATURE_REENTRY = 32,
    FEATURE_SHADOWS = 64, /* The body can hide part of itself from a camera. */
    FEATURE_REPLAY = 128, /* Detected photons walk again, and tally only their Jacobians. */
    FEATURE_FINE = 256,   /* See place.h. */
    FEATURE_AIMED = 512,  /* Photons are split and play roulette by their targets; see targets.h. */
    FEATURE_SPECKS =
        1024, /* In some region a whole photon's visit makes few units, so each chooses its own tier. */
    FEATURE_SCORES = 2048, /* Scatters are summed by region, for derivatives and correlation; see scores.h. */
    FEATURE_PER_TET = 4096,      /* Each tet has its own mua and mus. */
    FEATURE_WAVES = 8192,        /* The light is tallied at modulation frequencies too; see waves.h. */
    FEATURE_MOMENTS = 16384,     /* Visits tally the fluence with its flux, for sensitivity matrices. */
    FEATURE_DYE = 1 << 15,       /* Absorbed light is emitted again; see dye.h. */
    FEATURE_WALLS = 1 << 16,     /* A side is periodic or diffuse, or has a fibre's tip on it; see walls.h. */
    FEATURE_INNER = 1 << 17,     /* Some detector lies inside the body; see inner_detectors.h. */
    FEATURE_IMAGING = 1 << 19,   /* A camera has a lens or an estimate; see camera.h and glimpse.h. */
    FEATURE_POLARISED = 1 << 20, /* See polarisation.h. Only the walks that name it serve it. */

    /* These act only at rare events. */
    FEATURES_RARE = FEATURE_DETECTORS | FEATURE_REENTRY | FEATURE_SHADOWS | FEATURE_IMAGING,
    /* The code of lenses and estimates would slow the other detectors on a GPU, by spilling registers. */
    FEATURES_COMMON = FEATURES_RARE & ~FEATURE_IMAGING,
    /* A walk may serve these and find them off. The others must be among its `always`. */
    FEATURES_OPTIONAL = FEATURES_RARE | FEATURE_GRID | FEATURE_COMPANIONS | FEATURE_TWO_TERMS |
                        FEATURE_TABLES | FEATURE_REPLAY | FEATURE_SPECKS,
    /* Optional too, but left out of the usual walks, whose registers they would take. */
    FEATURES_EXTRA = FEATURE_SCORES | FEATURE_PER_TET | FEATURE_WAVES | FEATURE_MOMENTS | FEATURE_DYE |
                     FEATURE_WALLS | FEATURE_INNER,
    /* The two parts of those. Together they would spill too many registers for jobs that have only one. */
    FEATURES_OF_INSTRUMENTS = FEATURE_WALLS | FEATURE_INNER,
    FEATURES_OF_LIGHT = FEATURES_EXTRA & ~FEATURES_OF_INSTRUMENTS
};

TETMC_FN bool walk_suits(int32_t serves, int32_t always, int32_t features) {
    return !(features & ~serves) && !(always & ~features);
}

/* One value for each face of a tet, read with one 16-byte load. */
typedef struct __attribute__((aligned(16))) {
    float a, b, c, d;
} PerFace;

/* Outward unit normals, and offsets: a point p is inside where normal . p < offset. */
typedef struct {
    PerFace x, y, z, offset;
} Planes;

/* Beyond each face: a tet, with LINK_BORDER if its region differs, or ~i for outer triangle i. */
typedef struct __attribute__((aligned(16))) {
    int32_t a, b, c, d;
} Links;
enum { LINK_BORDER = 1 << 30, LINK_NONE = INT32_MIN };

typedef struct {
    Vector corner, edge1, edge2; /* Anticlockwise from outside. */
    Vec3 normal;                 /* Outward, and equal to that of the tet's plane. */
    int32_t tet;
} Triangle;

typedef struct __attribute__((aligned(8))) {
    Vec3 lower, upper;
} Box;

enum { TRIANGLES_PER_LEAF = 4 }; /* At most. */

/* A complete binary tree of boxes over items in spatial order: node i has children 2 i and 2 i + 1. */
typedef struct {
    const Box *boxes;
    uint32_t item_count, depth; /* There are 2^depth leaves. */
} BoxTree;

typedef struct {
    const Planes *planes;
    const Links *links;
    const uint16_t *regions;
    const Triangle *triangles;
    const uint8_t *sides; /* Of each triangle. */
    BoxTree tet_tree, triangle_tree;
    uint32_t tet_count, triangle_count;
    float diameter;
} MeshView;

/* What a photon needs at the end of each visit to a tet. */
typedef struct __attribute__((aligned(16))) {
    float mua;
    float track_scale; /* Tally units per mm of track. */
    float n;
    float pause; /* The longest path, in mm, between two updates of the weight and clock. */
} Absorber;

typedef enum { WALL_FRESNEL, WALL_MATCHED, WALL_MIRROR } Wall;

/* Each point of a sweep has a row of media, with one for every region and then one for what lies beyond each
 * side. */
typedef struct {
    Absorber absorber;
    float half_path; /* ln 2 / mus, mm: half of all flights are shorter. */
    float g;
    int32_t region, point;
    int32_t companions; /* With FEATURE_COMPANIONS: the walk carries so many points, from `point` on. */
    int32_t wall;       /* Of a side. */
    float g2, g2_share;
    float lead, stride; /* In an aimed run, mm: how far ahead a photon looks for its target, and its pause. */
    uint32_t table;     /* Its first PhaseStrip; 0 for none. */
    float
        decorrelation; /* 2 k² D, in 1/s: a scatter's field fades at this rate times 1 - cos of its angle. */
    AmplitudeTable amplitudes; /* With FEATURE_POLARISED. */
    float reflectance;         /* Of a diffuse side, whose wall is matched. */
    uint32_t first_tip;        /* Of a side: where its row's are among the scene's tips. */
} Medium;

/* The surface under a fibre: between two radii about its axis, within `reach` along that, and facing as
 * `normal` does. An axis of 0 makes the radii those of a ball. */
typedef struct {
    Vec3 centre, axis, normal;
    float inner_square, outer_square, reach, n;
} Tip;

/* With FEATURE_PER_TET, these replace those of the tet's Medium. */
typedef struct __attribute__((aligned(8))) {
    float mua, half_path;
} TetOptics;

/* A tabulated phase function is linear in the cosine between its rows. Strips of equal area fill some 99.5%
 * of the area under it, and are few enough to stay in the cache. One covers the cosines from `base + slope`
 * to `base + 1.5 slope`. The strips that are left over have a negative slope and stand for the rest; the bits
 * of their base are its first cell times 32, plus the logarithm of its count of cells. The first strips are
 * for media without a table, and have a negative slope too. */
enum { PHASE_STRIP_BITS = 10, PHASE_STRIPS = 1 << PHASE_STRIP_BITS };
typedef struct __attribute__((aligned(8))) {
    float base, slope;
} PhaseStrip;

/* The rest is a mixture of triangles, whose density rises from 0 at `from` to a peak at `from + span`.
 * Walker's alias method picks one: a cell at random, and then its own triangle with the chance of the cell's
 * cut, or else its other. */
typedef struct __attribute__((aligned(16))) {
    float from, span, other_from, other_span;
} PhaseCell;

typedef enum {
    SHAPE_POINT,
    SHAPE_DISK,
    SHAPE_GAUSSIAN,
    SHAPE_RECTANGLE,
    SHAPE_IMAGE,
    SHAPE_SINUSOID,
    SHAPE_LINE,
    SHAPE_CYLINDER,
    SHAPE_VOLUME,
    SHAPE_SURFACE,
    SHAPE_RING,
    SHAPE_SLIT,  /* Its `across` runs along it, at any angle to the axis. */
    SHAPE_LISTED /* One of the scene's `listed` points, for a pilot. */
} SourceShape;

typedef enum {
    SPREAD_BEAM,    /* `opening` is 1 / focus, in 1/mm. */
    SPREAD_CONE,    /* Uniform in solid angle; `opening` is 1 - cos of the half angle. */
    SPREAD_LAMBERT, /* Uniform in sin²; `opening` is its greatest value. */
    SPREAD_PROFILE  /* By its `angles`, with sin² then multiplied by `opening`. */
} SourceSpread;

/* A density that is linear on each piece. In `thresholds` it has those of its pieces, and then the bits of
 * floats: for each piece its start and d0 / (d0 + d1), of the densities at its ends; and the last one's end.
 */
typedef struct {
    uint32_t start, pieces;
} Profile;

typedef struct {
    Vector position;
    Vec3 axis, across, up;
    int32_t shape, spread;
    float opening, radius, width, height, length;
    float wavenumber, phase, modulation;       /* Radians per mm, radians, fraction. */
    uint32_t table_start, table_size, columns; /* In `thresholds`: pixels, tets or triangles. */
    float delay;                               /* The clock at which its photons set out. */
    Profile angles, distances;                 /* Of 1 - cos, and of the share of its length. */
    float inner_radius, arc;                   /* Of a ring; the arc is a share of the circle... */
    uint32_t arc_start;                        /* ...and starts at so many 2^-32 of it. */
    Vec3 stokes;                               /* Q, U and V over I, with s along `up`. */
    float tip_n;                               /* A fibre's own index, or 0. */
    bool tip_touches;                          /* The outer surface; else that fibre is in the tissue. */
} Source;

typedef enum { INNER_NONE, INNER_BALL, INNER_FIBER, INNER_SURFACE } InnerKind;

/* Of its half angle; and the greatest sine of its axis from the normal. Zeros stand for no estimate. */
typedef struct {
    float sine, cosine, most_lean;
} EstimateCone;

typedef struct {
    Vec3 position, axis;
    bool is_camera, keeps_records;
    float na; /* Infinite when every angle counts. */
    float inner_radius, outer_radius;
    Vec3 column_gradient, row_gradient; /* Pixels per mm. */
    float lens_radius, focus;           /* 0 unless it is a lens. */
    EstimateCone cone;
    Vec3 up, analyser;     /* With FEATURE_POLARISED; see polarimeter.h. The analyser is 0 if it has none. */
    int32_t inner, region; /* An InnerKind, and the region that it lies in or on. */
    uint32_t bit;          /* In a photon's `armed`; a ball has none. */
    Vec3 facing;           /* On a region's surface: the normal out of it. */
    float tip_n, blur;     /* Of a fibre: its index or 0, and the mm by which rounding may misplace it. */
    uint32_t rings, columns, rows, time_bins;
    float bins_per_mm;
    uint32_t frequency_start, frequency_count; /* In `frequencies`. */
    uint32_t lag_start, lag_count;             /* In `lags`. */
    uint64_t first[DETECTOR_TALLIES];          /* The first cell of each of its tallies, within a row. */
} Detector;

TETMC_FN bool detector_has_jacobian(const Detector *detector) {
    return detector->first[DETECTED_JACOBIAN_MUA] != NO_CELLS ||
           detector->first[DETECTED_JACOBIAN_MUS] != NO_CELLS;
}

/* A point p has voxel coordinates (x . p, y . p, z . p) + shift, which are whole at the voxels' centres. */
typedef struct {
    Vec3 x, y, z, shift, size;
    float track_scale;
    uint64_t voxel_count;
} GridView;

/* Cubic cells, x fastest. */
typedef struct {
    const float *weights;
    Vec3 shift, last; /* The coordinates of the mesh's centre, and of the last cell. */
    float cells_per_mm;
    int32_t columns, rows;
    int32_t first_emission; /* With FEATURE_DYE, the emission has weights of its own from here on. */
    uint64_t most_copies;   /* Of a whole pilot, which then splits no more. */
    uint32_t most_depth;    /* Of a stack of copies; 0 for no splitting. */
    bool starts_on_target;  /* Photons are launched with their place's weight, not with 1. */
} TargetView;

typedef struct {
    Vector position;
    Vec3 direction;
    int32_t tet, triangle; /* -1 unless the source itself picks one. */
} Emission;

typedef struct {
    float quantum;   /* The weight of a site, for a photon that meets this region's dye with a weight of 1. */
    float half_life; /* Of the dye's excitation, on the clock. */
} DyeRegion;

/* The emission has the second row of media, and the second half of the tallies' rows and of `tet_optics`. A
 * pilot that goes backwards turns emission into excitation. */
typedef struct {
    const float *glows; /* Of each tet: the energy that is emitted for each mm of track. */
    const DyeRegion *regions;
    uint32_t emission_media; /* The start of the second row. */
    uint32_t emitted_media;  /* That of the row into which the dye emits... */
    int32_t row_shift;       /* ...and how many rows of the tallies lie between the two. */
} DyeView;

typedef struct {
    MeshView mesh;
    RngKey key;
    int32_t features;
    float roulette; /* Above 0, so that a weight that has underflowed ends. */
    float gate_length;
    float least_step; /* A visit of a shorter path is a stall. */
    uint32_t gate_count, region_count;
    const Medium *media;
    const PhaseStrip *phase_strips;
    const PhaseCell *phase_cells;
    const float *phase_cuts;
    uint32_t walk_count,
        first_walk_row;    /* Each photon number is traced once per walk, in its row of media. */
    const Source *sources; /* [walk][source] */
    uint32_t source_count;
    bool sources_apart;
    bool starts_alike;          /* Within a walk, every photon starts the same. */
    const uint32_t *thresholds; /* For pick_weighted; the sources' powers come first. */
    uint32_t source_table;      /* Where it has those by which photons pick their source. */
    const Detector *detectors;
    const uint32_t *watch_starts; /* Triangle i is watched by watchers[watch_starts[i] ... [i + 1]). */
    const uint16_t *watchers;
    const float *frequencies; /* Cycles per mm. */
    const float *horizons;    /* Of each triangle, with FEATURE_REENTRY or a camera; see horizon.h. */
    GridView grid;
    TargetView targets;
    const Emission *listed;
    const TetOptics *tet_optics;
    const float *lags;  /* Seconds. */
    const float *waves; /* The frequencies of FEATURE_WAVES, in cycles per mm. */
    uint32_t wave_count;
    const Amplitudes *amplitudes;
    DyeView dye;
    uint32_t first_inner, inner_end; /* The detectors inside the body are among these. */
    uint32_t tip_count;              /* For each point. */
    const Tip *tips;
    uint32_t periodic_axes; /* A bit for each. */
    Vector half_size;       /* Of the mesh's bounds. */
} SceneView;

/* Of the arrays of a SceneView whose lengths photons never need. */
typedef struct {
    size_t media, phase_strips, phase_cells, thresholds, detectors, watchers, frequencies, horizons, targets,
        listed, amplitudes, tet_optics, lags, tips;
} SceneLengths;

TETMC_FN uint32_t media_row(const SceneView *scene, uint32_t row) {
    return row * (scene->region_count + SIDE_COUNT);
}

/* What lies beyond an outer triangle, in the row of media that starts at `row_start`. */
TETMC_FN const Medium *medium_beyond(const SceneView *scene, uint32_t row_start, int32_t triangle) {
    return &scene->media[row_start + scene->region_count + scene->mesh.sides[triangle]];
}

#endif
