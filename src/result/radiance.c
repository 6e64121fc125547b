#include "result/radiance.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "result/summary.h"

#include <string.h>

/* ---- The pixels ---- */

static void put_vector(ArraySet *set, const char *group, const char *name, Vector value) {
    arrays_put_attribute(set, group, name, TETMC_FLOAT64, h5_list(3), value.axis);
}

/* The projected solid angle of a disk from a point at this depth and so far off its axis. It is π times the
 * usual view factor, arranged so that a small disk loses no digits. */
static double disk_from(double radius, double depth, double off_axis) {
    const double excess = depth * depth + off_axis * off_axis - radius * radius, product = 2 * radius * depth;
    const double root = hypot(excess, product);
    return TETMC_PI / 2 * (excess > 0 ? product * product / (root + excess) : root - excess) / root;
}

/* Of the rays that pass both the aperture and a pixel of the plane of focus, in mm² sr. Gauss's rule of two
 * points, on parts that are small against the distance. */
static double lens_etendue(const DetectorSettings *given, double focus, int64_t column, int64_t row) {
    const double width = given->size.x / (double)given->pixels.x,
                 height = given->size.y / (double)given->pixels.y;
    const double left = (double)column * width - given->size.x / 2,
                 top = (double)row * height - given->size.y / 2;
    const double budget = fmax(1, 4096 / sqrt((double)(given->pixels.x * given->pixels.y)));
    const int parts = (int)fmin(ceil(10 * fmax(width, height) / focus), fmin(budget, 512));
    double sum = 0;
    for (int i = 0; i < 2 * parts; i++)
        for (int k = 0; k < 2 * parts; k++) {
            const double shift = 0.5 / sqrt(3) - 0.25;
            const double x = left + width * (0.5 * i + 0.25 + (i % 2 ? shift : -shift)) / parts;
            const double y = top + height * (0.5 * k + 0.25 + (k % 2 ? shift : -shift)) / parts;
            sum += disk_from(given->aperture / 2, focus, hypot(x, y));
        }
    return sum * width * height / (4.0 * parts * parts);
}

static void add_etendues(const DetectorSettings *given, const DetectorPlace *place, const char *group,
                         ArraySet *set) {
    const int64_t columns = given->pixels.x, rows = given->pixels.y;
    const double sine = fmin(1, given->na / place->outer_n);
    const double even = TETMC_PI * sine * sine * given->size.x * given->size.y / (double)(columns * rows);
    float *etendues = arrays_add(set, array_path("%s/etendue", group).text, TETMC_FLOAT32,
                                 h5_table((size_t)rows, (size_t)columns), "mm^2 sr");
    for (int64_t i = 0; etendues && i < rows * columns; i++)
        etendues[i] =
            (float)(place->focus ? lens_etendue(given, place->focus, i % columns, i / columns) : even);
}

void camera_add_setting(const DetectorSettings *given, const DetectorPlace *place, ArraySet *set) {
    const ArrayPath group = array_path("/detectors/%s", given->section.name);
    const double columns = (double)given->pixels.x, rows = (double)given->pixels.y;
    const Vector column_step = vector_scale(place->across, given->size.x / columns);
    const Vector row_step = vector_scale(place->up, -given->size.y / rows);
    const Vector to_middle =
        vector_add(vector_scale(column_step, (columns - 1) / 2), vector_scale(row_step, (rows - 1) / 2));
    const Vector middle = vector_step(place->position, place->direction, place->focus);
    put_vector(set, group.text, "origin", vector_sub(middle, to_middle));
    put_vector(set, group.text, "column_step", column_step);
    put_vector(set, group.text, "row_step", row_step);
    if (given->type == DETECTOR_LENS)
        arrays_put_attribute(set, group.text, "focus", TETMC_FLOAT64, h5_list(1), &place->focus);
    if (given->type == DETECTOR_LENS || section_has(&given->section, "na"))
        add_etendues(given, place, group.text, set);
}

