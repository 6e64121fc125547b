#include "picture/figure.h"

#include "base/memory.h"
#include "picture/lettering.h"
#include "picture/palette.h"

#include <stdio.h>
#include <string.h>

enum { SHADES = 256, LABEL_SIZE = 512, MOST_LEGEND_ROWS = 30 };

/* Where a log scale has no light to show, and where there is no number. */
static const Colour unlit = {0, 0, 0}, undefined = {150, 150, 150};

typedef struct {
    const Figure *figure;
    Canvas canvas;
    int em; /* The height of a line of text, and the unit of the layout. */
    Box plot, key;
    Ticks axis_ticks[2], key_ticks;
    size_t legend_rows;
    Colour shades[SHADES];
} Page;

static int larger(int a, int b) { return a > b ? a : b; }

/* ---- The plot ---- */

static Colour shade_at(const Page *page, double fraction) {
    return page->shades[lround(fraction * (SHADES - 1))];
}

static Colour cell_colour(const Page *page, size_t cell) {
    const Figure *figure = page->figure;
    const Subject *subject = figure->subject;
    if (cell == NO_CELL) return WHITE;
    const bool outside = subject_is_outside(subject, cell);
    if (!subject->values)
        return outside ? WHITE : palette_category(subject_region_index(subject, subject->labels[cell]));
    const float value = subject->values[(size_t)figure->frame * subject->cell_count + cell];
    if (outside && value == 0.0f) return WHITE;
    if (isnan(value)) return undefined;
    return figure->scale.log && value == 0.0f ? unlit : shade_at(page, scale_fraction(&figure->scale, value));
}

#define NO_REGION INT64_MIN

static int64_t region_of(const Subject *subject, size_t cell) {
    return cell == NO_CELL || subject_is_outside(subject, cell) ? NO_REGION : subject->labels[cell];
}

/* Light on dark and dark on light; the body's own border is always dark, against the white page. */
static Colour outline_colour(const Subject *subject, Colour under, bool is_outer) {
    const bool bright = 0.3 * under.red + 0.6 * under.green + 0.1 * under.blue > 150.0;
    return bright || is_outer || !subject->values ? BLACK : WHITE;
}

static void draw_plot(Page *page) {
    const Figure *figure = page->figure;
    const Subject *subject = figure->subject;
    const Box plot = page->plot;
    const int line = (page->em + 16) / 24;
    for (int y = 0; y < plot.height; y++)
        for (int x = 0; x < plot.width; x++) {
            const size_t *cell = figure->cells + (size_t)y * (size_t)plot.width + (size_t)x;
            const Colour colour = cell_colour(page, *cell);
            canvas_blend(&page->canvas, plot.x + x, plot.y + y, colour, 1.0);
            if (!figure->outlines || !subject->labels) continue;
            const int64_t region = region_of(subject, *cell);
            const int64_t right = x + line < plot.width ? region_of(subject, cell[line]) : region;
            const int64_t below =
                y + line < plot.height ? region_of(subject, cell[line * plot.width]) : region;
            if (right == region && below == region) continue;
            const bool is_outer = region == NO_REGION || right == NO_REGION || below == NO_REGION;
            canvas_blend(&page->canvas, plot.x + x, plot.y + y, outline_colour(subject, colour, is_outer),
                         0.8);
        }
    canvas_frame(&page->canvas, plot);
}

/* ---- Axes and titles ---- */

static int widest(const Ticks *ticks, int em) {
    int width = 0;
    for (int i = 0; i < ticks->count; i++) width = larger(width, lettering_width(ticks->at[i].text, em));
    return width;
}

static void axis_title(const Page *page, int k, char title[LABEL_SIZE]) {
    char name[64];
    view_name_direction(page->figure->view->axis[k], name, sizeof name);
    if (page->figure->subject->is_image)
        snprintf(title, LABEL_SIZE, "%s", page->figure->subject->layout.axis_titles[k]);
    else
        snprintf(title, LABEL_SIZE, "%s (mm)", name);
}

