#include "result/review.h"

#include "base/name_list.h"
#include "result/radiance.h"

#include <inttypes.h>
#include <stdio.h>

static json_int_t count_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool list_if_unreliable(const json_t *readings, const char *name, const char *source, NameList *list) {
    const json_t *detector = json_object_get(json_object_get(readings, "detectors"), name);
    const json_t *emission = json_object_get(readings, "emission");
    const bool is_emitted =
        !json_is_false(json_object_get(detector, "reliable")) &&
        json_number_value(json_object_get(json_object_get(emission, "generated"), "error")) > 0;
    if (is_emitted) detector = json_object_get(json_object_get(emission, "detectors"), name);
    if (!json_is_false(json_object_get(detector, "reliable"))) return false;
    name_list_add(list, "`%s` with %lld%s%s%s", name, count_in(detector, "count"),
                  is_emitted ? " emitted" : "", *source ? " from source " : "", source);
    return true;
}

/* Lists it once: for all sources together, or else for the first of which it sees too little. */
static void review_detector(const tetmc_summary *summary, const char *name, NameList *unreliable) {
    const char *source = NULL;
    json_t *readings = NULL;
    if (list_if_unreliable(summary->tree, name, "", unreliable)) return;
    json_object_foreach(json_object_get(summary->tree, "sources"), source, readings) {
        const bool is_on = json_number_value(json_object_get(readings, "power")) > 0;
        if (is_on && list_if_unreliable(readings, name, source, unreliable)) return;
    }
}

static void review_detectors(const Settings *settings, const tetmc_summary *summary, const tetmc_log *log) {
    NameList unreliable = {0}, unreliable_oct = {0};
    for (int i = 0; i < settings->detector_count; i++)
        review_detector(summary, settings->detectors[i].section.name,
                        settings->detectors[i].type == DETECTOR_OCT ? &unreliable_oct : &unreliable);
    if (unreliable_oct.count)
        log_warn(
            log,
            "too few photons for a reliable error at %s; launch more, and check that the beam passes the "
            "aperture and that the bins reach tissue that scatters",
            name_list_text(&unreliable_oct, "detector").text);
    if (unreliable.count)
        log_warn(
            log,
            "too few photons for a reliable error at %s; launch more, widen the detector, or aim at it%s",
            name_list_text(&unreliable, "detector").text,
            settings->run.importance ? " alone with run.importance = detector.NAME"
                                     : " with run.importance = detectors");
}

/* A photon plays one round of roulette for each tet, however much it lost there. If those that arrive are far
 * lighter than roulette allows, the few that played more rounds hold most of the light, and may not have
 * come.
 */
static void review_roulette(const Outcome *outcome, const tetmc_summary *summary, const tetmc_log *log) {
    const Settings *settings = outcome->harvest->settings;
    const double photon_power = settings_power(settings) / (double)count_in(summary->tree, "photons");
    NameList doubtful = {0};
    const char *name = NULL;
    json_t *detector = NULL;
    /* The companions of a sweep are lighter than the weight that plays for them. */
    if (settings->run.importance || (outcome->scene && outcome->scene->view.features & FEATURE_COMPANIONS))
        return;
    json_object_foreach(json_object_get(summary->tree, "detectors"), name, detector) {
        const json_t *power = json_object_get(detector, "power");
        const double value = json_number_value(json_object_get(power, "value"));
        const double usual = (double)count_in(detector, "count") * photon_power * settings->run.roulette;
        const bool is_noisy = json_number_value(json_object_get(power, "error")) > 1e-4 * value;
        /* An estimate takes only a share of each photon, and so does an `oct`. */
        const bool takes_shares =
            json_object_get(detector, "estimate") || json_object_get(detector, "class_1");
        if (is_noisy && value < 0.01 * usual && !takes_shares) name_list_add(&doubtful, "`%s`", name);
    }
    if (doubtful.count)
        log_warn(
            log,
            "the photons at %s are far fainter than run.roulette, so the reading may be too low by more than "
            "its error; set run.roulette = 0, or run.importance = detectors",
            name_list_text(&doubtful, "detector").text);
}

