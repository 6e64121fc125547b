/* Starting points for a job: another simulator's input, or the example (docs/import.md). */
#ifndef TETMC_IMPORT_H
#define TETMC_IMPORT_H

#include "tetmc_mesh.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zero is the default for every field. */
typedef struct {
    const char *stem; /* By default the input's name without its extension, in the working directory. */
    bool overwrite;   /* Otherwise an existing file is refused, before anything is written. */
    /* Told the path of each config, once it and its mesh are complete. */
    void (*written)(void *user, const char *config_path);
    void *user;
} tetmc_import_options;

/* Turns an MMC job (.json) or an MCML input (.mci) into STEM.ini, STEM.node and STEM.ele. Several runs in one
 * .mci become STEM-1, STEM-2 and so on. What cannot be carried over goes to `log` and heads the config. */
tetmc_status tetmc_import(const char *path, const tetmc_import_options *options, const tetmc_log *log,
                          tetmc_error *err);

/* The same for the text of an MMC job, without writing a file. Messages call it `name`, and files that it
 * names are beside that. The config names no mesh. A source that has no equal here is refused. */
tetmc_status tetmc_import_mmc(const char *text, const char *name, const tetmc_log *log, tetmc_config **config,
                              tetmc_mesh **mesh, tetmc_error *err);

/* Writes the example, tissue.ini with its mesh, into `folder`, which is created if need be. */
tetmc_status tetmc_example_write(const char *folder, bool overwrite, tetmc_error *err);

#ifdef __cplusplus
}
#endif

#endif
