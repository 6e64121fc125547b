/* A config as checked values. The fields of each section are those of options.def. */
#ifndef TETMC_CONFIG_SETTINGS_H
#define TETMC_CONFIG_SETTINGS_H

#include "base/error.h"
#include "transport/vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { KEEP_BATCHES_AUTO, KEEP_BATCHES_ALWAYS, KEEP_BATCHES_NEVER } KeepBatches;
typedef enum {
    BOUNDARY_FRESNEL,
    BOUNDARY_ABSORBING,
    BOUNDARY_MIRROR,
    BOUNDARY_PERIODIC,
    BOUNDARY_DIFFUSE
} BoundaryChoice;
typedef enum {
    SOURCE_PENCIL,
    SOURCE_ISOTROPIC,
    SOURCE_DISK,
    SOURCE_DIFFUSE,
    SOURCE_GAUSSIAN,
    SOURCE_CONE,
    SOURCE_FIBER,
    SOURCE_RECTANGLE,
    SOURCE_PATTERN,
    SOURCE_LED,
    SOURCE_LINE,
    SOURCE_CYLINDER,
    SOURCE_VOLUME,
    SOURCE_RING,
    SOURCE_SLIT
} SourceType;
typedef enum {
    DETECTOR_DISK,
    DETECTOR_RINGS,
    DETECTOR_CAMERA,
    DETECTOR_LENS,
    DETECTOR_ISOTROPIC,
    DETECTOR_FIBER,
    DETECTOR_OCT
} DetectorType;
typedef enum { ESTIMATE_EXACT, ESTIMATE_DIFFUSE } EstimateChoice;
typedef enum { SAMPLING_AIMED, SAMPLING_PLAIN } SamplingChoice;
typedef enum { DERIVATIVES_MUA = 1, DERIVATIVES_MUS = 2, DERIVATIVES_G = 4 } DerivativeFlags;
typedef enum { JACOBIAN_MUA = 1, JACOBIAN_MUS = 2 } JacobianFlags;
typedef enum { MATRIX_MUA = 1, MATRIX_MUSP = 2, MATRIX_DYE = 4 } MatrixFlags;
typedef enum { BASIS_TETS, BASIS_NODES, BASIS_GRID } BasisChoice;

enum { MAX_LIST_LENGTH = 32, MAX_SERIES_LENGTH = 256, MAX_SOURCES = 1024, MAX_DETECTORS = 1024 };

typedef int64_t Value_COUNT;
typedef uint64_t Value_SEED;
typedef double Value_REAL;
typedef double Value_UNIT; /* How many base units it is. */
typedef bool Value_BOOL;
typedef int Value_CHOICE;
typedef unsigned Value_FLAGS;
typedef const char *Value_TEXT;
typedef const char *Value_PATH; /* Ready to open from any working directory. */
typedef Vector Value_VECTOR;
typedef Vector Value_TRIPLE; /* One number stands for all three. */
typedef struct {
    double x, y;
} Value_PAIR;
typedef struct {
    int64_t x, y;
} Value_COUNT_PAIR;
typedef struct {
    int count;
    double values[MAX_LIST_LENGTH];
} Value_LIST;
typedef struct {
    int count;
    double values[MAX_SERIES_LENGTH];
} Value_SERIES; /* A long list, which may be given as a range. */

/* Starts every section's struct. */
typedef struct {
    const char *name; /* What follows the dot: "2" or "laser". A lone [source] is named "source". */
    Location at;      /* Of its header. */
    const struct SectionOrigins *origins;
} Section;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names that are being declared.
#define SECTION(name, Struct)                                                                                \
    typedef struct {                                                                                         \
        Section section;
#define OPTION(key, kind, ...) Value_##kind key;
#define END_SECTION(Struct)                                                                                  \
    }                                                                                                        \
    Struct;
// NOLINTEND(bugprone-macro-parentheses)
#include "config/options.def"
#undef SECTION
#undef OPTION
#undef END_SECTION

/* What differs at a fluorescent job's other wavelength; see fluorescence_settings.h. */
typedef struct {
    RegionSettings *regions; /* Null without fluorescence. */
    PerTetSettings per_tet;
    struct SectionOrigins *origins; /* Of those sections. */
} OtherColour;

typedef struct {
    const SourceSettings *sources;
    const DetectorSettings *detectors;
    int source_count, detector_count;
} Instruments;

