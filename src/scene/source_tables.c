#include "scene/source_tables.h"

#include "base/memory.h"
#include "formats/grey_image.h"
#include "scene/profile_table.h"
#include "scene/tet_values.h"
#include "transport/periods.h"

static tetmc_status add_words(Scene *scene, size_t count, Location at, uint32_t **words, tetmc_error *err) {
    const size_t start = scene->lengths.thresholds;
    if (start + count > UINT32_MAX)
        return BAD_INPUT(err, at, "use fewer or smaller images",
                         "the sources have over 2^32 pixels and tets in all");
    uint32_t *all = (uint32_t *)scene->view.thresholds;
    TRY(RESIZE(all, start + count, err));
    scene->view.thresholds = all;
    scene->lengths.thresholds += count;
    *words = all + start;
    return TETMC_OK;
}

tetmc_status scene_add_thresholds(Scene *scene, Weight weight, const void *user, uint32_t count, Location at,
                                  uint32_t *start, tetmc_error *err) {
    double total = 0, sum = 0;
    uint32_t *thresholds = NULL;
    for (uint32_t i = 0; i < count; i++) total += weight(user, i);
    if (!(total > 0)) return BAD_INPUT(err, at, "give it some bright part", "the source is dark everywhere");
    if (isinf(total))
        return BAD_INPUT(err, at, "scale them down", "the source's values are too large to add");
    *start = (uint32_t)scene->lengths.thresholds;
    TRY(add_words(scene, count, at, &thresholds, err));
    for (uint32_t i = 0; thresholds && i < count; i++) {
        sum += weight(user, i);
        thresholds[i] = (uint32_t)fmin(round(sum / total * 0x1p32), UINT32_MAX);
    }
    return TETMC_OK;
}

static ArrayPath input_path(const SourceSettings *given, const char *key) {
    return array_path("/inputs/source.%s.%s", given->section.name, key);
}

/* ---- Places: triangles, tets and pixels ---- */

static tetmc_status add_items(Scene *scene, Weight weight, const void *user, uint32_t count, Location at,
                              Source *source, tetmc_error *err) {
    source->table_size = count;
    return scene_add_thresholds(scene, weight, user, count, at, &source->table_start, err);
}

static double outer_triangle_area(const void *user, uint32_t i) {
    const Scene *scene = user;
    return is_seam(&scene->view, (int32_t)i) ? 0 : geometry_triangle_area(scene->geometry, i);
}

typedef struct {
    const Geometry *geometry;
    int region;              /* -1 for all. */
    const double *densities; /* In the mesh's order; null for an even glow. */
} Glow;

static Glow glow_of(const Scene *scene, const SourceSettings *given) {
    const Array *densities = arrays_find(&scene->inputs, input_path(given, "density").text);
    return (Glow){scene->geometry, given->region ? settings_find_region(scene->settings, given->region) : -1,
                  densities ? densities->data : NULL};
}

static double tet_glow(const void *user, uint32_t i) {
    const Glow *glow = user;
    const double density = glow->densities ? glow->densities[glow->geometry->input_tets[i]] : 1;
    const bool glows = (glow->region < 0 || glow->geometry->view.regions[i] == glow->region) && density > 0;
    return glows ? density * geometry_tet_volume(glow->geometry, i) : 0;
}

double source_density_integral(const Scene *scene, const SourceSettings *given) {
    const Glow glow = glow_of(scene, given);
    double sum = glow.densities ? 0 : NAN;
    for (uint32_t i = 0; glow.densities && i < scene->view.mesh.tet_count; i++) sum += tet_glow(&glow, i);
    return sum;
}

static tetmc_status add_glow(Scene *scene, const SourceSettings *given, const tetmc_log *log, Source *source,
                             tetmc_error *err) {
    const Mesh *mesh = scene->geometry->mesh;
    if (given->density) {
        double *values = arrays_add(&scene->inputs, input_path(given, "density").text, TETMC_FLOAT64,
                                    h5_table((size_t)mesh->tet_count, 1), "1");
        TRY(arrays_status(&scene->inputs, err));
        const TetValueSource file = {&given->section, "density", given->density,
                                     given->density_array ? given->density_array : "absorbed", ANY_SCALE};
        TRY(tet_values_read(mesh, file, log, values, err));
    }
    const Glow glow = glow_of(scene, given);
    return add_items(scene, tet_glow, &glow, scene->view.mesh.tet_count,
                     section_place(&given->section, "density"), source, err);
}

