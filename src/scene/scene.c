#include "scene/parts.h"

#include "base/memory.h"
#include "scene/inner_places.h"
#include "scene/oct_parts.h"
#include "scene/outer_walls.h"
#include "scene/resolution.h"
#include "transport/dye.h"

#include <string.h>
#include <zlib.h>

tetmc_status upright_of(const Section *section, Vector given, Vector axis, Vector *up, tetmc_error *err) {
    const Vector fallback = fabs(axis.y) > 1 - 1e-9 ? vector(0, 0, 1) : vector(0, 1, 0);
    const Vector wanted = section_has(section, "up") ? vector_unit(given) : fallback;
    const Vector across = vector_sub(wanted, vector_scale(axis, vector_dot(wanted, axis)));
    if (!(vector_length(across) > 1e-6))
        return BAD_INPUT(err, section_place(section, "up"), "give an `up` that points across `direction`",
                         "`up` of %s lies along its axis", section->name);
    *up = vector_unit(across);
    return TETMC_OK;
}

KeyKind scene_key_kind(const char *dotted_key) {
    /* These choose the tables and the features, which the points of a launch have in common. */
    static const char *const structural[] = {"phase_function", "reentry",      "type",    "image",
                                             "region",         "power",        "density", "density_array",
                                             "profile",        "axial_profile"};
    const char *dot = strrchr(dotted_key, '.'), *key = dot ? dot + 1 : dotted_key;
    const bool of_region = strncmp(dotted_key, "region.", strlen("region.")) == 0;
    if (of_region && strcmp(key, "mua") == 0) return KEY_SHARES_WALK;
    for (size_t i = 0; i < COUNT_OF(structural); i++)
        if (strcmp(key, structural[i]) == 0) return KEY_SHARES_NOTHING;
    if (strncmp(key, "boundary", strlen("boundary")) == 0) return KEY_SHARES_NOTHING;
    const bool per_walk = of_region || strncmp(dotted_key, "source.", strlen("source.")) == 0 ||
                          strncmp(dotted_key, "ambient.", strlen("ambient.")) == 0;
    return per_walk ? KEY_SHARES_LAUNCH : KEY_SHARES_NOTHING;
}

void scene_add_to_digest(Scene *scene, const void *bytes, size_t size) {
    if (size) scene->digest = crc32_z(scene->digest, bytes, size);
}

/* The phase tables are in it already. */
static void finish_digest(Scene *scene) {
    const Lattice *lattice = &scene->lattice;
    scene_add_to_digest(scene, scene->view.thresholds, scene->lengths.thresholds * sizeof(uint32_t));
    scene_add_to_digest(scene, lattice->size, sizeof lattice->size);
    scene_add_to_digest(scene, &lattice->origin, sizeof lattice->origin);
    scene_add_to_digest(scene, lattice->step, sizeof lattice->step);
}

tetmc_status scene_add_horizons(Scene *scene, tetmc_error *err) {
    TRY(geometry_find_horizons(scene->geometry, err));
    scene->view.horizons = scene->geometry->horizons;
    scene->lengths.horizons = scene->view.mesh.triangle_count;
    return TETMC_OK;
}

static tetmc_status add_waves(Scene *scene, tetmc_error *err) {
    const Value_LIST *frequencies = &scene->settings->time.frequencies;
    float *waves = NULL;
    if (!frequencies->count) return TETMC_OK;
    TRY(ALLOCATE(waves, frequencies->count, err));
    for (int i = 0; i < frequencies->count; i++) waves[i] = (float)(frequencies->values[i] / LIGHT_MM_PER_NS);
    scene->view.waves = waves;
    scene->view.wave_count = (uint32_t)frequencies->count;
    scene->view.features |= FEATURE_WAVES;
    return TETMC_OK;
}

