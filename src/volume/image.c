#include "volume/image.h"

#include <stdio.h>
#include <string.h>

#define DETECTORS "detectors/"

/* ---- Finding ---- */

/* The part of an image's path after "/detectors/", which is "NAME/ARRAY"; null for any other array. */
static const char *image_name(const Array *array) {
    if (strncmp(array->path, "/" DETECTORS, strlen("/" DETECTORS)) != 0 || array->shape.rank < 2 ||
        (array->type != TETMC_FLOAT32 && array->type != TETMC_FLOAT64) || !h5_element_count(array->shape))
        return NULL;
    const char *name = array->path + strlen("/" DETECTORS), *slash = strchr(name, '/');
    return slash && !strchr(slash + 1, '/') ? name : NULL;
}

/* Either part may be empty, for any. */
typedef struct {
    ArrayPath detector, array;
} Wish;

static Wish wish_of(const char *name) {
    name = name ? name + (*name == '/') : "";
    if (strncmp(name, DETECTORS, strlen(DETECTORS)) != 0) return (Wish){.array = array_path("%s", name)};
    name += strlen(DETECTORS);
    const int length = (int)strcspn(name, "/");
    return (Wish){array_path("%.*s", length, name), array_path("%s", name + length + (name[length] != '\0'))};
}

static bool is_of(const char *name, const char *detector, size_t length) {
    return strncmp(name, detector, length) == 0 && name[length] == '/';
}

static bool suits_detector(const char *name, const Wish *wish) {
    return name && (!*wish->detector.text || is_of(name, wish->detector.text, strlen(wish->detector.text)));
}

static bool suits(const char *name, const Wish *wish) {
    return suits_detector(name, wish) &&
           (!*wish->array.text || strcmp(strchr(name, '/') + 1, wish->array.text) == 0);
}

bool image_is_named(const ArraySet *set, const char *name) {
    const Wish wish = wish_of(name);
    for (size_t i = 0; *wish.array.text && i < set->count; i++)
        if (suits(image_name(set->arrays[i]), &wish)) return true;
    return *wish.detector.text;
}

bool image_exists(const ArraySet *set) {
    for (size_t i = 0; i < set->count; i++)
        if (image_name(set->arrays[i])) return true;
    return false;
}

static int preference(const char *name) {
    const char *array = strchr(name, '/') + 1;
    return strcmp(array, "radiance") == 0 ? 2 : strcmp(array, "image") == 0;
}

/* Lists the images of the detector that was asked for, or else all; without their errors. */
static tetmc_status refuse(const ArraySet *set, const char *asked, Wish wish, bool has_several,
                           tetmc_error *err) {
    char list[400] = "";
    for (int pass = 0; pass < 2 && !*list; pass++, wish = (Wish){0})
        for (size_t i = 0; i < set->count; i++) {
            const char *name = image_name(set->arrays[i]);
            if ((has_several ? suits(name, &wish) : suits_detector(name, &wish)) &&
                !strstr(name, "_rel_error"))
                snprintf(list + strlen(list), sizeof list - strlen(list), "%s" DETECTORS "%s",
                         *list ? ", " : "choose from ", name);
        }
    const Location at = set->is_open ? IN_FILE(set->file.file.path) : NOWHERE;
    if (has_several) return BAD_INPUT(err, at, list, "several detectors have %s", asked ? asked : "images");
    if (*list) return BAD_INPUT(err, at, list, "the result has no image '%s'", asked ? asked : "");
    return BAD_INPUT(err, at, "run with a detector of type `camera` or `lens`", "the result has no images");
}

static tetmc_status find(const ArraySet *set, const char *asked, const Array **found, tetmc_error *err) {
    const Wish wish = wish_of(asked);
    const char *best = NULL;
    for (size_t i = 0; i < set->count; i++) {
        const char *name = image_name(set->arrays[i]);
        if (!suits(name, &wish)) continue;
        if (best && !is_of(name, best, strcspn(best, "/"))) return refuse(set, asked, wish, true, err);
        if (best && preference(name) <= preference(best)) continue;
        best = name;
        *found = set->arrays[i];
    }
    return best ? TETMC_OK : refuse(set, asked, wish, false, err);
}

/* ---- Axes ---- */

/* The array itself or else its group, whichever has the attribute; null for neither. */
static const char *holder_of(const ArraySet *set, const char *path, const char *group, const char *name) {
    return arrays_attribute(set, path, name) ? path : arrays_attribute(set, group, name) ? group : NULL;
}

