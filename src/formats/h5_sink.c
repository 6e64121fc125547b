#include "formats/h5_sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct H5Sink {
    hid_t driver;
    int descriptor, problem;
    haddr_t allocated, written; /* HDF5's "end of address" and "end of file". */
};

/* What HDF5 holds for an open file. It opens and closes one once before it creates it. */
typedef struct {
    H5FD_t base;
    H5Sink *sink;
} Handle;

static H5Sink *sink_of(const H5FD_t *file) { return ((const Handle *)file)->sink; }

static H5FD_t *open_handle(const char *name, unsigned flags, hid_t access_properties, haddr_t highest) {
    (void)name, (void)flags, (void)highest;
    H5Sink *const *sink = H5Pget_driver_info(access_properties);
    Handle *handle = sink ? calloc(1, sizeof *handle) : NULL;
    if (handle) handle->sink = *sink;
    return (H5FD_t *)handle;
}

static herr_t close_handle(H5FD_t *file) {
    free(file);
    return 0;
}

/* Those of the default driver, so that the file is laid out as it would be there. */
static herr_t list_features(const H5FD_t *file, unsigned long *features) {
    (void)file;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
                H5FD_FEAT_AGGREGATE_SMALLDATA | H5FD_FEAT_DEFAULT_VFD_COMPATIBLE;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *file, H5FD_mem_t kind) {
    (void)kind;
    return sink_of(file)->allocated;
}

static herr_t set_allocated(H5FD_t *file, H5FD_mem_t kind, haddr_t end) {
    (void)kind;
    sink_of(file)->allocated = end;
    return 0;
}

static haddr_t get_written(const H5FD_t *file, H5FD_mem_t kind) {
    (void)kind;
    return sink_of(file)->written;
}

/* What lies beyond the file's end reads as zeros. */
static herr_t read_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t start, size_t size,
                         void *bytes) {
    (void)kind, (void)transfer;
    H5Sink *sink = sink_of(file);
    memset(bytes, 0, size);
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pread(sink->descriptor, (char *)bytes + done, size - done, (off_t)(start + done));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0 && !sink->problem) sink->problem = errno;
        if (count <= 0) break;
        done += (size_t)count;
    }
    return 0;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t start, size_t size,
                          const void *bytes) {
    (void)kind, (void)transfer;
    H5Sink *sink = sink_of(file);
    for (size_t done = 0; done < size && !sink->problem;) {
        const ssize_t count =
            pwrite(sink->descriptor, (const char *)bytes + done, size - done, (off_t)(start + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            sink->problem = count ? errno : EIO;
    }
    if (start + size > sink->written) sink->written = start + size;
    return 0;
}

static herr_t fit_length(H5FD_t *file, hid_t transfer, hbool_t closing) {
    (void)transfer, (void)closing;
    H5Sink *sink = sink_of(file);
    if (!sink->problem && sink->written != sink->allocated &&
        ftruncate(sink->descriptor, (off_t)sink->allocated) != 0)
        sink->problem = errno;
    sink->written = sink->allocated;
    return 0;
}

static const H5FD_class_t sink_class = {
#ifdef H5FD_CLASS_VERSION
    .version = H5FD_CLASS_VERSION,
    .value = H5_VFD_RESERVED, /* The first of the numbers that HDF5 leaves to unregistered drivers. */
#endif
    .name = "tetmc",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_STRONG,
    .fapl_size = sizeof(H5Sink *),
    .open = open_handle,
    .close = close_handle,
    .query = list_features,
    .get_eoa = get_allocated,
    .set_eoa = set_allocated,
    .get_eof = get_written,
    .read = read_bytes,
    .write = write_bytes,
    .truncate = fit_length,
    .fl_map = H5FD_FLMAP_DICHOTOMY};

/* The driver is registered for one file only, so that nothing of it stays in the host's HDF5. */
H5Sink *h5_sink_open(const char *path, hid_t access_properties) {
    H5Sink *sink = calloc(1, sizeof *sink);
    if (!sink) return NULL;
    sink->driver = H5FDregister(&sink_class);
    sink->descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (sink->descriptor >= 0 && H5Pset_driver(access_properties, sink->driver, (const void *)&sink) >= 0)
        return sink;
    sink->problem = sink->descriptor < 0 ? errno : ENOMEM;
    errno = h5_sink_close(sink);
    return NULL;
}

int h5_sink_problem(const H5Sink *sink) { return sink->problem; }

int h5_sink_close(H5Sink *sink) {
    if (sink->descriptor >= 0 && close(sink->descriptor) != 0 && !sink->problem) sink->problem = errno;
    H5FDunregister(sink->driver);
    const int problem = sink->problem;
    free(sink);
    return problem;
}
