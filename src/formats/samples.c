#include "formats/samples.h"

#include "base/input_files.h"
#include "base/memory.h"

#include <errno.h>
#include <nifti2_io.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define SAMPLE_TYPES(TYPE)                                                                                   \
    TYPE(DT_UINT8, uint8_t)                                                                                  \
    TYPE(DT_INT8, int8_t)                                                                                    \
    TYPE(DT_UINT16, uint16_t)                                                                                \
    TYPE(DT_INT16, int16_t)                                                                                  \
    TYPE(DT_UINT32, uint32_t)                                                                                \
    TYPE(DT_INT32, int32_t)                                                                                  \
    TYPE(DT_UINT64, uint64_t)                                                                                \
    TYPE(DT_INT64, int64_t)                                                                                  \
    TYPE(DT_FLOAT32, float)                                                                                  \
    TYPE(DT_FLOAT64, double)

#define TYPE(code, type) code,
static const int supported_types[] = {SAMPLE_TYPES(TYPE)};
#undef TYPE

enum { CHUNK = 8192 };

typedef union {
#define TYPE(code, type) type as_##type[CHUNK];
    SAMPLE_TYPES(TYPE)
#undef TYPE
} Chunk;

tetmc_status samples_check_type(const char *path, int datatype, tetmc_error *err) {
    for (size_t i = 0; i < COUNT_OF(supported_types); i++)
        if (supported_types[i] == datatype) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "save the volume as integers, float32 or float64",
                     "the data type %s (code %d) is not supported", nifti_datatype_string(datatype),
                     datatype);
}

void samples_widen(const void *samples, int datatype, size_t count, double *wide) {
#define TYPE(code, type)                                                                                     \
    if (datatype == (code))                                                                                  \
        for (size_t i = 0; i < count; i++) wide[i] = (double)((const type *)samples)[i];
    SAMPLE_TYPES(TYPE)
#undef TYPE
}

int sample_bytes(int datatype) {
    int bytes = 0;
    nifti_datatype_sizes(datatype, &bytes, NULL);
    return bytes;
}

int samples_type_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(supported_types); i++)
        if (strcasecmp(name, nifti_datatype_string(supported_types[i])) == 0) return supported_types[i];
    return 0;
}

tetmc_status samples_open(const char *path, gzFile *stream, tetmc_error *err) {
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return BAD_INPUT(err, IN_FILE(path), "check the path", "this is not a regular file");
    TRY(input_files_note(path, err));
    *stream = gzopen(path, "rbe");
    if (*stream) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "check the path", "cannot read the file: %s", strerror(errno));
}

tetmc_status samples_check_side(const char *path, int64_t side, tetmc_error *err) {
    if (side >= 1 && side <= VOLUME_MAX_SIDE) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "check the dimensions, or crop the volume",
                     "a dimension of %lld is outside 1..%d", (long long)side, VOLUME_MAX_SIDE);
}

static tetmc_status wrong_length(const char *path, const SampleFormat *format, const Volume *volume,
                                 const char *fault, tetmc_error *err) {
    const int32_t *size = volume->lattice.size;
    const char *remedy =
        format->ends_file ? "check the dimensions and the data type" : "copy or export the volume again";
    return BAD_INPUT(err, IN_FILE(path), remedy,
                     "the file is %s: %d x %d x %d voxels of %s%s take %.0f bytes", fault, size[0], size[1],
                     size[2], nifti_datatype_string(format->datatype),
                     volume->frame_count > 1 ? " in all its frames" : "",
                     (double)volume_sample_count(volume) * sample_bytes(format->datatype));
}

/* Spares the allocation when a header promises more than the file can hold. */
static bool could_hold(const char *path, gzFile stream, double bytes) {
    const double best_deflate_ratio = 1032.0;
    struct stat file;
    return stat(path, &file) == 0 &&
           (double)file.st_size * (gzdirect(stream) ? 1.0 : best_deflate_ratio) >= bytes;
}

static tetmc_status not_a_label(const char *path, const Lattice *lattice, size_t sample, double value,
                                tetmc_error *err) {
    const size_t width = (size_t)lattice->size[0], height = (size_t)lattice->size[1];
    return BAD_INPUT(err, IN_FILE(path),
                     "give --thresholds for a grey-level scan, and resample labels by nearest neighbour",
                     "voxel (%zu, %zu, %zu) holds %.10g, and a label is a whole number of 32 bits",
                     sample % width, sample / width % height,
                     sample / width / height % (size_t)lattice->size[2], value);
}

/* How far from a whole number a label may be. A program that scales labels to fill an integer type, as
 * nibabel does, stores the nearest step; and they may have been saved as floats since. */
static double label_tolerance(const SampleFormat *format) {
    const bool is_stepped = format->datatype != DT_FLOAT32 && format->datatype != DT_FLOAT64;
    return 0.01 + (is_stepped && fabs(format->slope) < 0.9 ? fabs(format->slope) / 2 : 0);
}

