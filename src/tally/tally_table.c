#include "tally/tally_table.h"

#include "base/memory.h"
#include "transport/targets.h"

#include <ctype.h>
#include <string.h>

static H5Shape shape_of(TallyPlaces places, const TallyRequest *job, const DetectorSettings *detector) {
    const DetectorSettings none = {0}, *own = detector ? detector : &none;
    const hsize_t nx = (hsize_t)job->voxels[0], ny = (hsize_t)job->voxels[1], nz = (hsize_t)job->voxels[2];
    const H5Shape shapes[] = {
        [PLACES_ONE] = h5_list(1),
        [PLACES_STOKES] = h5_list(3),
        [PLACES_FATES] = h5_list(FATE_COUNT),
        [PLACES_REGIONS] = h5_list((size_t)job->settings->region_count),
        [PLACES_FREQUENCIES] = h5_list((size_t)own->frequencies.count),
        [PLACES_TIME_BINS] = h5_list((size_t)own->time_bins),
        [PLACES_RINGS] = h5_list((size_t)own->rings),
        [PLACES_PIXELS] = h5_table((size_t)own->pixels.y, (size_t)own->pixels.x),
        [PLACES_TRIANGLES] = h5_list((size_t)job->mesh->surface_count),
        [PLACES_TETS] = h5_list((size_t)job->mesh->tet_count),
        [PLACES_VOXELS] = {3, {nz, ny, nx}},
        [PLACES_TARGET_CELLS] = h5_list(job->target_cells),
        [PLACES_LAGS] = h5_list((size_t)own->lags.count),
        [PLACES_PATH_BINS] = h5_list((size_t)own->path_bins),
        [PLACES_SCAN] = h5_table((size_t)own->path_bins, (size_t)own->scan_lines),
        [PLACES_MOMENTS] =
            h5_table(job->wants & MOMENTS_ON_VOXELS ? nx * ny * nz : (size_t)job->mesh->tet_count,
                     tally_moment_parts(job->settings))};
    return shapes[places];
}

/* Counts the cells, and lists the tallies too if it has somewhere to. */
typedef struct {
    const TallyRequest *job;
    Tally *next;
    uint64_t row_lengths[STORES];
} Lister;

static void list(Lister *lister, Tally tally, bool wanted) {
    const Settings *settings = lister->job->settings;
    tally.gates = tally.places & PLACES_GATED   ? (uint32_t)settings->time.gates
                  : tally.places & PLACES_WAVED ? (uint32_t)settings->time.frequencies.count
                                                : 1;
    const bool is_mueller = tally.places & PLACES_MUELLER;
    tally.places &= ~(PLACES_GATED | PLACES_WAVED | PLACES_MUELLER);
    const H5Shape shape = shape_of(tally.places, lister->job, tally.detector);
    tally.shape = is_mueller ? (H5Shape){shape.rank + 2, {4, 4, shape.size[0], shape.size[1]}} : shape;
    if (wanted)
        tally.length = h5_element_count(tally.shape) * tally.gates * (tally.sign == SIGN_COMPLEX ? 2 : 1);
    tally.first = tally.length ? lister->row_lengths[tally.store] : NO_CELLS;
    lister->row_lengths[tally.store] += tally.length;
    if (lister->next) *lister->next++ = tally;
}

#define LIST(id, in_store, with_sign, by_scale, at_places, wanted, at_path, in_unit)                         \
    list(lister,                                                                                             \
         (Tally){.name = #id,                                                                                \
                 .path = (at_path),                                                                          \
                 .unit = (in_unit),                                                                          \
                 .store = STORE_##in_store,                                                                  \
                 .sign = SIGN_##with_sign,                                                                   \
                 .scale = SCALE_##by_scale,                                                                  \
                 .places = PLACES_##at_places,                                                               \
                 .detector = detector},                                                                      \
         wanted);

static void list_all(Lister *lister) {
    const TallyRequest *job = lister->job;
    const DetectorSettings *detector = NULL;
    const bool arrays = job->wants & TALLY_ARRAYS, curves = job->wants & (TALLY_ARRAYS | TALLY_CURVES);
    const bool polarised = job->settings->run.polarised;
#define TALLY LIST
#include "transport/tallies.def"
    for (int i = 0; i < job->settings->detector_count; i++) {
        detector = &job->settings->detectors[i];
        const bool is_oct = detector->type == DETECTOR_OCT;
#define DETECTOR_TALLY LIST
#include "transport/tallies.def"
    }
}

/* Of each cell of the summary. */
static uint32_t derivatives_of(const TallyRequest *request) {
    const Settings *settings = request->settings;
    return request->target_cells
               ? 0
               : (uint32_t)(__builtin_popcount(settings->run.derivatives) * settings->region_count);
}

/* What the deeper tiers of one point's store may take. Most are never touched. */
static const double tier_bytes[STORES] = {256 * MEGABYTE, 128 * MEGABYTE};

static uint32_t tiers_of(const TallyRequest *request, StoreId store, double cells) {
    if (cells == 0 || (store == STORE_MAPS && request->target_cells)) return 1;
    /* That reaches the lowest target, and the light of the faintest dye. */
    const double least =
        settings_aim(request->settings).kind != AIM_OFF || settings_have_fluorescence(request->settings);
    return 1 + (uint32_t)fmax(least, fmin(MAX_TIERS - 1, tier_bytes[store] / (8 * cells)));
}

