#include "base/name_list.h"
#include "config/probe_settings.h"
#include "run/probe_run.h"
#include "scene/detector_rays.h"
#include "scene/optics.h"

#include <zlib.h>

#define LEAST_DIFFUSING_MUSP 0.1 /* 1/mm */

static tetmc_status create_whole(Geometry *geometry, const Settings *settings, const tetmc_log *log,
                                 Scene *scene, tetmc_error *err) {
    const SceneRequest request = {
        .points = &settings, .point_count = 1, .walk_count = 1, .wants = TALLY_ARRAYS};
    return scene_create(geometry, &request, log, scene, err);
}

tetmc_status colour_create(const Probe *probe, int wavelength, Colour *colour, tetmc_error *err) {
    const Settings *first = probe->scene.settings;
    Geometry *geometry = probe->scene.geometry;
    tetmc_config *config = NULL;
    *colour = (Colour){0};
    TRY(config_copy(settings_config(first), &config, err));
    tetmc_status status = wavelength
                              ? config_set(config, "probe.wavelengths",
                                           number_text(probe_wavelength(first, wavelength), 0).text, err)
                              : TETMC_OK;
    if (status == TETMC_OK) status = settings_for_mesh(config, geometry->mesh, NULL, &colour->settings, err);
    config_free(config);
    return status == TETMC_OK ? create_whole(geometry, &colour->settings, NULL, &colour->scene, err) : status;
}

void colour_free(Colour *colour) {
    scene_free(&colour->scene);
    settings_free(&colour->settings);
}

/* A result keeps an absorber's table only at the first wavelength, so the digest stands in for the others. */
static tetmc_status check_wavelength(Probe *probe, int wavelength, tetmc_error *err) {
    Colour colour;
    const tetmc_status status = colour_create(probe, wavelength, &colour, err);
    for (int i = 0; status == TETMC_OK && i < colour.settings.region_count; i++)
        probe->digest =
            crc32_z(probe->digest, (const Bytef *)&colour.scene.view.media[i].absorber.mua, sizeof(float));
    colour_free(&colour);
    return status;
}

/* Only a detector with a `direction` can face away from all the light. */
static tetmc_status check_rays(const Scene *scene, int detector, tetmc_error *err) {
    if (!section_has(&scene->settings->detectors[detector].section, "direction")) return TETMC_OK;
    DetectorRays rays;
    const tetmc_status status = detector_rays_create(scene, detector, &rays, err);
    detector_rays_free(&rays);
    return status;
}

/* There light is far from diffuse, and the effect of a scatter is in the orders of angle that the flux leaves
 * out. */
static void warn_of_clear_regions(const Settings *settings, const tetmc_log *log) {
    NameList clear = {0};
    for (int i = 0; i < settings->region_count && log && settings->probe.jacobian & MATRIX_MUSP; i++) {
        const RegionSettings *region = &settings->regions[i];
        const RegionOptics optics = region_optics(region);
        if (optics.mus * (1 - optics.g) < LEAST_DIFFUSING_MUSP)
            name_list_add(&clear, "`%s`", region->name ? region->name : region->section.name);
    }
    if (clear.count)
        log_warn(log, "%s: nearly clear, so the matrix of musp is not valid there",
                 name_list_text(&clear, "region").text);
}

tetmc_status probe_create(Geometry *geometry, const Settings *settings, const tetmc_log *log, Probe *probe,
                          tetmc_error *err) {
    *probe = (Probe){0};
    /* A probe in the wrong place would also earn the scene's warnings, which only distract from that. */
    TRY(create_whole(geometry, settings, NULL, &probe->scene, err));
    TRY(probe_layout_create(&probe->scene, log, &probe->layout, err));
    scene_free(&probe->scene);
    TRY(create_whole(geometry, settings, log, &probe->scene, err));
    warn_of_clear_regions(settings, log);
    probe->digest = probe->scene.digest;
    for (int i = 1; i < probe_wavelength_count(settings); i++) TRY(check_wavelength(probe, i, err));
    for (int i = 0; i < settings->detector_count; i++) TRY(check_rays(&probe->scene, i, err));
    return legs_measure(&probe->scene, &probe->layout, &probe->memory, err);
}

void probe_free(Probe *probe) {
    scene_free(&probe->scene);
    probe_layout_free(&probe->layout);
}

tetmc_status probe_vet(Geometry *geometry, const Settings *settings, tetmc_error *err) {
    Probe probe;
    tetmc_status status = probe_create(geometry, settings, NULL, &probe, err);
    if (status == TETMC_OK) status = legs_require_memory(settings, probe.memory, err);
    probe_free(&probe);
    return status;
}
