#include "run/precision.h"

#include "base/memory.h"
#include "config/oct_settings.h"
#include "result/oct_findings.h"
#include "result/readings.h"
#include "result/summary.h"

#include <string.h>

enum { FIRST_CHECK = 4096 };

bool precision_needs_maps(const Settings *settings) {
    const char *of = settings->run.precision_of;
    return settings->run.precision > 0 &&
           (strcmp(of, "dose") == 0 || (strcmp(of, "a_scan") == 0 && settings_have_scan(settings)));
}

uint64_t precision_next_check(const Settings *settings, uint64_t photons) {
    /* Looking at the maps costs more, so it is done less often. */
    const uint64_t divisor = precision_needs_maps(settings) ? 2 : 4;
    uint64_t check = FIRST_CHECK;
    while (check < photons) check += check / divisor;
    return check;
}

uint64_t precision_first_leap(bool is_on_gpus) { return is_on_gpus ? 1 << 18 : FIRST_CHECK; }

/* A far goal is not well known, so the leap stops short of it. */
uint64_t precision_leap(uint64_t photons, double needed) {
    const double done = (double)photons;
    if (!isfinite(needed)) return photons + photons / 2;
    return (uint64_t)fmax(1.1 * done, fmin(needed > 2 * done ? 0.8 * needed : 1.03 * needed, 8 * done));
}

typedef struct {
    float error, absorbed;
} TetDose;

static int by_error(const void *a, const void *b) {
    const TetDose *first = a, *second = b;
    if (first->error != second->error) return first->error < second->error ? -1 : 1;
    return (first->absorbed > second->absorbed) - (first->absorbed < second->absorbed);
}

/* The least error such that the tets within it hold the wanted share of the absorbed power. */
static tetmc_status error_of_share(const Outcome *outcome, ArraySet *maps, double *reached,
                                   tetmc_error *err) {
    const Mesh *mesh = outcome->mesh;
    const Settings *settings = outcome->harvest->settings;
    const float *fluence = arrays_data(maps, FLUENCE_PATH, TETMC_FLOAT32, (size_t)mesh->tet_count);
    const float *errors =
        arrays_data(maps, errors_path(FLUENCE_PATH).text, TETMC_FLOAT32, (size_t)mesh->tet_count);
    const Array *muas = arrays_find(outcome->scene ? &outcome->scene->inputs : maps, TET_MUA_PATH);
    TRY(arrays_status(maps, err));
    TetDose *tets = NULL;
    size_t count = 0;
    double total = 0, held = 0;
    TRY(ALLOCATE(tets, mesh->tet_count, err));
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const double absorbed = fluence[tet] * mesh_tet_volume(mesh, tet) *
                                tet_mua(mesh, settings, muas ? muas->data : NULL, (size_t)tet) /
                                settings_power(settings);
        if (!(absorbed > 0 && errors[tet] >= 0)) continue;
        tets[count++] = (TetDose){errors[tet], (float)absorbed};
        total += (float)absorbed;
    }
    qsort(tets, count, sizeof *tets, by_error);
    for (size_t i = 0; i < count && held < settings->run.precision_share * total; i++) {
        held += tets[i].absorbed;
        *reached = tets[i].error;
    }
    free(tets);
    return TETMC_OK;
}

static tetmc_status dose_error(const Outcome *outcome, double *reached, tetmc_error *err) {
    ArraySet maps = {0};
    map_add_fluence(outcome, &maps);
    const tetmc_status status = error_of_share(outcome, &maps, reached, err);
    arrays_free(&maps);
    return status;
}

/* Null for a detector that is not yet reliable. */
static const json_t *reliable_power(const json_t *detector) {
    return json_is_true(json_object_get(detector, "reliable")) ? json_object_get(detector, "power") : NULL;
}

static double error_of(const json_t *quantity) {
    const Estimate estimate = estimate_of_json(quantity);
    return estimate.value > 0 && estimate.error >= 0 ? estimate.error / estimate.value : INFINITY;
}

static double worst_detector_error(const json_t *summary) {
    const char *name = NULL;
    json_t *detector = NULL;
    double worst = 0;
    json_object_foreach(json_object_get(summary, "detectors"), name, detector) worst =
        fmax(worst, error_of(reliable_power(detector)));
    return worst;
}

static const json_t *chosen_quantity(const json_t *summary, const Settings *settings, const char *of) {
    const char *dot = strchr(of, '.');
    if (!dot) return json_object_get(json_object_get(summary, "fractions"), of);
    if (strncmp(of, "region.", strlen("region.")) == 0) {
        const char *label = settings->regions[settings_find_region(settings, dot + 1)].section.name;
        return json_object_get(json_object_get(json_object_get(summary, "regions"), label), "mean_fluence");
    }
    return reliable_power(json_object_get(json_object_get(summary, "detectors"), dot + 1));
}

/* The worst of the `detectors` includes their emitted light. */
static double summary_error(const json_t *summary, const Settings *settings) {
    const json_t *emission = json_object_get(summary, "emission");
    const char *of = settings->run.precision_of;
    if (strncmp(of, "emission.", strlen("emission.")) == 0) {
        summary = emission;
        of += strlen("emission.");
    }
    if (strcmp(of, "detectors") != 0) return error_of(chosen_quantity(summary, settings, of));
    return fmax(worst_detector_error(summary),
                settings_have_glow(settings) ? worst_detector_error(emission) : 0);
}

tetmc_status precision_reached(const Outcome *outcome, ArraySet *maps, double *reached, tetmc_error *err) {
    const Settings *settings = outcome->harvest->settings;
    *reached = INFINITY;
    if (strcmp(settings->run.precision_of, "a_scan") == 0) return oct_precision(outcome, maps, reached, err);
    if (precision_needs_maps(settings))
        return maps ? error_of_share(outcome, maps, reached, err) : dose_error(outcome, reached, err);
    tetmc_summary *summary = NULL;
    TRY(summary_create(outcome, settings, 0, &(RunFacts){.device = "", .device_name = "", .ended_by = ""},
                       &summary, err));
    *reached = summary_error(summary->tree, settings);
    summary_free(summary);
    return TETMC_OK;
}
