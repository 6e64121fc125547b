#include "formats/mat_file.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/h5_sharing.h"
#include "formats/mat_check.h"
#include "formats/samples.h"

#include <matio.h>
#include <string.h>

enum { MAX_NESTING = 3 };

/* Where `.mat` ends in the name; null if it is that of no such file. */
static const char *end_of_path(const char *name) {
    if (volume_name_ends_in(name, ".mat")) return name + strlen(name);
    const char *colon = strrchr(name, ':');
    const bool has_pick = colon && colon - name >= 4 && !strncasecmp(colon - 4, ".mat", 4);
    return has_pick && !strchr(colon, '/') ? colon : NULL;
}

bool mat_is_named(const char *name) { return end_of_path(name) != NULL; }

static bool is_single_struct(const matvar_t *variable) {
    return variable->class_type == MAT_C_STRUCT && variable->rank == 2 && variable->dims &&
           variable->dims[0] == 1 && variable->dims[1] == 1;
}

static tetmc_status list_array(MatFile *file, const matvar_t *variable, MatArray array, tetmc_error *err) {
    array.is_text = variable->class_type == MAT_C_CHAR;
    const bool has_numbers = variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64;
    if ((!has_numbers && !array.is_text) || variable->isComplex || !variable->dims) return TETMC_OK;
    double count = 1;
    array.rank = variable->rank;
    for (int k = 0; k < variable->rank; k++) count *= (double)variable->dims[k];
    for (int k = 0; k < 3; k++) array.size[k] = k < variable->rank ? variable->dims[k] : 1;
    if (!(count <= file->expanded_bytes))
        return BAD_INPUT(err, IN_FILE(file->path), EXPORT_AGAIN, "`%s` is larger than the file can hold",
                         array.name);
    if (file->count == MAT_MAX_ARRAYS)
        return BAD_INPUT(err, IN_FILE(file->path), "save only the variables that are needed",
                         "the file holds more than %d arrays", MAT_MAX_ARRAYS);
    array.count = (size_t)count;
    if (array.count) file->arrays[file->count++] = array;
    return TETMC_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it.
static tetmc_status list_variable(MatFile *file, matvar_t *variable, const char *prefix, int depth,
                                  tetmc_error *err) {
    if (!variable || !variable->name || !text_is_printable(variable->name)) return TETMC_OK;
    MatArray array = {.field_start = depth ? strlen(prefix) + 1 : 0};
    if (snprintf(array.name, sizeof array.name, "%s%s%s", prefix, depth ? "." : "", variable->name) >=
        (int)sizeof array.name)
        return TETMC_OK;
    if (!is_single_struct(variable)) return list_array(file, variable, array, err);
    const unsigned fields = depth < MAX_NESTING && variable->data ? Mat_VarGetNumberOfFields(variable) : 0;
    for (unsigned i = 0; i < fields; i++)
        TRY(list_variable(file, Mat_VarGetStructFieldByIndex(variable, i, 0), array.name, depth + 1, err));
    return TETMC_OK;
}

tetmc_status mat_open(MatFile *file, const char *name, tetmc_error *err) {
    const char *end = end_of_path(name);
    *file = (MatFile){.picked = *end ? end + 1 : end};
    snprintf(file->path, sizeof file->path, "%.*s", (int)(end - name), name);
    TRY(mat_check(file->path, &file->expanded_bytes, err));
    TRY(ALLOCATE(file->arrays, MAT_MAX_ARRAYS, err));
    h5_sharing_begin();
    file->shares_hdf5 = true;
    file->handle = Mat_Open(file->path, MAT_ACC_RDONLY);
    if (!file->handle)
        return BAD_INPUT(err, IN_FILE(file->path), EXPORT_AGAIN, "the file is cut short or damaged");
    for (matvar_t *variable; (variable = Mat_VarReadNextInfo(file->handle));) {
        const tetmc_status status = list_variable(file, variable, "", 0, err);
        Mat_VarFree(variable);
        TRY(status);
    }
    if (file->count) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(file->path),
                     "save full arrays, outside cells and objects; if it has such, copy it again",
                     "the file holds no array of numbers that can be read");
}

void mat_close(MatFile *file) {
    Mat_VarFree(file->variable);
    if (file->handle) Mat_Close(file->handle);
    if (file->shares_hdf5) h5_sharing_end();
    free(file->arrays);
    *file = (MatFile){0};
}

static bool lies_in(const MatArray *array, const char *name) {
    const size_t length = strlen(name);
    return strncmp(array->name, name, length) == 0 && (!array->name[length] || array->name[length] == '.');
}

bool mat_is_picked(const MatFile *file, const MatArray *array) {
    return !*file->picked || lies_in(array, file->picked);
}

