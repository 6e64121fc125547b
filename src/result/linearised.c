#include "result/linearised.h"

#include "base/memory.h"
#include "config/instrument_settings.h"
#include "result/curves.h"
#include "result/oct_findings.h"
#include "result/polarised_readings.h"

#include <string.h>

typedef struct {
    DualReader reader;
    Linearised *linearised;
    ArrayPath prefix; /* Of the paths of the reader's rows. */
    Dual launched;    /* The photons of those rows, of which the fractions are. */
    double power;     /* W */
    bool with_curves, lacks_memory;
} Lister;

static void list(Lister *lister, const Noisy *dual, ArrayPath path) {
    Linearised *all = lister->linearised;
    if (all->count == all->capacity) {
        lister->lacks_memory |=
            !memory_resize((void *)&all->readings, 2 * all->count + 32, sizeof *all->readings);
        if (lister->lacks_memory) return;
        all->capacity = 2 * all->count + 32;
    }
    path = array_path("%s%s", lister->prefix.text, path.text);
    LinearReading *reading = &all->readings[all->count++];
    *reading = (LinearReading){
        .name = strdup(path.text),
        .path = strdup(path.text),
        .estimate = dual_estimate(&lister->reader, dual, 0),
        .derivatives = memory_zeroed(PROPERTY_COUNT * (size_t)all->region_count, sizeof(Estimate))};
    if (!reading->name || !reading->path || !reading->derivatives) {
        lister->lacks_memory = true;
        return;
    }
    for (char *slash = reading->name; (slash = strchr(slash, '/'));) *slash = '.';
    memcpy(reading->noise, dual->noise, sizeof reading->noise);
    for (int i = 0; i < lister->reader.count; i++) {
        const Variable *by = &lister->reader.variables[i];
        reading->derivatives[by->property * all->region_count + by->region] =
            dual_estimate(&lister->reader, dual, 1 + i);
    }
}

/* In one of the reader's spares. */
static Dual read_cell(Lister *lister, int spare, const Tally *tally, uint64_t cell, double factor) {
    Dual dual = lister->reader.spare[spare];
    dual_clear(&lister->reader, dual);
    dual_add_cell(&lister->reader, dual, tally, cell, factor);
    return dual;
}

static void list_fraction(Lister *lister, Dual dual, ArrayPath path) {
    dual_divide(&lister->reader, dual, lister->launched);
    list(lister, dual, path);
}

static void list_ledger(Lister *lister) {
    static const char *const fates[] = {[FATE_SPECULAR] = "specular",
                                        [FATE_MISSED] = "missed",
                                        [FATE_TIMED_OUT] = "timed_out",
                                        [FATE_LOST] = "lost"};
    const DualReader *reader = &lister->reader;
    const Tally *ledger = job_tally(reader->outcome->table, TALLY_LEDGER);
    Dual sum = reader->spare[0];
    dual_clear(reader, sum);
    for (int region = 0; region < reader->settings->region_count; region++)
        dual_add_absorbed(reader, sum, region);
    list_fraction(lister, sum, array_path("fractions/absorbed"));
    dual_clear(reader, sum);
    for (uint64_t side = 0; side < SIDE_COUNT; side++)
        dual_add_cell(reader, sum, ledger, FATE_ESCAPED + side, 1);
    list_fraction(lister, sum, array_path("fractions/escaped"));
    for (uint64_t fate = 0; fate < COUNT_OF(fates); fate++)
        list_fraction(lister, read_cell(lister, 0, ledger, fate, 1), array_path("fractions/%s", fates[fate]));
    dual_add_cell(reader, read_cell(lister, 0, ledger, FATE_KILLED, 1), ledger, FATE_REVIVED, -1);
    list_fraction(lister, sum, array_path("fractions/roulette"));
    for (uint64_t side = 0; side < SIDE_COUNT; side++)
        list_fraction(lister, read_cell(lister, 0, ledger, FATE_ESCAPED + side, 1),
                      array_path("escaped_by_side/%c%s", "xyz"[side / 2], side % 2 ? "max" : "min"));
}

