/* A set of arrays as an HDF5 file, with the version stamp that all of tetmc's carry (docs/result-file.md). */
#ifndef TETMC_FORMATS_ARRAY_FILE_H
#define TETMC_FORMATS_ARRAY_FILE_H

#include "formats/array_set.h"

/* Learns the names, shapes and attributes, and reads each array when it is first asked for. Refuses another
 * program's file and a newer format. The set must stay where it is, and be freed after a failure too. */
tetmc_status arrays_open(ArraySet *set, const char *path, tetmc_error *err);

/* The same for the bytes of a file. */
tetmc_status arrays_open_image(ArraySet *set, const void *bytes, size_t size, tetmc_error *err);

/* Reads what is still unread, and lets go of the file. */
tetmc_status arrays_detach(ArraySet *set, tetmc_error *err);

/* Elements from `first` on of a list in the open file, which may be too long to hold twice. */
void arrays_read_part(ArraySet *set, const char *path, tetmc_type type, size_t first, size_t count,
                      void *data);

/* The format that the set was read in; the present one for a set that was made here. */
int32_t arrays_format(ArraySet *set);

/* Gives a set whose contents have been brought up to date the present format. */
void arrays_restamp(ArraySet *set);

/* Without the stamp. */
void arrays_write(const ArraySet *set, H5File *file);

/* Creates the file and writes the set, leaving the caller to add more and to close it with h5_close. With a
 * null `path` it is in memory, for h5_close_image. */
tetmc_status arrays_begin_file(const ArraySet *set, H5File *file, const char *path, tetmc_error *err);

tetmc_status arrays_save(const ArraySet *set, const char *path, tetmc_error *err);

#endif
