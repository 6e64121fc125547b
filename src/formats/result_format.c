#include "formats/result_format.h"

#include <stdint.h>

static const int32_t current_format = 1;

tetmc_status result_format_create(H5File *file, const char *path, tetmc_error *err) {
    TRY(h5_create(file, path, err));
    h5_write_attribute(file, "/", "tetmc_format", H5T_NATIVE_INT32, (H5Shape){0}, &current_format);
    h5_write_text_attribute(file, "/", "tetmc_version", TETMC_VERSION_TEXT);
    return TETMC_OK;
}

tetmc_status result_format_open(H5File *file, const char *path, tetmc_error *err) {
    TRY(h5_open(file, path, err));
    int32_t format = 0;
    h5_read_attribute(file, "/", "tetmc_format", H5T_NATIVE_INT32, 1, &format);
    if (file->status == TETMC_OK && format > current_format)
        file->status =
            BAD_INPUT(err, IN_FILE(path), "open it with a newer tetmc",
                      "the file has format %d, and this tetmc reads up to %d", format, current_format);
    return file->status == TETMC_OK ? TETMC_OK : h5_close(file);
}