static tetmc_status image_of_numbers(NumberTable given, Location at, GreyImage *image, tetmc_error *err) {
    const size_t count = given.rows * given.columns;
    double peak = 0;
    if (given.rows > GREY_IMAGE_MAX_SIDE || given.columns > GREY_IMAGE_MAX_SIDE)
        return BAD_INPUT(err, at, "use a smaller one", "the pattern has over %d pixels a side",
                         GREY_IMAGE_MAX_SIDE);
    for (size_t i = 0; i < count; i++) {
        if (!(given.values[i] >= 0 && isfinite(given.values[i])))
            return BAD_INPUT(err, at, "give finite intensities of 0 or more",
                             "row %zu of the pattern has the level %g", i / given.columns + 1,
                             given.values[i]);
        peak = fmax(peak, given.values[i]);
    }
    *image = (GreyImage){.width = (int)given.columns, .height = (int)given.rows};
    TRY(ALLOCATE(image->levels, count, err));
    /* A power of two brings any levels into a float's range, and leaves a picture's own as they are. */
    const int exponent = peak > 0 ? ilogb(peak) : 0;
    for (size_t i = 0; i < count; i++) image->levels[i] = (float)ldexp(given.values[i], -exponent);
    return TETMC_OK;
}

static double pixel_level(const void *levels, uint32_t i) { return ((const float *)levels)[i]; }

static tetmc_status add_image(Scene *scene, const SourceSettings *given, Source *source, tetmc_error *err) {
    GreyImage image;
    NumberTable numbers;
    TRY(section_table(&given->section, "image", &numbers, err));
    const Location at = numbers.values ? section_place(&given->section, "image") : IN_FILE(given->image);
    TRY(numbers.values ? image_of_numbers(numbers, at, &image, err)
                       : grey_image_read(given->image, &image, err));
    arrays_put(&scene->inputs, input_path(given, "image").text, TETMC_FLOAT32,
               h5_table((size_t)image.height, (size_t)image.width), image.levels, "1");
    source->columns = (uint32_t)image.width;
    const tetmc_status status = add_items(scene, pixel_level, image.levels,
                                          source->columns * (uint32_t)image.height, at, source, err);
    free(image.levels);
    return status;
}

/* ---- Profiles ---- */

static double piece_area(const void *user, uint32_t i) {
    const ProfileRow *row = (const ProfileRow *)user + i;
    return (row[1].place - row->place) * (row[1].intensity + row->intensity);
}

static tetmc_status add_pieces(Scene *scene, const ProfileTable *table, Location at, Profile *profile,
                               tetmc_error *err) {
    const ProfileRow *rows = table->rows;
    uint32_t *words = NULL;
    profile->pieces = (uint32_t)table->count - 1;
    TRY(scene_add_thresholds(scene, piece_area, rows, profile->pieces, at, &profile->start, err));
    TRY(add_words(scene, 2 * table->count - 1, at, &words, err));
    for (size_t i = 0; words && i < table->count; i++) {
        *words++ = float_to_bits((float)rows[i].place);
        if (i == profile->pieces) break;
        const double sum = rows[i].intensity + rows[i + 1].intensity;
        *words++ = float_to_bits(sum > 0 ? (float)(rows[i].intensity / sum) : 0.5f);
    }
    return TETMC_OK;
}

/* `at` is left at the file, if there is one. */
static tetmc_status read_profile(Scene *scene, const SourceSettings *given, const char *key, const char *path,
                                 ProfileTable *table, Location *at, tetmc_error *err) {
    NumberTable numbers;
    TRY(section_table(&given->section, key, &numbers, err));
    *at = numbers.values ? section_place(&given->section, key) : IN_FILE(path);
    TRY(numbers.values ? profile_table_of_numbers(numbers, *at, table, err)
                       : profile_table_read(path, table, err));
    arrays_put(&scene->inputs, input_path(given, key).text, TETMC_FLOAT64, h5_table(table->count, 2),
               table->rows, "1");
    return TETMC_OK;
}

