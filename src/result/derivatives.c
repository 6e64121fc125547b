#include "result/derivatives.h"

#include "base/memory.h"
#include "result/dual.h"
#include "result/linearised.h"
#include "result/summary.h"

#include <string.h>

/* Goes down `path` in the summary's `model` and in `copy`, to which it adds what is missing. Returns the
 * reading's place in the copy, an empty object; null when out of memory. */
static json_t *mirror(const json_t **model, json_t *copy, const char *path) {
    ArrayPath parts = array_path("%s", path);
    char *rest = parts.text;
    for (const char *key; copy && (key = strsep(&rest, "/"));) {
        const bool in_list = json_is_array(*model);
        const size_t index = strtoul(key, NULL, 10);
        *model = in_list ? json_array_get(*model, index) : json_object_get(*model, key);
        json_t *child = in_list ? json_array_get(copy, index) : json_object_get(copy, key);
        if (!child) {
            child = json_is_array(*model) ? json_array() : json_object();
            if (in_list ? json_array_append_new(copy, child) : json_object_set_new(copy, key, child))
                return NULL;
        }
        copy = child;
    }
    return copy;
}

/* A photon's score is about 1 by g, and about its path in the region by the others. */
static double typical_score(const Outcome *outcome, const Settings *settings, Property property, int index) {
    const RegionSettings *region = &settings->regions[index];
    if (property == BY_G) return region->mus > 0 || region->musp > 0;
    return fmin(cbrt(outcome->mesh->regions[index].volume), 1 / fabs(region->mua));
}

/* Null when out of memory. */
static json_t *derivatives_by(const Linearised *all, size_t variable, double score, const json_t *tree) {
    json_t *copy = json_object();
    for (const LinearReading *reading = all->readings; reading < all->readings + all->count; reading++) {
        const json_t *model = tree;
        json_t *place = mirror(&model, copy, reading->path);
        Estimate derivative = reading->derivatives[variable];
        /* No photon of the reading came through the region. One that did would add no more than this. */
        const char *last = strrchr(reading->path, '/');
        if (derivative.value == 0 && derivative.error == 0 && strcmp(last, "/specular") != 0 &&
            strcmp(last, "/missed") != 0)
            derivative.error = score * json_number_value(json_object_get(model, "error"));
        if (json_object_set_new(place, "value", json_measured(derivative.value + 0.0)) ||
            json_object_set_new(place, "error", json_measured(derivative.error))) {
            json_decref(copy);
            return NULL;
        }
    }
    return copy;
}

tetmc_status derivatives_add(const Outcome *outcome, const Settings *settings, uint32_t point, json_t *tree,
                             tetmc_error *err) {
    if (!settings->run.derivatives) return TETMC_OK;
    Linearised all;
    json_t *derivatives = json_object();
    int failed = linearised_create(outcome, settings, point, false, &all, err) != TETMC_OK;
    for (Property property = 0; !failed && property < PROPERTY_COUNT; property++) {
        if (!(settings->run.derivatives >> property & 1)) continue;
        json_t *regions = json_object();
        for (int i = 0; i < settings->region_count; i++)
            failed |= json_object_set_new(
                regions, settings->regions[i].section.name,
                derivatives_by(&all, property * (size_t)settings->region_count + (size_t)i,
                               typical_score(outcome, settings, property, i), tree));
        failed |= json_object_set_new(derivatives, property_name(property), regions);
    }
    linearised_free(&all);
    return json_object_set_new(tree, "derivatives", derivatives) || failed ? OUT_OF_MEMORY(err) : TETMC_OK;
}