static void place_axis(ArraySet *set, const char *group, int k, Image *image) {
    static const char *const titles[] = {"column_axis", "row_axis"},
                             *const ranges[] = {"column_range", "row_range"},
                             *const steps[] = {"column_step", "row_step"};
    tetmc_image_layout *layout = &image->layout;
    Lattice *lattice = &image->map.volume.lattice;
    const char *ranged = holder_of(set, layout->path, group, ranges[k]),
               *titled = holder_of(set, layout->path, group, titles[k]), *title = k ? "row" : "column";
    const double count = lattice->size[k];
    double ends[2] = {-0.5, count - 0.5};
    if (!ranged && arrays_attribute(set, group, steps[k])) {
        arrays_read_attribute(set, group, "origin", TETMC_FLOAT64, 3, lattice->origin.axis);
        arrays_read_attribute(set, group, steps[k], TETMC_FLOAT64, 3, lattice->step[k].axis);
        ends[k] = -count / 2 * vector_length(lattice->step[k]);
        ends[!k] = -ends[k];
        title = k ? "up (mm)" : "across (mm)";
    } else {
        if (ranged) arrays_read_attribute(set, ranged, ranges[k], TETMC_FLOAT64, 2, ends);
        lattice->step[k].axis[k] = (ends[1] - ends[0]) / count;
        lattice->origin.axis[k] = ends[0] + lattice->step[k].axis[k] / 2;
    }
    arrays_check(set, isnormal(ends[1] - ends[0]), ranges[k]);
    if (titled && arrays_note(set, titled, titles[k])) title = arrays_note(set, titled, titles[k]);
    snprintf(layout->axis_titles[k], sizeof layout->axis_titles[k], "%s", title);
    *(k ? &layout->top : &layout->left) = ends[0];
    *(k ? &layout->bottom : &layout->right) = ends[1];
}

/* Whether both axes have one unit, and a picture to scale would not be a mere strip. */
static bool fits_to_scale(const tetmc_image_layout *layout) {
    const double aspect = fabs((layout->right - layout->left) / (layout->top - layout->bottom));
    return aspect >= 0.1 && aspect <= 10 &&
           strcmp(strchrnul(layout->axis_titles[0], '('), strchrnul(layout->axis_titles[1], '(')) == 0;
}

tetmc_status image_describe(ArraySet *set, const char *name, Image *image, tetmc_error *err) {
    const Array *array = NULL;
    *image = (Image){.layout.size = sizeof image->layout};
    TRY(find(set, name, &array, err));
    tetmc_image_layout *layout = &image->layout;
    Volume *volume = &image->map.volume;
    const char *own = strrchr(array->path, '/') + 1;
    const ArrayPath group = array_path("%.*s", (int)(own - 1 - array->path), array->path);
    const size_t rows = array->shape.size[array->shape.rank - 2],
                 columns = array->shape.size[array->shape.rank - 1], count = h5_element_count(array->shape);
    if (!arrays_check(set, count <= INT32_MAX, array->path)) return arrays_status(set, err);
    snprintf(layout->path, sizeof layout->path, "%s", array->path);
    volume->lattice = (Lattice){.size = {(int32_t)columns, (int32_t)rows, 1}};
    volume->frame_count = (int32_t)(count / (rows * columns));
    if (array->shape.rank == 4) image->matrix_columns = (int)array->shape.size[1];
    for (int k = 0; k < 2; k++) place_axis(set, group.text, k, image);
    volume->lattice.step[2] = vector_unit(vector_cross(volume->lattice.step[0], volume->lattice.step[1]));

    MapQuantity *quantity = &image->map.quantity;
    snprintf(quantity->name, sizeof quantity->name, "%s", own);
    result_read_note(set, array->path, "units", quantity->units, sizeof quantity->units);
    result_read_note(set, group.text, "estimate", layout->estimate, sizeof layout->estimate);
    const char *scaled = holder_of(set, array->path, group.text, "scale");
    const char *scale = scaled ? arrays_note(set, scaled, "scale") : NULL;
    layout->is_log = scale && strcmp(scale, "log") == 0 && !strstr(own, "_rel_error");
    layout->is_to_scale = fits_to_scale(layout);
    snprintf(image->heading, sizeof image->heading, "%.200s%s%s", group.text + strlen("/" DETECTORS),
             *layout->estimate ? ", estimate = " : "", layout->estimate);
    return arrays_status(set, err);
}

tetmc_status image_read(ArraySet *set, const char *name, Image *image, tetmc_error *err) {
    TRY(image_describe(set, name, image, err));
    image->map.volume.values = arrays_convert(set, image->layout.path, TETMC_FLOAT32, NULL);
    return arrays_status(set, err);
}
