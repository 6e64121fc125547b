/* A config's statements as JSON, for a program that keeps jobs in its own types. */
#ifndef TETMC_CONFIG_CONFIG_JSON_H
#define TETMC_CONFIG_CONFIG_JSON_H

#include "config/config.h"

/* As tetmc_config_json. */
tetmc_status config_json(const tetmc_config *config, char **json, tetmc_error *err);

#endif
