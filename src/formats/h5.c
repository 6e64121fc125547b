#include "formats/h5.h"

#include "base/input_files.h"
#include "base/memory.h"
#include "formats/h5_sharing.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

size_t h5_element_count(H5Shape shape) {
    size_t count = 1;
    for (int k = 0; k < shape.rank; k++)
        if (__builtin_mul_overflow(count, shape.size[k], &count)) return SIZE_MAX;
    return count;
}

bool h5_check(H5File *file, bool succeeded, const char *path) {
    if (file->status != TETMC_OK) return false;
    const int problem = file->sink ? h5_sink_problem(file->sink) : 0;
    if (succeeded && !problem) return true;
    const Location at = IN_FILE(file->file.path);
    if (problem) errno = problem;
    file->status = file->writing ? FAILURE(file->err, at, "free some disk space or write elsewhere",
                                           "cannot write %s: %s", path, strerror(errno))
                                 : BAD_INPUT(file->err, at, "give a whole file that tetmc wrote",
                                             "%s is missing or damaged", path);
    return false;
}

/* Locks are off: files are never changed in place, and cluster file systems often refuse locks. */
static hid_t access_properties(void) {
    const hid_t properties = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(properties, false, true);
    return properties;
}

tetmc_status h5_create(H5File *file, const char *path, tetmc_error *err) {
    *file = (H5File){.id = H5I_INVALID_HID, .writing = true, .err = err};
    TRY(staged_file_begin(&file->file, path, err));
    h5_sharing_begin();
    const hid_t properties = access_properties();
    file->sink = h5_sink_open(file->file.temporary, properties);
    if (file->sink) file->id = H5Fcreate(file->file.temporary, H5F_ACC_TRUNC, H5P_DEFAULT, properties);
    h5_check(file, file->id >= 0, "the file");
    H5Pclose(properties);
    return file->status == TETMC_OK ? TETMC_OK : h5_close(file);
}

tetmc_status h5_open(H5File *file, const char *path, tetmc_error *err) {
    *file = (H5File){.err = err};
    snprintf(file->file.path, sizeof file->file.path, "%s", path);
    TRY(input_files_note(path, err));
    if (access(path, R_OK) != 0)
        return BAD_INPUT(err, IN_FILE(path), "check the path", "cannot read the file: %s", strerror(errno));
    h5_sharing_begin();
    const hid_t properties = access_properties();
    file->id = H5Fopen(path, H5F_ACC_RDONLY, properties);
    H5Pclose(properties);
    if (file->id >= 0) return TETMC_OK;
    h5_sharing_end();
    return BAD_INPUT(err, IN_FILE(path), "give a whole file that tetmc wrote",
                     "this is not an HDF5 file, or it is cut short");
}

tetmc_status h5_close(H5File *file) {
    h5_check(file, H5Fclose(file->id) >= 0, "the file");
    if (file->sink) {
        errno = h5_sink_close(file->sink);
        file->sink = NULL;
        h5_check(file, errno == 0, "the file");
    }
    h5_sharing_end();
    return file->writing ? staged_file_end(&file->file, file->status, file->err) : file->status;
}

/* Opens `bytes`, or creates a file if there are none. */
static tetmc_status begin_image(H5File *file, const void *bytes, size_t size, tetmc_error *err) {
    *file = (H5File){.writing = !bytes, .err = err};
    /* HDF5 tells open files apart by their names, and first looks for each on the disk, where this cannot be.
     */
    char name[64];
    snprintf(name, sizeof name, "/dev/null/%p", (void *)file);
    h5_sharing_begin();
    const hid_t properties = access_properties();
    H5Pset_fapl_core(properties, 1 << 20, false);
    if (bytes) H5Pset_file_image(properties, (void *)bytes, size);
    file->id = bytes ? H5Fopen(name, H5F_ACC_RDONLY, properties)
                     : H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, properties);
    H5Pclose(properties);
    if (file->id >= 0) return TETMC_OK;
    h5_sharing_end();
    if (!bytes) return OUT_OF_MEMORY(err);
    return BAD_INPUT(err, NOWHERE, "give all that tetmc packed", "the bytes are no result, or are cut short");
}