bool mat_are_side_by_side(const MatArray *one, const MatArray *other) {
    return one->field_start == other->field_start && !strncmp(one->name, other->name, one->field_start);
}

const MatArray *mat_beside(const MatFile *file, const MatArray *array, const char *field) {
    for (const MatArray *other = file->arrays; other < file->arrays + file->count; other++)
        if (mat_are_side_by_side(array, other) && !strcasecmp(other->name + other->field_start, field))
            return other;
    return NULL;
}

static NumberType type_of(const matvar_t *variable) {
    static const NumberType types[] = {
        [MAT_T_INT8] = NUMBER_INT8,      [MAT_T_UINT8] = NUMBER_UINT8,    [MAT_T_INT16] = NUMBER_INT16,
        [MAT_T_UINT16] = NUMBER_UINT16,  [MAT_T_INT32] = NUMBER_INT32,    [MAT_T_UINT32] = NUMBER_UINT32,
        [MAT_T_SINGLE] = NUMBER_FLOAT32, [MAT_T_DOUBLE] = NUMBER_FLOAT64, [MAT_T_INT64] = NUMBER_INT64,
        [MAT_T_UINT64] = NUMBER_UINT64,  [MAT_T_UTF8] = NUMBER_UINT8,     [MAT_T_UTF16] = NUMBER_UINT16};
    return (size_t)variable->data_type < COUNT_OF(types) ? types[variable->data_type] : NUMBER_UNKNOWN;
}

/* matio reads a variable whole, with all of a struct's fields. */
static tetmc_status read_variable(MatFile *file, const char *name, tetmc_error *err) {
    if (file->variable && file->variable->name && !strcmp(file->variable->name, name)) return TETMC_OK;
    Mat_VarFree(file->variable);
    file->variable = NULL;
    double bytes = 0;
    for (int i = 0; i < file->count; i++)
        if (lies_in(&file->arrays[i], name)) bytes += (double)file->arrays[i].count * sizeof(double);
    TRY(numbers_require_memory(bytes, IN_FILE(file->path), err));
    file->variable = Mat_VarRead(file->handle, name);
    return TETMC_OK;
}

tetmc_status mat_read(MatFile *file, const MatArray *array, const void **samples, NumberType *type,
                      tetmc_error *err) {
    char parts[MAT_MAX_NAME], *rest = parts;
    memcpy(parts, array->name, sizeof parts);
    TRY(read_variable(file, strsep(&rest, "."), err));
    matvar_t *found = file->variable;
    while (found && rest)
        found = found->data && is_single_struct(found)
                    ? Mat_VarGetStructFieldByName(found, strsep(&rest, "."), 0)
                    : NULL;
    *type = found && found->data && !found->isComplex ? type_of(found) : NUMBER_UNKNOWN;
    if (!*type || found->class_type == MAT_C_SPARSE || found->nbytes < array->count * sample_bytes(*type))
        return BAD_INPUT(err, IN_FILE(file->path), EXPORT_AGAIN, "`%s` cannot be read", array->name);
    *samples = found->data;
    return TETMC_OK;
}

tetmc_status mat_read_table(MatFile *file, const MatArray *array, bool transposed, NumberTable *table,
                            tetmc_error *err) {
    const size_t height = array->size[0], width = array->count / height;
    *table = (NumberTable){transposed ? width : height, transposed ? height : width, NULL};
    const void *samples = NULL;
    NumberType type = NUMBER_UNKNOWN;
    TRY(mat_read(file, array, &samples, &type, err));
    TRY(numbers_require_memory((double)array->count * sizeof(double), IN_FILE(file->path), err));
    TRY(ALLOCATE(table->values, array->count, err));
    const size_t bytes = (size_t)sample_bytes(type);
    for (size_t i = 0; i < array->count; i++)
        samples_widen((const char *)samples + i * bytes, type, 1,
                      &table->values[transposed ? i : i % height * width + i / height]);
    return TETMC_OK;
}

MatContents mat_contents(const MatFile *file) {
    MatContents out = {""};
    size_t used = 0;
    for (const MatArray *array = file->arrays; array < file->arrays + file->count; array++) {
        char third[32] = "", entry[160];
        if (array->rank > 2)
            snprintf(third, sizeof third, " x %zu%s", array->size[2], array->rank > 3 ? " x ..." : "");
        snprintf(entry, sizeof entry, "%s`%.60s` (%zu x %zu%s)", used ? ", " : "", array->name,
                 array->size[0], array->size[1], third);
        const bool fits = used + strlen(entry) + sizeof " and more" <= sizeof out.text;
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s", fits ? entry : " and more");
        if (!fits) break;
    }
    return out;
}
