/* The samples of a volume file, in whichever type it stores them. */
#ifndef TETMC_FORMATS_SAMPLES_H
#define TETMC_FORMATS_SAMPLES_H

#include "formats/volume.h"

#include <zlib.h>

typedef struct {
    int datatype; /* NIfTI's code. */
    bool swapped;
    double slope, intercept;
    int64_t offset; /* Bytes before the first sample. */
    bool ends_file; /* More bytes after the last sample mean that the dimensions are wrong. */
} SampleFormat;

/* Opens a plain or gzipped file for reading. */
tetmc_status samples_open(const char *path, gzFile *stream, tetmc_error *err);

tetmc_status samples_check_type(const char *path, int datatype, tetmc_error *err);

/* NIfTI's code for a name such as uint8 or float32; 0 if that is no supported type. */
int samples_type_named(const char *name);

int sample_bytes(int datatype);

/* Converts aligned samples in this machine's byte order. */
void samples_widen(const void *samples, int datatype, size_t count, double *wide);

/* Refuses a size outside 1..VOLUME_MAX_SIDE. */
tetmc_status samples_check_side(const char *path, int64_t side, tetmc_error *err);

/* Fills the values or labels of a volume whose lattice and frame count are set. */
tetmc_status samples_read(const char *path, const SampleFormat *format, VolumeKind kind, Volume *volume,
                          tetmc_error *err);

/* The same from the .img that belongs to a header. */
tetmc_status samples_read_beside(const char *header_path, const SampleFormat *format, VolumeKind kind,
                                 Volume *volume, tetmc_error *err);

#endif
