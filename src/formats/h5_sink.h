/* Where a new HDF5 file's bytes go. HDF5 cannot close a file once a write to it has failed: it stays open,
 * and crashes the program later or at its exit. So the sink is a file driver that keeps each failure to
 * itself. */
#ifndef TETMC_FORMATS_H5_SINK_H
#define TETMC_FORMATS_H5_SINK_H

#include <hdf5.h>

typedef struct H5Sink H5Sink;

/* Makes the file that is created with `access_properties` write to the empty file `path`. Null on failure,
 * with errno set. */
H5Sink *h5_sink_open(const char *path, hid_t access_properties);

/* The errno of the first failure, or 0. What is written after a failure is dropped. */
int h5_sink_problem(const H5Sink *sink);

/* After the HDF5 file is closed. Returns the last word of h5_sink_problem. */
int h5_sink_close(H5Sink *sink);

#endif
