#include "cli/run_arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 4096 };

static const struct option common_flags[] = {{"set", required_argument, NULL, CHANGE_SET},
                                             {"photons", required_argument, NULL, 'n'},
                                             {"seed", required_argument, NULL, CHANGE_SEED},
                                             {"output", required_argument, NULL, 'o'},
                                             {"no-output", no_argument, NULL, 'O'},
                                             {"device", required_argument, NULL, 'D'},
                                             {"threads", required_argument, NULL, 'H'},
                                             {"no-mpi", no_argument, NULL, 'M'},
                                             {"json", no_argument, NULL, 'J'},
                                             {"quiet", no_argument, NULL, 'q'}};

static const struct option run_flags[] = {{"sweep", required_argument, NULL, CHANGE_SWEEP},
                                          {"sweep-table", required_argument, NULL, CHANGE_SWEEP_TABLE},
                                          {"resume", no_argument, NULL, 'R'},
                                          {0}};

static int take_flag(const Command *command, RunArguments *arguments, int flag, char **argv) {
    if (flag == '?' || flag == ':') return cli_bad_option(command, flag, argv);
    if (flag == 'n') flag = CHANGE_PHOTONS;
    if (flag >= CHANGE_SET) arguments->changes[arguments->change_count++] = (Change){flag, optarg};
    if (flag == CHANGE_SWEEP || flag == CHANGE_SWEEP_TABLE) arguments->sweeps = true;
    if (flag == 'o') arguments->output = optarg;
    if (flag == 'O') arguments->no_output = true;
    if (flag == 'D') arguments->device = optarg;
    if (flag == 'R') arguments->resume = true;
    if (flag == 'M') arguments->no_mpi = true;
    if (flag == 'J') arguments->json = true;
    if (flag == 'q') arguments->quiet = true;
    if (flag != 'H') return 0;
    char *end = NULL;
    const long threads = strtol(optarg, &end, 10);
    if (*end || threads < 1 || threads > MOST_THREADS)
        return cli_bad_usage(command, "--threads takes a whole number from 1 to %d, not `%s`", MOST_THREADS,
                             optarg);
    arguments->threads = (int)threads;
    return 0;
}

static void find_stem(RunArguments *arguments) {
    const char *path = arguments->output ? arguments->output : arguments->config;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    const bool has_ending = dot && dot != name && (dot[1] < '0' || dot[1] > '9');
    const char *start = arguments->output ? path : name, *end = has_ending ? dot : name + strlen(name);
    snprintf(arguments->stem, sizeof arguments->stem, "%.*s", (int)(end - start), start);
}

bool run_arguments_output_is_csv(const RunArguments *arguments) {
    return arguments->output && strcasecmp(arguments->output + strlen(arguments->stem), ".csv") == 0;
}

static const char *find_conflict(const RunArguments *arguments) {
    if (arguments->resume && arguments->no_output)
        return "--resume needs the files that --no-output leaves out";
    if (!arguments->sweeps && run_arguments_output_is_csv(arguments))
        return "only a sweep writes CSV; name the result FILE.hdf, and use --json for its numbers";
    if (arguments->sweeps && arguments->json) return "a sweep prints CSV, so it does not take --json";
    return NULL;
}

int run_arguments_parse_for(const Command *command, const struct option *own, int argc, char **argv,
                            RunArguments *arguments) {
    enum { COMMON = sizeof common_flags / sizeof *common_flags };
    struct option flags[COMMON + MOST_OWN_FLAGS + 1] = {0};
    memcpy(flags, common_flags, sizeof common_flags);
    for (int i = 0; i < MOST_OWN_FLAGS && own[i].name; i++) flags[COMMON + i] = own[i];
    *arguments = (RunArguments){.changes = calloc((size_t)argc, sizeof(Change))};
    if (!arguments->changes)
        return cli_finish(TETMC_FAILED, &(tetmc_error){.cause = "the host ran out of memory"});
    for (int flag = 0; (flag = getopt_long(argc, argv, ":n:o:q", flags, NULL)) != -1;) {
        const int status = take_flag(command, arguments, flag, argv);
        if (status) return status;
    }
    if (optind == argc) return cli_bad_usage(command, "name a config");
    if (optind + 1 < argc)
        return cli_bad_usage(
            command,
            "both `%s` and `%s` stand where the config goes; quote a value that has spaces, or see "
            "the commands with --help",
            argv[optind], argv[optind + 1]);
    arguments->config = argv[optind];
    if (arguments->output && strcmp(arguments->output, "/dev/null") == 0) {
        arguments->output = NULL;
        arguments->no_output = true;
    }
    find_stem(arguments);
    const char *output = arguments->output;
    if (output && (!*output || output[strlen(output) - 1] == '/'))
        return cli_bad_usage(command, "-o needs the name of a file");
    if (output && arguments->no_output)
        return cli_bad_usage(command, "-o and --no-output contradict each other");
    return 0;
}

int run_arguments_parse(int argc, char **argv, RunArguments *arguments) {
    const int status = run_arguments_parse_for(&command_run, run_flags, argc, argv, arguments);
    if (status) return status;
    const char *conflict = find_conflict(arguments);
    return conflict ? cli_bad_usage(&command_run, "%s", conflict) : 0;
}

tetmc_status run_arguments_config(const RunArguments *arguments, tetmc_config **config, tetmc_error *err) {
    tetmc_status status = tetmc_config_read(arguments->config, config, err);
    for (size_t i = 0; i < arguments->change_count && status == TETMC_OK; i++) {
        const Change *change = &arguments->changes[i];
        if (change->kind == CHANGE_SET) status = cli_config_set(*config, change->text, err);
        if (change->kind == CHANGE_PHOTONS)
            status = tetmc_config_set(*config, "run.photons", change->text, err);
        if (change->kind == CHANGE_SEED) status = tetmc_config_set(*config, "run.seed", change->text, err);
    }
    return status;
}

tetmc_status run_arguments_sweep(const RunArguments *arguments, const tetmc_config *config,
                                 const tetmc_log *log, tetmc_sweep **sweep, tetmc_error *err) {
    tetmc_status status = tetmc_sweep_create(config, sweep, err);
    for (size_t i = 0; i < arguments->change_count && status == TETMC_OK; i++) {
        const Change *change = &arguments->changes[i];
        if (change->kind == CHANGE_SWEEP_TABLE)
            status = tetmc_sweep_add_table(*sweep, change->text, log, err);
        if (change->kind != CHANGE_SWEEP) continue;
        char key[CLI_KEY_SIZE];
        const char *values = cli_split_assignment(change->text, key, err);
        status = values ? tetmc_sweep_add_axis(*sweep, key, values, err) : TETMC_BAD_INPUT;
    }
    return status;
}
