/* Tables of numbers in JSON: nested lists, or JData's annotated arrays as MMC and its MATLAB tools save them.
 */
#include "import/fields.h"

#include "base/memory.h"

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

/* Whether the base64 text inflates to exactly `size` bytes. */
static bool unpack(const char *text, void *bytes, size_t size) {
    const size_t room = strlen(text) + 3;
    unsigned char *packed = malloc(room);
    const int packed_size = packed ? b64_pton(text, packed, room) : -1;
    uLongf unpacked = size;
    const bool whole = packed_size > 0 && uncompress(bytes, &unpacked, packed, (uLong)packed_size) == Z_OK;
    free(packed);
    return whole && unpacked == size;
}

static tetmc_status read_packed(const Fields *array, const char *text, Table *table, tetmc_error *err) {
    const char *type = "", *method = "";
    TRY(fields_text(array, "_ArrayType_", &type, err));
    TRY(fields_text(array, "_ArrayZipType_", &method, err));
    const bool wide = strcmp(type, "double") == 0, real = wide || strcmp(type, "single") == 0;
    if (!real && strcmp(type, "int32") != 0 && strcmp(type, "uint32") != 0)
        return BAD_FIELD(array, "_ArrayType_", "must be single, double, int32 or uint32", err);
    if (strcmp(method, "zlib") != 0) return BAD_FIELD(array, "_ArrayZipType_", "must be zlib", err);
    /* Deflate packs at most 1032 bytes into one. */
    if ((double)table->rows * (double)table->columns > 300.0 * (double)strlen(text))
        return BAD_FIELD(array, "_ArraySize_", "exceeds the data", err);

    TRY(allocate(array, table, err));
    const size_t count = table->rows * table->columns;
    void *bytes = wide ? table->values : memory_zeroed(count, sizeof(float));
    if (!bytes) return OUT_OF_MEMORY(err);
    const bool whole = unpack(text, bytes, count * (wide ? sizeof(double) : sizeof(float)));
    if (!wide) {
        for (size_t i = 0; i < count; i++)
            table->values[i] = real ? (double)((float *)bytes)[i] : (double)((int32_t *)bytes)[i];
        free(bytes);
    }
    return whole ? TETMC_OK : BAD_FIELD(array, "_ArrayZipData_", "is damaged, or not of _ArraySize_", err);
}

static tetmc_status read_annotated(const Fields *array, Table *table, tetmc_error *err) {
    const json_t *size = fields_take(array, "_ArraySize_"), *plain = fields_take(array, "_ArrayData_");
    const size_t rank = json_array_size(size);
    const double rows = rank == 1 ? 1 : json_number_value(json_array_get(size, 0));
    const double columns = json_number_value(json_array_get(size, rank - 1));
    if (rank > 2 || rows < 1 || columns < 1 || rows * columns > INT32_MAX)
        return BAD_FIELD(array, "_ArraySize_", "must give the rows and columns", err);
    const char *order = "r", *packed = "";
    TRY(fields_text(array, "_ArrayOrder_", &order, err));
    if (*order != 'r') return BAD_FIELD(array, "_ArrayOrder_", "must be row", err);
    TRY(fields_text(array, "_ArrayZipData_", &packed, err));

    if (plain) TRY(read_lists(array, "_ArrayData_", plain, table, err));
    if (plain && table->rows * table->columns != (size_t)rows * (size_t)columns)
        return BAD_FIELD(array, "_ArrayData_", "is not of _ArraySize_", err);
    table->rows = (size_t)rows;
    table->columns = (size_t)columns;
    return plain ? TETMC_OK : read_packed(array, packed, table, err);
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
