#include "formats/array_file.h"

#include "base/memory.h"

#include <string.h>

static const int32_t present_format = 2;
static const char *const format_name = "tetmc_format", *const version_name = "tetmc_version";

/* Links can make a file endless. */
enum { MAX_DEPTH = 8, MAX_ARRAYS = 1 << 23 };

/* NO_ELEMENTS for the kinds that tetmc never writes, such as those of notes that a user has added. */
static tetmc_type type_of(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    const size_t size = H5Tget_size(type);
    if (kind == H5T_FLOAT) return size <= 4 ? TETMC_FLOAT32 : TETMC_FLOAT64;
    if (kind == H5T_STRING && H5Tis_variable_str(type) == 0) return TETMC_TEXT;
    if (kind != H5T_INTEGER) return NO_ELEMENTS;
    if (H5Tget_sign(type) != H5T_SGN_NONE) return size <= 4 ? TETMC_INT32 : TETMC_INT64;
    return size == 1 ? TETMC_UINT8 : size <= 4 ? TETMC_UINT32 : TETMC_UINT64;
}

/* Closes `space`. */
static bool read_shape(hid_t space, H5Shape *shape) {
    *shape = (H5Shape){H5Sget_simple_extent_ndims(space), {0}};
    const bool fits = shape->rank >= 0 && shape->rank <= (int)COUNT_OF(shape->size) &&
                      H5Sget_simple_extent_dims(space, shape->size, NULL) >= 0;
    H5Sclose(space);
    return fits;
}

typedef struct {
    ArraySet *set;
    const char *path;
    int depth;
} Survey;

static herr_t learn_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *user) {
    (void)info;
    const Survey *survey = user;
    const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT), stored = H5Aget_type(attribute);
    const tetmc_type type = type_of(stored);
    H5Shape shape;
    if (read_shape(H5Aget_space(attribute), &shape) && type != NO_ELEMENTS) {
        void *data = arrays_add_attribute(survey->set, survey->path, name, type, shape, H5Tget_size(stored));
        if (data)
            arrays_check(survey->set,
                         H5Aread(attribute, type == TETMC_TEXT ? stored : array_native_type(type), data) >= 0,
                         name);
    }
    H5Tclose(stored);
    H5Aclose(attribute);
    return survey->set->file.status != TETMC_OK;
}

static bool learn_dataset(ArraySet *set, hid_t dataset, const char *path) {
    const hid_t stored = H5Dget_type(dataset);
    const tetmc_type type = type_of(stored);
    H5Shape shape;
    Array *array = read_shape(H5Dget_space(dataset), &shape) && type != NO_ELEMENTS
                       ? arrays_declare(set, path, type, shape, NULL)
                       : NULL;
    if (array && type == TETMC_TEXT) array->width = H5Tget_size(stored);
    H5Tclose(stored);
    return array != NULL;
}

static void learn_object(Survey survey);

static herr_t learn_member(hid_t group, const char *name, const H5L_info_t *info, void *user) {
    (void)group;
    const Survey *parent = user;
    const ArrayPath path = array_path("%s/%s", parent->depth ? parent->path : "", name);
    if (info->type == H5L_TYPE_HARD) learn_object((Survey){parent->set, path.text, parent->depth + 1});
    return !arrays_check(parent->set, parent->set->count < MAX_ARRAYS, path.text);
}

static void learn_object(Survey survey) {
    ArraySet *set = survey.set;
    const hid_t object = H5Oopen(set->file.id, survey.path, H5P_DEFAULT);
    if (!arrays_check(set, object >= 0, survey.path)) return;
    const H5I_type_t kind = H5Iget_type(object);
    const bool known =
        kind == H5I_DATASET
            ? learn_dataset(set, object, survey.path)
            : kind == H5I_GROUP && arrays_declare(set, survey.path, NO_ELEMENTS, (H5Shape){0}, NULL);
    if (known)
        arrays_check(set,
                     H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, learn_attribute, &survey) >= 0,
                     survey.path);
    if (kind == H5I_GROUP && survey.depth < MAX_DEPTH)
        arrays_check(set, H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, NULL, learn_member, &survey) >= 0,
                     survey.path);
    H5Oclose(object);
}

static tetmc_status learn_file(ArraySet *set, tetmc_error *err) {
    TRY(arrays_status(set, err));
    set->is_open = true;
    int32_t format = 0;
    h5_read_attribute(&set->file, "/", format_name, H5T_NATIVE_INT32, 1, &format);
    if (format > present_format)
        set->file.status =
            BAD_INPUT(&set->error, IN_FILE(set->file.file.path), "open it with a newer tetmc",
                      "the file has format %d, and this tetmc reads up to %d", format, present_format);
    if (set->file.status == TETMC_OK) learn_object((Survey){set, "/", 0});
    return arrays_status(set, err);
}

