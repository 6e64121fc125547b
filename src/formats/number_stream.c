#include "formats/number_stream.h"

#include "base/memory.h"
#include "formats/samples.h"

#include <math.h>
#include <string.h>

NumberType number_type_named(Word name) {
    static const struct {
        const char *name;
        NumberType type;
    } c_names[] = {{"char", NUMBER_INT8},
                   {"signed_char", NUMBER_INT8},
                   {"uchar", NUMBER_UINT8},
                   {"unsigned_char", NUMBER_UINT8},
                   {"short", NUMBER_INT16},
                   {"ushort", NUMBER_UINT16},
                   {"unsigned_short", NUMBER_UINT16},
                   {"int", NUMBER_INT32},
                   {"uint", NUMBER_UINT32},
                   {"unsigned_int", NUMBER_UINT32},
                   {"long", NUMBER_INT64},
                   {"unsigned_long", NUMBER_UINT64},
                   {"float", NUMBER_FLOAT32},
                   {"single", NUMBER_FLOAT32},
                   {"double", NUMBER_FLOAT64}};
    for (size_t i = 0; i < COUNT_OF(c_names); i++)
        if (word_is_any_case(name, c_names[i].name)) return c_names[i].type;
    return (NumberType)samples_type_named(word_shown(name).text);
}

NumberStream numbers_in_text(const char *text, size_t length, Location at) {
    return (NumberStream){.text = {.at = at, .cursor = text, .end = text + length}};
}

NumberStream numbers_in_bytes(const char *bytes, size_t size, bool is_big_endian, Location at) {
    return (NumberStream){numbers_in_text(bytes, size, at).text, true, is_big_endian};
}

static tetmc_status ends_early(const NumberStream *stream, const char *what, tetmc_error *err) {
    return BAD_INPUT(err, numbers_place(stream), EXPORT_AGAIN, "the data ends early, before the end of %s",
                     what);
}

enum { RUN = 512 };

/* At most RUN numbers, which the stream is known to hold. */
static void take_binary(NumberStream *stream, NumberType type, size_t count, double *values) {
    const size_t width = (size_t)sample_bytes(type);
    const bool swapped = stream->is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    _Alignas(double) char aligned[RUN * sizeof(double)];
    /* A width is a power of two, so this flips the bytes of each number. */
    const size_t flip = swapped ? width - 1 : 0;
    for (size_t i = 0; i < count * width; i++) aligned[i] = stream->text.cursor[i ^ flip];
    samples_widen(aligned, type, count, values);
    stream->text.cursor += count * width;
}

tetmc_status numbers_real(NumberStream *stream, NumberType type, const char *what, double *value,
                          tetmc_error *err) {
    if (stream->is_binary) {
        TRY(numbers_require_room(stream, type, 1, what, err));
        take_binary(stream, type, 1, value);
        return TETMC_OK;
    }
    if (!scanner_seek_word(&stream->text)) return ends_early(stream, what, err);
    const Word word = scanner_word(&stream->text);
    if (word_is_number(word, value)) return TETMC_OK;
    return BAD_INPUT(err, stream->text.at, "correct it or the count before it, or export the file again",
                     "'%s' is not a number, and stands in %s", word_shown(word).text, what);
}

tetmc_status numbers_integer(NumberStream *stream, NumberType type, const char *what, int64_t lowest,
                             int64_t highest, int64_t *value, tetmc_error *err) {
    if (!stream->is_binary) return scanner_next_integer(&stream->text, what, lowest, highest, value, err);
    double real = 0;
    TRY(numbers_real(stream, type, what, &real, err));
    if (!(real >= (double)lowest && real <= (double)highest && fabs(real) <= 0x1p53) || real != floor(real))
        return BAD_INPUT(err, numbers_place(stream), EXPORT_AGAIN,
                         "%s is %.10g, out of the range %lld to %lld", what, real, (long long)lowest,
                         (long long)highest);
    *value = (int64_t)real;
    return TETMC_OK;
}

tetmc_status numbers_require_room(const NumberStream *stream, NumberType type, double count, const char *what,
                                  tetmc_error *err) {
    const double least = stream->is_binary ? count * sample_bytes(type) : 2 * count - 1;
    return least <= (double)scanner_bytes_left(&stream->text) ? TETMC_OK : ends_early(stream, what, err);
}

tetmc_status numbers_require_memory(double bytes, Location at, tetmc_error *err) {
    if (bytes < MEGABYTE) return TETMC_OK;
    return memory_require(bytes, at, "an array of the file", "use a machine with more memory", err);
}

tetmc_status numbers_array(NumberStream *stream, NumberType type, double count, const char *what,
                           double **values, tetmc_error *err) {
    TRY(numbers_require_room(stream, type, count, what, err));
    if (values) {
        TRY(numbers_require_memory(count * sizeof(double), numbers_place(stream), err));
        TRY(ALLOCATE(*values, count, err));
    }
    const size_t total = (size_t)count, step = stream->is_binary ? RUN : 1;
    double skipped[RUN];
    for (size_t i = 0; i < total; i += step) {
        double *place = values ? *values + i : skipped;
        if (stream->is_binary)
            take_binary(stream, type, total - i < RUN ? total - i : RUN, place);
        else
            TRY(numbers_real(stream, type, what, place, err));
    }
    return TETMC_OK;
}

tetmc_status numbers_whole_array(NumberStream stream, NumberType type, double count, const char *what,
                                 double **values, tetmc_error *err) {
    TRY(numbers_array(&stream, type, count, what, values, err));
    if (stream.is_binary ? !scanner_bytes_left(&stream.text) : !scanner_seek_word(&stream.text))
        return TETMC_OK;
    return BAD_INPUT(err, numbers_place(&stream), "correct the count, and write decimals with a point",
                     "%s has more than its %.0f numbers", what, count);
}
