/* After its header, a file of version 5 to 7 is a series of elements: a type, a size and that many bytes. A
 * matrix is such a series too, and a compressed element is a matrix in a zlib stream. */
#include "formats/mat_check.h"

#include "base/memory.h"
#include "formats/number_stream.h"
#include "formats/packed.h"

#include <endian.h>
#include <matio.h>
#include <string.h>
#include <zlib.h>

enum { HEADER_BYTES = 128, TAG_BYTES = 8, MAX_DEPTH = 64 };

typedef struct {
    uint32_t type;
    NumberStream content;
} Element;

static bool take_word(NumberStream *stream, uint32_t *word) {
    double value = 0;
    const bool found = numbers_real(stream, NUMBER_UINT32, "", &value, NULL) == TETMC_OK;
    *word = (uint32_t)value;
    return found;
}

static size_t size_of(const Element *element) { return scanner_bytes_left(&element->content.text); }

static bool take_element(NumberStream *stream, Element *element) {
    uint32_t size = 0;
    if (!take_word(stream, &element->type)) return false;
    /* Up to four bytes share the tag. */
    const bool is_small = element->type >> 16;
    if (is_small)
        size = element->type >> 16, element->type &= 0xFFFF;
    else if (!take_word(stream, &size))
        return false;
    const size_t left = scanner_bytes_left(&stream->text);
    if (size > left || (is_small && size > 4)) return false;
    element->content = *stream;
    element->content.text.end = stream->text.cursor + size;
    const size_t padded = is_small ? 4 : element->type == MAT_T_COMPRESSED ? size : (size + 7UL) / 8 * 8;
    stream->text.cursor += padded < left ? padded : left;
    return true;
}

/* A matrix starts with its flags, its dimensions and its name. Its parts must be as many, or as large, as the
 * dimensions say. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it.
static bool matrix_is_sound(NumberStream stream, int depth) {
    if (!scanner_bytes_left(&stream.text)) return true;
    Element flags, sides, part;
    uint32_t kind = 0, side = 0;
    if (depth > MAX_DEPTH || !take_element(&stream, &flags) || size_of(&flags) != 8 ||
        flags.type != MAT_T_UINT32 || !take_word(&flags.content, &kind))
        return false;
    kind &= 0xFF;
    if (kind == MAT_C_FUNCTION || kind == MAT_C_OPAQUE) return true; /* Their layouts are not public. */
    if (kind < MAT_C_CELL || kind > MAT_C_UINT64 || !take_element(&stream, &sides) ||
        sides.type != MAT_T_INT32 || size_of(&sides) < 8 || size_of(&sides) % 4 ||
        !take_element(&stream, &part))
        return false;
    double count = 1;
    while (take_word(&sides.content, &side)) count *= side;
    if (kind == MAT_C_STRUCT) {
        uint32_t name_bytes = 0;
        if (!take_element(&stream, &part) || !take_word(&part.content, &name_bytes) || !name_bytes ||
            !take_element(&stream, &part) || size_of(&part) % name_bytes)
            return false;
        count *= (double)size_of(&part) / name_bytes;
    }
    double matrices = 0;
    while (scanner_bytes_left(&stream.text)) {
        if (!take_element(&stream, &part)) return false;
        matrices += part.type == MAT_T_MATRIX;
        if (part.type == MAT_T_MATRIX && !matrix_is_sound(part.content, depth + 1)) return false;
        const double bytes = (double)size_of(&part);
        const double width = part.type <= MAT_T_UINT64 ? (double)Mat_SizeOf((enum matio_types)part.type) : 0;
        if (kind >= MAT_C_DOUBLE && count > 0 && (width == 0 || bytes != count * width)) return false;
        if (kind == MAT_C_CHAR && bytes > 0 && bytes < count) return false;
        if (kind >= MAT_C_DOUBLE || kind == MAT_C_CHAR) count = 0;
    }
    return kind == MAT_C_SPARSE || kind == MAT_C_OBJECT || matrices == count;
}