tetmc_status arrays_open(ArraySet *set, const char *path, tetmc_error *err) {
    *set = (ArraySet){0};
    set->file.status = h5_open(&set->file, path, &set->error);
    return learn_file(set, err);
}

tetmc_status arrays_open_image(ArraySet *set, const void *bytes, size_t size, tetmc_error *err) {
    *set = (ArraySet){0};
    set->file.status = h5_open_image(&set->file, bytes, size, &set->error);
    return learn_file(set, err);
}

tetmc_status arrays_detach(ArraySet *set, tetmc_error *err) {
    for (size_t i = 0; i < set->count; i++)
        if (set->arrays[i]->type != NO_ELEMENTS)
            arrays_data(set, set->arrays[i]->path, set->arrays[i]->type, ANY_COUNT);
    if (set->is_open) h5_close(&set->file);
    set->is_open = false;
    return arrays_status(set, err);
}

void arrays_read_part(ArraySet *set, const char *path, tetmc_type type, size_t first, size_t count,
                      void *data) {
    const H5Shape shape = arrays_shape(set, path);
    if (!arrays_check(set, shape.rank == 1 && first <= shape.size[0] && count <= shape.size[0] - first, path))
        return;
    const hsize_t start = first, length = count;
    const hid_t dataset = H5Dopen2(set->file.id, path, H5P_DEFAULT), whole = H5Dget_space(dataset);
    const hid_t part = H5Screate_simple(1, &length, NULL);
    arrays_check(set,
                 H5Sselect_hyperslab(whole, H5S_SELECT_SET, &start, NULL, &length, NULL) >= 0 &&
                     H5Dread(dataset, array_native_type(type), part, whole, H5P_DEFAULT, data) >= 0,
                 path);
    H5Sclose(part);
    H5Sclose(whole);
    H5Dclose(dataset);
}

int32_t arrays_format(ArraySet *set) {
    int32_t format = present_format;
    if (arrays_attribute(set, "/", format_name))
        arrays_read_attribute(set, "/", format_name, TETMC_INT32, 1, &format);
    return format;
}

void arrays_restamp(ArraySet *set) {
    arrays_put_attribute(set, "/", format_name, TETMC_INT32, (H5Shape){0}, &present_format);
    arrays_put_note(set, "/", version_name, TETMC_VERSION_TEXT);
}

/* A text is of exactly its length and null-padded: the one form that every ParaView reads. */
static hid_t make_type(const Array *array) {
    const hid_t type = H5Tcopy(array_native_type(array->type));
    if (array->type != TETMC_TEXT) return type;
    H5Tset_size(type, array->width);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    return type;
}

static void write_array(H5File *file, const Array *array) {
    if (array->type == NO_ELEMENTS) {
        h5_write_group(file, array->path);
    } else {
        const hid_t type = make_type(array);
        if (array->type == TETMC_TEXT) H5Tset_cset(type, H5T_CSET_UTF8);
        h5_write(file, array->path, type, array->shape, array->data, NULL);
        H5Tclose(type);
    }
    for (const Array *each = array->attributes; each && each < array->attributes + array->attribute_count;
         each++) {
        const hid_t type = make_type(each);
        h5_write_attribute(file, array->path, each->path, type, each->shape, each->data);
        H5Tclose(type);
    }
    if (array->alias)
        h5_check(file,
                 H5Lcreate_hard(file->id, array->path, file->id, array->alias, H5P_DEFAULT, H5P_DEFAULT) >= 0,
                 array->alias);
}

void arrays_write(const ArraySet *set, H5File *file) {
    for (size_t i = 0; i < set->count && file->status == TETMC_OK; i++) write_array(file, set->arrays[i]);
}

tetmc_status arrays_begin_file(const ArraySet *set, H5File *file, const char *path, tetmc_error *err) {
    TRY(arrays_status(set, err));
    TRY(path ? h5_create(file, path, err) : h5_create_image(file, err));
    if (!arrays_attribute(set, "/", format_name)) {
        h5_write_attribute(file, "/", format_name, H5T_NATIVE_INT32, (H5Shape){0}, &present_format);
        h5_write_text_attribute(file, "/", version_name, TETMC_VERSION_TEXT);
    }
    arrays_write(set, file);
    return TETMC_OK;
}

tetmc_status arrays_save(const ArraySet *set, const char *path, tetmc_error *err) {
    H5File file;
    TRY(arrays_begin_file(set, &file, path, err));
    return h5_close(&file);
}
