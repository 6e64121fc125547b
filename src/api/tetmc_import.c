#include "tetmc_import.h"

#include "base/guest.h"
#include "base/sized_options.h"
#include "import/import.h"
#include "import/mmc.h"

tetmc_status tetmc_import(const char *path, const tetmc_import_options *options, const tetmc_log *log,
                          tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, path);
    tetmc_import_files_options own = TETMC_IMPORT_FILES_OPTIONS;
    if (options) own.output = *options;
    return import_job(&path, 1, &own, log, err);
}

tetmc_status tetmc_import_files(const char *const *paths, int count,
                                const tetmc_import_files_options *options, const tetmc_log *log,
                                tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, paths);
    if (count < 1) return BAD_INPUT(err, NOWHERE, "name a file", "there is no job to import");
    for (int i = 0; i < count; i++) REQUIRE_ARGUMENTS(err, paths[i]);
    tetmc_import_files_options own;
    TRY(TAKE_OPTIONS(options, &own, TETMC_IMPORT_FILES_OPTIONS, err));
    return import_job(paths, count, &own, log, err);
}

tetmc_status tetmc_import_mmc(const char *text, const char *name, const tetmc_log *log, tetmc_config **config,
                              tetmc_mesh **mesh, tetmc_error *err) {
    GUEST_CALL(err);
    if (config) *config = NULL;
    if (mesh) *mesh = NULL;
    REQUIRE_ARGUMENTS(err, text, config, mesh);
    return json_job_import(
        &(Import){.input = name ? name : "job", .log = log, .text = text, .config = config, .mesh = mesh},
        err);
}

tetmc_status tetmc_example_write(const char *folder, bool overwrite, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, folder);
    return example_write(folder, overwrite, err);
}
