#include "result/curves.h"

#include "base/memory.h"
#include "result/readings.h"

/* A Mueller matrix has one curve after another. */
static uint64_t bins_of(const Tally *curve) { return curve->shape.size[curve->shape.rank - 1]; }

static double edge_of(const Tally *curve, uint64_t i) {
    const DetectorSettings *detector = curve->detector;
    const bool rings = curve->places == PLACES_RINGS;
    const bool paths = curve->places == PLACES_PATH_BINS;
    const double from = rings ? detector->inner_radius : detector->path_start;
    const double to = rings ? detector->radius : paths ? detector->path_stop : detector->time_stop;
    return from + (to - from) * (double)i / (double)bins_of(curve);
}

Dual curve_read(const DualReader *reader, const Tally *curve, uint64_t bin) {
    const double outer = edge_of(curve, bin % bins_of(curve) + 1),
                 inner = edge_of(curve, bin % bins_of(curve));
    const double area = tally_is_per_size(curve) ? TETMC_PI * (outer * outer - inner * inner) : 1;
    const double power = settings_power(reader->settings);
    Dual value = reader->spare[0], detected = reader->spare[1];
    dual_clear(reader, value);
    dual_add_cell(reader, value, curve, bin, power / area);
    if (curve->places != PLACES_LAGS) return value;
    const int detector = (int)(curve->detector - reader->settings->detectors);
    dual_clear(reader, detected);
    dual_add_cell(reader, detected, detector_tally(reader->outcome->table, detector, DETECTED_POWER), 0,
                  power);
    dual_divide(reader, value, detected);
    return value;
}

static void add_axis(const Tally *curve, ArraySet *set) {
    const char *name = curve->detector->section.name;
    const bool times = curve->places == PLACES_TIME_BINS;
    const char *axis = times ? "time" : curve->places == PLACES_RINGS ? "ring" : "path";
    if (curve->places == PLACES_LAGS) {
        arrays_put(set, array_path("/detectors/%s/lags", name).text, TETMC_FLOAT64, curve->shape,
                   curve->detector->lags.values, "s");
        return;
    }
    double *edges = arrays_add(set, array_path("/detectors/%s/%s_edges", name, axis).text, TETMC_FLOAT64,
                               h5_list(bins_of(curve) + 1), times ? "ns" : "mm");
    for (uint64_t i = 0; edges && i <= bins_of(curve); i++) edges[i] = edge_of(curve, i);
}

/* Of the curve itself for 0, and else of one of its derivatives. */
static ArrayPath path_of(const DualReader *reader, const Reading *reading, int element) {
    if (!element) return reading->path;
    const Variable *by = &reader->variables[element - 1];
    return array_path("/derivatives/%s/%s%s", property_name(by->property),
                      reader->settings->regions[by->region].section.name, reading->path.text);
}

static ArrayPath unit_of(const DualReader *reader, const Tally *curve, int element) {
    if (!element || reader->variables[element - 1].property == BY_G) return array_path("%s", curve->unit);
    return array_path(tally_is_per_size(curve) ? "W/mm" : curve->places == PLACES_LAGS ? "mm" : "W mm");
}

static void add_curve(const DualReader *reader, const Reading *reading, ArraySet *set) {
    const Tally *curve = reading->tally;
    struct {
        double *values, *errors;
    } *arrays = memory_zeroed(1 + (size_t)reader->count, sizeof *arrays);
    bool sound = arrays_have_memory(set, arrays != NULL) && arrays;
    add_axis(curve, set);
    for (int i = 0; sound && i <= reader->count; i++) {
        const ArrayPath path = path_of(reader, reading, i);
        arrays[i].values =
            arrays_add(set, path.text, TETMC_FLOAT64, reading->shape, unit_of(reader, curve, i).text);
        arrays[i].errors = arrays_add(set, errors_path(path.text).text, TETMC_FLOAT64, reading->shape, "1");
        sound = arrays[i].values && arrays[i].errors;
    }
    for (uint64_t bin = 0; sound && bin < curve->length; bin++) {
        const Noisy *dual = curve_read(reader, curve, bin);
        for (int i = 0; i <= reader->count; i++) {
            arrays[i].values[bin] = dual[i].value;
            arrays[i].errors[bin] = relative_error(dual_estimate(reader, dual, i));
        }
    }
    free(arrays);
}

void curves_add(const Outcome *outcome, ArraySet *set) {
    DualReader reader;
    Reading reading;
    if (arrays_have_memory(set, dual_reader_create(outcome, outcome->harvest->settings,
                                                   (Rows){0, outcome->table->lights}, &reader)))
        FOR_EACH_READING(outcome, STORE_SUMMARY, reading) {
            reader.rows = reading.rows;
            add_curve(&reader, &reading, set);
        }
    dual_reader_free(&reader);
}