static void draw_axes(Page *page) {
    Canvas *canvas = &page->canvas;
    const Box plot = page->plot;
    const int em = page->em, mark = em / 3, bottom = plot.y + plot.height;
    for (int i = 0; i < page->axis_ticks[0].count; i++) {
        const int x = plot.x + (int)lround(page->axis_ticks[0].at[i].fraction * (plot.width + 1)) - 1;
        canvas_fill(canvas, (Box){x, bottom, 1, mark}, BLACK);
        lettering_draw(canvas, x, bottom + em, ALIGN_CENTRE, em, page->axis_ticks[0].at[i].text);
    }
    for (int i = 0; i < page->axis_ticks[1].count; i++) {
        const int y = plot.y + (int)lround(page->axis_ticks[1].at[i].fraction * (plot.height + 1)) - 1;
        canvas_fill(canvas, (Box){plot.x - mark, y, mark, 1}, BLACK);
        lettering_draw(canvas, plot.x - 2 * mark, y, ALIGN_END, em, page->axis_ticks[1].at[i].text);
    }
    char title[LABEL_SIZE];
    axis_title(page, 0, title);
    lettering_draw(canvas, plot.x + plot.width / 2, bottom + 9 * em / 4, ALIGN_CENTRE, em, title);
    axis_title(page, 1, title);
    lettering_draw(canvas, em, plot.y + plot.height / 2, ALIGN_CENTRE_UPWARDS, em, title);
}

static void heading(const Figure *figure, char text[LABEL_SIZE]) {
    const Subject *subject = figure->subject;
    const View *view = figure->view;
    char normal[64], gate[128] = "";
    view_name_direction(view->normal, normal, sizeof normal);
    const double start = subject->frame_start + figure->frame * subject->frame_step;
    const bool brief = subject->frame_step < 1e6;
    if (subject->frame_count > 1 && subject->frame_step > 0.0 && brief)
        snprintf(gate, sizeof gate, ", gate %d: %.5g to %.5g ns", figure->frame + 1, start,
                 start + subject->frame_step);
    else if (subject->matrix_columns)
        snprintf(gate, sizeof gate, ", row %d, column %d of the matrix",
                 figure->frame / subject->matrix_columns + 1, figure->frame % subject->matrix_columns + 1);
    else if (subject->frame_count > 1)
        snprintf(gate, sizeof gate, ", frame %d", figure->frame + 1);
    if (subject->is_image) {
        snprintf(text, LABEL_SIZE, "%s%s", subject->heading, gate);
        return;
    }
    const bool at_zero = fabs(view->offset) < 1e-9 * (view->depth[1] - view->depth[0]);
    snprintf(text, LABEL_SIZE, "%s = %s%g mm%s%s%s%s", normal, view->offset < 0.0 && !at_zero ? "−" : "",
             at_zero ? 0.0 : fabs(view->offset), gate, *subject->quantity.smoothing ? ", smoothed by " : "",
             subject->quantity.smoothing, view->stretched ? ", not to scale" : "");
}

/* ---- The key ---- */

static void key_title(const MapQuantity *quantity, char title[LABEL_SIZE]) {
    const char *units = quantity->units, *power = strchr(units, '^');
    if (!*units || strcmp(units, "1") == 0 || strcmp(units, "unknown") == 0)
        snprintf(title, LABEL_SIZE, "%s", quantity->name);
    else if (power && (power[1] == '2' || power[1] == '3'))
        snprintf(title, LABEL_SIZE, "%s (%.*s%s%s)", quantity->name, (int)(power - units), units,
                 power[1] == '2' ? "²" : "³", power + 2);
    else
        snprintf(title, LABEL_SIZE, "%s (%s)", quantity->name, units);
}

static void draw_colour_bar(Page *page) {
    Canvas *canvas = &page->canvas;
    const int em = page->em, mark = em / 3;
    const Box bar = {page->key.x, page->key.y, em, page->key.height};
    for (int y = 0; y < bar.height; y++)
        canvas_fill(canvas, (Box){bar.x, bar.y + y, bar.width, 1},
                    shade_at(page, 1.0 - (y + 0.5) / bar.height));
    canvas_frame(canvas, bar);
    int taken[MAX_TICKS], count = 0;
    for (int i = 0; i < page->key_ticks.count; i++) {
        const int y = bar.y + bar.height - (int)lround(page->key_ticks.at[i].fraction * (bar.height + 1));
        bool crowded = false;
        for (int other = 0; other < count; other++) crowded |= abs(taken[other] - y) < em;
        if (crowded) continue;
        taken[count++] = y;
        canvas_fill(canvas, (Box){bar.x + em, y, mark, 1}, BLACK);
        lettering_draw(canvas, bar.x + em + 2 * mark, y, ALIGN_START, em, page->key_ticks.at[i].text);
    }
    char title[LABEL_SIZE];
    key_title(&page->figure->subject->quantity, title);
    lettering_draw(canvas, bar.x + page->key.width - em / 2, bar.y + bar.height / 2, ALIGN_CENTRE_UPWARDS, em,
                   title);
}

