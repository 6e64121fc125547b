/* The pixels of a `pattern` source, which become a PNG picture. */
#include "import/mmc.h"

#include "base/memory.h"
#include "formats/volume.h"

static bool is_side(double pixels) {
    return pixels >= 1 && pixels <= GREY_IMAGE_MAX_SIDE && pixels == floor(pixels);
}

static tetmc_status read_raw_file(const char *name, const ImportedJob *job, size_t nx, size_t ny,
                                  size_t count, Table *pixels, tetmc_error *err) {
    char path[PATH_MAX];
    import_path_beside(job->import, name, path);
    Volume volume;
    const Lattice lattice = {.size = {(int32_t)nx, (int32_t)ny, (int32_t)count}};
    TRY(volume_read_raw(path, &lattice, "float32", VOLUME_VALUES, &volume, err));
    *pixels = (Table){.rows = 1, .columns = nx * ny * count};
    const tetmc_status status = ALLOCATE(pixels->values, pixels->columns, err);
    for (size_t i = 0; status == TETMC_OK && i < pixels->columns; i++) pixels->values[i] = volume.values[i];
    volume_free(&volume);
    return status;
}

/* {Nx, Ny, Data}, where Data is a list with x fastest, or names a file of such 32-bit reals. */
static tetmc_status read_counted(const Fields *pattern, const ImportedJob *job, Table *patterns,
                                 tetmc_error *err) {
    double nx = 0, ny = 0;
    TRY(fields_number(pattern, "Nx", &nx, err));
    TRY(fields_number(pattern, "Ny", &ny, err));
    if (!is_side(nx) || !is_side(ny))
        return BAD_FIELD(pattern, "Nx", "and Ny must count pixels, up to 16384", err);
    json_t *data = fields_take(pattern, "Data");
    TRY(json_is_string(data)
            ? read_raw_file(json_string_value(data), job, (size_t)nx, (size_t)ny, 1, patterns, err)
            : table_read(pattern, "Data", data, patterns, err));
    patterns->last_axis = (size_t)nx;
    if (patterns->rows == 1 && (double)patterns->columns == nx * ny) return TETMC_OK;
    return BAD_FIELD(pattern, "Data", "must be one list of Nx times Ny numbers", err);
}

/* An array is indexed [x][y], or [pattern][x][y]. */
static tetmc_status put_x_last(const Table *array, Table *patterns, tetmc_error *err) {
    const size_t count = array->last_axis ? array->rows : 1,
                 ny = array->last_axis ? array->last_axis : array->columns;
    const size_t area = array->rows * array->columns / count, nx = ny ? area / ny : 0;
    *patterns = (Table){.rows = count, .columns = area, .last_axis = nx};
    TRY(ALLOCATE(patterns->values, count * area, err));
    for (size_t i = 0; i < count; i++)
        for (size_t x = 0; x < nx; x++)
            for (size_t y = 0; y < ny; y++)
                patterns->values[i * area + y * nx + x] = array->values[i * area + x * ny + y];
    return TETMC_OK;
}

/* In MCX, and in the file that an .inp names, the numbers stand as they are used, whatever their shape: each
 * pixel of all SrcNum patterns together, with x fastest. */
static tetmc_status read_interleaved(const Fields *source, double across, double along,
                                     const ImportedJob *job, Table *stored, Table *patterns,
                                     tetmc_error *err) {
    double count = 1;
    TRY(fields_number(source, "SrcNum", &count, err));
    json_t *given = fields_take(source, "Pattern"), *data = jdata_member(given, "Data");
    if (!given) return BAD_FIELD(source, "Pattern", "is missing", err);
    if (!json_is_string(data)) TRY(table_read(source, "Pattern", data ? data : given, stored, err));
    if (stored->last_axis && stored->rows > 1) count = (double)stored->rows;
    if (!(count >= 1 && count <= MAX_IMPORTED_OPTODES && count == floor(count)))
        return BAD_FIELD(source, "SrcNum", "must count the patterns, up to 1024", err);
    if (!is_side(across) || !is_side(along)) return TETMC_OK;
    const size_t area = (size_t)(across * along), rows = (size_t)count;
    if (json_is_string(data))
        TRY(read_raw_file(json_string_value(data), job, (size_t)across, (size_t)along, rows, stored, err));
    if (stored->rows * stored->columns != rows * area) return TETMC_OK;
    *patterns = (Table){.rows = rows, .columns = area};
    TRY(ALLOCATE(patterns->values, rows * area, err));
    for (size_t i = 0; i < rows * area; i++) patterns->values[i % rows * area + i / rows] = stored->values[i];
    return TETMC_OK;
}