/* The tag at the start of the zlib stream tells how much follows. */
static tetmc_status check_compressed(Element element, double *expanded, bool *is_sound, tetmc_error *err) {
    const Bytes packed = {(char *)element.content.text.cursor, size_of(&element)};
    const Location at = element.content.text.at;
    char tag[TAG_BYTES] = {0};
    uLongf tag_size = sizeof tag;
    uncompress((Bytef *)tag, &tag_size, (const Bytef *)packed.data, packed.size);
    NumberStream stream = numbers_in_bytes(tag + 4, 4, element.content.is_big_endian, at);
    uint32_t size = 0;
    take_word(&stream, &size);
    Bytes whole = {.size = (size_t)size + TAG_BYTES};
    *is_sound = packed_could_hold(PACKING_ZLIB, packed.size, (double)whole.size);
    if (!*is_sound) return TETMC_OK;
    TRY(numbers_require_memory((double)whole.size, IN_FILE(at.file), err));
    TRY(ALLOCATE(whole.data, whole.size, err));
    stream = numbers_in_bytes(whole.data, whole.size, stream.is_big_endian, at);
    *is_sound = packed_expand(PACKING_ZLIB, packed, whole) && take_element(&stream, &element) &&
                element.type == MAT_T_MATRIX && matrix_is_sound(element.content, 0);
    *expanded += size;
    free(whole.data);
    return TETMC_OK;
}

static uint64_t little_endian_size(const char *bytes) {
    uint64_t size;
    memcpy(&size, bytes, sizeof size);
    return le64toh(size);
}

/* Version 7.3 is HDF5, and keeps the names of fields in its global heaps. HDF5 1.10 loops for ever in a heap
 * whose objects do not add up. A heap and each object have a header that ends in a size. */
static bool heaps_are_sound(const Scanner *file) {
    enum { HEAP_HEADER_BYTES = 16, SIZE_AT = 8 };
    static const char signature[SIZE_AT] = "GCOL\1";
    for (const char *at = file->bytes;
         (at = memmem(at, (size_t)(file->end - at), signature, sizeof signature));) {
        if (file->end - at < HEAP_HEADER_BYTES ||
            little_endian_size(at + SIZE_AT) > (uint64_t)(file->end - at))
            return false;
        const char *end = at + little_endian_size(at + SIZE_AT);
        for (at += HEAP_HEADER_BYTES; end - at >= HEAP_HEADER_BYTES;) {
            const uint64_t size = little_endian_size(at + SIZE_AT), left = (uint64_t)(end - at);
            /* Object 0 is the free space, whose size includes its header. */
            const uint64_t step = at[0] || at[1] ? HEAP_HEADER_BYTES + (size + 7) / 8 * 8 : size;
            if (size > left || step > left || step < HEAP_HEADER_BYTES) return false;
            at += step;
        }
    }
    return true;
}

static tetmc_status check_bytes(const Scanner *file, double *expanded, tetmc_error *err) {
    const Location at = IN_FILE(file->at.file);
    const size_t size = (size_t)(file->end - file->bytes);
    const char *ending = size >= HEADER_BYTES ? file->bytes + HEADER_BYTES - 4 : "....";
    const bool is_big_endian = !memcmp(ending + 2, "MI", 2);
    if (!is_big_endian && memcmp(ending + 2, "IM", 2) != 0)
        return BAD_INPUT(err, at, "in MATLAB or Octave, load it and run `save -v7 FILE.mat`",
                         "this is not a MAT-file of version 5 or later");
    *expanded = (double)size;
    const bool is_hdf5 = ending[!is_big_endian] == 2;
    if (is_hdf5) *expanded *= 1e6; /* Its chunks may be compressed, or left out. */
    NumberStream stream =
        numbers_in_bytes(file->bytes + HEADER_BYTES, size - HEADER_BYTES, is_big_endian, at);
    bool is_sound = !is_hdf5 || heaps_are_sound(file);
    while (!is_hdf5 && is_sound && scanner_bytes_left(&stream.text)) {
        Element element;
        is_sound = take_element(&stream, &element);
        if (is_sound && element.type == MAT_T_COMPRESSED)
            TRY(check_compressed(element, expanded, &is_sound, err));
        else
            is_sound = is_sound && element.type == MAT_T_MATRIX && matrix_is_sound(element.content, 0);
    }
    return is_sound ? TETMC_OK : BAD_INPUT(err, at, EXPORT_AGAIN, "the file is cut short or damaged");
}

tetmc_status mat_check(const char *path, double *expanded_bytes, tetmc_error *err) {
    Scanner file;
    tetmc_status status = scanner_open(&file, path, err);
    if (status == TETMC_OK) status = check_bytes(&file, expanded_bytes, err);
    scanner_close(&file);
    return status;
}
