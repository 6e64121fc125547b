#include "formats/jdata.h"

#include "base/memory.h"
#include "formats/number_stream.h"
#include "formats/packed.h"
#include "formats/samples.h"

#include <string.h>

/* An array in a file. */
typedef struct {
    const char *path, *name;
    json_t *value;
} Subject;

/* `part` is empty, or a dot and a key. */
#define BAD_ARRAY(subject, part, complaint, err)                                                             \
    BAD_INPUT(err, IN_FILE((subject)->path), "correct it in the file", "%s%s %s", (subject)->name, part,     \
              complaint)

static const JdataArray one_number = {.axes = {1, 1, 1, 1}};

json_t *jdata_member(json_t *object, const char *key) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (strcasecmp(name, key) == 0) return json_is_null(value) ? NULL : value;
    }
    return NULL;
}

static tetmc_status allocate(const Subject *subject, JdataArray *array, tetmc_error *err) {
    const double bytes = sizeof(double) * (double)jdata_count(array);
    if (bytes > MEGABYTE)
        TRY(memory_require(bytes, IN_FILE(subject->path), "an array", "use a smaller mesh", err));
    return ALLOCATE(array->values, jdata_count(array), err);
}

/* JData writes what is not finite as text. */
static bool read_value(const json_t *item, double *value) {
    const char *text = json_is_string(item) ? json_string_value(item) : "";
    *value = strcmp(text, "_NaN_") == 0    ? NAN
             : strcmp(text, "_Inf_") == 0  ? INFINITY
             : strcmp(text, "-_Inf_") == 0 ? -INFINITY
                                           : json_number_value(item);
    return json_is_number(item) || !isfinite(*value);
}

/* The item that is `depth` lists deep and comes `index`th among those. */
static const json_t *item_at(const json_t *lists, const JdataArray *array, int depth, size_t index) {
    size_t stride = 1;
    for (int k = 0; k < depth; k++) stride *= array->axes[k];
    for (int k = 0; k < depth; k++) {
        stride /= array->axes[k];
        lists = json_array_get(lists, index / stride % array->axes[k]);
    }
    return lists;
}

static tetmc_status read_lists(const Subject *subject, const char *part, const json_t *lists,
                               JdataArray *array, tetmc_error *err) {
    *array = one_number;
    for (const json_t *first = lists; json_is_array(first) && array->rank < JDATA_MAX_RANK;
         first = json_array_get(first, 0)) {
        for (size_t i = 0; i < jdata_count(array); i++)
            if (json_array_size(item_at(lists, array, array->rank, i)) != json_array_size(first))
                return BAD_ARRAY(subject, part, "has rows of different lengths", err);
        array->axes[array->rank++] = json_array_size(first);
    }
    TRY(allocate(subject, array, err));
    for (size_t i = 0; i < jdata_count(array); i++)
        if (!read_value(item_at(lists, array, array->rank, i), &array->values[i]))
            return BAD_ARRAY(subject, part, "holds something that is not a number", err);
    return TETMC_OK;
}

static const char *text_of(const Subject *subject, const char *key, const char *absent) {
    const json_t *value = jdata_member(subject->value, key);
    return !value ? absent : json_is_string(value) ? json_string_value(value) : "";
}

