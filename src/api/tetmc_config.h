/* A config: the keys of docs/config.md. */
#ifndef TETMC_CONFIG_H
#define TETMC_CONFIG_H

#include "tetmc_error.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tetmc_config tetmc_config;

tetmc_status tetmc_config_read(const char *path, tetmc_config **config, tetmc_error *err);

/* From INI text, whose paths are relative to the working directory. Messages call it `name`. */
tetmc_status tetmc_config_parse(const char *text, const char *name, tetmc_config **config, tetmc_error *err);

/* Sets or replaces a dotted key, such as "region.dermis.mua". It also replaces what the file says in
 * its stead, as `musp` does `mus`. A failure leaves the config as it was. */
tetmc_status tetmc_config_set(tetmc_config *config, const char *key, const char *value, tetmc_error *err);

/* Sets a key to numbers in place of a file; they are copied, row after row. A region's `phase_function` takes
 * rows of an angle in degrees and an intensity, an `absorber` the rows of its file, and a source's `image`
 * its levels, top row first. `per_tet.mua`, `mus` and `musp` take a column with a row for each tet, as does
 * a source's `density`. Its `profile` and `axial_profile` take the rows of their files. */
tetmc_status tetmc_config_set_table(tetmc_config *config, const char *key, const double *values, size_t rows,
                                    size_t columns, tetmc_error *err);

/* An object of its sections, each an object of its keys, for free(). Numbers are in the base units, and paths
 * are absolute. A key that was set replaces the same key, but stands beside one that it replaces in a run. */
tetmc_status tetmc_config_json(const tetmc_config *config, char **json, tetmc_error *err);

tetmc_status tetmc_config_copy(const tetmc_config *config, tetmc_config **copy, tetmc_error *err);
void tetmc_config_free(tetmc_config *config);

/* The texts are static. */
typedef struct {
    const char *section, *key;
    const char *unit;    /* The one that values are kept in; may be empty. */
    const char *initial; /* The default; may be null. */
    const char *meaning;
    const char *const *choices; /* Ends with null; null unless the value is made of words. */
} tetmc_config_key;

/* Describes the keys that exist, for index 0, 1, ... until it returns false. */
bool tetmc_config_key_at(size_t index, tetmc_config_key *key);

#ifdef __cplusplus
}
#endif

#endif
