/* Named arrays in memory, with the groups and attributes of an HDF5 file. The first failure sticks and later
 * calls do nothing, so callers check once, at the end. A zeroed set is empty. */
#ifndef TETMC_FORMATS_ARRAY_SET_H
#define TETMC_FORMATS_ARRAY_SET_H

#include "formats/h5.h"
#include "tetmc_result.h"

#include <jansson.h>

/* A group has no type. */
#define NO_ELEMENTS ((tetmc_type)0)

typedef struct Array {
    char *path; /* From the root, which is "/"; of an attribute, its name. */
    tetmc_type type;
    size_t width; /* Bytes of an element. */
    H5Shape shape;
    void *data;        /* Null while it is only in the set's file. A text has a null after it. */
    bool borrowed;     /* Its data belongs to another. */
    const char *alias; /* Static: another path, under which a file holds the same group. */
    struct Array *attributes;
    size_t attribute_count;
} Array;

typedef struct {
    Array **arrays; /* In the order of their coming. */
    size_t count, capacity;
    json_t *places; /* In `arrays`, by path. */
    H5File file;    /* Its status and path are the set's, open or not. */
    bool is_open;
    tetmc_error error;
} ArraySet;

void arrays_free(ArraySet *set);

/* The set's status, with its first failure in `err`. */
tetmc_status arrays_status(const ArraySet *set, tetmc_error *err);

/* Records that `path` is missing or damaged unless `holds`; returns whether the set is still sound. */
bool arrays_check(ArraySet *set, bool holds, const char *path);

/* The same for an allocation. */
bool arrays_have_memory(ArraySet *set, bool got_it);

typedef struct {
    char text[768];
} ArrayPath;

__attribute__((format(printf, 1, 2))) ArrayPath array_path(const char *format, ...);

size_t array_element_size(tetmc_type type);
hid_t array_native_type(tetmc_type type);

/* ---- Adding. An array replaces any that has its path. `units` may be null. Null after a failure. ---- */

/* Without data, or the group that is there already. */
Array *arrays_declare(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const char *units);

/* Zeroed elements, for the caller to fill. */
void *arrays_add(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const char *units);
void arrays_put(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const void *data,
                const char *units);

/* The data must last until the set is freed, or until arrays_own. */
void arrays_lend(ArraySet *set, const char *path, tetmc_type type, H5Shape shape, const void *data,
                 const char *units);
void arrays_own(ArraySet *set);

/* Texts of `width` bytes each, zeroed. */
char *arrays_add_texts(ArraySet *set, const char *path, H5Shape shape, size_t width);
void arrays_put_text(ArraySet *set, const char *path, const char *text);

/* Where nothing has the path, these make a group. For a text, `width` is its length; else it is ignored. */
void *arrays_add_attribute(ArraySet *set, const char *path, const char *name, tetmc_type type, H5Shape shape,
                           size_t width);
void arrays_put_attribute(ArraySet *set, const char *path, const char *name, tetmc_type type, H5Shape shape,
                          const void *data);
void arrays_put_note(ArraySet *set, const char *path, const char *name, const char *text);

/* An array or a group, with its attributes and without its members. */
void arrays_copy(ArraySet *to, const char *to_path, ArraySet *from, const char *from_path);

/* Takes out all whose paths start so. */
void arrays_remove(ArraySet *set, const char *prefix);

/* ---- Finding. These return null for what is absent, which is no failure. ---- */

Array *arrays_find(const ArraySet *set, const char *path);
const Array *arrays_attribute(const ArraySet *set, const char *path, const char *name);
const char *arrays_note(const ArraySet *set, const char *path, const char *name);

/* The name of an array within `group`, or null unless it is a direct member. */
const char *array_name_in(const Array *array, const char *group);

/* ---- Reading. Here absence is a failure, and so is another type or count than the caller expects. ---- */

#define ANY_COUNT SIZE_MAX

H5Shape arrays_shape(ArraySet *set, const char *path);
void *arrays_data(ArraySet *set, const char *path, tetmc_type type, size_t count);

/* A copy in any numeric type, for free(). `shape` may be null. */
void *arrays_convert(ArraySet *set, const char *path, tetmc_type type, H5Shape *shape);
void arrays_read_attribute(ArraySet *set, const char *path, const char *name, tetmc_type type, size_t count,
                           void *data);

#endif