/* Returns whether the row is a region's, and not the count of those left out. */
static bool legend_entry(const Page *page, size_t row, char text[LABEL_SIZE]) {
    const Subject *subject = page->figure->subject;
    const bool is_region = row + 1 < page->legend_rows || page->legend_rows == subject->region_count;
    if (is_region)
        snprintf(text, LABEL_SIZE, "%d %s", subject->regions[row].label, subject->regions[row].name);
    else
        snprintf(text, LABEL_SIZE, "and %zu more", subject->region_count - row);
    return is_region;
}

static int legend_pitch(const Page *page) { return 4 * page->em / 3; }

static void draw_legend(Page *page) {
    const int em = page->em;
    for (size_t row = 0; row < page->legend_rows; row++) {
        const Box swatch = {page->key.x, page->key.y + (int)row * legend_pitch(page), em, em};
        char text[LABEL_SIZE];
        if (legend_entry(page, row, text)) {
            canvas_fill(&page->canvas, swatch, palette_category(row));
            canvas_frame(&page->canvas, swatch);
        }
        lettering_draw(&page->canvas, swatch.x + 3 * em / 2, swatch.y + em / 2, ALIGN_START, em, text);
    }
}

/* ---- The layout ---- */

static void measure_key(Page *page) {
    const Subject *subject = page->figure->subject;
    const int em = page->em;
    char text[LABEL_SIZE];
    if (subject->values) {
        key_title(&subject->quantity, text);
        page->key.height = larger(page->plot.height, larger(10 * em, lettering_width(text, em)));
        page->key_ticks = scale_ticks(&page->figure->scale, page->key.height >= 20 * em ? 12 : 6);
        page->key.width = 3 * em + widest(&page->key_ticks, em);
        return;
    }
    page->legend_rows = subject->region_count < MOST_LEGEND_ROWS ? subject->region_count : MOST_LEGEND_ROWS;
    page->key.height = (int)page->legend_rows * legend_pitch(page);
    for (size_t row = 0; row < page->legend_rows; row++) {
        legend_entry(page, row, text);
        page->key.width = larger(page->key.width, 3 * em / 2 + lettering_width(text, em));
    }
}

static void lay_out(Page *page) {
    const View *view = page->figure->view;
    const int em = page->em = larger(13, larger(view->pixels[0], view->pixels[1]) / 40);
    for (int k = 0; k < 2; k++) {
        const Scale axis = {.low = view->from[k], .high = view->to[k]};
        page->axis_ticks[k] = scale_ticks(&axis, 10);
        const int room = k ? 3 * em / 2 : widest(&page->axis_ticks[0], em) + em;
        if (view->pixels[k] < 10 * room)
            page->axis_ticks[k] = scale_ticks(&axis, larger(1, view->pixels[k] / room));
    }
    /* An oblique axis has a long title, which may overhang a small plot. */
    char titles[2][LABEL_SIZE];
    int overhang[2];
    for (int k = 0; k < 2; k++) {
        axis_title(page, k, titles[k]);
        overhang[k] = (lettering_width(titles[k], em) - view->pixels[k]) / 2;
    }
    page->plot = (Box){larger(5 * em / 2 + widest(&page->axis_ticks[1], em), overhang[0]),
                       larger(5 * em / 2, overhang[1]), view->pixels[0], view->pixels[1]};
    page->key = (Box){page->plot.x + page->plot.width + 3 * em / 2, page->plot.y, 0, 0};
    measure_key(page);
}

tetmc_status figure_write(const Figure *figure, const char *path, tetmc_error *err) {
    Page page = {.figure = figure};
    const bool diverging = figure->scale.positive && figure->scale.negative &&
                           (figure->scale.log || figure->scale.low == -figure->scale.high);
    for (int i = 0; i < SHADES; i++)
        page.shades[i] = (diverging ? palette_diverging : palette_sequential)(i / (SHADES - 1.0));
    lay_out(&page);
    char title[LABEL_SIZE];
    heading(figure, title);
    const int em = page.em;
    const int width = larger(page.key.x + page.key.width, page.plot.x + lettering_width(title, em)) + em / 2;
    const int height =
        page.plot.y + larger(page.plot.height + larger(13 * em / 4, page.plot.y), page.key.height + em);
    TRY(canvas_create(&page.canvas, width, height, err));

    draw_plot(&page);
    draw_axes(&page);
    (figure->subject->values ? draw_colour_bar : draw_legend)(&page);
    lettering_draw(&page.canvas, page.plot.x, page.plot.y - 5 * em / 4, ALIGN_START, em, title);
    const tetmc_status status = canvas_write_png(&page.canvas, path, err);
    free(page.canvas.pixels);
    return status;
}
