#include "result/dose_summary.h"

#include "base/memory.h"
#include "result/dose_sample.h"
#include "result/readings.h"

/* A part of the photons tells how the errors scale only if its own D90 is known to within this. */
#define TELLING_ERROR 0.2

static double number_at(const json_t *object, const char *name, const char *key) {
    const json_t *number = json_object_get(key ? json_object_get(object, name) : object, key ? key : name);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

/* Without batches the errors are only bounds. A part of the photons that had batches gives closer ones. */
static void scale_errors_from(const json_t *part, const Outcome *outcome, const RegionSettings *region,
                              DoseReadings *readings) {
    const json_t *before = json_object_get(json_object_get(part, "regions"), region->section.name);
    const double shrinking = sqrt(number_at(part, "photons", NULL) / (double)outcome_photons(outcome));
    const double relative = number_at(before, "d90", "error") / number_at(before, "d90", "value");
    Estimate *d90 = &readings->dose_at_share, *share = &readings->share_above;
    if (relative <= TELLING_ERROR) d90->error = fmin(d90->error, shrinking * relative * d90->value);
    const double exposure =
        number_at(before, "mean_dose", "value") / number_at(before, "mean_fluence", "value");
    const double fluence = number_at(before, "dose_threshold", NULL) / exposure;
    const double share_error = number_at(before, "share_above_dose", "error");
    const bool same_question =
        fabs(fluence * outcome->harvest->settings->dose.exposure / region->dose_threshold - 1) < 1e-9;
    /* The share of a few tets moves in steps, which do not shrink. */
    if (same_question && relative <= TELLING_ERROR && share_error > 0)
        share->error = fmin(share->error, fmax(shrinking * share_error, readings->least_share_error));
}

/* `maps` and `part` are null if the harvest has all the photons. */
static tetmc_status add_region(const Outcome *outcome, int index, ArraySet *maps, const json_t *part,
                               json_t *regions, tetmc_error *err) {
    const RegionSettings *region = &outcome->harvest->settings->regions[index];
    DoseSample sample;
    DoseReadings readings;
    tetmc_status status = maps ? dose_sample_of_map(outcome, index, maps, &sample, err)
                               : dose_sample_of_batches(outcome, index, NULL, &sample, err);
    if (status == TETMC_OK)
        status = dose_readings(&sample, region->dose_threshold, D90_SHARE, &readings, err);
    dose_sample_free(&sample);
    TRY(status);
    if (part) scale_errors_from(part, outcome, region, &readings);
    const bool has_threshold = region->dose_threshold > 0;
    json_t *added = json_pack("{s:o, s:o*, s:o*}", "d90", json_estimate(readings.dose_at_share),
                              "dose_threshold", has_threshold ? json_real(region->dose_threshold) : NULL,
                              "share_above_dose", has_threshold ? json_estimate(readings.share_above) : NULL);
    return json_object_update_new(json_object_get(regions, region->section.name), added) == 0
               ? TETMC_OK
               : OUT_OF_MEMORY(err);
}

static tetmc_status add_regions(const Outcome *outcome, ArraySet *maps, const json_t *part,
                                tetmc_summary *summary, tetmc_error *err) {
    for (int i = 0; i < outcome->harvest->settings->region_count; i++)
        TRY(add_region(outcome, i, maps, part, json_object_get(summary->tree, "regions"), err));
    return TETMC_OK;
}

/* Of a run that continues one whose batches were not kept. */
static tetmc_status add_pooled(const Outcome *outcome, tetmc_summary *summary, tetmc_error *err) {
    ArraySet maps = {0};
    map_add_fluence(outcome, &maps);
    const char *text = arrays_data(&outcome->earlier->result.arrays, "/summary", TETMC_TEXT, 1);
    json_t *part = text ? json_loads(text, 0, NULL) : NULL;
    const tetmc_status status = add_regions(outcome, &maps, part, summary, err);
    json_decref(part);
    arrays_free(&maps);
    return status;
}

tetmc_status dose_summarise(const Outcome *outcome, Result *merged, tetmc_summary *summary,
                            tetmc_error *err) {
    if (!(outcome->harvest->settings->dose.exposure > 0) || !job_tally(outcome->table, TALLY_FLUENCE)->length)
        return TETMC_OK;
    if (merged) return add_regions(outcome, &merged->arrays, merged->summary->tree, summary, err);
    return outcome->first_mapped ? add_pooled(outcome, summary, err)
                                 : add_regions(outcome, NULL, NULL, summary, err);
}