/* ---- Radiance ---- */

/* `suffix` is empty, or as in "image.emission". */
static void add_radiance(const DetectorSettings *given, const char *group, const char *suffix,
                         ArraySet *set) {
    const ArrayPath image = array_path("%s/image%s", group, suffix),
                    radiance = array_path("%s/radiance%s", group, suffix);
    const H5Shape shape = h5_table((size_t)given->pixels.y, (size_t)given->pixels.x);
    const size_t count = h5_element_count(shape);
    const float *etendues = arrays_data(set, array_path("%s/etendue", group).text, TETMC_FLOAT32, count);
    const float *powers = arrays_data(set, image.text, TETMC_FLOAT32, count);
    const float *errors = arrays_data(set, errors_path(image.text).text, TETMC_FLOAT32, count);
    float *values = arrays_add(set, radiance.text, TETMC_FLOAT32, shape, "W/(mm^2 sr)");
    if (!etendues || !powers || !errors || !values) return;
    for (size_t i = 0; i < count; i++) values[i] = powers[i] == 0 ? 0 : powers[i] / etendues[i];
    arrays_put(set, errors_path(radiance.text).text, TETMC_FLOAT32, shape, errors, "1");
    if (given->estimate == ESTIMATE_EXACT) return;
    const char *const marked[] = {group, image.text, radiance.text};
    for (size_t i = 0; i < COUNT_OF(marked); i++) arrays_put_note(set, marked[i], "estimate", "diffuse");
}

void radiance_add(const Settings *settings, ArraySet *set) {
    const size_t count = set->count, stem = strlen("image");
    for (const DetectorSettings *given = settings->detectors;
         given < settings->detectors + settings->detector_count; given++) {
        const ArrayPath group = array_path("/detectors/%s", given->section.name);
        if (!arrays_find(set, array_path("%s/etendue", group.text).text)) continue;
        for (size_t i = 0; i < count; i++) {
            const char *name = array_name_in(set->arrays[i], group.text);
            if (name && strncmp(name, "image", stem) == 0 && (!name[stem] || name[stem] == '.') &&
                arrays_find(set, errors_path(set->arrays[i]->path).text))
                add_radiance(given, group.text, name + stem, set);
        }
    }
}

/* ---- The check of an estimate ---- */

/* Less than this share is within what the docs give for diffuse light. */
#define NOTABLE_BIAS 0.05

/* Up to this relative error, a count's own error is good enough to judge by. */
#define USEFUL_ERROR 0.2

static void list_contradicted(json_t *detectors, const char *light, NameList *list) {
    const char *name = NULL;
    json_t *detector = NULL;
    json_object_foreach(detectors, name, detector) {
        const Estimate power = estimate_of_json(json_object_get(detector, "power")),
                       exact = estimate_of_json(json_object_get(detector, "exact_power"));
        if (!(exact.value > 0 && exact.error <= USEFUL_ERROR * exact.value)) continue;
        /* A count that is low by chance has an error that is low too. */
        const double noise = hypot(power.error, exact.error * sqrt(fmax(1, power.value / exact.value)));
        if (fabs(power.value - exact.value) > fmax(4 * noise, NOTABLE_BIAS * exact.value))
            name_list_add(list, "`%s`%s, by %+.0f%%", name, light, 100 * (power.value / exact.value - 1));
    }
}

void radiance_review(const tetmc_summary *summary, const tetmc_log *log) {
    NameList contradicted = {0};
    list_contradicted(json_object_get(summary->tree, "detectors"), "", &contradicted);
    list_contradicted(json_object_get(json_object_get(summary->tree, "emission"), "detectors"),
                      " in emission", &contradicted);
    if (contradicted.count)
        log_warn(
            log,
            "`estimate = diffuse` differs from the light that entered the aperture at %s, so that light is "
            "not diffuse; lower `estimate_angle`, or remove `estimate`",
            name_list_text(&contradicted, "detector").text);
}
