/* JSON as MMC, MCX and their MATLAB tools write it, and its arrays: nested lists, or JData's annotated ones.
 */
#ifndef TETMC_FORMATS_JDATA_H
#define TETMC_FORMATS_JDATA_H

#include "base/error.h"

#include <jansson.h>
#include <stdbool.h>

enum { JDATA_MAX_RANK = 4, JDATA_MAX_FILE_BYTES = 250000000 };

typedef struct {
    int rank;                    /* 0 for a single number. */
    size_t axes[JDATA_MAX_RANK]; /* Those past the rank are 1. */
    double *values;              /* The last axis runs fastest. Release with free(), after a failure too. */
    bool was_column_major;       /* The file had the first axis fastest. */
} JdataArray;

static inline size_t jdata_count(const JdataArray *array) {
    return array->axes[0] * array->axes[1] * array->axes[2] * array->axes[3];
}

/* Parses the `given` text, or if that is null the file. Every number becomes a real. Release with
 * json_decref. */
tetmc_status jdata_parse(const char *path, const char *given, json_t **root, tetmc_error *err);

/* The member of an object, whatever the letter case of its key; null if there is none. */
json_t *jdata_member(json_t *object, const char *key);

/* Annotated data may be listed, or in base64 that is plain, zlib, gzip or lzma. Messages call the value
 * `name`. */
tetmc_status jdata_read(const char *path, const char *name, json_t *value, JdataArray *array,
                        tetmc_error *err);

#endif
