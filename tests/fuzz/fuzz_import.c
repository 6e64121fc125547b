/* The importers. An input is a job and, after a form feed, the file that it names: prop_a.dat or a.bin, and
 * a.json too. The job's first letter tells its kind: { for JSON, I and T before an .inp and TIM-OS's optics,
 * and any other for MCML. TIM-OS's second file is its sources. */
#include "fuzz/harness.h"
#include "tetmc_config.h"
#include "tetmc_import.h"

#include <glob.h>

/* Whatever the job held, the config must be INI with known keys. */
static void require_config(void *user, const char *path) {
    (void)user;
    tetmc_error err = {0};
    tetmc_config *config = NULL;
    const tetmc_status status = tetmc_config_read(path, &config, &err);
    REQUIRE(accepted(status, &err) || strstr(err.cause, "unsupported"));
    tetmc_config_free(config);
}

static void remove_outputs(const char *stem) {
    char pattern[PATH_MAX + 2];
    snprintf(pattern, sizeof pattern, "%s*", stem);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc; i++) REQUIRE(unlink(found.gl_pathv[i]) == 0);
    globfree(&found);
}

/* A few digits can rightly ask for a billion voxels, or waves of millions of pixels. Past 32767 they are
 * refused. */
static bool asks_for_much(Input input) {
    char *text = input_text(input);
    const bool is_drawn = strstr(text, "hapes") || strstr(text, "ourier");
    bool is_large = false;
    for (char *at = text; is_drawn && *at; at++) {
        const double number = strtod(at, NULL);
        is_large |= (at == text || strchr("[, \n", at[-1])) && number > 24 && number < 32768;
    }
    free(text);
    return is_large;
}

static Input input_of(const char *text) { return (Input){(const uint8_t *)text, strlen(text)}; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size && asks_for_much((Input){data, size})) return 0;
    const int kind = size ? *data : 0, skipped = kind == 'I' || kind == 'T';
    Input input = {data + skipped, size - (size_t)skipped};
    const char *name = kind == '{'   ? "job.json"
                       : kind == 'I' ? "job.inp"
                       : kind == 'T' ? "job.opt"
                                     : "job.mci";
    const char *job = scratch_file(name, input_take(&input, '\f'));
    static const char *const companions[] = {"prop_a.dat", "a.bin", "a.json", "job.source"};
    for (size_t i = 0; i < sizeof companions / sizeof *companions; i++) scratch_file(companions[i], input);
    scratch_file("node_a.dat", input_of("1 4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n"));
    scratch_file("elem_a.dat", input_of("1 1\n1 1 2 3 4 1\n"));
    scratch_file("job.mesh", input_of("5\n2\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 1 1\n1 2 3 4 1\n2 3 4 5 2\n"));

    char stem[PATH_MAX];
    snprintf(stem, sizeof stem, "%s/out", scratch.folder);
    const tetmc_import_options options = {.stem = stem, .written = require_config};
    tetmc_error err = {0};
    accepted(tetmc_import(job, &options, NULL, &err), &err);
    remove_outputs(stem);
    return 0;
}
