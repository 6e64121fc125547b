#include "formats/packed.h"

#include "base/memory.h"
#include "formats/number_stream.h"

#include <limits.h>
#include <lz4.h>
#include <lzma.h>
#include <resolv.h>
#include <string.h>
#include <zlib.h>

enum { BASE64_RUN = 4096 }; /* Letters that are decoded at once; a multiple of 4. */

tetmc_status packed_from_base64(const char *text, size_t length, Location at, const char *what, Bytes *bytes,
                                tetmc_error *err) {
    *bytes = (Bytes){0};
    TRY(ALLOCATE(bytes->data, length + 1, err));
    char run[BASE64_RUN + 1];
    size_t used = 0;
    for (size_t i = 0; i <= length; i++) {
        if (i < length && (unsigned char)text[i] <= ' ') continue;
        if (i < length) run[used++] = text[i];
        const bool ends_run = i == length || used == BASE64_RUN || (used % 4 == 0 && text[i] == '=');
        if (!ends_run) continue;
        run[used] = '\0';
        const int size = b64_pton(run, (unsigned char *)bytes->data + bytes->size, used);
        if (size < 0) return BAD_INPUT(err, at, EXPORT_AGAIN, "%s is cut short, or is not base64", what);
        bytes->size += (size_t)size;
        used = 0;
    }
    return TETMC_OK;
}

bool packed_could_hold(Packing packing, size_t packed_size, double size) {
    static const double best_ratio[] = {
        [PACKING_NONE] = 1, [PACKING_ZLIB] = 1032, [PACKING_LZ4] = 255, [PACKING_LZMA] = 7100};
    return size <= best_ratio[packing] * (double)packed_size;
}

static bool expand_zlib(Bytes packed, Bytes out) {
    enum { EITHER_HEADER = 32 };
    z_stream stream = {.next_in = (Bytef *)packed.data,
                       .avail_in = (uInt)packed.size,
                       .next_out = (Bytef *)out.data,
                       .avail_out = (uInt)out.size};
    if (inflateInit2(&stream, MAX_WBITS + EITHER_HEADER) != Z_OK) return false;
    const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_out == out.size;
    inflateEnd(&stream);
    return whole;
}

static bool expand_lzma(Bytes packed, Bytes out) {
    const uint64_t most_memory = 1 << 27; /* Twice what the strongest preset needs. */
    lzma_stream stream = LZMA_STREAM_INIT;
    if (lzma_auto_decoder(&stream, most_memory, 0) != LZMA_OK) return false;
    stream.next_in = (const uint8_t *)packed.data;
    stream.avail_in = packed.size;
    stream.next_out = (uint8_t *)out.data;
    stream.avail_out = out.size;
    const bool whole = lzma_code(&stream, LZMA_FINISH) == LZMA_STREAM_END && stream.total_out == out.size;
    lzma_end(&stream);
    return whole;
}

bool packed_expand(Packing packing, Bytes packed, Bytes out) {
    if (packing == PACKING_ZLIB) return expand_zlib(packed, out);
    if (packing == PACKING_LZMA) return expand_lzma(packed, out);
    if (packing == PACKING_LZ4)
        return packed.size <= INT_MAX && out.size <= INT_MAX &&
               LZ4_decompress_safe(packed.data, out.data, (int)packed.size, (int)out.size) == (int)out.size;
    if (packed.size == out.size) memcpy(out.data, packed.data, out.size);
    return packed.size == out.size;
}

static tetmc_status expand_whole(Packing packing, Bytes packed, double size, Location at, const char *what,
                                 Bytes *bytes, tetmc_error *err) {
    if (packed_could_hold(packing, packed.size, size)) {
        TRY(numbers_require_memory(size, at, err));
        TRY(ALLOCATE(bytes->data, size, err));
        bytes->size = (size_t)size;
        if (packed_expand(packing, packed, *bytes)) return TETMC_OK;
    }
    return BAD_INPUT(err, at, EXPORT_AGAIN, "%s is damaged, or not of the size that the file gives", what);
}

tetmc_status packed_from_text(const char *text, Packing packing, double size, Location at, const char *what,
                              Bytes *bytes, tetmc_error *err) {
    *bytes = (Bytes){0};
    Bytes packed;
    tetmc_status status = packed_from_base64(text, strlen(text), at, what, &packed, err);
    if (status == TETMC_OK) status = expand_whole(packing, packed, size, at, what, bytes, err);
    free(packed.data);
    return status;
}
