#include "study/plan_report.h"

#include "base/memory.h"
#include "config/powers.h"
#include "result/dose_summary.h"
#include "study/plan_doses.h"

/* A dose within this many standard errors of its goal could be on either side of it. */
#define CERTAIN_ERRORS 2.0

typedef struct {
    bool met, certain;
    double miss; /* The factor by which the dose is on the wrong side; under 1 if it is on the right one. */
    double least_miss; /* The same, were the noise all against the goal. */
} Verdict;

static Verdict verdict_of(const Goal *goal, const DoseReadings *readings) {
    const Estimate dose = readings->dose_at_share;
    const double doubt = CERTAIN_ERRORS * dose.error;
    return (Verdict){goal->spares ? dose.value < goal->dose : dose.value >= goal->dose,
                     fabs(dose.value - goal->dose) >= doubt,
                     goal->spares ? dose.value / goal->dose : goal->dose / dose.value,
                     goal->spares ? (dose.value - doubt) / goal->dose : goal->dose / (dose.value + doubt)};
}

static const char *name_of(const RegionSettings *region) {
    return region->name ? region->name : region->section.name;
}

static tetmc_status add_goals(const Outcome *outcome, const Goals *goals, const double *powers,
                              json_t *report, tetmc_error *err) {
    Verdict all = {.met = true, .certain = true};
    double covering_miss = 0, sparing_miss = 0; /* The worst `least_miss` of each kind. */
    bool all_spared = true;
    for (const Goal *goal = goals->goals; goal < goals->goals + goals->count; goal++) {
        const RegionSettings *region = &outcome->harvest->settings->regions[goal->region];
        DoseReadings readings;
        TRY(goal_readings(outcome, goal, powers, &readings, err));
        const Verdict own = verdict_of(goal, &readings);
        double *worst = goal->spares ? &sparing_miss : &covering_miss;
        all = (Verdict){all.met && own.met, all.certain && own.certain, fmax(all.miss, own.miss), 0};
        *worst = fmax(*worst, own.least_miss);
        all_spared &= own.met || !goal->spares;
        json_t *entry = json_pack(
            "{s:s, s:s, s:s, s:f, s:f, s:o, s:o, s:b, s:b}", "kind", goal->spares ? "spare" : "cover",
            "region", region->section.name, "name", name_of(region), "dose", goal->dose, "share", goal->share,
            "share_above_dose", json_estimate(readings.share_above), "dose_at_share",
            json_estimate(readings.dose_at_share), "met", own.met, "certain", own.certain);
        if (json_array_append_new(json_object_get(report, "goals"), entry) != 0) return OUT_OF_MEMORY(err);
    }
    /* The powers' scale trades a covering goal against a sparing one, so a sure miss of the one may be due to
     * noise in the other. Where no light came, more photons might find some. */
    if (!all.met) all.certain = isfinite(all.miss) && covering_miss * (all_spared ? 1 : sparing_miss) > 1;
    json_t *verdict =
        json_pack("{s:b, s:b, s:o}", "met", all.met, "certain", all.certain, "miss", json_measured(all.miss));
    return json_object_update_new(report, verdict) == 0 ? TETMC_OK : OUT_OF_MEMORY(err);
}

/* Those with a goal, under the names that a run of the planned config gives. */
static tetmc_status add_regions(const Outcome *outcome, const Goals *goals, const double *powers,
                                json_t *regions, tetmc_error *err) {
    const Settings *settings = outcome->harvest->settings;
    for (int i = 0; i < settings->region_count; i++) {
        const Goal goal = {.region = i, .dose = goals_threshold(goals, i), .share = D90_SHARE};
        if (goal.dose == 0) continue;
        DoseReadings readings;
        TRY(goal_readings(outcome, &goal, powers, &readings, err));
        json_t *entry = json_pack("{s:s, s:o, s:f, s:o}", "name", name_of(&settings->regions[i]), "d90",
                                  json_estimate(readings.dose_at_share), "dose_threshold", goal.dose,
                                  "share_above_dose", json_estimate(readings.share_above));
        if (json_object_set_new(regions, settings->regions[i].section.name, entry) != 0)
            return OUT_OF_MEMORY(err);
    }
    return TETMC_OK;
}

static json_t *source_json(const SourceSettings *source, double power, double limit) {
    const double length = source_length(source), area = source_beam_area(source);
    return json_pack("{s:f, s:o*, s:o*, s:b}", "power", power, "power_per_length",
                     length > 0 ? json_real(power / length) : NULL, "irradiance",
                     area > 0 ? json_real(power / area) : NULL, "at_limit", power >= 0.999 * limit);
}

tetmc_status plan_report_create(const Outcome *outcome, const Goals *goals, const double *powers,
                                tetmc_summary **report, tetmc_error *err) {
    const Settings *settings = outcome->harvest->settings;
    double total = 0;
    for (int i = 0; i < settings->source_count; i++) total += powers[i];
    TRY(ALLOCATE(*report, 1, err));
    json_t *tree = (*report)->tree =
        json_pack("{s:f, s:f, s:{}, s:[], s:{}}", "exposure", settings->dose.exposure, "power", total,
                  "sources", "goals", "regions");
    for (int i = 0; i < settings->source_count; i++)
        if (json_object_set_new(json_object_get(tree, "sources"), settings->sources[i].section.name,
                                source_json(&settings->sources[i], powers[i], goals->limits[i])) != 0)
            return OUT_OF_MEMORY(err);
    TRY(add_goals(outcome, goals, powers, tree, err));
    return add_regions(outcome, goals, powers, json_object_get(tree, "regions"), err);
}
