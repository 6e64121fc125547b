/* A job, checked against its mesh and laid out for the walk. */
#ifndef TETMC_SCENE_SCENE_H
#define TETMC_SCENE_SCENE_H

#include "base/lattice.h"
#include "config/settings.h"
#include "scene/geometry.h"
#include "tally/tally_table.h"
#include "transport/oct_view.h"

/* One point is a plain run. Several are traced together; they differ only as scene_key_kind allows. */
typedef struct {
    const Settings *const *points;
    int point_count;
    /* The points, in their order, fall into walks of these sizes. Null gives each its own. */
    const int *walk_sizes;
    int walk_count;
    unsigned wants;      /* TALLY_ARRAYS and its like. */
    size_t target_cells; /* Not 0 for a pilot, which has one gate and one row of tallies. */
} SceneRequest;

/* With [per_tet], a scene's inputs and its result hold the coefficients as used, in the mesh's order. */
#define TET_MUA_PATH "/VTKHDF/CellData/mua"
#define TET_MUS_PATH "/VTKHDF/CellData/mus"

/* With fluorescence. */
#define TET_DYE_PATH "/VTKHDF/CellData/dye_mua"

typedef struct {
    Vector position, direction; /* After snapping. */
    Vector across, up;          /* Of a camera: the unit vectors along a row and towards row 0. */
    double focus, outer_n;      /* Of a lens, or 0; and the index in front of a camera. */
    double distance;            /* From the outer surface, after snapping. */
    double moved;               /* By snapping. */
    uint32_t triangle_count;
} DetectorPlace;

/* Owns the arrays of its view but for the mesh; borrows the geometry, to which it may add the horizons, and
 * the settings. */
typedef struct {
    Geometry *geometry;
    const Settings *settings; /* Of the first point. */
    SceneView view;
    SceneLengths lengths;
    OctView oct;
    double oct_load; /* Roughly how many ordinary photons take as long as one photon number's shots. */
    TallyTable table;
    ArraySet inputs; /* The phase tables, patterns and per-tet values, as a result keeps them. */
    Lattice lattice; /* With FEATURE_GRID. */
    DetectorPlace *detector_places;
    uint64_t digest;             /* Of what it took from files other than the mesh and the config. */
    uint32_t records_per_photon; /* The most that one photon can leave. */
    bool saves_photons, has_jacobians;
} Scene;

/* It must be freed after a failure too. */
tetmc_status scene_create(Geometry *geometry, const SceneRequest *request, const tetmc_log *log, Scene *scene,
                          tetmc_error *err);
void scene_free(Scene *scene);

/* What points can still share when they differ in a key. */
typedef enum { KEY_SHARES_WALK, KEY_SHARES_LAUNCH, KEY_SHARES_NOTHING } KeyKind;
KeyKind scene_key_kind(const char *dotted_key);

/* The chance that a photon is of this source. */
double scene_source_chance(const Scene *scene, uint32_t source);

/* Gives the sources photons in proportion to their power, as they have unless a weak one is tallied apart. */
static inline void scene_share_by_power(Scene *scene) { scene->view.source_table = 0; }

static inline bool scene_has_arrays(const Scene *scene) {
    return job_tally(&scene->table, TALLY_FLUENCE)->length;
}

/* Where a source's light starts, from a sample of its photons. */
typedef struct {
    Vector position, direction; /* The centre and the axis, after snapping. */
    double distance;            /* Of the centre from the outer surface. */
    double moved;               /* By snapping. */
    uint32_t sampled, inside, entering,
        reflected;  /* The last met the body, and none of their light went in. */
    Vector entry;   /* Where the first photon that reached the mesh did so... */
    int32_t region; /* ...and in which region; -1 if none did. */
} SourceSurvey;

SourceSurvey scene_survey_source(const Scene *scene, uint32_t walk, uint32_t index, uint32_t samples);

#endif
