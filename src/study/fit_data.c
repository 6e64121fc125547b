#include "study/fit_data.h"

#include "base/memory.h"
#include "base/text.h"

#include <fnmatch.h>

#define MAX_TERMS 2e7

/* One column at one point. */
typedef struct {
    FitData *data;
    const DataSource *source;
    int column;
    ColumnMeaning meaning;
    int axis;        /* The column of the curve's places, or -1. */
    double *weights; /* Room for a curve's. */
} Binder;

static bool is_scaled(const Binder *binder) {
    return binder->source->free_scale && (binder->meaning.kind->is_light || binder->meaning.kind->axis);
}

/* quantity_parse knows no unit for a fluence, and none for data that have a free scale. */
static bool can_drop_unit(const Binder *binder, const char *unit) {
    const char *own = binder->meaning.kind->unit;
    if (is_scaled(binder) && (strcasecmp(unit, "counts") == 0 || strcasecmp(unit, "a.u.") == 0)) return true;
    if (!own || strncmp(unit, own, strlen(own) - 1) != 0) return false;
    const char *power = unit + strlen(own) - 1;
    return strcmp(power, "2") == 0 || strcmp(power, "^2") == 0 || strcmp(power, "²") == 0;
}

static tetmc_status parse_reading(const Binder *binder, GivenValue given, double *value, tetmc_error *err) {
    char text[LONGEST_CELL + 64];
    snprintf(text, sizeof text, "%s", given.text);
    const char *unit = quantity_first_unit(text);
    if (unit && unit > text && can_drop_unit(binder, unit)) text[unit - text] = '\0';
    given.text = text;
    TRY(quantity_parse(given, binder->meaning.kind->quantity, 1, 1, value, NULL, err));
    if (fabs(*value) < 1e100) return TETMC_OK;
    return BAD_INPUT(err, given.at, "check its exponent", "`%s = %.80s` is out of range", given.key, text);
}

static tetmc_status read_error(const Binder *binder, const TableRow *row, Datum *datum, tetmc_error *err) {
    const FitTable *table = binder->source->table;
    const int column = table->columns[binder->column].errors;
    GivenValue given = {"error", binder->source->error, NOWHERE};
    const bool is_own = column >= 0 && row->cells[column];
    if (is_own)
        given =
            (GivenValue){table->columns[column].heading.name, row->cells[column], {table->name, row->line}};
    datum->error = NAN;
    if (!given.text) return TETMC_OK;
    const bool is_relative = !is_own && strchr(given.text, '%');
    TRY(is_relative ? quantity_parse(given, QUANTITY_FRACTION, 1, 1, &datum->error, NULL, err)
                    : parse_reading(binder, given, &datum->error, err));
    if (datum->error < 0)
        return BAD_INPUT(err, given.at, "give one standard error", "`%s = %.80s` is negative", given.key,
                         given.text);
    /* A share of 0 would claim that the value is exact. */
    if (is_relative) datum->error = datum->value != 0 ? datum->error * fabs(datum->value) : NAN;
    return TETMC_OK;
}

static tetmc_status add_curve_terms(const Binder *binder, const TableRow *row, size_t bin, Datum *datum,
                                    tetmc_error *err) {
    const Curve *curve = &binder->meaning.curve;
    const Location at = {binder->source->table->name, row->line};
    const char *place = binder->axis < 0 ? NULL : row->cells[binder->axis];
    if (binder->axis >= 0 && !place)
        return BAD_INPUT(err, at, "give it one", "the value has no `%s`", curve->kind->axis);
    if (place)
        TRY(quantity_parse((GivenValue){curve->kind->axis, place, at}, curve->kind->axis_quantity, 1, 1,
                           &datum->place, NULL, err));
    else
        datum->place = curve->kind->place(curve->detector, bin);
    TRY(curve_weights(curve, datum->place, at, binder->weights, err));
    size_t count = 0;
    for (size_t i = 0; i < curve->bin_count; i++) count += fabs(binder->weights[i]) > 1e-12;
    binder->data->term_count += count;
    if ((double)binder->data->term_count > MAX_TERMS)
        return BAD_INPUT(err, at, "use fewer `time_bins` or fewer rows", "the convolution is too large");
    TRY(ALLOCATE(datum->terms, count, err));
    for (size_t i = 0; i < curve->bin_count; i++)
        if (fabs(binder->weights[i]) > 1e-12)
            datum->terms[datum->term_count++] = (Term){binder->meaning.readings[0] + i, binder->weights[i]};
    return TETMC_OK;
}

static tetmc_status add_datum(const Binder *binder, const TableRow *row, size_t bin, tetmc_error *err) {
    FitData *data = binder->data;
    const FitTable *table = binder->source->table;
    const ColumnMeaning *meaning = &binder->meaning;
    const Location at = {table->name, row->line};
    if (data->count == MAX_FIT_DATA)
        return BAD_INPUT(err, at, "average neighbouring rows, or use fewer columns",
                         "there are more than %d data", MAX_FIT_DATA);
    if (data->count == data->capacity) TRY(RESIZE(data->items, data->capacity = 2 * data->capacity + 4, err));
    Datum *datum = &data->items[data->count++];
    *datum = (Datum){meaning->kind, table->columns[binder->column].heading.name, row->point, row->line,
                     .scale = NO_SCALE};
    TRY(parse_reading(binder, (GivenValue){datum->heading, row->cells[binder->column], at}, &datum->value,
                      err));
    TRY(read_error(binder, row, datum, err));
    if (meaning->kind->axis) return add_curve_terms(binder, row, bin, datum, err);
    TRY(ALLOCATE(datum->terms, meaning->reading_count, err));
    for (int i = 0; i < meaning->reading_count; i++)
        datum->terms[datum->term_count++] = (Term){meaning->readings[i], 1};
    return TETMC_OK;
}