tetmc_status h5_create_image(H5File *file, tetmc_error *err) { return begin_image(file, NULL, 0, err); }

tetmc_status h5_open_image(H5File *file, const void *bytes, size_t size, tetmc_error *err) {
    return begin_image(file, bytes, size, err);
}

tetmc_status h5_close_image(H5File *file, void **bytes, size_t *size) {
    const bool is_whole = file->status == TETMC_OK && H5Fflush(file->id, H5F_SCOPE_LOCAL) >= 0;
    const ssize_t length = is_whole ? H5Fget_file_image(file->id, NULL, 0) : 0;
    *size = length > 0 ? (size_t)length : 0;
    *bytes = *size ? malloc(*size) : NULL;
    const bool copied = *bytes && H5Fget_file_image(file->id, *bytes, *size) == length;
    H5Fclose(file->id);
    h5_sharing_end();
    if (copied) return TETMC_OK;
    free(*bytes);
    *bytes = NULL;
    return OUT_OF_MEMORY(file->err);
}

bool h5_can_open(const char *path) {
    H5File file;
    tetmc_error ignored;
    return h5_open(&file, path, &ignored) == TETMC_OK && h5_close(&file) == TETMC_OK;
}

static hid_t make_parents(void) {
    const hid_t properties = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(properties, 1);
    return properties;
}

static hid_t make_space(H5Shape shape) {
    return shape.rank ? H5Screate_simple(shape.rank, shape.size, NULL) : H5Screate(H5S_SCALAR);
}

/* Of exactly the text's length and null-padded: the one form that every ParaView reads. */
static hid_t make_text_type(const char *text) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, *text ? strlen(text) : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    return type;
}

void h5_write_group(H5File *file, const char *path) {
    if (file->status != TETMC_OK || h5_exists(file, path)) return;
    const hid_t links = make_parents();
    const hid_t group = H5Gcreate2(file->id, path, links, H5P_DEFAULT, H5P_DEFAULT);
    h5_check(file, group >= 0 && H5Gclose(group) >= 0, path);
    H5Pclose(links);
}

void h5_write(H5File *file, const char *path, hid_t type, H5Shape shape, const void *data,
              const char *units) {
    if (file->status != TETMC_OK) return;
    const hid_t links = make_parents(), space = make_space(shape);
    const hid_t dataset = H5Dcreate2(file->id, path, type, space, links, H5P_DEFAULT, H5P_DEFAULT);
    if (h5_check(file, dataset >= 0, path)) {
        if (h5_element_count(shape))
            h5_check(file, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0, path);
        h5_check(file, H5Dclose(dataset) >= 0, path);
    }
    H5Sclose(space);
    H5Pclose(links);
    if (units) h5_write_text_attribute(file, path, "units", units);
}

void h5_write_text(H5File *file, const char *path, const char *text) {
    const hid_t type = make_text_type(text);
    H5Tset_cset(type, H5T_CSET_UTF8);
    h5_write(file, path, type, (H5Shape){0}, text, NULL);
    H5Tclose(type);
}

