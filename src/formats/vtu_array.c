#include "formats/vtu_array.h"

#include "base/memory.h"
#include "formats/packed.h"
#include "formats/samples.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const XmlTree *tree;
    const XmlElement *element;
    char what[80];
    NumberType type, size_type;
    double count;
    Bytes decoded, expanded;
    double *block_sizes;
} Array;

static Word word_of(const char *text) { return (Word){text, strlen(text)}; }

NumberType vtu_array_type(const XmlElement *array) {
    return number_type_named(word_of(xml_attribute(array, "type")));
}

static tetmc_status damaged(const Array *array, tetmc_error *err) {
    return BAD_INPUT(err, array->element->at, EXPORT_AGAIN, "%s is damaged, or does not hold %.0f numbers",
                     array->what, array->count);
}

static tetmc_status packing_of(const XmlElement *root, Packing *packing, tetmc_error *err) {
    static const char *const names[] = {[PACKING_NONE] = "",
                                        [PACKING_ZLIB] = "vtkZLibDataCompressor",
                                        [PACKING_LZ4] = "vtkLZ4DataCompressor",
                                        [PACKING_LZMA] = "vtkLZMADataCompressor"};
    for (*packing = 0; *packing < COUNT_OF(names); ++*packing)
        if (xml_attribute_is(root, "compressor", names[*packing])) return TETMC_OK;
    return BAD_INPUT(err, root->at, "save it with zlib, LZ4, LZMA or no compression",
                     "the compressor '%s' is unknown",
                     word_shown(word_of(xml_attribute(root, "compressor"))).text);
}

/* The number of blocks, the size of each and of the last, and each one's compressed size; then the blocks. */
static tetmc_status expand_blocks(Array *array, Packing packing, NumberStream *stream, tetmc_error *err) {
    const double size = array->count * sample_bytes(array->type);
    double blocks = 0, block_size = 0, last_size = 0;
    TRY(numbers_real(stream, array->size_type, array->what, &blocks, err));
    TRY(numbers_real(stream, array->size_type, array->what, &block_size, err));
    TRY(numbers_real(stream, array->size_type, array->what, &last_size, err));
    if (last_size == 0) last_size = block_size;
    if (size != (blocks > 0 ? (blocks - 1) * block_size + last_size : 0) ||
        !packed_could_hold(packing, scanner_bytes_left(&stream->text), size))
        return damaged(array, err);
    TRY(numbers_array(stream, array->size_type, blocks, array->what, &array->block_sizes, err));
    TRY(numbers_require_memory(size, array->element->at, err));
    TRY(ALLOCATE(array->expanded.data, size, err));
    for (size_t i = 0; i < (size_t)blocks; i++) {
        TRY(numbers_require_room(stream, NUMBER_UINT8, array->block_sizes[i], array->what, err));
        const Bytes packed = {(char *)stream->text.cursor, (size_t)array->block_sizes[i]};
        const Bytes out = {array->expanded.data + array->expanded.size,
                           (size_t)(i + 1 < (size_t)blocks ? block_size : last_size)};
        if (!packed_expand(packing, packed, out)) return damaged(array, err);
        stream->text.cursor += packed.size;
        array->expanded.size += out.size;
    }
    *stream =
        numbers_in_bytes(array->expanded.data, array->expanded.size, stream->is_big_endian, stream->text.at);
    return TETMC_OK;
}

/* Appended base64 is decoded only as far as the array can reach: its header, and its numbers if compression
 * has made them somewhat larger. */
static size_t most_letters(const Array *array) {
    return 4 * (size_t)fmin(0.4 * array->count * sample_bytes(array->type) + 256, 1e15);
}

static tetmc_status find_appended(const Array *array, Word *data, bool *is_base64, tetmc_error *err) {
    const XmlTree *tree = array->tree;
    const char *mark = tree->rest ? memchr(tree->rest, '_', (size_t)(tree->file.end - tree->rest)) : NULL;
    int64_t offset = 0;
    TRY(xml_count(array->element, "offset", INT64_MAX, &offset, err));
    if (!mark || offset >= tree->file.end - mark)
        return BAD_INPUT(err, array->element->at, EXPORT_AGAIN, "the file ends early, before %s",
                         array->what);
    *data = (Word){mark + 1 + offset, (size_t)(tree->file.end - mark - 1 - offset)};
    *is_base64 = xml_attribute_is(xml_child(tree->root, VTU_LAST_TAG), "encoding", "base64");
    if (!*is_base64) return TETMC_OK;
    if (data->length > most_letters(array)) data->length = most_letters(array);
    const char *closing = memchr(data->text, '<', data->length);
    if (closing) data->length = (size_t)(closing - data->text);
    return TETMC_OK;
}

static tetmc_status read_binary(Array *array, double **values, tetmc_error *err) {
    const XmlElement *root = array->tree->root;
    const Location at = array->element->at;
    Word data = {xml_text(array->element), array->element->length};
    bool is_base64 = true;
    if (xml_attribute_is(array->element, "format", "appended"))
        TRY(find_appended(array, &data, &is_base64, err));
    if (is_base64) {
        TRY(packed_from_base64(data.text, data.length, at, array->what, &array->decoded, err));
        data = (Word){array->decoded.data, array->decoded.size};
    }
    NumberStream stream =
        numbers_in_bytes(data.text, data.length, xml_attribute_is(root, "byte_order", "BigEndian"), at);
    Packing packing = PACKING_NONE;
    TRY(packing_of(root, &packing, err));
    if (packing) {
        TRY(expand_blocks(array, packing, &stream, err));
    } else {
        double size = 0;
        TRY(numbers_real(&stream, array->size_type, array->what, &size, err));
        if (size != array->count * sample_bytes(array->type)) return damaged(array, err);
    }
    return numbers_array(&stream, array->type, array->count, array->what, values, err);
}

tetmc_status vtu_array_read(const XmlTree *tree, const XmlElement *element, double count, double **values,
                            tetmc_error *err) {
    Array array = {.tree = tree, .element = element, .type = vtu_array_type(element), .count = count};
    array.size_type = xml_attribute_is(tree->root, "header_type", "UInt64") ? NUMBER_UINT64 : NUMBER_UINT32;
    const char *name = xml_attribute(element, "Name");
    snprintf(array.what, sizeof array.what, "the array `%s`",
             word_shown(word_of(*name ? name : element->parent->name)).text);
    if (!array.type) return BAD_INPUT(err, element->at, EXPORT_AGAIN, "%s does not hold numbers", array.what);
    if (!xml_attribute_is(element, "format", "binary") && !xml_attribute_is(element, "format", "appended"))
        return numbers_whole_array(numbers_in_text(xml_text(element), element->length, element->at),
                                   array.type, count, array.what, values, err);
    const tetmc_status status = read_binary(&array, values, err);
    free(array.decoded.data);
    free(array.expanded.data);
    free(array.block_sizes);
    return status;
}
