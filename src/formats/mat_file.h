/* MATLAB's .mat files of versions 5 to 7.3, which matio reads. `FILE.mat:NAME` picks one thing in a file. */
#ifndef TETMC_FORMATS_MAT_FILE_H
#define TETMC_FORMATS_MAT_FILE_H

#include "formats/number_stream.h"

#include <limits.h>

enum { MAT_MAX_ARRAYS = 4096, MAT_MAX_NAME = 256 };

/* A full, real array of numbers or letters: a variable, or a field of a single struct. */
typedef struct {
    char name[MAT_MAX_NAME]; /* With the structs around it, as in `cfg.node`. */
    size_t field_start;      /* Of the part after the last dot. */
    int rank;
    size_t size[3], count; /* The first axis is the fastest. */
    bool is_text;
} MatArray;

typedef struct {
    char path[PATH_MAX];
    const char *picked; /* NAME, borrowed; empty if none was given. */
    MatArray *arrays;
    int count;
    double expanded_bytes; /* The most that the file can hold. */
    struct _mat_t *handle;
    struct matvar_t *variable; /* The one that was read last. */
    bool shares_hdf5;
} MatFile;

bool mat_is_named(const char *name);

/* Lists the arrays. Close the file in the same public call, after a failure too. */
tetmc_status mat_open(MatFile *file, const char *name, tetmc_error *err);
void mat_close(MatFile *file);

/* Whether the array is NAME or lies in the struct NAME. All are, if there is no NAME. */
bool mat_is_picked(const MatFile *file, const MatArray *array);

/* The array called `field`, in any letter case, in the same struct as `array`; null if there is none. */
const MatArray *mat_beside(const MatFile *file, const MatArray *array, const char *field);
bool mat_are_side_by_side(const MatArray *one, const MatArray *other);

/* The samples as they are stored. They last until the next read. */
tetmc_status mat_read(MatFile *file, const MatArray *array, const void **samples, NumberType *type,
                      tetmc_error *err);

/* A matrix, or its transpose. Free the values after a failure too. */
tetmc_status mat_read_table(MatFile *file, const MatArray *array, bool transposed, NumberTable *table,
                            tetmc_error *err);

/* For messages: "`node` (8 x 3), `elem` (6 x 5)". */
typedef struct {
    char text[260];
} MatContents;
MatContents mat_contents(const MatFile *file);

#endif