void h5_write_attribute(H5File *file, const char *path, const char *name, hid_t type, H5Shape shape,
                        const void *data) {
    if (file->status != TETMC_OK) return;
    const hid_t space = make_space(shape);
    const hid_t attribute =
        H5Acreate_by_name(file->id, path, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (h5_check(file, attribute >= 0, path)) {
        h5_check(file, H5Awrite(attribute, type, data) >= 0, path);
        H5Aclose(attribute);
    }
    H5Sclose(space);
}

void h5_write_text_attribute(H5File *file, const char *path, const char *name, const char *text) {
    const hid_t type = make_text_type(text);
    h5_write_attribute(file, path, name, type, (H5Shape){0}, text);
    H5Tclose(type);
}

bool h5_exists(H5File *file, const char *path) {
    return file->status == TETMC_OK && H5Lexists(file->id, path, H5P_DEFAULT) > 0;
}

/* Closes `space`. */
static H5Shape shape_of(H5File *file, hid_t space, const char *path) {
    H5Shape shape = {H5Sget_simple_extent_ndims(space), {0}};
    const bool fits = shape.rank >= 0 && shape.rank <= (int)COUNT_OF(shape.size);
    if (!h5_check(file, fits && H5Sget_simple_extent_dims(space, shape.size, NULL) >= 0, path))
        shape = h5_list(0);
    H5Sclose(space);
    return shape;
}

H5Shape h5_shape(H5File *file, const char *path) {
    const hid_t dataset = H5Dopen2(file->id, path, H5P_DEFAULT);
    const H5Shape shape = shape_of(file, H5Dget_space(dataset), path);
    H5Dclose(dataset);
    return shape;
}

void h5_read_into(H5File *file, const char *path, hid_t type, size_t count, void *data) {
    if (!h5_check(file, h5_element_count(h5_shape(file, path)) == count, path) || !count) return;
    const hid_t dataset = H5Dopen2(file->id, path, H5P_DEFAULT);
    h5_check(file, H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0, path);
    H5Dclose(dataset);
}

/* With one spare byte, which ends a text. */
static void *allocate_for(H5File *file, const char *path, size_t count, size_t size) {
    if (file->status != TETMC_OK) return NULL;
    file->status = memory_require((double)count * (double)size, IN_FILE(file->file.path), path,
                                  "use a machine with more memory", file->err);
    void *data = file->status == TETMC_OK ? memory_zeroed(count * size + 1, 1) : NULL;
    if (file->status == TETMC_OK && !data) file->status = OUT_OF_MEMORY(file->err);
    return data;
}

static void *kept_if_sound(const H5File *file, void *data) {
    if (file->status == TETMC_OK) return data;
    free(data);
    return NULL;
}

void *h5_read(H5File *file, const char *path, hid_t type, H5Shape *shape) {
    const H5Shape found = h5_shape(file, path);
    void *data = allocate_for(file, path, h5_element_count(found), H5Tget_size(type));
    h5_read_into(file, path, type, h5_element_count(found), data);
    if (shape) *shape = file->status == TETMC_OK ? found : h5_list(0);
    return kept_if_sound(file, data);
}

static bool is_fixed_text(hid_t type) {
    return H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
}

char *h5_read_text(H5File *file, const char *path) {
    const hid_t dataset = H5Dopen2(file->id, path, H5P_DEFAULT), type = H5Dget_type(dataset);
    char *text = h5_check(file, is_fixed_text(type), path) ? h5_read(file, path, type, NULL) : NULL;
    H5Tclose(type);
    H5Dclose(dataset);
    return text;
}

void h5_read_attribute(H5File *file, const char *path, const char *name, hid_t type, size_t count,
                       void *data) {
    const hid_t attribute = H5Aopen_by_name(file->id, path, name, H5P_DEFAULT, H5P_DEFAULT);
    if (h5_check(file, h5_element_count(shape_of(file, H5Aget_space(attribute), name)) == count, name))
        h5_check(file, H5Aread(attribute, type, data) >= 0, name);
    H5Aclose(attribute);
}

char *h5_read_text_attribute(H5File *file, const char *path, const char *name) {
    const hid_t attribute = H5Aopen_by_name(file->id, path, name, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t type = H5Aget_type(attribute);
    char *text =
        h5_check(file, is_fixed_text(type), name) ? allocate_for(file, name, 1, H5Tget_size(type)) : NULL;
    if (text) h5_read_attribute(file, path, name, type, 1, text);
    H5Tclose(type);
    H5Aclose(attribute);
    return kept_if_sound(file, text);
}
