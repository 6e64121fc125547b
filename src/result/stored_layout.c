#include "result/stored_layout.h"

#include "base/memory.h"
#include "formats/array_file.h"

/* A tally's derivatives are stored as one of their own, so that they too are found wherever they lie. */
static bool derivatives_of(const TallyTable *table, const Tally *tally, Tally *derivatives, ArrayPath *name) {
    *derivatives = *tally;
    derivatives->sign = SIGN_SIGNED;
    derivatives->first = tally_first_derivative(table, tally);
    derivatives->length = tally->store == STORE_SUMMARY ? tally->length * table->layout.derivatives : 0;
    *name = array_path("%s/derivatives", tally_name(tally).text);
    return derivatives->length;
}

static int describe(json_t *tree, const char *name, const Tally *tally) {
    static const char *const stores[] = {"summary", "maps"},
                             *const signs[] = {"positive", "negative", "signed", "complex"},
                             *const scales[] = {"count", "weight", "delay", "track", "hits"};
    return json_object_set_new(tree, name,
                               json_pack("{s:s, s:I, s:I, s:I, s:s, s:s}", "store", stores[tally->store],
                                         "first", (json_int_t)tally->first, "length",
                                         (json_int_t)tally->length, "gates", (json_int_t)tally->gates, "sign",
                                         signs[tally->sign], "scale", scales[tally->scale]));
}

char *stored_layout_text(const TallyTable *table) {
    json_t *tree = json_object();
    int failures = 0;
    for (const Tally *tally = table->tallies; tally < table->tallies + table->count; tally++) {
        Tally derivatives;
        ArrayPath name;
        if (tally->length) failures -= describe(tree, tally_name(tally).text, tally);
        if (derivatives_of(table, tally, &derivatives, &name))
            failures -= describe(tree, name.text, &derivatives);
    }
    char *text = failures ? NULL : json_dumps(tree, JSON_COMPACT);
    json_decref(tree);
    return text;
}

static void add(StoredLayout *layout, Transfer transfer) {
    if (transfer.count) layout->transfers[layout->count++] = transfer;
}

static void add_whole(StoredLayout *layout, const Tally *tally, uint64_t from, int factor) {
    add(layout, (Transfer){tally->first, from, 1, tally->length, factor});
}

/* Takes `length` more cells of the stored row, and returns the first. */
static uint64_t advance(StoredLayout *layout, uint64_t length) {
    layout->row_length += length;
    return layout->row_length - length;
}

static void take_next(StoredLayout *layout, const Tally *tally) {
    add_whole(layout, tally, advance(layout, tally->length), 1);
}

/* Format 1 had no table. Its ledger had the two counts between its fates and its sides. It held each
 * frequency as (1 + cos) / 2 and (1 + sin) / 2, weighted. */
static void lay_out_format_1_summary(const TallyTable *table, int detectors, StoredLayout *layout) {
    const uint64_t ledger = job_tally(table, TALLY_LEDGER)->first;
    add(layout, (Transfer){ledger, advance(layout, 6), 1, 6, 1});
    take_next(layout, job_tally(table, TALLY_LOST_PHOTONS));
    add_whole(layout, job_tally(table, TALLY_LAUNCHES), advance(layout, 1), 1);
    add(layout, (Transfer){ledger + FATE_ESCAPED, advance(layout, SIDE_COUNT), 1, SIDE_COUNT, 1});
    take_next(layout, job_tally(table, TALLY_TRACK));
    for (int i = 0; i < detectors; i++) {
        const uint64_t power = layout->row_length;
        const Tally *modulation = detector_tally(table, i, DETECTED_MODULATION);
        take_next(layout, detector_tally(table, i, DETECTED_POWER));
        take_next(layout, detector_tally(table, i, DETECTED_PACKETS));
        take_next(layout, detector_tally(table, i, DETECTED_DELAY));
        take_next(layout, detector_tally(table, i, DETECTED_PATH));
        add_whole(layout, modulation, advance(layout, modulation->length), 2);
        add(layout, (Transfer){modulation->first, power, 0, modulation->length, -1});
        take_next(layout, detector_tally(table, i, DETECTED_TIME_OF_FLIGHT));
        take_next(layout, detector_tally(table, i, DETECTED_REFLECTANCE));
    }
}

/* Either Jacobian took two maps there: the paths, and the scatters over mus. */
static void lay_out_format_1_maps(const TallyTable *table, int detectors, StoredLayout *layout) {
    take_next(layout, job_tally(table, TALLY_FLUENCE));
    take_next(layout, job_tally(table, TALLY_EXITANCE));
    take_next(layout, job_tally(table, TALLY_GRID_FLUENCE));
    for (int i = 0; i < detectors; i++) {
        const Tally *mua = detector_tally(table, i, DETECTED_JACOBIAN_MUA),
                    *mus = detector_tally(table, i, DETECTED_JACOBIAN_MUS);
        const uint64_t tets = mua->length ? mua->length : mus->length;
        take_next(layout, detector_tally(table, i, DETECTED_IMAGE));
        const uint64_t paths = advance(layout, tets), scatters = advance(layout, tets);
        add_whole(layout, mua, paths, 1);
        add_whole(layout, mus, scatters, 1);
        add_whole(layout, mus, paths, -1);
    }
}

static void find_by_name(ArraySet *set, const json_t *tree, const char *name, const Tally *tally,
                         StoredLayout *layout) {
    json_int_t first = -1, length = -1;
    json_unpack(json_object_get(tree, name), "{s:I, s:I}", "first", &first, "length", &length);
    if (!arrays_check(set, first >= 0 && (uint64_t)length == tally->length, STATE_TABLE_PATH)) return;
    add_whole(layout, tally, (uint64_t)first, 1);
    if ((uint64_t)first + tally->length > layout->row_length)
        layout->row_length = (uint64_t)first + tally->length;
}

static void lay_out_by_names(ArraySet *set, const TallyTable *table, StoreId store, StoredLayout *layout) {
    const char *text = arrays_data(set, STATE_TABLE_PATH, TETMC_TEXT, 1);
    json_t *tree = text ? json_loads(text, 0, NULL) : NULL;
    for (const Tally *tally = table->tallies; tally < table->tallies + table->count; tally++) {
        Tally derivatives;
        ArrayPath name;
        if (tally->store != store || !tally->length) continue;
        find_by_name(set, tree, tally_name(tally).text, tally, layout);
        if (derivatives_of(table, tally, &derivatives, &name))
            find_by_name(set, tree, name.text, &derivatives, layout);
    }
    json_decref(tree);
}

tetmc_status stored_layout_read(ArraySet *set, const TallyTable *table, StoreId store, StoredLayout *layout,
                                tetmc_error *err) {
    const int detectors = (int)((table->count - JOB_TALLIES) / DETECTOR_TALLIES);
    *layout = (StoredLayout){0};
    TRY(ALLOCATE(layout->transfers, 2 * table->count, err));
    if (arrays_format(set) > 1)
        lay_out_by_names(set, table, store, layout);
    else
        (store == STORE_SUMMARY ? lay_out_format_1_summary : lay_out_format_1_maps)(table, detectors, layout);
    return arrays_status(set, err);
}
