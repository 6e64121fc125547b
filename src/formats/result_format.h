/* The version stamp that every HDF5 file of tetmc carries (docs/result-file.md). */
#ifndef TETMC_FORMATS_RESULT_FORMAT_H
#define TETMC_FORMATS_RESULT_FORMAT_H

#include "formats/h5.h"

/* h5_create, with the stamp. */
tetmc_status result_format_create(H5File *file, const char *path, tetmc_error *err);

/* h5_open, refusing another program's file or a newer format. */
tetmc_status result_format_open(H5File *file, const char *path, tetmc_error *err);

#endif
