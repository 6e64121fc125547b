#include "cli/channel_table.h"

#include "cli/summary_view.h"

#include <stdio.h>
#include <string.h>

/* The summary and the file have those that are left out. */
enum { MOST_PATHS = 6, MOST_PHASES = 2, MOST_COLUMNS = 5 + MOST_PATHS + MOST_PHASES };

typedef struct {
    Text cells[MOST_COLUMNS];
    int count;
} Line;

#define ADD_CELL(line, ...) snprintf((line).cells[(line).count++].text, sizeof(Text), __VA_ARGS__)

/* With a null `name`, the headings. */
static Line line_of(const json_t *regions, const char *name, const json_t *channel) {
    Line line = {.count = 0};
    const json_t *frequencies = json_object_get(channel, "frequencies");
    const json_t *emission = json_object_get(channel, "emission"),
                 *emitted = json_object_get(emission, "power");
    const bool is_doubtful =
        (number_of(channel, "photons") > 0 && json_is_false(json_object_get(channel, "reliable"))) ||
        (number_of(emitted, "error") > 0 && json_is_false(json_object_get(emission, "reliable")));
    ADD_CELL(line, "%s%s", name ? name : "Channel", name && is_doubtful ? " ?" : "");
    name ? ADD_CELL(line, "%.1f", number_of(channel, "separation")) : ADD_CELL(line, "mm");
    ADD_CELL(line, "%s", name ? estimate_text(json_object_get(channel, "power")).text : "power, W");
    if (emitted) ADD_CELL(line, "%s", name ? estimate_text(emitted).text : "emitted, W");
    ADD_CELL(line, "%s", name ? estimate_text(json_object_get(channel, "mean_time")).text : "mean time, ns");
    for (size_t i = 0; i < json_array_size(frequencies) && i < MOST_PHASES; i++) {
        const json_t *wave = json_array_get(frequencies, i);
        name ? ADD_CELL(line, "%s", estimate_text(json_object_get(wave, "phase")).text)
             : ADD_CELL(line, "° at %.6g MHz", 1e3 * number_of(wave, "frequency"));
    }
    const char *label = NULL;
    json_t *path = NULL;
    int paths = 0;
    json_object_foreach(json_object_get(channel, "mean_path"), label, path) {
        if (paths++ == MOST_PATHS) break;
        name ? ADD_CELL(line, "%s", estimate_text(path).text)
             : ADD_CELL(line, "mm in %.40s", text_of(json_object_get(regions, label), "name"));
    }
    return line;
}

/* Or, without `prints`, widens the columns to fit. */
static void put_line(const Line *line, int *widths, bool prints) {
    for (int i = 0; i < line->count; i++) {
        int length = 2;
        for (const char *c = line->cells[i].text; *c; c++) length += ((unsigned char)*c & 0xC0) != 0x80;
        if (length > widths[i]) widths[i] = length;
        if (prints && i + 1 < line->count) print_padded(line->cells[i].text, widths[i]);
        if (prints && i + 1 == line->count) puts(line->cells[i].text);
    }
}

void channel_table_print(const json_t *summary) {
    json_t *channels = json_object_get(summary, "channels"), *channel = NULL;
    const json_t *regions = json_object_get(summary, "regions"), *matrix = json_object_get(summary, "matrix");
    const Line headings = line_of(regions, NULL, json_object_iter_value(json_object_iter(channels)));
    const char *name = NULL;
    int widths[MOST_COLUMNS] = {0};
    bool any_doubtful = false;
    putchar('\n');
    for (int prints = 0; prints < 2; prints++) {
        put_line(&headings, widths, prints);
        json_object_foreach(channels, name, channel) {
            const Line line = line_of(regions, name, channel);
            any_doubtful |= strcmp(line.cells[0].text, name) != 0;
            put_line(&line, widths, prints);
        }
    }
    if (any_doubtful) puts("? too few photons for a reliable error");
    if (json_object_size(regions) > MOST_PATHS) puts("--json has the paths in the other regions.");
    if (matrix)
        printf(
            "\nSensitivity matrix of %.0f by %.0f, on the %s, with %.0f entries; approximate, by the %s.\n",
            number_of(matrix, "rows"), number_of(matrix, "columns"), text_of(matrix, "basis"),
            number_of(matrix, "entries"), text_of(matrix, "approximation"));
}
