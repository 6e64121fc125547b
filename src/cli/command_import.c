#include "cli/cli.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

extern const Command command_import;

static void print_path(void *user, const char *config_path) {
    (void)user;
    puts(config_path);
}

static int import_job(int argc, char **argv) {
    static const struct option flags[] = {{"output", required_argument, NULL, 'o'},
                                          {"force", no_argument, NULL, 'f'},
                                          {"unit", required_argument, NULL, 'u'},
                                          {"size", required_argument, NULL, 's'},
                                          {0}};
    tetmc_import_files_options options = TETMC_IMPORT_FILES_OPTIONS;
    options.output.written = print_path;
    for (int found; (found = getopt_long(argc, argv, ":o:f", flags, NULL)) != -1;) {
        if (found == 'o') {
            options.output.stem = optarg;
        } else if (found == 'f') {
            options.output.overwrite = true;
        } else if (found == 'u') {
            options.unit = optarg;
        } else if (found == 's') {
            char *end = NULL;
            options.tet_size = strtod(optarg, &end);
            if (*end || !(options.tet_size > 0))
                return cli_bad_usage(&command_import, "--size takes a positive number of mm");
        } else {
            return cli_bad_option(&command_import, found, argv);
        }
    }
    if (argc == optind) return cli_bad_usage(&command_import, "name one job to import");
    tetmc_error err;
    return cli_finish(
        tetmc_import_files((const char *const *)argv + optind, argc - optind, &options, &cli_log, &err),
        &err);
}

const Command command_import = {
    .name = "import",
    .usage = "JOB... [-o STEM] [--force] [--unit UNIT] [--size MM]",
    .purpose = "Turn an MMC, MCX, MCML or TIM-OS job into a config and a mesh.",
    .help =
        "  JOB                 a .json or .inp of MMC or MCX; an .mci; or TIM-OS's .mesh, .opt and .source\n"
        "  -o, --output STEM   write STEM.ini, STEM.node and STEM.ele; by default named after the job\n"
        "  -f, --force         replace files that exist\n"
        "  --unit UNIT         of the job's lengths, such as cm or 0.5mm, as -u gives it to MMC and MCX\n"
        "  --size MM           mesh MCX's voxels with smooth interfaces and tets of this edge\n"
        "\nPrints the path of each config, and warns of whatever is not carried over.\n",
    .main = import_job};
