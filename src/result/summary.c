/* Turns the summary cells into physical quantities with their errors. */
#include "result/summary.h"

#include "base/memory.h"
#include "config/instrument_settings.h"
#include "config/polarisation_settings.h"
#include "config/scatterers.h"
#include "result/derivatives.h"
#include "result/oct_findings.h"
#include "result/polarised_readings.h"
#include "scene/optics.h"

#include <inttypes.h>

/* With fewer packets, or a few that outweigh the rest, the error estimate is itself too uncertain. */
enum { RELIABLE_COUNT = 100 };
#define RELIABLE_RELATIVE_ERROR 0.2

typedef struct {
    const Outcome *outcome;
    const Settings *settings;
    Batches batches;
    Rows rows;
    Series launched; /* The photons of these rows, of which the fractions are. */
    double heaviest; /* The most that one photon of these rows stands for, in mean photons. */
    double power;    /* W, of all sources: what the mean photon stands for. */
} Reader;

json_t *json_measured(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_estimate(Estimate estimate) {
    return json_pack("{s:o, s:o}", "value", json_measured(estimate.value), "error",
                     json_measured(estimate.error));
}

static Series job_series(const Reader *reader, JobTally id, int cell) {
    return series_of_tally(reader->outcome, reader->settings, reader->rows,
                           job_tally(reader->outcome->table, id), (uint64_t)cell, 1);
}

static Series detector_series(const Reader *reader, int detector, DetectorTally id, int cell) {
    return series_of_tally(reader->outcome, reader->settings, reader->rows,
                           detector_tally(reader->outcome->table, detector, id), (uint64_t)cell, 1);
}

static Series fate_series(const Reader *reader, int fate) { return job_series(reader, TALLY_LEDGER, fate); }

static json_int_t count_of(Series series) {
    double count = 0;
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++) count += series.sums[batch];
    return (json_int_t)count;
}

static Estimate scaled_mean(const Reader *reader, const Series *series, double factor) {
    const Estimate mean = estimate_mean(&reader->batches, series->sums);
    return (Estimate){factor * mean.value, factor * mean.error};
}

static json_t *fraction(const Reader *reader, Series series) {
    return json_estimate(estimate_ratio(&reader->batches, &series, &reader->launched));
}

/* Where light could have come and none did, the error is what one photon would have given. */
static Estimate unless_unfed(Estimate estimate, double one_photon) {
    if (estimate.value == 0 && estimate.error == 0) estimate.error = one_photon;
    return estimate;
}

static json_t *reachable_fraction(const Reader *reader, Series series, bool reachable) {
    const double launched =
        estimate_mean(&reader->batches, reader->launched.sums).value * reader->batches.total;
    return json_estimate(unless_unfed(estimate_ratio(&reader->batches, &series, &reader->launched),
                                      reachable ? reader->heaviest / launched : 0));
}

static double photon_power(const Reader *reader) {
    return reader->heaviest * reader->power / reader->batches.total;
}

void set_or_drop(json_t **object, const char *key, json_t *value) {
    if ((key ? json_object_set_new(*object, key, value) : json_array_append_new(*object, value)) == 0) return;
    json_decref(*object);
    *object = NULL;
}

/* The amplitude and the phase are functions of two means, whose errors are carried to first order. */
static json_t *frequency_json(const Reader *reader, double gigahertz, const Tally *tally, uint64_t place,
                              double per_size, double one_photon) {
    const Series cosine = series_of_tally(reader->outcome, reader->settings, reader->rows, tally, 2 * place,
                                          per_size),
                 sine = series_of_tally(reader->outcome, reader->settings, reader->rows, tally, 2 * place + 1,
                                        per_size);
    const double x = scaled_mean(reader, &cosine, 1).value, y = scaled_mean(reader, &sine, 1).value;
    const double length = hypot(x, y);
    Estimate amplitude = {0, one_photon}, phase = {NAN, NAN};
    if (length > 0) {
        const Series along = series_combine(&cosine, x / length, &sine, y / length);
        const Series across = series_combine(&cosine, -y / length, &sine, x / length);
        amplitude = scaled_mean(reader, &along, reader->power);
        phase.value = gigahertz > 0 ? degrees_of_delay(x, y) : 0;
        /* A detector says by `reliable` whether it has too few photons. */
        phase.error = tally->detector || gigahertz == 0
                          ? scaled_mean(reader, &across, DEGREES_PER_RADIAN / length).error
                          : phase_error(amplitude, scaled_mean(reader, &across, reader->power).error);
    }
    return json_pack("{s:f, s:o, s:o}", "frequency", gigahertz, "amplitude", json_estimate(amplitude),
                     "phase", json_estimate(phase));
}

