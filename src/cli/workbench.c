#include "cli/workbench.h"

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

tetmc_status workbench_read(Workbench *bench, tetmc_error *err) {
    const RunArguments *arguments = &bench->arguments;
    const tetmc_status status = arguments->no_mpi ? TETMC_OK : launcher_join(&bench->launcher, err);
    const bool leads = bench->launcher.team.rank == 0;
    bench->monitor =
        (Monitor){.shows_bar = leads && !arguments->quiet && isatty(STDERR_FILENO), .shows_warnings = leads};
    bench->options = (tetmc_engine_options){.device = arguments->device,
                                            .threads = arguments->threads,
                                            .team = bench->launcher.mpi ? &bench->launcher.team : NULL,
                                            .log = {monitor_warn, &bench->monitor},
                                            .progress = monitor_progress,
                                            .progress_user = &bench->monitor};
    /* The engine's threads serve its runs. Loading the mesh takes as many as this program allows. */
    if (arguments->threads) omp_set_num_threads(arguments->threads);
    return status == TETMC_OK ? run_arguments_config(arguments, &bench->config, err) : status;
}

tetmc_status workbench_load(Workbench *bench, tetmc_error *err) {
    tetmc_status status = tetmc_engine_create(&bench->options, &bench->engine, err);
    if (status == TETMC_OK) status = tetmc_mesh_load(bench->config, &bench->options.log, &bench->mesh, err);
    if (status != TETMC_OK) return status;
    /* Until here there was nothing to save. A reader that has gone must not cost the result either. */
    monitor_catch_signals();
    signal(SIGPIPE, SIG_IGN);
    return TETMC_OK;
}

int workbench_close(Workbench *bench, int exit_status) {
    tetmc_engine_free(bench->engine);
    tetmc_mesh_free(bench->mesh);
    tetmc_config_free(bench->config);
    free(bench->arguments.changes);
    if (exit_status == 0 && monitor_signal() && fflush(stdout) == 0) monitor_pass_signal_on();
    return exit_status;
}
