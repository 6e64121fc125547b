/* A probe's table of optodes, through to the sections that it makes. */
#include "config/config.h"
#include "config/settings.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* HDF5's own parser is not ours to fuzz. */
    if (memmem(data, size, "\x89HDF", 4)) return 0;
    tetmc_error err = {0};
    tetmc_config *config = NULL;
    Settings settings;
    REQUIRE(config_parse("[probe]\n[detector.*]\nna = 0.5\n", "job", &config, &err) == TETMC_OK);
    REQUIRE(config_set(config, "probe.file", scratch_file("a.csv", (Input){data, size}), &err) == TETMC_OK);
    if (accepted(settings_resolve(config, NULL, 0, NULL, &settings, &err), &err)) {
        char *text = settings_to_text(&settings);
        tetmc_config *again = NULL;
        REQUIRE(settings.source_count > 0 && settings.detector_count > 0);
        REQUIRE(text && config_parse(text, "again", &again, &err) == TETMC_OK);
        config_free(again);
        free(text);
    }
    settings_free(&settings);
    config_free(config);
    return 0;
}