static bool colour_has_specks(const TallyRequest *request, const Settings *settings) {
    /* The unit of track is then as coarse as in a clear medium, which is too coarse for aimed photons. */
    if (request->wants & (TALLY_ARRAYS | ANY_MOMENTS) && settings->per_tet.mua && settings->run.importance)
        return true;
    for (int i = 0; request->wants & (TALLY_ARRAYS | ANY_MOMENTS) && i < request->mesh->region_count; i++) {
        const MeshRegion *region = &request->mesh->regions[i];
        if (cbrt(region->volume / region->tet_count) * tally_track_scale(settings, i) < 4 * TIER_LEAST_UNITS)
            return true;
    }
    return false;
}

bool tally_has_specks(const TallyRequest *request) {
    for (int colour = 0; colour < settings_colour_count(request->settings); colour++) {
        const Settings own = settings_in_colour(request->settings, colour);
        if (colour_has_specks(request, &own)) return true;
    }
    return false;
}

tetmc_status tally_table_create(const TallyRequest *request, TallyTable *table, tetmc_error *err) {
    const Settings *settings = request->settings;
    *table = (TallyTable){.count = JOB_TALLIES + (size_t)settings->detector_count * DETECTOR_TALLIES,
                          .lights = settings->run.separate_sources && !request->target_cells
                                        ? (uint32_t)settings->source_count
                                        : 1};
    TRY(ALLOCATE(table->tallies, table->count, err));
    Lister lister = {.job = request, .next = table->tallies};
    list_all(&lister);
    _Static_assert(DERIVATIVES_MUA == 1 << BY_MUA && DERIVATIVES_MUS == 1 << BY_MUS &&
                       DERIVATIVES_G == 1 << BY_G,
                   "a property has its bit");
    table->layout.properties = settings->run.derivatives;
    table->layout.derivatives = derivatives_of(request);
    table->layout.first_derivative = lister.row_lengths[STORE_SUMMARY];
    lister.row_lengths[STORE_SUMMARY] *= 1 + table->layout.derivatives;
    for (StoreId store = 0; store < STORES; store++) {
        const uint32_t batches = store == STORE_SUMMARY  ? SUMMARY_BATCHES
                                 : request->target_cells ? 1
                                                         : (uint32_t)settings->run.batches;
        const uint64_t length = lister.row_lengths[store];
        const uint32_t rows = table->lights * (uint32_t)settings_colour_count(settings);
        table->layout.stores[store] = (StoreLayout){tiers_of(request, store, (double)length * batches * rows),
                                                    batches, request->points * rows, length};
    }
    if (table->layout.derivatives && table->layout.stores[STORE_SUMMARY].tiers > 1)
        table->layout.second_summary_tier = (uint32_t)store_tier_length(&table->layout.stores[STORE_SUMMARY]);
    if (table->layout.stores[STORE_MAPS].tiers > 1) table->layout.faint_weight = 1 / TIER_GAIN;
    for (JobTally id = 0; id < JOB_TALLIES; id++) table->layout.first[id] = job_tally(table, id)->first;

    return TETMC_OK;
}

void tally_table_free(TallyTable *table) {
    free(table->tallies);
    *table = (TallyTable){0};
}

uint64_t tally_row_length(const TallyRequest *request, StoreId store) {
    Lister lister = {.job = request};
    list_all(&lister);
    return lister.row_lengths[store] * (store == STORE_SUMMARY ? 1 + derivatives_of(request) : 1);
}

ArrayPath tally_name(const Tally *tally) {
    ArrayPath name =
        tally->detector ? array_path("detector.%s.", tally->detector->section.name) : (ArrayPath){""};
    char *end = name.text + strlen(name.text);
    for (const char *letter = tally->name; *letter; letter++) *end++ = (char)tolower(*letter);
    *end = '\0';
    return name;
}

float tally_track_scale(const Settings *settings, int region) {
    if (region == ANY_REGION) {
        float coarsest = INFINITY;
        for (int colour = 0; colour < settings_colour_count(settings); colour++) {
            const Settings own = settings_in_colour(settings, colour);
            for (int i = 0; i < settings->region_count; i++)
                coarsest = fminf(coarsest, tally_track_scale(&own, i));
        }
        return coarsest;
    }
    const RegionSettings *given = &settings->regions[region];
    int exponent = 0;
    const double mua = settings->per_tet.mua ? 0 : fabs(given->mua);
    frexp(fmin(settings->time.stop * LIGHT_MM_PER_NS / given->n, 1 / mua), &exponent);
    return ldexpf(UNITS_PER_PHOTON, -exponent);
}

double tally_unit(const Tally *tally, const Settings *settings, int region) {
    const double sign = tally->sign == SIGN_NEGATIVE ? -1 : 1;
    if (tally->scale == SCALE_COUNT) return sign;
    if (tally->scale == SCALE_HITS) return sign / UNITS_PER_HIT;
    if (tally->scale == SCALE_TRACK) return sign / tally_track_scale(settings, region);
    return sign * (tally->scale == SCALE_DELAY ? settings->time.stop : 1) / UNITS_PER_PHOTON;
}