static tetmc_status read_pixels(const Fields *source, const ImportedJob *job, Table *patterns,
                                tetmc_error *err) {
    json_t *given = fields_take(source, "Pattern");
    if (!given) return BAD_FIELD(source, "Pattern", "is missing", err);
    if (json_is_object(given) && !json_object_get(given, "_ArraySize_")) {
        Fields pattern;
        TRY(fields_of(source, "Pattern", given, &pattern, err));
        return read_counted(&pattern, job, patterns, err);
    }
    Table array;
    tetmc_status status = table_read(source, "Pattern", given, &array, err);
    if (status == TETMC_OK) status = put_x_last(&array, patterns, err);
    free(array.values);
    return status;
}

tetmc_status mmc_read_patterns(const Fields *source, double across, double along, const MmcSettings *settings,
                               const ImportedJob *job, Table *patterns, tetmc_error *err) {
    Table stored = {0};
    const tetmc_status status = settings->is_mcx || settings->is_inp
                                    ? read_interleaved(source, across, along, job, &stored, patterns, err)
                                    : read_pixels(source, job, patterns, err);
    free(stored.values);
    TRY(status);
    /* MMC folds the pixels into rows by the fourth parameters, whatever shape they came in. */
    if (across == 0 && along == 0) {
        across = (double)patterns->last_axis;
        along = (double)patterns->columns / fmax(across, 1);
    }
    if (!is_side(across) || !is_side(along) || across * along != (double)patterns->columns)
        return BAD_FIELD(source, "Pattern",
                         "must have the pixels that the ends of Param1 and Param2 count, up to 16384 a side",
                         err);
    patterns->last_axis = (size_t)across;
    for (size_t i = 0; i < patterns->rows; i++) {
        double sum = 0;
        for (size_t k = 0; k < patterns->columns; k++) {
            const double level = patterns->values[i * patterns->columns + k];
            sum += level >= 0 ? level : NAN;
        }
        if (!(sum > 0 && isfinite(sum)))
            return BAD_FIELD(source, "Pattern", "must hold finite intensities, none below 0 and some above",
                             err);
    }
    return TETMC_OK;
}

tetmc_status mmc_put_pattern(const Table *patterns, size_t index, bool mirrored, ImportedJob *job,
                             tetmc_error *err) {
    const size_t area = patterns->columns, width = patterns->last_axis, height = area / width;
    const double *pixels = patterns->values + (patterns->rows > 1 ? index * area : 0);
    double peak = 0, sum = 0, misplaced = 0;
    for (size_t i = 0; i < area; i++) peak = fmax(peak, pixels[i]);
    GreyImage image = {.width = (int)width, .height = (int)height};
    TRY(ALLOCATE(image.levels, area, err));
    for (size_t i = 0; i < area; i++) {
        /* A picture's top row comes first, and lies at the far end of Param2. */
        const size_t x = i % width, row = height - 1 - i / width;
        const double level = pixels[i] / peak;
        image.levels[row * width + (mirrored ? width - 1 - x : x)] = (float)level;
        sum += level;
        misplaced += fabs(round(level * GREY_IMAGE_WHITE) / GREY_IMAGE_WHITE - level);
    }
    if (misplaced > 1e-3 * sum)
        job_note(job, "pattern %zu is rounded to 16 bits, which misplaces %.2g%% of its light", index + 1,
                 100 * misplaced / sum);
    return job_put_image(job, image, err);
}
