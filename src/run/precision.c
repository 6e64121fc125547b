#include "run/precision.h"

#include "base/memory.h"
#include "result/field.h"
#include "result/summary.h"

#include <string.h>

enum { FIRST_CHECK = 4096 };

bool precision_needs_maps(const Settings *settings) {
    return settings->run.precision > 0 && strcmp(settings->run.precision_of, "dose") == 0;
}

uint64_t precision_next_check(const Settings *settings, uint64_t photons) {
    /* Looking at the maps costs more, so it is done less often. */
    const uint64_t divisor = precision_needs_maps(settings) ? 2 : 4;
    uint64_t check = FIRST_CHECK;
    while (check < photons) check += check / divisor;
    return check;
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
static tetmc_status error_of_share(const Scene *scene, const Field *fluence, double *reached,
                                   tetmc_error *err) {
    const Mesh *mesh = scene->geometry->mesh;
    TetDose *tets = NULL;
    size_t count = 0;
    double total = 0, held = 0;
    TRY(ALLOCATE(tets, mesh->tet_count, err));
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const double absorbed = fluence->values[tet] * mesh_tet_volume(mesh, tet) *
                                scene_absorber(scene, 0, mesh->tet_region[tet])->mua /
                                settings_power(scene->settings);
        if (!(absorbed > 0 && fluence->errors[tet] >= 0)) continue;
        tets[count++] = (TetDose){fluence->errors[tet], (float)absorbed};
        total += (float)absorbed;
    }
    qsort(tets, count, sizeof *tets, by_error);
    for (size_t i = 0; i < count && held < scene->settings->run.precision_share * total; i++) {
        held += tets[i].absorbed;
        *reached = tets[i].error;
    }
    free(tets);
    return TETMC_OK;
}

static tetmc_status dose_error(const Outcome *outcome, double *reached, tetmc_error *err) {
    FieldPlan plan;
    Field fluence;
    double *factors = NULL;
    TRY(field_plan_fluence(outcome, &plan, &factors, err));
    tetmc_status status = field_create(outcome, &plan, &fluence, err);
    if (status == TETMC_OK) status = error_of_share(outcome->scene, &fluence, reached, err);
    field_free(&fluence);
    free(factors);
    return status;
}

/* Null for a detector that is not yet reliable. */
static const json_t *chosen_quantity(const json_t *summary, const Settings *settings) {
    const char *of = settings->run.precision_of, *dot = strchr(of, '.');
    if (!dot) return json_object_get(json_object_get(summary, "fractions"), "absorbed");
    if (strncmp(of, "region.", strlen("region.")) == 0) {
        const char *label = settings->regions[settings_find_region(settings, dot + 1)].section.name;
        return json_object_get(json_object_get(json_object_get(summary, "regions"), label), "mean_fluence");
    }
    const json_t *detector = json_object_get(json_object_get(summary, "detectors"), dot + 1);
    return json_is_true(json_object_get(detector, "reliable")) ? json_object_get(detector, "power") : NULL;
}

tetmc_status precision_reached(const Outcome *outcome, double *reached, tetmc_error *err) {
    const Settings *settings = outcome->scene->settings;
    *reached = INFINITY;
    if (precision_needs_maps(settings)) return dose_error(outcome, reached, err);
    tetmc_summary *summary = NULL;
    TRY(summary_create(outcome, settings, 0, &(RunFacts){.device = "", .device_name = "", .ended_by = ""},
                       &summary, err));
    const json_t *quantity = chosen_quantity(summary->tree, settings),
                 *error = json_object_get(quantity, "error");
    const double value = json_number_value(json_object_get(quantity, "value"));
    if (value > 0 && json_is_number(error)) *reached = json_number_value(error) / value;
    tetmc_summary_free(summary);
    return TETMC_OK;
}