/* Owns its arrays and texts. Every side of `ambient` is filled in, overridden or not. A region's `mua`, `mus`
 * or `musp`, and `dose_threshold` are as used, with its tissue in them, and so is a source's `power`. */
typedef struct {
    RunSettings run;
    MeshSettings mesh;
    AmbientSettings ambient;
    TimeSettings time;
    DoseSettings dose;
    GridSettings grid;
    PerTetSettings per_tet;
    ProbeSettings probe;
    FluorescenceSettings fluorescence;
    OtherColour other_colour;
    bool is_emission;
    RegionSettings *regions; /* One for each region of the mesh, in its order. */
    SourceSettings *sources; /* At least one, in the config's order. */
    DetectorSettings *detectors;
    int region_count, source_count, detector_count;
    Instruments instruments; /* The same; but a probe's runs, which each use a few, still have all here. */
    /* For the run of a probe's detector: what the only source sends in place of its own light. Borrowed. */
    const struct DetectorRays *rays;
    struct SettingsStorage *storage;
} Settings;

/* A region that the mesh has. */
typedef struct {
    int32_t label;
    const char *name; /* May be null. */
} RegionName;

/* Checks the whole config. With `region_count` 0 (no mesh yet), `regions` are the config's own, unmatched.
 * `settings` does not borrow from `config`. It must be freed after a failure too. */
struct tetmc_config;
tetmc_status settings_resolve(const struct tetmc_config *config, const RegionName *regions, int region_count,
                              const tetmc_log *log, Settings *settings, tetmc_error *err);
void settings_free(Settings *settings);

/* What they were resolved from, with all that a [probe] implies. */
const struct tetmc_config *settings_config(const Settings *settings);

/* Notes as inputs the files that the config came from, and those that it names (base/input_files.h). */
tetmc_status settings_note_inputs(const Settings *settings, tetmc_error *err);

/* Whether the user gave `key`, and where (else the section's own place). */
bool section_has(const Section *section, const char *key);
Location section_place(const Section *section, const char *key);

/* Whether the value of `key` follows from other keys, as `mua` does from `blood`. */
bool section_computes(const Section *section, const char *key);

/* Numbers that a program gave in place of a file; row after row. */
typedef struct {
    size_t rows, columns;
    const double *values;
} NumberTable;

/* What a PATH `key` was given as. Its `values` are null if that is a file. */
tetmc_status section_table(const Section *section, const char *key, NumberTable *table, tetmc_error *err);

typedef struct {
    double n;
    BoundaryChoice boundary;
} AmbientSide;

/* Sides count from 0: xmin, xmax, ymin, ymax, zmin, zmax. */
AmbientSide ambient_side(const AmbientSettings *ambient, int side);

/* What run.importance names. */
typedef struct {
    enum { AIM_OFF, AIM_DETECTORS, AIM_REGION, AIM_MAP } kind;
    int first, count; /* Of the detectors or the regions. */
} Aim;

Aim settings_aim(const Settings *settings);

/* mm, of a `line`, `cylinder` or `slit`; else 0. */
double source_length(const SourceSettings *source);

/* Whether some region has a `dose_threshold`, so that the summary needs the maps. */
bool settings_have_dose_threshold(const Settings *settings);

static inline bool settings_vary_by_tet(const Settings *settings) {
    return settings->per_tet.mua || settings->per_tet.mus || settings->per_tet.musp;
}

/* Whether some region says how its scatterers move. */
bool settings_have_motion(const Settings *settings);

/* W, of all sources. */
double settings_power(const Settings *settings);

/* The index in `regions` for a label or a name; -1 if there is none. */
int settings_find_region(const Settings *settings, const char *label_or_name);

/* INI text that resolves to the same settings, bit for bit, from any folder. Null when out of memory. */
char *settings_to_text(const Settings *settings);

/* Calls `visit` with each dotted key ("region.2.mua") whose value differs, and both values as text ("" for
 * none), until it returns false. A section that only one side has differs in each of its keys. A value
 * that follows from other keys comes after them. */
typedef bool (*DifferenceVisitor)(void *user, const char *key, const char *value_a, const char *value_b);
void settings_compare(const Settings *a, const Settings *b, DifferenceVisitor visit, void *user);

/* Whether a dotted key bears on the walk only through other keys that follow from it, or not at all. */
bool settings_key_is_indirect(const char *key);

static inline bool detector_has_pixels(const DetectorSettings *detector) {
    return detector->type == DETECTOR_CAMERA || detector->type == DETECTOR_LENS;
}

#endif
