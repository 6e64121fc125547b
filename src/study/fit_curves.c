#include "study/fit_curves.h"

#include "base/memory.h"
#include "study/fit_table.h"

#include <math.h>

typedef struct {
    Response *response;
    size_t time_column, level_column;
} ResponseReader;

static bool is_time(const char *cell) { return strcasecmp(spreadsheet_heading(cell).name, "time") == 0; }

/* Until all rows are read, `edges` has the times and `before` the levels. */
static tetmc_status take_sample(void *user, Spreadsheet *sheet, tetmc_error *err) {
    const ResponseReader *reader = user;
    Response *response = reader->response;
    const size_t i = response->count;
    if (i == MAX_FIT_ROWS)
        return BAD_INPUT(err, sheet->at, "keep those around the pulse", "the response has more than %d rows",
                         MAX_FIT_ROWS);
    if (*spreadsheet_cell(sheet, sheet->heading_count))
        return BAD_INPUT(err, sheet->at, "quote a value that holds a comma",
                         "the row has more cells than the headings");
    CellValue time, level;
    TRY(spreadsheet_value(sheet, reader->time_column, &time, err));
    TRY(spreadsheet_value(sheet, reader->level_column, &level, err));
    TRY(quantity_parse((GivenValue){"time", time.text, sheet->at}, QUANTITY_TIME, 1, 1, &response->edges[i],
                       NULL, err));
    TRY(quantity_parse((GivenValue){"level", level.text, sheet->at}, QUANTITY_PLAIN, 1, 1,
                       &response->before[i], NULL, err));
    if (fabs(response->edges[i]) > 1e6)
        return BAD_INPUT(err, sheet->at, "check its unit", "this time is beyond 1 ms");
    if (i && response->edges[i] < response->edges[i - 1] + 1e-9)
        return BAD_INPUT(err, sheet->at, "sort the rows by time", "this time is not after the one before");
    response->count++;
    return TETMC_OK;
}

/* Each level holds up to half-way to its neighbours. */
static tetmc_status accumulate(Response *response, Location at, tetmc_error *err) {
    const size_t count = response->count;
    double *edges = response->edges, total = 0;
    if (count < 2)
        return BAD_INPUT(err, at, "give a row for each time", "the response has fewer than two rows");
    const double first = 1.5 * edges[0] - 0.5 * edges[1];
    edges[count] = 1.5 * edges[count - 1] - 0.5 * edges[count - 2];
    for (size_t i = count - 1; i > 0; i--) edges[i] = (edges[i] + edges[i - 1]) / 2;
    edges[0] = first;
    for (size_t i = 0; i < count; i++) {
        const double area = response->before[i] * (edges[i + 1] - edges[i]);
        response->before[i] = total;
        total += area;
    }
    if (!(total > 0) || !isfinite(total))
        return BAD_INPUT(err, at, "check its levels", "the response does not add up to a positive number");
    response->before[count] = total;
    for (size_t i = 0; i <= count; i++) response->before[i] /= total;
    return TETMC_OK;
}

static tetmc_status read_samples(Spreadsheet *sheet, const char *name, Response *response, tetmc_error *err) {
    ResponseReader reader = {.response = response};
    size_t levels = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        if (is_time(sheet->cells[i])) {
            reader.time_column = i;
        } else if (*sheet->cells[i]) {
            reader.level_column = i;
            levels++;
        }
    }
    if (levels != 1)
        return BAD_INPUT(err, IN_FILE(name), "head them as in `time (ps),counts`",
                         "the response needs two columns: `time`, and its levels");
    spreadsheet_declare(sheet, reader.time_column, COLUMN_NUMBER);
    spreadsheet_declare(sheet, reader.level_column, COLUMN_NUMBER);
    *sheet->columns[reader.level_column].unit = '\0';
    TRY(ALLOCATE(response->edges, MAX_FIT_ROWS + 1, err));
    TRY(ALLOCATE(response->before, MAX_FIT_ROWS + 1, err));
    TRY(spreadsheet_rows(sheet, take_sample, &reader, err));
    return accumulate(response, IN_FILE(name), err);
}

tetmc_status response_read(tetmc_csv csv, const tetmc_log *log, Response *response, tetmc_error *err) {
    *response = (Response){0};
    Spreadsheet sheet;
    tetmc_status status = fit_csv_open(csv, is_time, log, &sheet, err);
    if (status == TETMC_OK) status = read_samples(&sheet, csv.name, response, err);
    spreadsheet_close(&sheet);
    return status;
}

