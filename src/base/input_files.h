/* No output replaces an input. Each reader notes the file that it opens as an input of the public call under
 * way, and staged_file_begin, through which every output goes, refuses all that are noted. A config, mesh or
 * sweep keeps a list of the files that it came from, which a later call that writes notes again. */
#ifndef TETMC_BASE_INPUT_FILES_H
#define TETMC_BASE_INPUT_FILES_H

#include "base/file_list.h"

/* Null is skipped. Noting a file before it is read has a clash refused before any work is done. */
tetmc_status input_files_note(const char *path, tetmc_error *err);
tetmc_status input_files_note_all(const FileList *files, tetmc_error *err);

/* Adds this call's inputs to the list of an object that outlives the call. */
tetmc_status input_files_keep(FileList *kept, tetmc_error *err);

bool input_files_include(const char *path);

/* Bad input if `output` is an input under any name. */
tetmc_status input_files_check_output(const char *output, tetmc_error *err);

/* The exception, for a file whose successor loses nothing of it, such as a result that is being extended.
 * It holds for the file that is at `path` now, even if that is read again. */
tetmc_status input_files_allow_replacing(const char *path, tetmc_error *err);

#endif