static void list_wave(Lister *lister, const Tally *tally, uint64_t place, double factor, ArrayPath path) {
    Dual amplitude = read_cell(lister, 0, tally, 2 * place, factor),
         phase = read_cell(lister, 1, tally, 2 * place + 1, factor);
    dual_to_polar(&lister->reader, amplitude, phase);
    list(lister, amplitude, array_path("%s/amplitude", path.text));
    list(lister, phase, array_path("%s/phase", path.text));
}

static void list_region(Lister *lister, int region) {
    const DualReader *reader = &lister->reader;
    const Tally *track = job_tally(reader->outcome->table, TALLY_TRACK),
                *waves = job_tally(reader->outcome->table, TALLY_TRACK_WAVES);
    const char *label = reader->settings->regions[region].section.name;
    const double per_volume = lister->power / reader->outcome->mesh->regions[region].volume,
                 exposure = reader->settings->dose.exposure;
    dual_clear(reader, reader->spare[0]);
    dual_add_absorbed(reader, reader->spare[0], region);
    list_fraction(lister, reader->spare[0], array_path("regions/%s/absorbed", label));
    list(lister, read_cell(lister, 0, track, (uint64_t)region, per_volume),
         array_path("regions/%s/mean_fluence", label));
    if (exposure > 0)
        list(lister, read_cell(lister, 0, track, (uint64_t)region, exposure * per_volume),
             array_path("regions/%s/mean_dose", label));
    for (uint32_t i = 0; i < waves->gates; i++)
        list_wave(lister, waves, i * waves->shape.size[0] + (uint64_t)region, per_volume,
                  array_path("regions/%s/frequencies/%u", label, i));
}

static void list_mean_of_detected(Lister *lister, int detector, DetectorTally id, int cell, ArrayPath path) {
    const TallyTable *table = lister->reader.outcome->table;
    Dual sum = read_cell(lister, 0, detector_tally(table, detector, id), (uint64_t)cell, 1);
    dual_divide(&lister->reader, sum,
                read_cell(lister, 1, detector_tally(table, detector, DETECTED_POWER), 0, 1));
    list(lister, sum, path);
}

static void list_oct_parts(Lister *lister, int detector) {
    const DualReader *reader = &lister->reader;
    for (const OctPart *part = oct_parts; part < oct_parts + OCT_PARTS; part++) {
        const Tally *curve = detector_tally(reader->outcome->table, detector, part->id);
        Dual sum = reader->spare[0];
        dual_clear(reader, sum);
        for (uint64_t bin = 0; bin < curve->length; bin++)
            dual_add_cell(reader, sum, curve, bin, lister->power);
        list(lister, sum,
             array_path("detectors/%s/%s", reader->settings->detectors[detector].section.name, part->name));
    }
}

static void list_detector(Lister *lister, int index) {
    const Settings *settings = lister->reader.settings;
    const TallyTable *table = lister->reader.outcome->table;
    const char *name = settings->detectors[index].section.name;
    list(lister, read_cell(lister, 0, detector_tally(table, index, DETECTED_POWER), 0, lister->power),
         array_path("detectors/%s/power", name));
    if (settings->detectors[index].type == DETECTOR_ISOTROPIC)
        list(lister,
             read_cell(lister, 0, detector_tally(table, index, DETECTED_POWER), 0,
                       lister->power / detector_cross_section(&settings->detectors[index])),
             array_path("detectors/%s/mean_fluence", name));
    list_mean_of_detected(lister, index, DETECTED_DELAY, 0, array_path("detectors/%s/mean_time", name));
    const bool is_oct = settings->detectors[index].type == DETECTOR_OCT;
    if (is_oct) list_oct_parts(lister, index);
    for (int region = 0; !is_oct && region < settings->region_count; region++)
        list_mean_of_detected(
            lister, index, DETECTED_PATH, region,
            array_path("detectors/%s/mean_path/%s", name, settings->regions[region].section.name));
    for (int i = 0; i < settings->detectors[index].frequencies.count; i++)
        list_wave(lister, detector_tally(table, index, DETECTED_MODULATION), (uint64_t)i, lister->power,
                  array_path("detectors/%s/frequencies/%d", name, i));
    PolarisedReading part;
    for (uint64_t i = 0; polarised_reading_at(table, index, i, &part); i++)
        list(lister, read_cell(lister, 0, part.tally, part.cell, lister->power),
             array_path("detectors/%s/%s/%s", name, part.group, part.name));
    for (DetectorTally id = 0; lister->with_curves && id < DETECTOR_TALLIES; id++) {
        const Tally *curve = detector_tally(table, index, id);
        for (uint64_t bin = 0; curve->store == STORE_SUMMARY && curve->path && bin < curve->length; bin++)
            list(lister, curve_read(&lister->reader, curve, bin),
                 array_path("%s/%llu", array_path(curve->path, name).text + 1, (unsigned long long)bin));
    }
}