void response_free(Response *response) {
    free(response->edges);
    free(response->before);
}

static double share_before(const Response *response, double time) {
    size_t low = 0, high = response->count;
    if (time <= response->edges[low]) return 0;
    if (time >= response->edges[high]) return 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(response->edges[middle] <= time ? &low : &high) = middle;
    }
    const double part = (time - response->edges[low]) / (response->edges[high] - response->edges[low]);
    return response->before[low] + part * (response->before[high] - response->before[low]);
}

static double level_of(const Response *response, size_t sample) {
    if (sample >= response->count) return 0;
    return (response->before[sample + 1] - response->before[sample]) /
           (response->edges[sample + 1] - response->edges[sample]);
}

/* Adds `factor` times the light up to a place, counted in bins. Within a bin that is the cubic through the
 * sums at the four nearest edges, since light spread evenly over each bin would blur the curve a second time.
 * The weights are kept as differences: each less the next. */
static void add_light_before(double place, double factor, size_t count, double *differences) {
    if (place <= 0) return;
    const size_t bin = (size_t)fmin(place, (double)(count - 1));
    const double x = fmin(1, place - (double)bin);
    const double before = x * (x - 1) * (x - 2) / 6, after = (x + 1) * x * (x - 1) / 6;
    const size_t bins[] = {bin - (bin > 0), bin, bin + (bin + 1 < count)};
    const double shares[] = {before, x - before - after, after};
    if (bin) differences[bin - 1] += factor;
    for (size_t i = 0; i < COUNT_OF(bins); i++) {
        differences[bins[i]] += factor * shares[i];
        if (bins[i]) differences[bins[i] - 1] -= factor * shares[i];
    }
}

/* By parts: each jump of the response takes the light that has arrived until then. */
static tetmc_status convolve(const Curve *curve, double time, Location at, double *weights,
                             tetmc_error *err) {
    const Response *response = curve->response;
    const double stop = curve->detector->time_stop, width = stop / (double)curve->bin_count;
    if (share_before(response, time - stop) > 0.01)
        return BAD_INPUT(
            err, at, "raise the detector's `time_stop`, or check the unit of the times",
            "the value at %g ns needs light that comes after the end of the detector's curve, %g ns", time,
            stop);
    for (size_t edge = 0; edge <= response->count; edge++) {
        const double jump = level_of(response, edge) - (edge ? level_of(response, edge - 1) : 0);
        add_light_before((time - response->edges[edge]) / width, jump * width, curve->bin_count, weights);
    }
    for (size_t bin = curve->bin_count - 1; bin > 0; bin--) weights[bin - 1] += weights[bin];
    return TETMC_OK;
}

static double centre(const Curve *curve, size_t bin) { return curve->kind->place(curve->detector, bin); }

/* By the cubic through the four nearest centres, as a straight line would lie above a steep decay. */
static tetmc_status interpolate(const Curve *curve, double place, Location at, double *weights,
                                tetmc_error *err) {
    const size_t count = curve->bin_count, last = count - 1, used = count < 4 ? count : 4;
    const double from = 1.5 * centre(curve, 0) - 0.5 * centre(curve, count > 1),
                 to = 1.5 * centre(curve, last) - 0.5 * centre(curve, last - (count > 1)), slack = 1e-9 * to;
    if (place < from - slack || place > to + slack) {
        const char *unit = quantity_unit_name(curve->kind->axis_quantity, 1);
        return BAD_INPUT(err, at, "extend the detector's curve, or check the unit in the heading",
                         "the %s %g %s is outside the curve of detector `%s`, %g to %g %s", curve->kind->axis,
                         place, unit, curve->detector->section.name, fabs(from) < slack ? 0 : from, to, unit);
    }
    size_t first = 0;
    while (first + used < count && centre(curve, first + 2) < place) first++;
    for (size_t bin = first; bin < first + used; bin++) {
        weights[bin] = 1;
        for (size_t other = first; other < first + used; other++)
            if (other != bin)
                weights[bin] *= (place - centre(curve, other)) / (centre(curve, bin) - centre(curve, other));
    }
    return TETMC_OK;
}

tetmc_status curve_weights(const Curve *curve, double place, Location at, double *weights, tetmc_error *err) {
    memset(weights, 0, curve->bin_count * sizeof *weights);
    return (curve->kind->is_timed && curve->response->count ? convolve : interpolate)(curve, place, at,
                                                                                      weights, err);
}
