/* Numbers one after another, for the formats that store the same fields as text or as binary. */
#ifndef TETMC_FORMATS_NUMBER_STREAM_H
#define TETMC_FORMATS_NUMBER_STREAM_H

#include "formats/scanner.h"

#define EXPORT_AGAIN "copy or export the file again"

/* The values are NIfTI's codes, as in samples.h. */
typedef enum {
    NUMBER_UNKNOWN = 0,
    NUMBER_UINT8 = 2,
    NUMBER_INT16 = 4,
    NUMBER_INT32 = 8,
    NUMBER_FLOAT32 = 16,
    NUMBER_FLOAT64 = 64,
    NUMBER_INT8 = 256,
    NUMBER_UINT16 = 512,
    NUMBER_UINT32 = 768,
    NUMBER_INT64 = 1024,
    NUMBER_UINT64 = 1280
} NumberType;

/* For a name such as Float32, or C's as VTK, PLY and JData spell them: `unsigned_char`, `ushort`, `single`.
 */
NumberType number_type_named(Word name);

typedef struct {
    Scanner text;
    bool is_binary, is_big_endian;
} NumberStream;

/* Over borrowed memory. Text has a null byte after it. */
NumberStream numbers_in_text(const char *text, size_t length, Location at);
NumberStream numbers_in_bytes(const char *bytes, size_t size, bool is_big_endian, Location at);

/* Binary data has no lines. */
static inline Location numbers_place(const NumberStream *stream) {
    return stream->is_binary ? IN_FILE(stream->text.at.file) : stream->text.at;
}

/* The next number, on whatever line; it need not be finite. `what` is a noun phrase for messages. */
tetmc_status numbers_real(NumberStream *stream, NumberType type, const char *what, double *value,
                          tetmc_error *err);
tetmc_status numbers_integer(NumberStream *stream, NumberType type, const char *what, int64_t lowest,
                             int64_t highest, int64_t *value, tetmc_error *err);

/* Refuses a count that the rest of the stream cannot hold. */
tetmc_status numbers_require_room(const NumberStream *stream, NumberType type, double count, const char *what,
                                  tetmc_error *err);

/* Allocates the values; free them after a failure too. With null for `values` they are skipped. */
tetmc_status numbers_array(NumberStream *stream, NumberType type, double count, const char *what,
                           double **values, tetmc_error *err);

/* The same for a stream that must hold no more. */
tetmc_status numbers_whole_array(NumberStream stream, NumberType type, double count, const char *what,
                                 double **values, tetmc_error *err);

tetmc_status numbers_require_memory(double bytes, Location at, tetmc_error *err);

/* A table, row after row. Further axes are joined as its columns, the last fastest. */
typedef struct {
    size_t rows, columns;
    double *values; /* Release with free(). */
} NumberTable;

#endif
