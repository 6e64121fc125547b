/* What a command that traces a config sets up: its ranks, its progress bar, the engine and the mesh. */
#ifndef TETMC_CLI_WORKBENCH_H
#define TETMC_CLI_WORKBENCH_H

#include "cli/launcher.h"
#include "cli/monitor.h"
#include "cli/run_arguments.h"

/* Starts zeroed, and then gets its arguments. */
typedef struct {
    RunArguments arguments;
    Launcher launcher;
    Monitor monitor;
    tetmc_engine_options options;
    tetmc_config *config;
    tetmc_engine *engine;
    tetmc_mesh *mesh;
} Workbench;

/* Joins the ranks and reads the config. */
tetmc_status workbench_read(Workbench *bench, tetmc_error *err);

/* Opens the devices and loads the config's mesh. From then on a signal stops a run cleanly. */
tetmc_status workbench_load(Workbench *bench, tetmc_error *err);

/* Frees it all, and returns the exit status, or dies of the signal that stopped the work. */
int workbench_close(Workbench *bench, int exit_status);

#endif
