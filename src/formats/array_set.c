#include "formats/array_set.h"

#include "base/memory.h"
#include "formats/h5_sharing.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

ArrayPath array_path(const char *format, ...) {
    ArrayPath path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

size_t array_element_size(tetmc_type type) {
    if (type == TETMC_FLOAT32 || type == TETMC_INT32 || type == TETMC_UINT32) return 4;
    return type == TETMC_UINT8 || type == TETMC_TEXT ? 1 : 8;
}

hid_t array_native_type(tetmc_type type) {
    const hid_t types[] = {[TETMC_FLOAT32] = H5T_NATIVE_FLOAT, [TETMC_FLOAT64] = H5T_NATIVE_DOUBLE,
                           [TETMC_INT32] = H5T_NATIVE_INT32,   [TETMC_INT64] = H5T_NATIVE_INT64,
                           [TETMC_UINT8] = H5T_NATIVE_UINT8,   [TETMC_UINT32] = H5T_NATIVE_UINT32,
                           [TETMC_UINT64] = H5T_NATIVE_UINT64, [TETMC_TEXT] = H5T_C_S1};
    return types[type];
}

static void clear(Array *array) {
    for (size_t i = 0; i < array->attribute_count; i++) {
        free(array->attributes[i].path);
        free(array->attributes[i].data);
    }
    if (!array->borrowed) free(array->data);
    free(array->attributes);

    *array = (Array){.path = array->path};
}

void arrays_remove(ArraySet *set, const char *prefix) {
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        Array *array = set->arrays[i];
        if (strncmp(array->path, prefix, strlen(prefix)) != 0) {
            json_integer_set(json_object_get(set->places, array->path), (json_int_t)kept);
            set->arrays[kept++] = array;
            continue;
        }
        json_object_del(set->places, array->path);
        clear(array);
        free(array->path);
        free(array);
    }
    set->count = kept;
}

void arrays_free(ArraySet *set) {
    if (set->is_open) h5_close(&set->file);
    arrays_remove(set, "");
    free((void *)set->arrays);
    json_decref(set->places);
    *set = (ArraySet){0};
}

tetmc_status arrays_status(const ArraySet *set, tetmc_error *err) {
    if (set->file.status != TETMC_OK && err) *err = set->error;
    return set->file.status;
}

bool arrays_check(ArraySet *set, bool holds, const char *path) {
    set->file.err = &set->error;
    return h5_check(&set->file, holds, path) && holds;
}

bool arrays_have_memory(ArraySet *set, bool got_it) {
    if (!got_it && set->file.status == TETMC_OK) set->file.status = OUT_OF_MEMORY(&set->error);
    return got_it && set->file.status == TETMC_OK;
}

Array *arrays_find(const ArraySet *set, const char *path) {
    const json_t *place = json_object_get(set->places, path);
    return place ? set->arrays[json_integer_value(place)] : NULL;
}

static Array *append(ArraySet *set, const char *path) {
    if (!set->places) set->places = json_object();
    if (set->count == set->capacity) {
        if (!arrays_have_memory(set,
                                memory_resize((void *)&set->arrays, 2 * set->count + 16, sizeof(Array *))))
            return NULL;
        set->capacity = 2 * set->count + 16;
    }
    Array *array = calloc(1, sizeof *array);
    if (array) array->path = strdup(path);
    if (array && array->path &&
        json_object_set_new_nocheck(set->places, path, json_integer((json_int_t)set->count)) == 0)
        return set->arrays[set->count++] = array;
    if (array) free(array->path);
    free(array);
    arrays_have_memory(set, false);
    return NULL;
}

Array *arrays_declare(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const char *units) {
    if (set->file.status != TETMC_OK) return NULL;
    Array *array = arrays_find(set, path);
    if (!array) array = append(set, path);
    if (!array || type == NO_ELEMENTS) return array;
    clear(array);
    *array = (Array){.path = array->path, .type = type, .width = array_element_size(type), .shape = shape};
    if (units) arrays_put_note(set, path, "units", units);
    return array;
}

/* With a spare element, which ends a text. */
static void *allocate(ArraySet *set, Array *array) {
    if (!array) return NULL;
    const size_t count = h5_element_count(array->shape);
    array->data = count < SIZE_MAX ? memory_zeroed(count + 1, array->width) : NULL;
    array->borrowed = false;
    return arrays_have_memory(set, array->data != NULL) ? array->data : NULL;
}

static void fill(void *to, const void *from, size_t width, H5Shape shape) {
    if (to && from && h5_element_count(shape)) memcpy(to, from, width * h5_element_count(shape));
}

void *arrays_add(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const char *units) {
    return allocate(set, arrays_declare(set, path, type, shape, units));
}

void arrays_put(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const void *data,
                const char *units) {
    fill(arrays_add(set, path, type, shape, units), data, array_element_size(type), shape);
}

void arrays_lend(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const void *data,
                 const char *units) {
    Array *array = arrays_declare(set, path, type, shape, units);
    if (!array) return;
    array->data = (void *)data;
    array->borrowed = true;
}

void arrays_own(ArraySet *set) {
    for (size_t i = 0; i < set->count; i++) {
        Array *array = set->arrays[i];
        const void *lent = array->data;
        if (array->borrowed) fill(allocate(set, array), lent, array->width, array->shape);
    }
}

char *arrays_add_texts(ArraySet *set, const char *path, H5Shape shape, size_t width) {
    Array *array = arrays_declare(set, path, TETMC_TEXT, shape, NULL);
    if (array) array->width = width ? width : 1;
    return allocate(set, array);
}

