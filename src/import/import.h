/* The work behind tetmc_import.h, which describes it. */
#ifndef TETMC_IMPORT_IMPORT_H
#define TETMC_IMPORT_IMPORT_H

#include "tetmc_import.h"

tetmc_status import_job(const char *const *paths, int count, const tetmc_import_files_options *options,
                        const tetmc_log *log, tetmc_error *err);
tetmc_status example_write(const char *folder, bool overwrite, tetmc_error *err);

#endif
