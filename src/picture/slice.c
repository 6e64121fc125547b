/* A series of pictures, over planes and gates, that share one view and one colour scale. */
#include "picture/slice.h"

#include "base/guest.h"
#include "base/memory.h"
#include "formats/volume.h"
#include "picture/figure.h"
#include "picture/image_view.h"

#include <stdio.h>
#include <string.h>

enum { MOST_PICTURES = 10000 };

typedef struct {
    const char *input, *output;
    const tetmc_slice_options *options;
    Subject subject;
    View view;
    size_t *cells;
    int plane_count, first_frame, frame_count;
} Series;

static tetmc_status check_size(const tetmc_slice_options *options, tetmc_error *err) {
    if (options->size && (options->size < LEAST_VIEW_SIZE || options->size > MOST_VIEW_SIZE))
        return BAD_INPUT(err, NOWHERE, "choose a size in that range", "a size of %d pixels is outside %d..%d",
                         options->size, LEAST_VIEW_SIZE, MOST_VIEW_SIZE);
    return TETMC_OK;
}

static tetmc_status check_options(const tetmc_slice_options *options, const char *output, tetmc_error *err) {
    if (!volume_name_ends_in(output, ".png"))
        return BAD_INPUT(err, IN_FILE(output), "end the name in .png", "the output is a PNG file");
    TRY(check_size(options, err));
    if (options->stack && options->through)
        return BAD_INPUT(err, NOWHERE, "give the plane's direction alone",
                         "a stack spans the data, so it passes through no chosen point");
    if (options->gate && options->every_gate)
        return BAD_INPUT(err, NOWHERE, "choose one of them", "both one gate and every gate are asked for");
    return staged_file_probe(output, err);
}

static tetmc_status count_pictures(Series *series, tetmc_error *err) {
    const tetmc_slice_options *options = series->options;
    const int gates = series->subject.frame_count;
    const char *name = series->subject.quantity.name;
    const Location at = IN_FILE(series->input);
    if (gates > 1 && !options->gate && !options->every_gate)
        return BAD_INPUT(err, at, "add --gate N for one of them, or --gates for all", "'%s' has %d gates",
                         name, gates);
    if (gates == 1 && (options->gate || options->every_gate))
        return BAD_INPUT(err, at, "leave out --gate and --gates", "'%s' has no gates", name);
    if (options->gate < 0 || options->gate > gates)
        return BAD_INPUT(err, at, "choose one in that range", "gate %d is outside 1..%d", options->gate,
                         gates);
    series->first_frame = options->gate ? options->gate - 1 : 0;
    series->frame_count = options->every_gate ? gates : 1;
    series->plane_count = options->stack ? options->stack : 1;
    const double pictures = (double)series->plane_count * series->frame_count;
    if (pictures >= 1 && pictures <= MOST_PICTURES) return TETMC_OK;
    return BAD_INPUT(err, at, "draw fewer planes or gates", "a series of %.0f pictures is outside 1..%d",
                     pictures, MOST_PICTURES);
}

static void cut_plane(Series *series, int plane) {
    View *view = &series->view;
    if (series->options->stack)
        view->offset =
            view->depth[0] + (plane + 0.5) / series->plane_count * (view->depth[1] - view->depth[0]);
    (series->subject.is_image ? image_cut : cut_subject)(&series->subject, view, series->cells);
}

/* Finds the values that the whole series shows. Returns whether it shows anything. */
static bool survey(Series *series, ValueRange *range) {
    const Subject *subject = &series->subject;
    const size_t pixel_count = (size_t)series->view.pixels[0] * (size_t)series->view.pixels[1];
    bool seen = false;
    for (int plane = 0; plane < series->plane_count; plane++) {
        cut_plane(series, plane);
        for (size_t i = 0; i < pixel_count; i++) {
            const size_t cell = series->cells[i];
            if (cell == NO_CELL || (i && cell == series->cells[i - 1])) continue;
            seen = true;
            for (int k = 0; subject->values && k < series->frame_count; k++)
                value_range_add(
                    range, subject->values[(size_t)(series->first_frame + k) * subject->cell_count + cell]);
        }
    }
    return seen;
}

static tetmc_status choose_scale(Series *series, const tetmc_log *log, Scale *scale, tetmc_error *err) {
    const tetmc_slice_options *options = series->options;
    ValueRange range = NO_VALUES;
    if (!survey(series, &range))
        return BAD_INPUT(err, IN_FILE(series->input), "move the plane or widen the view",
                         "the plane misses the data");
    if (series->subject.values && !isfinite(range.least_magnitude))
        log_warn(log, "'%s' is 0 or undefined all over the plane", series->subject.quantity.name);
    *scale =
        scale_fitted(&range, options->scale ? options->scale == TETMC_SCALE_LOG : series->subject.is_tally);
    if (series->subject.is_image && !scale->log) *scale = scale_from_zero(&range);
    if (!options->range) return TETMC_OK;

    scale->low = options->range[0];
    scale->high = options->range[1];
    if (!(scale->high - scale->low > 1e-60 && scale->low > -1e60 && scale->high < 1e60))
        return BAD_INPUT(err, NOWHERE, "give the lower end, then a higher one",
                         "a range from %g to %g cannot be drawn", scale->low, scale->high);
    if (scale->log && scale->low < 1e-60)
        return BAD_INPUT(err, NOWHERE, "give positive magnitudes, or add --scale linear",
                         "a log scale cannot reach %g", scale->low);
    return TETMC_OK;
}

