/* What a polarised run adds to its media, sources and detectors. */
#include "scene/parts.h"

#include "base/memory.h"
#include "config/fluorescence_settings.h"
#include "config/polarisation_settings.h"
#include "scene/phase_scatterers.h"

/* The tables of one entry, which come first. */
enum { CLEAR_TABLE, DEPOLARISING_TABLE, FIXED_TABLES };

static tetmc_status append_amplitudes(Scene *scene, size_t count, Amplitudes **added, tetmc_error *err) {
    Amplitudes *all = (Amplitudes *)scene->view.amplitudes;
    const size_t end = scene->lengths.amplitudes + count;
    TRY(end > INT32_MAX ? OUT_OF_MEMORY(err) : RESIZE(all, end, err));
    scene->view.amplitudes = all;
    *added = all + scene->lengths.amplitudes;
    scene->lengths.amplitudes = end;
    return TETMC_OK;
}

static Amplitudes amplitudes_at(const Scatterer *scatterer, double tangent) {
    const MieAmplitudes exact = scatterer_amplitudes(scatterer, 2 * tangent / (1 + tangent * tangent));
    const double size = hypot(cabs(exact.p), cabs(exact.s));
    const double complex s = exact.s * cexp(-I * carg(exact.p)) / size;
    return (Amplitudes){(float)(cabs(exact.p) / size), (float)creal(s), (float)cimag(s), 0};
}

/* Each step has the amplitudes of its middle. A region without spheres gets those of a dipole. */
static tetmc_status add_table(Scene *scene, const RegionSettings *region, double wavelength,
                              AmplitudeTable *table, tetmc_error *err) {
    Scatterer scatterer;
    scatterer_of_region(region, wavelength, &scatterer);
    const uint32_t steps = scatterer_steps(&scatterer);
    *table = (AmplitudeTable){(uint32_t)scene->lengths.amplitudes, (float)steps / 2};
    Amplitudes *entries = NULL;
    TRY(append_amplitudes(scene, steps + 1, &entries, err));
    for (uint32_t i = 0; i < steps; i++) entries[i] = amplitudes_at(&scatterer, (2 * i + 1.0) / steps - 1);
    entries[steps] = entries[steps - 1];
    return TETMC_OK;
}

/* FIXED_TABLES if the region needs a table of its own. */
static uint32_t fixed_table(const Settings *settings, const RegionSettings *region) {
    if (region_has_scatterers(region)) return FIXED_TABLES;
    if (!region_polarisation_rule(settings, region)) return CLEAR_TABLE;
    return region->polarisation_rule == RULE_DEPOLARISING ? DEPOLARISING_TABLE : FIXED_TABLES;
}

static tetmc_status set_medium(Scene *scene, const SceneRequest *request, Medium *medium, tetmc_error *err) {
    const Settings *settings = request->points[medium->point];
    const RegionSettings *region = &settings->regions[medium->region];
    medium->amplitudes = (AmplitudeTable){fixed_table(settings, region), 0};
    if (medium->amplitudes.first != FIXED_TABLES) return TETMC_OK;
    /* A shared walk's row comes after that of its first point. */
    const Medium *own = &scene->view.media[media_row(&scene->view, (uint32_t)medium->point) + medium->region];
    const Medium *earlier = own != medium ? own : medium->point ? own - media_row(&scene->view, 1) : NULL;
    if (!earlier || earlier->amplitudes.half_steps == 0 ||
        !scatterers_are_alike(settings, request->points[earlier->point], medium->region))
        return add_table(scene, region, settings->run.wavelength, &medium->amplitudes, err);
    medium->amplitudes = earlier->amplitudes;
    return TETMC_OK;
}

static tetmc_status set_media(Scene *scene, const SceneRequest *request, tetmc_error *err) {
    Amplitudes *fixed = NULL;
    TRY(append_amplitudes(scene, FIXED_TABLES, &fixed, err));
    fixed[CLEAR_TABLE] = (Amplitudes){1, 1, 0, 0};
    fixed[DEPOLARISING_TABLE] = (Amplitudes){1, 1, 0, 1u << 31};
    Medium *media = (Medium *)scene->view.media;
    for (size_t row = 0; row < scene->lengths.media; row += media_row(&scene->view, 1))
        for (uint32_t i = 0; i < scene->view.region_count; i++)
            TRY(set_medium(scene, request, &media[row + i], err));
    return TETMC_OK;
}

static void set_sources(Scene *scene, const SceneRequest *request) {
    Source *source = (Source *)scene->view.sources;
    for (int walk = 0, first = 0; walk < request->walk_count;
         first = request_next_walk(request, walk++, first))
        for (uint32_t i = 0; i < scene->view.source_count; i++, source++) {
            const Vector stokes = request->points[first]->sources[i].stokes;
            source->stokes = narrow(vector_scale(stokes, 1 / fmax(vector_length(stokes), 1)));
        }
}

static void set_detectors(Scene *scene) {
    Detector *detectors = (Detector *)scene->view.detectors;
    for (int i = 0; i < scene->settings->detector_count; i++) {
        const DetectorSettings *given = &scene->settings->detectors[i];
        detectors[i].up = narrow(scene->detector_places[i].up);
        if (section_has(&given->section, "analyser"))
            detectors[i].analyser = narrow(vector_unit(given->analyser));
    }
}

tetmc_status scene_add_polarisation(Scene *scene, const SceneRequest *request, tetmc_error *err) {
    /* A pilot only finds where to aim, for which the scalar walk will do. */
    if (!scene->settings->run.polarised || request->target_cells) return TETMC_OK;
    scene->view.features |= FEATURE_POLARISED;
    set_sources(scene, request);
    set_detectors(scene);
    if (!settings_have_fluorescence(scene->settings)) return set_media(scene, request, err);
    const Settings emission = settings_in_colour(scene->settings, COLOUR_EMISSION);
    const Settings *const colours[] = {scene->settings, &emission};
    return set_media(scene, &(SceneRequest){.points = colours}, err);
}