/* Whether all the light of a summary cell makes only a few units in the deepest tier of the arrays. */
static bool is_too_faint(const Outcome *outcome, const Tally *tally, uint64_t cell) {
    const Store *store = &outcome->harvest->stores[STORE_SUMMARY];
    const double tiers = fmin(store->layout.tiers, outcome->table->layout.stores[STORE_MAPS].tiers);
    double units = 0;
    for (uint64_t row = 0; row < (uint64_t)store->layout.batches * store->layout.rows; row++)
        store_read(store, row * store->layout.row_length + tally->first + cell, 1, 1, &units);
    return units > 0 && units * pow(TIER_GAIN, tiers - 1) < 4 * TIER_LEAST_UNITS;
}

static void review_faint_light(const Outcome *outcome, const tetmc_log *log) {
    const Settings *settings = outcome->harvest->settings;
    const TallyTable *table = outcome->table;
    NameList faint = {0};
    if (!job_tally(table, TALLY_FLUENCE)->length) return;
    for (int i = 0; i < settings->region_count; i++)
        if (is_too_faint(outcome, job_tally(table, TALLY_TRACK), (uint64_t)i))
            name_list_add(&faint, "region %s", settings->regions[i].section.name);
    for (uint64_t side = 0; side < SIDE_COUNT; side++)
        if (is_too_faint(outcome, job_tally(table, TALLY_LEDGER), FATE_ESCAPED + side))
            name_list_add(&faint, "side %c%s", "xyz"[side / 2], side % 2 ? "max" : "min");
    for (int i = 0; i < settings->detector_count; i++)
        if ((detector_tally(table, i, DETECTED_IMAGE)->length || settings->detectors[i].jacobian) &&
            is_too_faint(outcome, detector_tally(table, i, DETECTED_POWER), 0))
            name_list_add(&faint, "detector %s", settings->detectors[i].section.name);
    if (faint.count)
        log_warn(log,
                 "the light at %s is too faint for maps of this size, which may show 0 there, though the "
                 "summary is "
                 "right; lower time.gates, run.batches or the number of tets",
                 name_list_text(&faint, "place").text);
}

static tetmc_status review_losses(const Outcome *outcome, const tetmc_summary *summary, const tetmc_log *log,
                                  tetmc_error *err) {
    const json_int_t lost = count_in(summary->tree, "lost_photons"),
                     photons = count_in(summary->tree, "photons");
    const Loss loss = outcome->harvest->loss;
    char remedy[256] = "look for faulty tets with `tetmc check`", place[128] = "";
    if (!lost) return TETMC_OK;
    if (loss.inverted_number && photons > 1)
        snprintf(remedy, sizeof remedy,
                 "`--set run.only_photon=%" PRIu64 " --no-output` traces the first alone, and says where",
                 ~loss.inverted_number);
    if (loss.inverted_number && photons == 1) {
        const Vector at = geometry_world(outcome->scene->geometry, widen(loss.place));
        snprintf(place, sizeof place, "; photon %" PRIu64 " ended at %.7g %.7g %.7g mm",
                 ~loss.inverted_number, at.x, at.y, at.z);
    }
    if (lost > photons / 1000000)
        return FAILURE(err, NOWHERE, remedy,
                       "%lld of %lld photons got stuck, which is more than 1 in a million%s", lost, photons,
                       place);
    log_warn(log, "%lld of %lld photons got stuck, and are counted as lost; %s", lost, photons, remedy);
    return TETMC_OK;
}

tetmc_status outcome_review(const Outcome *outcome, const tetmc_summary *summary, const tetmc_log *log,
                            tetmc_error *err) {
    TRY(review_losses(outcome, summary, log, err));
    if (!log) return TETMC_OK;
    if (count_in(summary->tree, "cut_photons"))
        log_warn(log,
                 "%lld of %lld photons were still in flight when the run had to stop, and count as timed "
                 "out, so the other "
                 "readings are too low; if light is trapped in a clear body, lower time.stop",
                 count_in(summary->tree, "cut_photons"), count_in(summary->tree, "photons"));
    review_detectors(outcome->harvest->settings, summary, log);
    review_roulette(outcome, summary, log);
    review_faint_light(outcome, log);
    radiance_review(summary, log);
    return TETMC_OK;
}