void arrays_put_text(ArraySet *set, const char *path, const char *text) {
    if (arrays_have_memory(set, text != NULL))
        fill(arrays_add_texts(set, path, (H5Shape){0}, strlen(text)), text, strlen(text), (H5Shape){0});
}

const Array *arrays_attribute(const ArraySet *set, const char *path, const char *name) {
    const Array *owner = arrays_find(set, path);
    for (size_t i = 0; owner && i < owner->attribute_count; i++)
        if (strcmp(owner->attributes[i].path, name) == 0) return &owner->attributes[i];
    return NULL;
}

const char *arrays_note(const ArraySet *set, const char *path, const char *name) {
    const Array *note = arrays_attribute(set, path, name);
    return note && note->type == TETMC_TEXT ? note->data : NULL;
}

void *arrays_add_attribute(ArraySet *set, const char *path, const char *name, tetmc_type type, H5Shape shape,
                           size_t width) {
    Array *owner = arrays_declare(set, path, NO_ELEMENTS, shape, NULL);
    if (!owner) return NULL;
    Array *attribute = (Array *)arrays_attribute(set, path, name);
    if (!attribute) {
        if (!arrays_have_memory(
                set, memory_resize((void *)&owner->attributes, owner->attribute_count + 1, sizeof *owner)))
            return NULL;
        attribute = &owner->attributes[owner->attribute_count];
        *attribute = (Array){.path = strdup(name)};
        if (!arrays_have_memory(set, attribute->path != NULL)) return NULL;
        owner->attribute_count++;
    }
    free(attribute->data);
    *attribute = (Array){.path = attribute->path,
                         .type = type,
                         .width = type == TETMC_TEXT && width ? width : array_element_size(type),
                         .shape = shape};
    return allocate(set, attribute);
}

void arrays_put_attribute(ArraySet *set, const char *path, const char *name, tetmc_type type, H5Shape shape,
                          const void *data) {
    fill(arrays_add_attribute(set, path, name, type, shape, 0), data, array_element_size(type), shape);
}

void arrays_put_note(ArraySet *set, const char *path, const char *name, const char *text) {
    const H5Shape one = {0};
    fill(arrays_add_attribute(set, path, name, TETMC_TEXT, one, strlen(text)), text, strlen(text), one);
}

void arrays_copy(ArraySet *to, const char *to_path, ArraySet *from, const char *from_path) {
    const Array *original = arrays_find(from, from_path);
    if (!arrays_check(from, original != NULL, from_path)) return;
    Array *copy = arrays_declare(to, to_path, original->type, original->shape, NULL);
    if (copy && original->type != NO_ELEMENTS) {
        copy->width = original->width;
        fill(allocate(to, copy), arrays_data(from, from_path, original->type, ANY_COUNT), copy->width,
             copy->shape);
    }
    for (size_t i = 0; i < original->attribute_count; i++) {
        const Array *each = &original->attributes[i];
        fill(arrays_add_attribute(to, to_path, each->path, each->type, each->shape, each->width), each->data,
             each->width, each->shape);
    }
}

const char *array_name_in(const Array *array, const char *group) {
    const size_t length = strlen(group);
    if (strncmp(array->path, group, length) != 0 || array->path[length] != '/') return NULL;
    return strchr(array->path + length + 1, '/') ? NULL : array->path + length + 1;
}

H5Shape arrays_shape(ArraySet *set, const char *path) {
    const Array *array = arrays_find(set, path);
    return arrays_check(set, array && array->type != NO_ELEMENTS, path) ? array->shape : h5_list(0);
}

void *arrays_data(ArraySet *set, const char *path, tetmc_type type, size_t count) {
    Array *array = arrays_find(set, path);
    const bool fits = array && array->type == type && (array->data || array->borrowed || set->is_open) &&
                      (count == ANY_COUNT || count == h5_element_count(array->shape));
    if (!arrays_check(set, fits, path)) return NULL;
    if (!array->data && !array->borrowed)
        array->data = type == TETMC_TEXT ? h5_read_text(&set->file, path)
                                         : h5_read(&set->file, path, array_native_type(type), NULL);
    return array->data;
}

static void *converted(ArraySet *set, const Array *array, tetmc_type type) {
    const size_t count = h5_element_count(array->shape), width = array_element_size(type);
    void *data = memory_zeroed(count, width > array->width ? width : array->width);
    fill(data, array->data, array->width, array->shape);
    if (!arrays_have_memory(set, data != NULL)) return NULL;
    h5_sharing_begin();
    H5Tconvert(array_native_type(array->type), array_native_type(type), count, data, NULL, H5P_DEFAULT);
    h5_sharing_end();
    return data;
}

static bool is_numeric(const Array *array) {
    return array && array->type != NO_ELEMENTS && array->type != TETMC_TEXT;
}

void *arrays_convert(ArraySet *set, const char *path, tetmc_type type, H5Shape *shape) {
    const Array *array = arrays_find(set, path);
    const bool sound = arrays_check(set, is_numeric(array) && (array->data || set->is_open), path);
    if (shape) *shape = sound ? array->shape : h5_list(0);
    if (!sound) return NULL;
    return array->data ? converted(set, array, type)
                       : h5_read(&set->file, path, array_native_type(type), shape);
}

void arrays_read_attribute(ArraySet *set, const char *path, const char *name, tetmc_type type, size_t count,
                           void *data) {
    const Array *attribute = arrays_attribute(set, path, name);
    if (!arrays_check(set, is_numeric(attribute) && h5_element_count(attribute->shape) == count, name))
        return;
    void *values = converted(set, attribute, type);
    fill(data, values, array_element_size(type), attribute->shape);
    free(values);
}