static tetmc_status read_packed(const Subject *subject, JdataArray *array, tetmc_error *err) {
    const char *name = text_of(subject, "_ArrayType_", ""),
               *method = text_of(subject, "_ArrayZipType_", "base64");
    const char *text = text_of(subject, "_ArrayZipData_", text_of(subject, "_ArrayData_", ""));
    const NumberType type = number_type_named((Word){name, strlen(name)});
    if (!type) return BAD_ARRAY(subject, "._ArrayType_", "must be single, double or a type of integer", err);
    const Packing packing = !strcasecmp(method, "zlib") || !strcasecmp(method, "gzip") ? PACKING_ZLIB
                            : !strcasecmp(method, "lzma")                              ? PACKING_LZMA
                                                                                       : PACKING_NONE;
    if (!packing && strcasecmp(method, "base64") != 0)
        return BAD_INPUT(err, IN_FILE(subject->path),
                         "save it again, in MATLAB with savejson('', loadjson(FILE), 'FileName', NEW, "
                         "'Compression', 'zlib')",
                         "%s._ArrayZipType_ must be zlib, gzip, lzma or base64", subject->name);
    const double count = (double)jdata_count(array), size = count * sample_bytes(type);
    if (!packed_could_hold(packing, strlen(text), size))
        return BAD_ARRAY(subject, "._ArraySize_", "exceeds the data", err);
    const Location at = IN_FILE(subject->path);
    const bool is_big_endian = !strcasecmp(text_of(subject, "_ArrayZipEndian_", ""), "big");
    char what[200];
    snprintf(what, sizeof what, "%.150s._ArrayZipData_", subject->name);
    Bytes bytes;
    tetmc_status status = packed_from_text(text, packing, size, at, what, &bytes, err);
    if (status == TETMC_OK)
        status = numbers_whole_array(numbers_in_bytes(bytes.data, bytes.size, is_big_endian, at), type, count,
                                     what, &array->values, err);
    free(bytes.data);
    return status;
}

static tetmc_status read_shape(const Subject *subject, JdataArray *shape, tetmc_error *err) {
    JdataArray sizes = {0};
    const json_t *given = jdata_member(subject->value, "_ArraySize_");
    const tetmc_status status = given ? read_lists(subject, "._ArraySize_", given, &sizes, err) : TETMC_OK;
    const size_t rank = status == TETMC_OK ? jdata_count(&sizes) : 0;
    bool valid = rank >= 1 && rank <= JDATA_MAX_RANK;
    *shape = one_number;
    while (valid && (size_t)shape->rank < rank) {
        const double size = sizes.values[shape->rank];
        valid = size >= 1 && size * (double)jdata_count(shape) <= INT32_MAX;
        if (valid) shape->axes[shape->rank++] = (size_t)size;
    }
    free(sizes.values);
    TRY(status);
    return valid ? TETMC_OK : BAD_ARRAY(subject, "._ArraySize_", "must give the rows and columns", err);
}

static tetmc_status put_last_axis_fastest(JdataArray *array, tetmc_error *err) {
    double *turned = NULL;
    TRY(ALLOCATE(turned, jdata_count(array), err));
    for (size_t i = 0; i < jdata_count(array); i++) {
        size_t place = 0, rest = i;
        for (int k = 0; k < array->rank; rest /= array->axes[k++])
            place = place * array->axes[k] + rest % array->axes[k];
        turned[place] = array->values[i];
    }
    free(array->values);
    array->values = turned;
    array->was_column_major = true;
    return TETMC_OK;
}

static tetmc_status read_annotated(const Subject *subject, JdataArray *array, tetmc_error *err) {
    JdataArray shape;
    TRY(read_shape(subject, &shape, err));
    const char order = *text_of(subject, "_ArrayOrder_", "r");
    if (order != 'r' && order != 'c')
        return BAD_ARRAY(subject, "._ArrayOrder_", "must be row or column", err);

    const json_t *plain = jdata_member(subject->value, "_ArrayData_");
    const bool is_listed = plain && !json_is_string(plain);
    if (is_listed) TRY(read_lists(subject, "._ArrayData_", plain, array, err));
    if (is_listed && jdata_count(array) != jdata_count(&shape))
        return BAD_ARRAY(subject, "._ArrayData_", "is not of _ArraySize_", err);
    shape.values = array->values;
    *array = shape;
    if (!is_listed) TRY(read_packed(subject, array, err));
    return order == 'c' ? put_last_axis_fastest(array, err) : TETMC_OK;
}

tetmc_status jdata_read(const char *path, const char *name, json_t *value, JdataArray *array,
                        tetmc_error *err) {
    const Subject subject = {path, name, value};
    *array = one_number;
    return json_is_object(value) ? read_annotated(&subject, array, err)
                                 : read_lists(&subject, "", value, array, err);
}