static json_t *region_json(const Reader *reader, int index, Series *all_absorbed) {
    const RegionSettings *region = &reader->settings->regions[index];
    const double volume = reader->outcome->mesh->regions[index].volume;
    const double exposure = reader->settings->dose.exposure;
    const Series track = job_series(reader, TALLY_TRACK, index);
    const PerTetSettings *per_tet = &reader->settings->per_tet;
    const Series absorbed = settings_vary_by_tet(reader->settings)
                                ? job_series(reader, TALLY_ABSORBED, index)
                                : series_combine(&track, (float)fabs(region->mua), &track, 0);
    *all_absorbed = series_combine(all_absorbed, 1, &absorbed, 1);
    const double crossing = fmin(cbrt(volume), 1 / fabs(region->mua)); /* mm */
    const Estimate fluence = unless_unfed(scaled_mean(reader, &track, reader->power / volume),
                                          photon_power(reader) * crossing / volume);
    const Value_LIST *waves = &reader->settings->time.frequencies;
    json_t *frequencies = json_array();
    for (int i = 0; i < waves->count; i++)
        set_or_drop(&frequencies, NULL,
                    frequency_json(reader, waves->values[i],
                                   job_tally(reader->outcome->table, TALLY_TRACK_WAVES),
                                   (uint64_t)i * (uint64_t)reader->settings->region_count + (uint64_t)index,
                                   1 / volume, fluence.error));
    json_t *json = json_pack(
        "{s:s, s:f, s:o, s:o, s:o, s:o, s:o*}", "name", region->name ? region->name : region->section.name,
        "volume", volume, "mua", json_measured(per_tet->mua ? NAN : region->mua), "mus",
        json_measured(per_tet->mus || per_tet->musp ? NAN : region_mus(region)), "absorbed",
        reachable_fraction(reader, absorbed, region->mua > 0 || per_tet->mua), "mean_fluence",
        json_estimate(fluence), "mean_dose",
        exposure > 0 ? json_estimate((Estimate){exposure * fluence.value, exposure * fluence.error}) : NULL);
    if (region_has_scatterers(region)) set_or_drop(&json, "g", json_real(region->g));
    const char *rule = region_polarisation_rule(reader->settings, region);
    if (rule) set_or_drop(&json, "polarisation_rule", json_string(rule));
    if (waves->count)
        set_or_drop(&json, "frequencies", frequencies);
    else
        json_decref(frequencies);
    return json;
}

static json_t *detector_json(const Reader *reader, int index) {
    const Settings *settings = reader->settings;
    const Series weight = detector_series(reader, index, DETECTED_POWER, 0);
    const Series time = detector_series(reader, index, DETECTED_DELAY, 0);
    json_t *paths = json_object(), *frequencies = json_array();
    for (int region = 0; region < settings->region_count; region++) {
        const Series path = detector_series(reader, index, DETECTED_PATH, region);
        set_or_drop(&paths, settings->regions[region].section.name,
                    json_estimate(estimate_ratio(&reader->batches, &path, &weight)));
    }
    for (int i = 0; i < settings->detectors[index].frequencies.count; i++)
        set_or_drop(&frequencies, NULL,
                    frequency_json(reader, settings->detectors[index].frequencies.values[i],
                                   detector_tally(reader->outcome->table, index, DETECTED_MODULATION),
                                   (uint64_t)i, 1, photon_power(reader)));
    const Estimate power = unless_unfed(scaled_mean(reader, &weight, reader->power), photon_power(reader));
    const json_int_t count = count_of(detector_series(reader, index, DETECTED_PACKETS, 0));
    /* The squared sum of what the photons gave, each with all its copies, over the sum of its squares. */
    const double effective = power.value > 0 && power.error >= 0
                                 ? 1 / (pow(relative_error(power), 2) + 1 / reader->batches.total)
                                 : 0;
    const double area = detector_cross_section(&settings->detectors[index]);
    json_t *fluence = settings->detectors[index].type == DETECTOR_ISOTROPIC
                          ? json_estimate((Estimate){power.value / area, power.error / area})
                          : NULL;
    const bool aimed = settings->run.importance != NULL;
    const bool reliable =
        count >= RELIABLE_COUNT && power.value > 0 &&
        (aimed ? effective >= RELIABLE_COUNT : relative_error(power) <= RELIABLE_RELATIVE_ERROR);
    json_t *json = json_pack("{s:o, s:o*, s:I, s:o*, s:b, s:o, s:o, s:o}", "power", json_estimate(power),
                             "mean_fluence", fluence, "count", count, "effective_photons",
                             aimed ? json_real(effective) : NULL, "reliable", reliable, "mean_time",
                             json_estimate(estimate_ratio(&reader->batches, &time, &weight)), "mean_path",
                             paths, "frequencies", frequencies);
    if (settings->detectors[index].estimate == ESTIMATE_EXACT) return json;
    const Series exact = detector_series(reader, index, DETECTED_EXACT_POWER, 0);
    set_or_drop(&json, "estimate", json_string("diffuse"));
    set_or_drop(
        &json, "exact_power",
        json_estimate(unless_unfed(scaled_mean(reader, &exact, reader->power), photon_power(reader))));
    return json;
}

