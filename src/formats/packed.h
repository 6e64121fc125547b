/* Bytes that a file holds as base64, or compressed. */
#ifndef TETMC_FORMATS_PACKED_H
#define TETMC_FORMATS_PACKED_H

#include "base/error.h"

#include <stdbool.h>

typedef enum { PACKING_NONE, PACKING_ZLIB, PACKING_LZ4, PACKING_LZMA } Packing;

typedef struct {
    char *data;
    size_t size;
} Bytes;

/* Blanks are skipped, and pieces that were encoded one by one may follow each other. `what` is a noun phrase
 * for the message. Free the data after a failure too. */
tetmc_status packed_from_base64(const char *text, size_t length, Location at, const char *what, Bytes *bytes,
                                tetmc_error *err);

/* Whether so few bytes can expand to so many. Ask before allocating. */
bool packed_could_hold(Packing packing, size_t packed_size, double size);

/* Whether `packed` is sound and expands to exactly `out`. zlib stands for gzip too, and LZMA for xz. */
bool packed_expand(Packing packing, Bytes packed, Bytes out);

/* For a whole array: decodes, and expands into `size` new bytes. Free the data after a failure too. */
tetmc_status packed_from_text(const char *text, Packing packing, double size, Location at, const char *what,
                              Bytes *bytes, tetmc_error *err);

#endif