static double brightest_place(const ProfileTable *table) {
    const ProfileRow *peak = table->rows;
    for (const ProfileRow *row = peak; row < table->rows + table->count; row++)
        if (row->intensity > peak->intensity) peak = row;
    return peak->place;
}

/* A first row that is not numbers passes for a heading, which would leave a hole in the beam. Some
 * goniometers count from the side, so that the axis is at 90 degrees. */
static void warn_of_angles(const SourceSettings *given, const ProfileTable *table, const tetmc_log *log) {
    const ProfileRow first = table->rows[0], last = table->rows[table->count - 1];
    const bool is_beam = given->type != SOURCE_LINE && given->type != SOURCE_CYLINDER;
    if (fmax(-first.place, last.place) < 3.2)
        log_warn(log,
                 "`profile` of source `%s` ends at %g degrees; check that its first column is the angle, and "
                 "not in radians",
                 given->section.name, last.place);
    else if (is_beam && first.place >= 0 && last.place > 90 && fabs(brightest_place(table) - 90) <= 10)
        log_warn(log,
                 "`profile` of source `%s` is brightest at %g degrees, so it shines sideways; if the table's "
                 "axis is at 90 degrees, subtract that from its angles",
                 given->section.name, brightest_place(table));
    else if (is_beam && first.place > 0 && first.intensity > 0)
        log_warn(log,
                 "`profile` of source `%s` starts at %g degrees, so it is dark nearer to its axis; if that "
                 "is meant, start it with an intensity of 0",
                 given->section.name, first.place);
}

static tetmc_status add_angles(Scene *scene, const SourceSettings *given, const tetmc_log *log,
                               ProfileTable *table, Source *source, tetmc_error *err) {
    Location at;
    TRY(read_profile(scene, given, "profile", given->profile, table, &at, err));
    warn_of_angles(given, table, log);
    TRY(profile_table_fold_angles(table, at, err));
    for (uint32_t i = 0; given->type == SOURCE_FIBER && i + 1 < table->count; i++)
        if (table->rows[i + 1].place > 1 + 1e-12 && piece_area(table->rows, i) > 0)
            return BAD_INPUT(err, at, "end the table at 90 degrees, or use type `led`",
                             "the profile sends light backwards from the tip of fiber %s",
                             given->section.name);
    return add_pieces(scene, table, at, &source->angles, err);
}

/* Whether a table's span is the length in a usual unit, or the whole as a share. */
static bool spans(double span, double length) {
    const double usual[] = {1, 100, length * 1e-3, length * 0.1, length, length * 1e3};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (fabs(span / usual[i] - 1) < 0.01) return true;
    return false;
}

static tetmc_status add_distances(Scene *scene, const SourceSettings *given, const tetmc_log *log,
                                  ProfileTable *table, Source *source, tetmc_error *err) {
    Location at;
    TRY(read_profile(scene, given, "axial_profile", given->axial_profile, table, &at, err));
    const double first = table->rows[0].place, span = table->rows[table->count - 1].place - first;
    if (!spans(span, source_length(given)))
        log_warn(log, "`axial_profile` of source `%s` runs from %g to %g, and is stretched over its %g mm",
                 given->section.name, first, first + span, source_length(given));
    for (size_t i = 0; i < table->count; i++) table->rows[i].place = (table->rows[i].place - first) / span;
    return add_pieces(scene, table, at, &source->distances, err);
}

tetmc_status source_add_tables(Scene *scene, const SourceSettings *given, const tetmc_log *log,
                               Source *source, tetmc_error *err) {
    if (source->shape == SHAPE_SURFACE)
        return add_items(scene, outer_triangle_area, scene, scene->view.mesh.triangle_count,
                         given->section.at, source, err);
    if (source->shape == SHAPE_VOLUME) return add_glow(scene, given, log, source, err);
    if (source->shape == SHAPE_IMAGE) TRY(add_image(scene, given, source, err));
    ProfileTable angles = {0}, distances = {0};
    tetmc_status status = given->profile ? add_angles(scene, given, log, &angles, source, err) : TETMC_OK;
    if (status == TETMC_OK && given->axial_profile)
        status = add_distances(scene, given, log, &distances, source, err);
    free(angles.rows);
    free(distances.rows);
    return status;
}
