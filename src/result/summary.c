/* Turns the summary cells into physical quantities with their errors. */
#include "result/summary.h"

#include "base/memory.h"

#include <inttypes.h>

/* With fewer packets, or a few that outweigh the rest, the error estimate is itself too uncertain. */
enum { RELIABLE_COUNT = 100 };
#define RELIABLE_RELATIVE_ERROR 0.2

typedef struct {
    const Outcome *outcome;
    const Settings *settings;
    Batches batches;
    Channels channels;
    Series launched; /* The photons of these channels, of which the fractions are. */
    double power;    /* W, of all sources: what the mean photon stands for. */
} Reader;

json_t *json_measured(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static json_t *json_estimate(Estimate estimate) {
    return json_pack("{s:o, s:o}", "value", json_measured(estimate.value), "error",
                     json_measured(estimate.error));
}

static Series cell_series(const Reader *reader, uint32_t cell, double factor) {
    return series_of_cell(reader->outcome->tally, reader->channels, cell, factor);
}

static Series weight_series(const Reader *reader, uint32_t cell) {
    return cell_series(reader, cell, 1 / UNITS_PER_PHOTON);
}

static const Absorber *absorber(const Reader *reader, int region) {
    return scene_absorber(reader->outcome->scene, reader->channels.first, (uint32_t)region);
}

/* In mm. */
static Series track_series(const Reader *reader, uint32_t first_cell, int region) {
    return cell_series(reader, first_cell + (uint32_t)region, 1.0 / absorber(reader, region)->track_scale);
}

static json_int_t cell_count(const Reader *reader, uint32_t cell) {
    const Series series = cell_series(reader, cell, 1);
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

static json_t *region_json(const Reader *reader, int index, Series *all_absorbed) {
    const RegionSettings *region = &reader->settings->regions[index];
    const double volume = reader->outcome->scene->geometry->mesh->regions[index].volume;
    const double exposure = reader->settings->dose.exposure;
    const Series track = track_series(reader, CELL_TRACKS, index);
    const Series absorbed = series_combine(&track, absorber(reader, index)->mua, &track, 0);
    *all_absorbed = series_combine(all_absorbed, 1, &absorbed, 1);
    return json_pack(
        "{s:s, s:f, s:o, s:o, s:o*}", "name", region->name ? region->name : region->section.name, "volume",
        volume, "absorbed", fraction(reader, absorbed), "mean_fluence",
        json_estimate(scaled_mean(reader, &track, reader->power / volume)), "mean_dose",
        exposure > 0 ? json_estimate(scaled_mean(reader, &track, exposure * reader->power / volume)) : NULL);
}

/* The amplitude and the phase are functions of two means, whose errors are carried to first order. */
static json_t *frequency_json(const Reader *reader, double gigahertz, uint32_t cell, const Series *power) {
    const Series raised_cosine = weight_series(reader, cell), raised_sine = weight_series(reader, cell + 1);
    const Series cosine = series_combine(&raised_cosine, 2, power, -1),
                 sine = series_combine(&raised_sine, 2, power, -1);
    const double x = scaled_mean(reader, &cosine, 1).value, y = scaled_mean(reader, &sine, 1).value;
    const double length = hypot(x, y), degrees = 180 / TETMC_PI;
    Estimate amplitude = {0, 0}, phase = {NAN, NAN};
    if (length > 0) {
        const Series along = series_combine(&cosine, x / length, &sine, y / length);
        const Series across = series_combine(&cosine, -y / length, &sine, x / length);
        amplitude = scaled_mean(reader, &along, reader->power);
        phase.value = gigahertz > 0 ? fmod(atan2(y, x) * degrees + 360, 360) : 0;
        phase.error = scaled_mean(reader, &across, degrees / length).error;
    }
    return json_pack("{s:f, s:o, s:o}", "frequency", gigahertz, "amplitude", json_estimate(amplitude),
                     "phase", json_estimate(phase));
}

/* Jansson's setters take null for any argument, so one failure is enough to turn a whole object into null. */
static void set_or_drop(json_t **object, const char *key, json_t *value) {
    if ((key ? json_object_set_new(*object, key, value) : json_array_append_new(*object, value)) == 0) return;
    json_decref(*object);
    *object = NULL;
}

static json_t *detector_json(const Reader *reader, int index) {
    const Settings *settings = reader->settings;
    const uint32_t cell = reader->outcome->scene->view.detectors[index].cell;
    const Series weight = weight_series(reader, cell + DETECTOR_POWER);
    const Series time = cell_series(reader, cell + DETECTOR_TIME, settings->time.stop / UNITS_PER_PHOTON);
    json_t *paths = json_object(), *frequencies = json_array();
    for (int region = 0; region < settings->region_count; region++) {
        const Series path = track_series(reader, cell + DETECTOR_PATHS, region);
        set_or_drop(&paths, settings->regions[region].section.name,
                    json_estimate(estimate_ratio(&reader->batches, &path, &weight)));
    }
    const Value_LIST *list = &settings->detectors[index].frequencies;
    for (int i = 0; i < list->count; i++)
        set_or_drop(&frequencies, NULL,
                    frequency_json(reader, list->values[i],
                                   cell + DETECTOR_PATHS + (uint32_t)(settings->region_count + 2 * i),
                                   &weight));
    const Estimate power = scaled_mean(reader, &weight, reader->power);
    const json_int_t count = cell_count(reader, cell + DETECTOR_COUNT);
    const bool reliable =
        count >= RELIABLE_COUNT && power.value > 0 && relative_error(power) <= RELIABLE_RELATIVE_ERROR;
    return json_pack("{s:o, s:I, s:b, s:o, s:o, s:o}", "power", json_estimate(power), "count", count,
                     "reliable", reliable, "mean_time",
                     json_estimate(estimate_ratio(&reader->batches, &time, &weight)), "mean_path", paths,
                     "frequencies", frequencies);
}

/* The part that each source tallied apart has too. */
static json_t *readings_json(const Reader *reader, double launched_power) {
    static const char *const side_names[SIDE_COUNT] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    const Settings *settings = reader->settings;
    json_t *sides = json_object(), *regions = json_object(), *detectors = json_object();
    Series absorbed = {0}, escaped = {0};
    for (uint32_t side = 0; side < SIDE_COUNT; side++) {
        const Series series = weight_series(reader, CELL_SIDES + side);
        escaped = series_combine(&escaped, 1, &series, 1);
        set_or_drop(&sides, side_names[side], fraction(reader, series));
    }
    for (int i = 0; i < settings->region_count; i++)
        set_or_drop(&regions, settings->regions[i].section.name, region_json(reader, i, &absorbed));
    for (int i = 0; i < settings->detector_count; i++)
        set_or_drop(&detectors, settings->detectors[i].section.name, detector_json(reader, i));
    const Series killed = weight_series(reader, CELL_KILLED), revived = weight_series(reader, CELL_REVIVED);
    json_t *fractions = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "absorbed",
                                  fraction(reader, absorbed), "escaped", fraction(reader, escaped),
                                  "specular", fraction(reader, weight_series(reader, CELL_SPECULAR)),
                                  "missed", fraction(reader, weight_series(reader, CELL_MISSED)), "timed_out",
                                  fraction(reader, weight_series(reader, CELL_TIMED_OUT)), "lost",
                                  fraction(reader, weight_series(reader, CELL_LOST)), "roulette",
                                  fraction(reader, series_combine(&killed, 1, &revived, -1)));
    return json_pack("{s:f, s:o, s:o, s:o, s:o}", "power", launched_power, "fractions", fractions,
                     "escaped_by_side", sides, "regions", regions, "detectors", detectors);
}

static json_t *sources_json(Reader reader) {
    json_t *sources = json_object();
    for (int i = 0; i < reader.settings->source_count; i++) {
        const SourceSettings *source = &reader.settings->sources[i];
        reader.channels = (Channels){(uint32_t)i, 1};
        reader.launched = cell_series(&reader, CELL_LAUNCH_COUNT, 1);
        set_or_drop(&sources, source->section.name, readings_json(&reader, source->power));
    }
    return sources;
}

static json_t *facts_json(const Reader *reader, const RunFacts *facts) {
    const RunSettings *run = &reader->settings->run;
    json_t *seed =
        run->seed > INT64_MAX ? json_sprintf("%" PRIu64, run->seed) : json_integer((json_int_t)run->seed);
    json_t *precision = NULL;
    if (run->precision > 0)
        precision = json_pack("{s:s, s:f, s:o}", "of", run->precision_of, "target", run->precision, "reached",
                              json_measured(facts->precision_reached));
    return json_pack("{s:I, s:o, s:s, s:s, s:s, s:o*, s:o, s:{s:f, s:f, s:f, s:f}, s:I}", "photons",
                     (json_int_t)outcome_photons(reader->outcome), "seed", seed, "device", facts->device,
                     "device_name", facts->device_name, "ended_by", facts->ended_by, "precision", precision,
                     "photons_per_ms", json_measured(facts->photons_per_ms), "seconds", "load",
                     facts->load_seconds, "transport", facts->transport_seconds, "write",
                     facts->write_seconds, "total",
                     facts->load_seconds + facts->transport_seconds + facts->write_seconds, "lost_photons",
                     cell_count(reader, CELL_LOST_COUNT));
}

tetmc_status summary_create(const Outcome *outcome, const Settings *settings, uint32_t point,
                            const RunFacts *facts, tetmc_summary **summary, tetmc_error *err) {
    const SceneView *view = &outcome->scene->view;
    Reader reader = {.outcome = outcome,
                     .settings = settings,
                     .batches = summary_batches(outcome),
                     .channels = {point, view->sources_apart ? view->source_count : 1},
                     .power = settings_power(settings)};
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
        reader.launched.sums[batch] = reader.batches.photons[batch];
    TRY(ALLOCATE(*summary, 1, err));
    json_t *tree = (*summary)->tree = facts_json(&reader, facts);
    if (json_object_update_new(tree, readings_json(&reader, reader.power)) == 0 &&
        (!view->sources_apart || json_object_set_new(tree, "sources", sources_json(reader)) == 0))
        return TETMC_OK;
    tetmc_summary_free(*summary);
    *summary = NULL;
    return OUT_OF_MEMORY(err);
}