/* Each curve has a factor of its own, and all other readings share one. */
static tetmc_status assign_scale(FitData *data, size_t first, Location at, tetmc_error *err) {
    int scale = data->items[first].kind->axis ? data->scale_count : 0;
    while (scale < data->scale_count && data->items[data->scale_owners[scale]].kind->axis) scale++;
    if (scale == MAX_SCALES)
        return BAD_INPUT(err, at, "fit fewer curves at once", "more than %d curves have a free scale",
                         MAX_SCALES);
    if (scale == data->scale_count) data->scale_owners[data->scale_count++] = first;
    for (size_t i = first; i < data->count; i++) data->items[i].scale = scale;
    return TETMC_OK;
}

/* Without a column for its axis, a curve has a row for each bin. */
static tetmc_status find_axis(Binder *binder, size_t point, tetmc_error *err) {
    const FitTable *table = binder->source->table;
    const Curve *curve = &binder->meaning.curve;
    for (int i = 0; i < table->column_count; i++)
        if (reading_kind_of_axis(table->columns[i].heading.name) == curve->kind) binder->axis = i;
    size_t rows = 0;
    for (size_t i = 0; i < table->row_count; i++) rows += table->rows[i].point == point;
    if (binder->axis >= 0 || rows == curve->bin_count)
        return ALLOCATE(binder->weights, curve->bin_count, err);
    char remedy[64];
    snprintf(remedy, sizeof remedy, "add a column `%s`", curve->kind->axis);
    return BAD_INPUT(err, ((Location){table->name, table->heading_line}), remedy,
                     "the curve `%s` has %zu bins, but %zu rows", table->columns[binder->column].heading.name,
                     curve->bin_count, rows);
}

static tetmc_status add_column(Binder *binder, size_t point, tetmc_error *err) {
    const FitTable *table = binder->source->table;
    FitData *data = binder->data;
    const size_t first = data->count;
    binder->meaning.curve.response = binder->source->response;
    if (binder->meaning.kind->axis) TRY(find_axis(binder, point, err));
    size_t bin = 0;
    for (const TableRow *row = table->rows; row < table->rows + table->row_count;
         bin += row++->point == point)
        if (row->point == point && row->cells[binder->column]) TRY(add_datum(binder, row, bin, err));
    double peak = 0;
    for (size_t i = first; i < data->count; i++) peak = fmax(peak, data->items[i].value);
    for (size_t i = first; i < data->count; i++) data->items[i].peak = peak;
    return is_scaled(binder) && data->count > first ? assign_scale(data, first, IN_FILE(table->name), err)
                                                    : TETMC_OK;
}

/* Shares that cannot overlap, such as a slab's reflectance and transmittance. */
static bool is_part_of_whole(const Datum *datum) {
    return fnmatch("escaped_by_side.*", datum->heading, FNM_CASEFOLD) == 0 ||
           (fnmatch("fractions.*", datum->heading, FNM_CASEFOLD) == 0 &&
            !strcasestr(datum->heading, "fractions.escaped"));
}

/* Noise may take a share a little over the whole, and the ledger's roulette too. */
static tetmc_status check_shares(const FitData *data, size_t first, const char *file, tetmc_error *err) {
    for (size_t i = first; i < data->count; i++) {
        const Datum *datum = &data->items[i];
        if (!datum->kind->is_share || datum->scale != NO_SCALE) continue;
        const Location at = {file, datum->line};
        if (datum->value > 1.001 + 4 * fmax(datum->error, 0))
            return BAD_INPUT(err, at,
                             "write a percentage with %, or put (%) in the heading; data in arbitrary units "
                             "need a free scale",
                             "`%s` is %g%% of the launched light", datum->heading, 100 * datum->value);
        if (!is_part_of_whole(datum)) continue;
        double sum = 0, variance = 0;
        for (const Datum *part = datum; part < data->items + data->count; part++) {
            if (part->line != datum->line || !is_part_of_whole(part)) continue;
            sum += part->value;
            variance += pow(fmax(part->error, 0), 2);
        }
        if (sum > 1.001 + 4 * sqrt(variance))
            return BAD_INPUT(err, at, "check their calibration, or give their errors",
                             "the shares in this row add up to %g%% of the launched light", 100 * sum);
    }
    return TETMC_OK;
}

tetmc_status fit_data_add_point(FitData *data, const DataSource *source, size_t point,
                                const Catalogue *catalogue, tetmc_error *err) {
    const FitTable *table = source->table;
    const size_t first = data->count;
    for (int i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (!column->is_used || column->is_error || reading_kind_of_axis(column->heading.name)) continue;
        Binder binder = {data, source, i, .axis = -1};
        TRY(column_meaning(catalogue, column->heading.name, (Location){table->name, table->heading_line},
                           &binder.meaning, err));
        const tetmc_status status = binder.meaning.kind ? add_column(&binder, point, err) : TETMC_OK;
        free(binder.weights);
        TRY(status);
    }
    return check_shares(data, first, table->name, err);
}

void fit_data_free(FitData *data) {
    for (size_t i = 0; i < data->count; i++) free(data->items[i].terms);
    free(data->items);
}