static json_t *with_polarisation(const Reader *reader, int index, json_t *detector) {
    PolarisedReading part;
    for (uint64_t i = 0; polarised_reading_at(reader->outcome->table, index, i, &part); i++) {
        const Series series =
            series_of_tally(reader->outcome, reader->settings, reader->rows, part.tally, part.cell, 1);
        json_t *group = part.cell ? json_incref(json_object_get(detector, part.group)) : json_object();
        set_or_drop(
            &group, part.name,
            json_estimate(unless_unfed(scaled_mean(reader, &series, reader->power), photon_power(reader))));
        set_or_drop(&detector, part.group, group);
    }
    return detector;
}

/* The part that each source tallied apart has too. */
static json_t *readings_json(const Reader *reader, double launched_power) {
    static const char *const side_names[SIDE_COUNT] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    const Settings *settings = reader->settings;
    json_t *sides = json_object(), *regions = json_object(), *detectors = json_object();
    Series absorbed = {0}, escaped = {0};
    bool absorbs = settings->per_tet.mua != NULL, leaks = false;
    for (int i = 0; i < settings->region_count; i++) absorbs |= settings->regions[i].mua > 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const Series series = fate_series(reader, FATE_ESCAPED + side);
        escaped = series_combine(&escaped, 1, &series, 1);
        const bool open = ambient_side(&settings->ambient, side).boundary != BOUNDARY_MIRROR;
        leaks |= open;
        set_or_drop(&sides, side_names[side], reachable_fraction(reader, series, open));
    }
    for (int i = 0; i < settings->region_count; i++)
        set_or_drop(&regions, settings->regions[i].section.name, region_json(reader, i, &absorbed));
    for (int i = 0; i < settings->detector_count; i++) {
        json_t *detector = with_polarisation(reader, i, detector_json(reader, i));
        if (settings->detectors[i].type == DETECTOR_OCT)
            oct_summarise(reader->outcome, settings, reader->rows, i, &detector);
        set_or_drop(&detectors, settings->detectors[i].section.name, detector);
    }
    const Series killed = fate_series(reader, FATE_KILLED), revived = fate_series(reader, FATE_REVIVED);
    json_t *fractions = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "absorbed",
                                  reachable_fraction(reader, absorbed, absorbs), "escaped",
                                  reachable_fraction(reader, escaped, leaks), "specular",
                                  fraction(reader, fate_series(reader, FATE_SPECULAR)), "missed",
                                  fraction(reader, fate_series(reader, FATE_MISSED)), "timed_out",
                                  fraction(reader, fate_series(reader, FATE_TIMED_OUT)), "lost",
                                  fraction(reader, fate_series(reader, FATE_LOST)), "roulette",
                                  fraction(reader, series_combine(&killed, 1, &revived, -1)));
    return json_pack("{s:f, s:o, s:o, s:o, s:o}", "power", launched_power, "fractions", fractions,
                     "escaped_by_side", sides, "regions", regions, "detectors", detectors);
}

/* The emission's fractions are of the launched power too, so they add up to what was generated. */
static json_t *emission_json(Reader reader, double launched_power) {
    const Settings *excitation = reader.settings;
    const Settings settings = settings_in_colour(excitation, COLOUR_EMISSION);
    const double photons_per_energy = settings.run.wavelength / excitation->run.wavelength;
    reader.settings = &settings;
    reader.rows = rows_of_emission(reader.outcome, reader.rows);
    reader.heaviest *= dye_greatest_share(excitation);
    json_t *json = readings_json(&reader, launched_power);
    Series all = {0};
    for (int i = 0; i < settings.region_count; i++) {
        const Series own = job_series(&reader, TALLY_GENERATED, i);
        all = series_combine(&all, 1, &own, 1);
        if (json_object_set_new(
                json_object_get(json_object_get(json, "regions"), settings.regions[i].section.name),
                "generated", reachable_fraction(&reader, own, region_glows(&settings, i))) != 0)
            set_or_drop(&json, "generated", NULL);
    }
    set_or_drop(&json, "wavelength", json_real(settings.run.wavelength));
    if (settings.run.polarised) set_or_drop(&json, "polarisation_rule", json_string("depolarising"));
    set_or_drop(&json, "generated", reachable_fraction(&reader, all, true));
    reader.heaviest *= photons_per_energy;
    set_or_drop(&json, "generated_photons",
                reachable_fraction(&reader, series_combine(&all, photons_per_energy, &all, 0), true));
    return json;
}

