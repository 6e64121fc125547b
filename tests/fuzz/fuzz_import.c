/* The importers. An input is an MMC job and, after a form feed, its prop file; or else an MCML input. */
#include "fuzz/harness.h"
#include "tetmc_config.h"
#include "tetmc_import.h"

/* Whatever the job held, the config must be INI with known keys. Then the files go. */
static void require_config(void *user, const char *path) {
    (void)user;
    tetmc_error err = {0};
    tetmc_config *config = NULL;
    const tetmc_status status = tetmc_config_read(path, &config, &err);
    REQUIRE(accepted(status, &err) || strstr(err.cause, "unsupported"));
    tetmc_config_free(config);

    static const char *const extensions[] = {"ini", "node", "ele"};
    for (int i = 0; i < 3; i++) {
        char written[PATH_MAX];
        snprintf(written, sizeof written, "%.*s%s", (int)(strlen(path) - strlen("ini")), path, extensions[i]);
        REQUIRE(unlink(written) == 0);
    }
    char image[PATH_MAX];
    int number = 1;
    do snprintf(image, sizeof image, "%s/out.%d.png", scratch.folder, number++);
    while (unlink(image) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input = {data, size};
    const char *job = scratch_file(size && *data == '{' ? "job.json" : "job.mci", input_take(&input, '\f'));
    scratch_file("prop_a.dat", input);
    char stem[PATH_MAX];
    snprintf(stem, sizeof stem, "%s/out", scratch.folder);
    const tetmc_import_options options = {.stem = stem, .written = require_config};
    tetmc_error err = {0};
    accepted(tetmc_import(job, &options, NULL, &err), &err);
    return 0;
}
