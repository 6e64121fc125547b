#include "tetmc_import.h"

#include "base/guest.h"
#include "import/import.h"
#include "import/mmc.h"

tetmc_status tetmc_import(const char *path, const tetmc_import_options *options, const tetmc_log *log,
                          tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, path);
    return import_job(path, options ? options : &(tetmc_import_options){0}, log, err);
}

tetmc_status tetmc_import_mmc(const char *text, const char *name, const tetmc_log *log, tetmc_config **config,
                              tetmc_mesh **mesh, tetmc_error *err) {
    GUEST_CALL(err);
    if (config) *config = NULL;
    if (mesh) *mesh = NULL;
    REQUIRE_ARGUMENTS(err, text, config, mesh);
    return mmc_import(
        &(Import){.input = name ? name : "job", .log = log, .text = text, .config = config, .mesh = mesh},
        err);
}

tetmc_status tetmc_example_write(const char *folder, bool overwrite, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, folder);
    return example_write(folder, overwrite, err);
}