static json_t *colours_json(const Reader *reader, double launched_power) {
    json_t *json = readings_json(reader, launched_power);
    if (settings_have_fluorescence(reader->settings))
        set_or_drop(&json, "emission", emission_json(*reader, launched_power));
    return json;
}

static json_t *sources_json(Reader reader) {
    json_t *sources = json_object();
    for (int i = 0; i < reader.settings->source_count; i++) {
        const SourceSettings *source = &reader.settings->sources[i];
        reader.rows = (Rows){(uint32_t)i, 1};
        reader.launched = job_series(&reader, TALLY_LAUNCHES, 0);
        reader.heaviest = source->power > 0 ? outcome_row_weight(reader.outcome, (uint32_t)i) : 0;
        set_or_drop(&sources, source->section.name, colours_json(&reader, source->power));
    }
    return sources;
}

static json_t *importance_json(const Settings *settings) {
    const Aim aim = settings_aim(settings);
    json_t *lists[2] = {json_array(), json_array()}; /* Not aimed at, and aimed at. */
    set_or_drop(&lists[aim.kind == AIM_MAP], NULL, json_string("maps"));
    set_or_drop(&lists[0], NULL, json_string("fractions"));
    set_or_drop(&lists[0], NULL, json_string("escaped_by_side"));
    for (int i = 0; i < settings->region_count; i++)
        set_or_drop(&lists[aim.kind == AIM_REGION && i == aim.first], NULL,
                    json_sprintf("regions.%s", settings->regions[i].section.name));
    for (int i = 0; i < settings->detector_count; i++)
        set_or_drop(&lists[aim.kind == AIM_DETECTORS && i >= aim.first && i < aim.first + aim.count], NULL,
                    json_sprintf("detectors.%s", settings->detectors[i].section.name));
    return json_pack("{s:o, s:o}", "aimed_at", lists[1], "not_aimed_at", lists[0]);
}

json_t *facts_json(const RunSettings *run, const RunFacts *facts, PhotonCounts photons) {
    json_t *seed =
        run->seed > INT64_MAX ? json_sprintf("%" PRIu64, run->seed) : json_integer((json_int_t)run->seed);
    json_t *precision = NULL;
    if (run->precision > 0)
        precision = json_pack("{s:s, s:f, s:o}", "of", run->precision_of, "target", run->precision, "reached",
                              json_measured(facts->precision_reached));
    return json_pack(
        "{s:I, s:o, s:s, s:s, s:s, s:o*, s:o, s:{s:f, s:f, s:f, s:f, s:f}, s:I, s:o*}", "photons",
        (json_int_t)photons.traced, "seed", seed, "device", facts->device, "device_name", facts->device_name,
        "ended_by", facts->ended_by, "precision", precision, "photons_per_ms",
        json_measured(facts->photons_per_ms), "seconds", "load", facts->load_seconds, "pilot",
        facts->pilot_seconds, "transport", facts->transport_seconds, "write", facts->write_seconds, "total",
        facts->load_seconds + facts->pilot_seconds + facts->transport_seconds + facts->write_seconds,
        "lost_photons", (json_int_t)photons.lost, "cut_photons",
        photons.cut ? json_integer((json_int_t)photons.cut) : NULL);
}

tetmc_status summary_create(const Outcome *outcome, const Settings *settings, uint32_t point,
                            const RunFacts *facts, tetmc_summary **summary, tetmc_error *err) {
    const uint32_t lights = outcome->table->lights;
    Reader reader = {.outcome = outcome,
                     .settings = settings,
                     .batches = summary_batches(outcome),
                     .rows = {point * lights, lights},
                     .heaviest = 1,
                     .power = settings_power(settings)};
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
        reader.launched.sums[batch] = reader.batches.photons[batch];
    if (outcome->source_chances) reader.launched = job_series(&reader, TALLY_LAUNCHES, 0);
    TRY(ALLOCATE(*summary, 1, err));
    Reader colours = reader;
    colours.rows.count *= (uint32_t)settings_colour_count(settings);
    const PhotonCounts photons = {outcome_photons(outcome),
                                  (uint64_t)count_of(job_series(&colours, TALLY_LOST_PHOTONS, 0)),
                                  (uint64_t)count_of(job_series(&colours, TALLY_CUT_PHOTONS, 0))};
    json_t *tree = (*summary)->tree = facts_json(&settings->run, facts, photons);
    if (json_object_update_new(tree, colours_json(&reader, reader.power)) == 0 &&
        (!settings->run.importance ||
         json_object_set_new(tree, "importance", importance_json(settings)) == 0) &&
        (!settings->run.separate_sources ||
         json_object_set_new(tree, "sources", sources_json(reader)) == 0) &&
        derivatives_add(outcome, settings, point, tree, err) == TETMC_OK)
        return TETMC_OK;
    summary_free(*summary);
    *summary = NULL;
    return OUT_OF_MEMORY(err);
}
