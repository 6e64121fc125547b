#include "tetmc_config.h"

#include "base/guest.h"
#include "config/config_json.h"

tetmc_status tetmc_config_read(const char *path, tetmc_config **config, tetmc_error *err) {
    GUEST_CALL(err);
    if (config) *config = NULL;
    REQUIRE_ARGUMENTS(err, path, config);
    return config_read(path, config, err);
}

tetmc_status tetmc_config_parse(const char *text, const char *name, tetmc_config **config, tetmc_error *err) {
    GUEST_CALL(err);
    if (config) *config = NULL;
    REQUIRE_ARGUMENTS(err, text, config);
    return config_parse(text, name, config, err);
}

tetmc_status tetmc_config_set(tetmc_config *config, const char *key, const char *value, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, config, key, value);
    return config_set(config, key, value, err);
}

tetmc_status tetmc_config_set_table(tetmc_config *config, const char *key, const double *values, size_t rows,
                                    size_t columns, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, config, key, values);
    return config_set_table(config, key, (NumberTable){rows, columns, values}, err);
}

tetmc_status tetmc_config_json(const tetmc_config *config, char **json, tetmc_error *err) {
    GUEST_CALL(err);
    if (json) *json = NULL;
    REQUIRE_ARGUMENTS(err, config, json);
    return config_json(config, json, err);
}

tetmc_status tetmc_config_copy(const tetmc_config *config, tetmc_config **copy, tetmc_error *err) {
    GUEST_CALL(err);
    if (copy) *copy = NULL;
    REQUIRE_ARGUMENTS(err, config, copy);
    return config_copy(config, copy, err);
}

void tetmc_config_free(tetmc_config *config) { config_free(config); }

bool tetmc_config_key_at(size_t index, tetmc_config_key *key) {
    GUEST_SCOPE();
    return config_key_at(index, key ? key : &(tetmc_config_key){0});
}
