/* A config: the keys of docs/config.md. */
#ifndef TETMC_CONFIG_H
#define TETMC_CONFIG_H

#include "tetmc_error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct tetmc_config tetmc_config;

tetmc_status tetmc_config_read(const char *path, tetmc_config **config, tetmc_error *err);

/* From INI text, whose paths are relative to the working directory. Messages call it `name`. */
tetmc_status tetmc_config_parse(const char *text, const char *name, tetmc_config **config, tetmc_error *err);

/* Sets or replaces a dotted key, such as "region.dermis.mua". It also replaces what the file says in
 * its stead, as `musp` does `mus`. A failure leaves the config as it was. */
tetmc_status tetmc_config_set(tetmc_config *config, const char *key, const char *value, tetmc_error *err);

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

#endif