static tetmc_status store(const char *path, const SampleFormat *format, const double *wide, size_t first,
                          size_t count, Volume *volume, tetmc_error *err) {
    const double tolerance = label_tolerance(format);
    for (size_t i = 0; i < count; i++) {
        const double value = format->slope * wide[i] + format->intercept;
        if (volume->values)
            volume->values[first + i] = (float)value;
        else if (fabs(value) <= INT32_MAX && fabs(value - rint(value)) <= tolerance)
            volume->labels[first + i] = (int32_t)rint(value);
        else
            return not_a_label(path, &volume->lattice, first + i, value, err);
    }
    return TETMC_OK;
}

static tetmc_status allocate(const char *path, VolumeKind kind, Volume *volume, tetmc_error *err) {
    const size_t total = volume_sample_count(volume);
    TRY(memory_require((double)total * sizeof(float), IN_FILE(path), "the volume", "crop or downsample it",
                       err));
    return kind == VOLUME_LABELS ? ALLOCATE(volume->labels, total, err)
                                 : ALLOCATE(volume->values, total, err);
}

static tetmc_status read_stream(const char *path, gzFile stream, const SampleFormat *format, VolumeKind kind,
                                Volume *volume, tetmc_error *err) {
    const size_t total = volume_sample_count(volume), width = (size_t)sample_bytes(format->datatype);
    if (!could_hold(path, stream, (double)format->offset + (double)total * (double)width) ||
        gzseek(stream, format->offset, SEEK_SET) < 0)
        return wrong_length(path, format, volume, "cut short", err);
    TRY(allocate(path, kind, volume, err));

    Chunk chunk;
    double wide[CHUNK] = {0};
    for (size_t first = 0; first < total; first += CHUNK) {
        const size_t count = total - first < CHUNK ? total - first : CHUNK;
        if (gzfread(&chunk, width, count, stream) != count)
            return wrong_length(path, format, volume, "cut short or damaged", err);
        if (format->swapped && width > 1) nifti_swap_Nbytes((int64_t)count, (int)width, &chunk);
        samples_widen(&chunk, format->datatype, count, wide);
        TRY(store(path, format, wide, first, count, volume, err));
    }
    /* Reading past the end also makes zlib verify its checksum. */
    const bool has_more = gzread(stream, &chunk, sizeof chunk) > 0;
    int fault = Z_OK;
    gzerror(stream, &fault);
    if (fault != Z_OK) return wrong_length(path, format, volume, "cut short or damaged", err);
    return has_more && format->ends_file ? wrong_length(path, format, volume, "too long", err) : TETMC_OK;
}

tetmc_status samples_read(const char *path, const SampleFormat *format, VolumeKind kind, Volume *volume,
                          tetmc_error *err) {
    gzFile stream = NULL;
    TRY(samples_open(path, &stream, err));
    const tetmc_status status = read_stream(path, stream, format, kind, volume, err);
    gzclose(stream);
    if (status != TETMC_OK) volume_free(volume);
    return status;
}

tetmc_status samples_read_beside(const char *header_path, const SampleFormat *format, VolumeKind kind,
                                 Volume *volume, tetmc_error *err) {
    char *path = nifti_findimgname(header_path, NIFTI_FTYPE_NIFTI1_2);
    if (!path)
        return BAD_INPUT(err, IN_FILE(header_path), "keep the two files together",
                         "the header's .img file is missing");
    const tetmc_status status = samples_read(path, format, kind, volume, err);
    free(path);
    return status;
}

static tetmc_status describe_raw(const char *path, const Lattice *lattice, const char *type,
                                 SampleFormat *format, Volume *volume, tetmc_error *err) {
    *volume = (Volume){.lattice = *lattice, .frame_count = 1};
    for (int k = 0; k < 3; k++) TRY(samples_check_side(path, lattice->size[k], err));
    *format = (SampleFormat){.datatype = samples_type_named(type),
                             .swapped = __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__,
                             .slope = 1.0,
                             .ends_file = true};
    if (format->datatype) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path),
                     "use uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32 or float64",
                     "the data type '%s' is not supported", type);
}

tetmc_status volume_read_raw(const char *path, const Lattice *lattice, const char *type, VolumeKind kind,
                             Volume *volume, tetmc_error *err) {
    SampleFormat format;
    TRY(describe_raw(path, lattice, type, &format, volume, err));
    return samples_read(path, &format, kind, volume, err);
}

tetmc_status volume_copy_raw(const char *name, const void *samples, const Lattice *lattice, const char *type,
                             VolumeKind kind, Volume *volume, tetmc_error *err) {
    SampleFormat format;
    TRY(describe_raw(name, lattice, type, &format, volume, err));
    const size_t total = volume_sample_count(volume), width = (size_t)sample_bytes(format.datatype);
    tetmc_status status = allocate(name, kind, volume, err);
    double wide[CHUNK] = {0};
    for (size_t first = 0; first < total && status == TETMC_OK; first += CHUNK) {
        const size_t count = total - first < CHUNK ? total - first : CHUNK;
        samples_widen((const char *)samples + first * width, format.datatype, count, wide);
        status = store(name, &format, wide, first, count, volume, err);
    }
    if (status != TETMC_OK) volume_free(volume);
    return status;
}

void volume_free(Volume *volume) {
    free(volume->values);
    free(volume->labels);
    *volume = (Volume){0};
}
