/* The arguments of `tetmc run`, and of the other commands that trace a config. */
#ifndef TETMC_CLI_RUN_ARGUMENTS_H
#define TETMC_CLI_RUN_ARGUMENTS_H

#include "cli/cli.h"

#include <getopt.h>
#include <limits.h>

extern const Command command_run;

/* A command numbers the flags that only it has from CHANGE_OWN on. */
typedef enum {
    CHANGE_SET = 256,
    CHANGE_PHOTONS,
    CHANGE_SEED,
    CHANGE_SWEEP,
    CHANGE_SWEEP_TABLE,
    CHANGE_OWN
} ChangeKind;

enum { MOST_OWN_FLAGS = 16 };

typedef struct {
    int kind;
    const char *text; /* Null for a flag without a value. */
} Change;

typedef struct {
    const char *config, *device;
    const char *output;  /* Null unless -o is given. */
    char stem[PATH_MAX]; /* Of the output, or else of the config but in the working directory. */
    int threads;
    bool json, quiet, resume, no_output, no_mpi, sweeps;
    Change *changes; /* In the order given; for free(). */
    size_t change_count;
} RunArguments;

/* Returns 0, or the exit status after complaining. */
int run_arguments_parse(int argc, char **argv, RunArguments *arguments);

/* The same for another command, which has no sweeps and no --resume. `own` ends with a zeroed flag; those
 * that are given go to `changes`. */
int run_arguments_parse_for(const Command *command, const struct option *own, int argc, char **argv,
                            RunArguments *arguments);

/* The config with --set, -n and --seed applied. Free it after a failure too. */
tetmc_status run_arguments_config(const RunArguments *arguments, tetmc_config **config, tetmc_error *err);

/* The sweep of --sweep and --sweep-table. Free it after a failure too. */
tetmc_status run_arguments_sweep(const RunArguments *arguments, const tetmc_config *config,
                                 const tetmc_log *log, tetmc_sweep **sweep, tetmc_error *err);

bool run_arguments_output_is_csv(const RunArguments *arguments);

#endif
