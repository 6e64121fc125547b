/* Tables of numbers in JSON: nested lists, or JData's annotated arrays as MMC and its MATLAB tools save them.
 */
#include "import/fields.h"

#include "base/memory.h"
#include "formats/samples.h"

#include <resolv.h>
#include <string.h>
#include <zlib.h>

static tetmc_status allocate(const Fields *parent, Table *table, tetmc_error *err) {
    /* The packed bytes are held beside the values. */
    const double bytes = 2.0 * sizeof(double) * (double)table->rows * (double)table->columns;
    if (bytes > MEGABYTE)
        TRY(memory_require(bytes, IN_FILE(parent->file), "an array", "use a smaller mesh", err));
    return ALLOCATE(table->values, table->rows * table->columns, err);
}

/* JData writes what is not finite as text. */
static bool read_value(const json_t *item, double *value) {
    const char *text = json_is_string(item) ? json_string_value(item) : "";
    if (strcmp(text, "_NaN_") == 0 || strcmp(text, "_Inf_") == 0 || strcmp(text, "-_Inf_") == 0) {
        *value = NAN;
        return true;
    }
    *value = json_number_value(item);
    return json_is_number(item);
}

static tetmc_status read_lists(const Fields *parent, const char *name, const json_t *lists, Table *table,
                               tetmc_error *err) {
    const bool nested = json_is_array(json_array_get(lists, 0)), single = !json_is_array(lists);
    table->rows = nested ? json_array_size(lists) : single || json_array_size(lists) > 0;
    table->columns = single ? 1 : json_array_size(nested ? json_array_get(lists, 0) : lists);
    for (size_t i = 0; nested && i < table->rows; i++)
        if (json_array_size(json_array_get(lists, i)) != table->columns)
            return BAD_FIELD(parent, name, "has rows of different lengths", err);
    TRY(allocate(parent, table, err));
    for (size_t i = 0; i < table->rows * table->columns; i++) {
        const json_t *row = nested ? json_array_get(lists, i / table->columns) : lists;
        if (!read_value(single ? lists : json_array_get(row, i % table->columns), &table->values[i]))
            return BAD_FIELD(parent, name, "holds something that is not a number", err);
    }
    return TETMC_OK;
}

/* Whether a zlib or gzip stream holds exactly `size` bytes. */
static bool inflate_all(unsigned char *packed, size_t packed_size, void *bytes, size_t size) {
    enum { EITHER_HEADER = 32 };
    z_stream stream = {
        .next_in = packed, .avail_in = (uInt)packed_size, .next_out = bytes, .avail_out = (uInt)size};
    if (inflateInit2(&stream, MAX_WBITS + EITHER_HEADER) != Z_OK) return false;
    const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_out == size;
    inflateEnd(&stream);
    return whole;
}

/* Whether the base64 text holds exactly `size` bytes. */
static bool unpack(const char *text, bool is_deflated, void *bytes, size_t size) {
    const size_t room = strlen(text) + 3;
    unsigned char *packed = malloc(room);
    const int packed_size = packed ? b64_pton(text, packed, room) : -1;
    const bool whole = packed_size > 0 && (is_deflated ? inflate_all(packed, (size_t)packed_size, bytes, size)
                                                       : (size_t)packed_size == size);
    if (whole && !is_deflated) memcpy(bytes, packed, size);
    free(packed);
    return whole;
}

static tetmc_status read_packed(const Fields *array, const char *text, Table *table, tetmc_error *err) {
    const char *name = "", *method = "base64";
    TRY(fields_text(array, "_ArrayType_", &name, err));
    TRY(fields_text(array, "_ArrayZipType_", &method, err));
    const int type = samples_type_named(strcmp(name, "single") == 0   ? "float32"
                                        : strcmp(name, "double") == 0 ? "float64"
                                                                      : name);
    if (!type) return BAD_FIELD(array, "_ArrayType_", "must be single, double or a type of integer", err);
    const bool is_deflated = strcasecmp(method, "zlib") == 0 || strcasecmp(method, "gzip") == 0;
    if (!is_deflated && strcasecmp(method, "base64") != 0)
        return BAD_FIELD(array, "_ArrayZipType_", "must be zlib, gzip or base64", err);
    const size_t count = table->rows * table->columns, size = count * (size_t)sample_bytes(type);
    /* Deflate packs at most 1032 bytes into one. */
    if (size > 1032 * strlen(text)) return BAD_FIELD(array, "_ArraySize_", "exceeds the data", err);

    TRY(allocate(array, table, err));
    void *bytes = memory_zeroed(size, 1);
    if (!bytes) return OUT_OF_MEMORY(err);
    const bool whole = unpack(text, is_deflated, bytes, size);
    if (whole) samples_widen(bytes, type, count, table->values);
    free(bytes);
    return whole ? TETMC_OK : BAD_FIELD(array, "_ArrayZipData_", "is damaged, or not of _ArraySize_", err);
}

static tetmc_status read_shape(const Fields *array, Table *shape, tetmc_error *err) {
    Table sizes = {0};
    const json_t *given = fields_take(array, "_ArraySize_");
    const tetmc_status status = given ? read_lists(array, "_ArraySize_", given, &sizes, err) : TETMC_OK;
    const size_t rank = status == TETMC_OK ? sizes.rows * sizes.columns : 0;
    double axes[3] = {1, 1, 1};
    bool valid = rank >= 1 && rank <= 3;
    for (size_t i = 0; valid && i < rank; i++) {
        axes[i + (rank == 1)] = sizes.values[i];
        valid = sizes.values[i] >= 1;
    }
    free(sizes.values);
    TRY(status);
    if (!valid || axes[0] * axes[1] * axes[2] > INT32_MAX)
        return BAD_FIELD(array, "_ArraySize_", "must give the rows and columns", err);
    *shape = (Table){.rows = (size_t)axes[0],
                     .columns = (size_t)axes[1] * (size_t)axes[2],
                     .last_axis = axes[2] > 1 ? (size_t)axes[2] : 0};
    return TETMC_OK;
}

static tetmc_status read_annotated(const Fields *array, Table *table, tetmc_error *err) {
    Table shape;
    TRY(read_shape(array, &shape, err));
    const json_t *plain = fields_take(array, "_ArrayData_");
    const char *order = "r", *packed = json_is_string(plain) ? json_string_value(plain) : "";
    TRY(fields_text(array, "_ArrayOrder_", &order, err));
    if (*order != 'r') return BAD_FIELD(array, "_ArrayOrder_", "must be row", err);
    TRY(fields_text(array, "_ArrayZipData_", &packed, err));

    const bool is_listed = plain && !json_is_string(plain);
    if (is_listed) TRY(read_lists(array, "_ArrayData_", plain, table, err));
    if (is_listed && table->rows * table->columns != shape.rows * shape.columns)
        return BAD_FIELD(array, "_ArrayData_", "is not of _ArraySize_", err);
    shape.values = table->values;
    *table = shape;
    return is_listed ? TETMC_OK : read_packed(array, packed, table, err);
}

tetmc_status table_read(const Fields *parent, const char *name, json_t *value, Table *table,
                        tetmc_error *err) {
    *table = (Table){0};
    if (!value) return TETMC_OK;
    if (!json_is_object(value)) return read_lists(parent, name, value, table, err);
    Fields array;
    TRY(fields_of(parent, name, value, &array, err));
    return read_annotated(&array, table, err);
}
