/* HDF5 files by path. The first failure sticks and later calls do nothing, so callers check once, at the end.
 */
#ifndef TETMC_FORMATS_H5_H
#define TETMC_FORMATS_H5_H

#include "base/staged_file.h"
#include "formats/h5_sink.h"

#include <hdf5.h>
#include <stdbool.h>

typedef struct {
    hid_t id;
    bool writing;
    tetmc_status status;
    tetmc_error *err;
    StagedFile file; /* Only `path` is set when reading. */
    H5Sink *sink;    /* Null when reading. */
} H5File;

typedef struct {
    int rank; /* 0 for a scalar. */
    hsize_t size[5];
} H5Shape;

static inline H5Shape h5_list(size_t count) { return (H5Shape){1, {count}}; }
static inline H5Shape h5_table(size_t rows, size_t columns) { return (H5Shape){2, {rows, columns}}; }
size_t h5_element_count(H5Shape shape);

/* A file that was created or opened must be closed, in the same public call. Closing a created file renames
 * it into place. HDF5 may be called directly only while a file is open (h5_sharing.h). */
tetmc_status h5_create(H5File *file, const char *path, tetmc_error *err);
tetmc_status h5_open(H5File *file, const char *path, tetmc_error *err);
tetmc_status h5_close(H5File *file);

/* The same for the bytes of a file, in memory. Those that closing gives go to free(). */
tetmc_status h5_create_image(H5File *file, tetmc_error *err);
tetmc_status h5_close_image(H5File *file, void **bytes, size_t *size);
tetmc_status h5_open_image(H5File *file, const void *bytes, size_t size, tetmc_error *err);

bool h5_can_open(const char *path);

/* Records a failure at `path` unless `succeeded`; returns whether the file is still sound. */
bool h5_check(H5File *file, bool succeeded, const char *path);

/* Writing. Groups on the way to a dataset or link are made as needed; `type` is a native type. */
void h5_write_group(H5File *file, const char *path);
void h5_write(H5File *file, const char *path, hid_t type, H5Shape shape, const void *data, const char *units);
void h5_write_text(H5File *file, const char *path, const char *text);
void h5_write_attribute(H5File *file, const char *path, const char *name, hid_t type, H5Shape shape,
                        const void *data);
void h5_write_text_attribute(H5File *file, const char *path, const char *name, const char *text);

/* Reading. Results are null or zero after a failure. Arrays and texts are released with free(). */
bool h5_exists(H5File *file, const char *path);
H5Shape h5_shape(H5File *file, const char *path);
void h5_read_into(H5File *file, const char *path, hid_t type, size_t count, void *data);
void *h5_read(H5File *file, const char *path, hid_t type, H5Shape *shape);
char *h5_read_text(H5File *file, const char *path);
void h5_read_attribute(H5File *file, const char *path, const char *name, hid_t type, size_t count,
                       void *data);
char *h5_read_text_attribute(H5File *file, const char *path, const char *name);

#endif