static void list_colour(Lister *lister) {
    const Settings *settings = lister->reader.settings;
    list_ledger(lister);
    for (int i = 0; i < settings->region_count; i++) list_region(lister, i);
    for (int i = 0; i < settings->detector_count; i++) list_detector(lister, i);
}

static void list_emission(Lister *lister) {
    DualReader *reader = &lister->reader;
    const Settings *excitation = reader->settings;
    const Settings settings = settings_in_colour(excitation, COLOUR_EMISSION);
    const Tally *generated = job_tally(reader->outcome->table, TALLY_GENERATED);
    reader->settings = &settings;
    reader->rows = rows_of_emission(reader->outcome, reader->rows);
    lister->prefix = array_path("%semission/", lister->prefix.text);
    list_colour(lister);
    for (int i = 0; i < settings.region_count; i++)
        list_fraction(lister, read_cell(lister, 0, generated, (uint64_t)i, 1),
                      array_path("regions/%s/generated", settings.regions[i].section.name));
    dual_clear(reader, reader->spare[0]);
    for (int i = 0; i < settings.region_count; i++)
        dual_add_cell(reader, reader->spare[0], generated, (uint64_t)i, 1);
    list_fraction(lister, reader->spare[0], array_path("generated"));
    reader->settings = excitation;
}

/* It leaves the reader's rows and the prefix changed. */
static void list_rows(Lister *lister, bool counts_launches) {
    const DualReader *reader = &lister->reader;
    dual_clear(reader, lister->launched);
    if (counts_launches)
        *lister->launched = *read_cell(lister, 0, job_tally(reader->outcome->table, TALLY_LAUNCHES), 0, 1);
    else
        lister->launched->value = 1;
    list_colour(lister);
    if (settings_have_fluorescence(reader->settings)) list_emission(lister);
}

tetmc_status linearised_create(const Outcome *outcome, const Settings *settings, uint32_t point,
                               bool with_curves, Linearised *linearised, tetmc_error *err) {
    const uint32_t lights = outcome->table->lights;
    *linearised = (Linearised){.region_count = settings->region_count};
    Lister lister = {.linearised = linearised,
                     .launched = memory_zeroed(1 + outcome->table->layout.derivatives, sizeof(Noisy)),
                     .power = settings_power(settings),
                     .with_curves = with_curves};
    lister.lacks_memory =
        !dual_reader_create(outcome, settings, (Rows){point * lights, lights}, &lister.reader) ||
        !lister.launched;
    if (!lister.lacks_memory) list_rows(&lister, outcome->source_chances != NULL);
    for (int i = 0; !lister.lacks_memory && settings->run.separate_sources && i < settings->source_count;
         i++) {
        lister.reader.rows = (Rows){(uint32_t)i, 1};
        lister.prefix = array_path("sources/%s/", settings->sources[i].section.name);
        list_rows(&lister, true);
    }
    dual_reader_free(&lister.reader);
    free(lister.launched);
    return lister.lacks_memory ? OUT_OF_MEMORY(err) : TETMC_OK;
}

const LinearReading *linearised_find(const Linearised *linearised, const char *name) {
    for (size_t i = 0; i < linearised->count; i++)
        if (strcmp(linearised->readings[i].name, name) == 0) return &linearised->readings[i];
    return NULL;
}

void linearised_free(Linearised *linearised) {
    for (size_t i = 0; i < linearised->count; i++) {
        free(linearised->readings[i].name);
        free(linearised->readings[i].path);
        free(linearised->readings[i].derivatives);
    }
    free(linearised->readings);
    *linearised = (Linearised){0};
}