tetmc_status scene_create(Geometry *geometry, const SceneRequest *request, const tetmc_log *log, Scene *scene,
                          tetmc_error *err) {
    const Settings *settings = request->points[0];
    *scene = (Scene){.geometry = geometry, .settings = settings};
    SceneView *view = &scene->view;
    view->mesh = geometry->view;
    view->key = rng_key(settings->run.seed);
    view->roulette = (float)fmax(settings->run.roulette, FAINTEST_WEIGHT);
    view->gate_count = request->target_cells ? 1 : (uint32_t)settings->time.gates;
    view->gate_length = (float)(settings->time.stop * LIGHT_MM_PER_NS / view->gate_count);
    view->least_step = 1e-7f * view->mesh.diameter;
    view->region_count = (uint32_t)settings->region_count;
    view->source_count = (uint32_t)settings->source_count;
    view->sources_apart = settings->run.separate_sources;
    view->walk_count = (uint32_t)request->walk_count;
    if (request->walk_count < request->point_count) view->features |= FEATURE_COMPANIONS;
    const bool reentry = section_has(&settings->ambient.section, "reentry") ? settings->ambient.reentry
                                                                            : geometry->mesh->had_air;
    if (reentry) view->features |= FEATURE_REENTRY;
    if (reentry) TRY(scene_add_horizons(scene, err));
    if (resolution_needs_fine_walk(geometry->mesh, settings)) view->features |= FEATURE_FINE;

    if (settings->run.derivatives && settings->region_count > MOST_DERIVED_REGIONS)
        return BAD_INPUT(err, section_place(&settings->run.section, "derivatives"),
                         "join some regions, or use a detector's `jacobian`",
                         "derivatives are for up to %d regions, and the mesh has %d", MOST_DERIVED_REGIONS,
                         settings->region_count);

    TRY(scene_add_media(scene, request, err));
    TRY(scene_add_tet_optics(scene, log, err));
    if (!request->target_cells) TRY(add_waves(scene, err));
    TRY(scene_add_walls(scene, request, log, err));
    TRY(scene_add_sources(scene, request, log, err));
    TRY(scene_check_sources(scene, request, log, err));
    if (request->wants & (TALLY_ARRAYS | MOMENTS_ON_VOXELS)) TRY(scene_add_grid(scene, err));
    const int32_t *voxels = scene->lattice.size;
    const TallyRequest tallies = {settings,
                                  geometry->mesh,
                                  {voxels[0], voxels[1], voxels[2]},
                                  (uint32_t)request->point_count,
                                  request->wants,
                                  request->target_cells};
    TRY(tally_table_create(&tallies, &scene->table, err));
    TRY(scene_add_dyes(scene, log, err));
    if (tally_has_specks(&tallies)) view->features |= FEATURE_SPECKS;
    if (request->wants & ANY_MOMENTS) view->features |= FEATURE_MOMENTS;
    if (scene->table.layout.derivatives) view->features |= FEATURE_SCORES;
    TRY(scene_add_detectors(scene, err));
    TRY(scene_place_inner_detectors(scene, log, err));
    TRY(scene_add_polarisation(scene, request, err));
    TRY(scene_check_detectors(scene, log, err));
    if (!request->target_cells) TRY(scene_add_oct(scene, log, err));
    resolution_warn(scene, log);
    finish_digest(scene);
    TRY(scene_share_photons(scene, log, err));
    if (request->target_cells) view->sources_apart = false;
    return TETMC_OK;
}

void scene_free(Scene *scene) {
    const SceneView *view = &scene->view;
    const void *const arrays[] = {
        view->media,       view->amplitudes, view->phase_strips,    view->phase_cells,  view->phase_cuts,
        view->sources,     view->thresholds, view->detectors,       view->watch_starts, view->watchers,
        view->frequencies, view->lags,       view->waves,           view->tet_optics,   view->dye.glows,
        view->dye.regions, view->tips,       scene->detector_places};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free((void *)arrays[i]);
    scene_free_oct(scene);
    tally_table_free(&scene->table);
    arrays_free(&scene->inputs);
    *scene = (Scene){0};
}
