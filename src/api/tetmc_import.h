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

/* Turns a job of MMC or MCX (.json, .inp), MCML (.mci) or TIM-OS (.opt, .source) into STEM.ini, STEM.node and
 * STEM.ele. Several runs in one .mci become STEM-1, STEM-2 and so on. What cannot be carried over goes to
 * `log` and heads the config. */
tetmc_status tetmc_import(const char *path, const tetmc_import_options *options, const tetmc_log *log,
                          tetmc_error *err);

/* Start from TETMC_IMPORT_FILES_OPTIONS. Zero is the default for every other field. */
typedef struct {
    size_t size;
    tetmc_import_options output;
    const char *unit; /* Of the job's lengths, such as "cm" or "0.5 mm", in place of its own. Not for MCML. */
    double tet_size;  /* mm. Meshes MCX's voxels with smooth interfaces and tets of this edge, not exactly. */
} tetmc_import_files_options;

#define TETMC_IMPORT_FILES_OPTIONS                                                                           \
    { sizeof(tetmc_import_files_options), {NULL, false, NULL, NULL}, NULL, 0 }

/* The same with more options, and for a TIM-OS job whose .mesh, .opt and .source differ in name. They may
 * come in any order, and one that is left out has the name of another. */
tetmc_status tetmc_import_files(const char *const *paths, int count,
                                const tetmc_import_files_options *options, const tetmc_log *log,
                                tetmc_error *err);

/* As tetmc_import for the text of an MMC job, without writing a file. Messages call it `name`, and files that
 * it names are beside that. The config names no mesh. A source that has no equal here is refused. */
tetmc_status tetmc_import_mmc(const char *text, const char *name, const tetmc_log *log, tetmc_config **config,
                              tetmc_mesh **mesh, tetmc_error *err);

/* Writes the example, tissue.ini with its mesh, into `folder`, which is created if need be. */
tetmc_status tetmc_example_write(const char *folder, bool overwrite, tetmc_error *err);

#ifdef __cplusplus
}
#endif

#endif