/* Numbers have one width, so that the names sort. */
static void serial_text(const char *prefix, int number, int last, char text[32]) {
    const int width = snprintf(NULL, 0, "%d", last);
    snprintf(text, 32, "%s%0*d", prefix, width < 10 ? width : 10, number);
}

static tetmc_status write_picture(const Series *series, const Figure *figure, int plane, tetmc_error *err) {
    const tetmc_slice_options *options = series->options;
    char path[PATH_MAX + 64], plane_text[32] = "", gate_text[32] = "";
    if (options->stack) serial_text("-", plane + 1, series->plane_count, plane_text);
    if (options->every_gate) serial_text("-gate", figure->frame + 1, series->frame_count, gate_text);
    const int stem = (int)(strlen(series->output) - strlen(".png"));
    snprintf(path, sizeof path, "%.*s%s%s%s", stem, series->output, plane_text, gate_text,
             series->output + stem);
    TRY(figure_write(figure, path, err));
    HOST_SCOPE();
    if (options->written) options->written(options->user, path);
    return TETMC_OK;
}

static tetmc_status draw_series(Series *series, const tetmc_log *log, tetmc_error *err) {
    const tetmc_slice_options *options = series->options;
    TRY(subject_read(series->input, options, log, &series->subject, err));
    TRY(count_pictures(series, err));
    TRY((series->subject.is_image ? image_view_choose : view_choose)(series->input, &series->subject, options,
                                                                     &series->view, err));
    const size_t pixel_count = (size_t)series->view.pixels[0] * (size_t)series->view.pixels[1];
    TRY(memory_require(2.0 * (double)(pixel_count * sizeof(size_t)), NOWHERE, "the picture",
                       "make it smaller", err));
    TRY(ALLOCATE(series->cells, pixel_count, err));

    Figure figure = {&series->subject, &series->view, series->cells, .outlines = !options->no_outlines};
    TRY(choose_scale(series, log, &figure.scale, err));
    for (int plane = 0; plane < series->plane_count; plane++) {
        if (series->plane_count > 1) cut_plane(series, plane);
        for (int k = 0; k < series->frame_count; k++) {
            figure.frame = series->first_frame + k;
            TRY(write_picture(series, &figure, plane, err));
        }
    }
    return TETMC_OK;
}

tetmc_status slice_draw(const char *input, const tetmc_slice_options *options, const char *output,
                        const tetmc_log *log, tetmc_error *err) {
    TRY(check_options(options, output, err));
    Series series = {.input = input, .output = output, .options = options};
    const tetmc_status status = draw_series(&series, log, err);
    subject_free(&series.subject);
    free(series.cells);
    return status;
}

static tetmc_status cut_for_host(const Subject *subject, const tetmc_slice_options *options, tetmc_cut **made,
                                 tetmc_error *err) {
    _Static_assert(sizeof(size_t) == sizeof(int64_t), "NO_CELL must read as -1");
    View view;
    TRY(check_size(options, err));
    TRY(view_choose(NULL, subject, options, &view, err));
    tetmc_cut *cut = *made =
        memory_zeroed(1, sizeof *cut + (size_t)view.pixels[0] * (size_t)view.pixels[1] * sizeof(size_t));
    if (!cut) return OUT_OF_MEMORY(err);
    *cut = (tetmc_cut){.rows = view.pixels[1],
                       .columns = view.pixels[0],
                       .cells = (int64_t *)(cut + 1),
                       .left = view.from[0],
                       .right = view.to[0],
                       .bottom = view.to[1],
                       .top = view.from[1],
                       .offset = view.offset,
                       .stretched = view.stretched};
    for (int k = 0; k < 3; k++) {
        const Vector axis = k < 2 ? view.axis[k] : view.normal;
        memcpy(cut->axes[k], axis.axis, sizeof cut->axes[k]);
        view_name_direction(axis, cut->axis_names[k], sizeof cut->axis_names[k]);
    }
    cut_subject(subject, &view, (size_t *)(cut + 1));
    return TETMC_OK;
}

tetmc_status slice_cut(const tetmc_result *result, const tetmc_mesh *mesh, const tetmc_slice_options *options,
                       tetmc_cut **cut, tetmc_error *err) {
    Subject subject;
    tetmc_status status = result ? subject_of_result(result, options->grid, &subject, err)
                                 : subject_of_mesh(mesh, &subject, err);
    if (status == TETMC_OK) status = cut_for_host(&subject, options, cut, err);
    subject_free(&subject);
    return status;
}
