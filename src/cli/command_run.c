#include "cli/summary_view.h"
#include "cli/workbench.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static tetmc_status run_once(Workbench *job, tetmc_error *err) {
    const RunArguments *arguments = &job->arguments;
    char default_output[sizeof arguments->stem + 4];
    snprintf(default_output, sizeof default_output, "%s.hdf", arguments->stem);
    const char *output = arguments->no_output ? NULL : arguments->output ? arguments->output : default_output;
    tetmc_summary *summary = NULL;
    tetmc_status status = tetmc_engine_run(job->engine, job->mesh, job->config,
                                           &(tetmc_run_options){output, arguments->resume}, &summary, err);
    monitor_clear(&job->monitor);
    if (status == TETMC_OK && job->launcher.team.rank == 0) {
        const bool for_people = !arguments->json && !arguments->quiet;
        if (for_people || arguments->json) status = summary_view_print(summary, arguments->json, err);
        if (for_people && output) printf("\nWrote %s\n", output);
        if (!for_people && monitor_signal())
            fputs("tetmc: interrupted; the result is that of the photons done\n", stderr);
    }
    tetmc_summary_free(summary);
    return status;
}

static tetmc_status print_line(void *user, const char *line, tetmc_error *err) {
    Workbench *job = user;
    monitor_clear(&job->monitor);
    if (fputs(line, stdout) != EOF && fflush(stdout) == 0) return TETMC_OK;
    *err = job->arguments.no_output ? (tetmc_error){.remedy = "run it again, as --no-output keeps no rows"}
                                    : (tetmc_error){.remedy = "--resume continues the sweep"};
    snprintf(err->cause, sizeof err->cause, "cannot write to standard output: %s", strerror(errno));
    clearerr(stdout);
    return TETMC_FAILED;
}

static tetmc_status run_sweep(Workbench *job, const tetmc_sweep *sweep, tetmc_error *err) {
    const RunArguments *arguments = &job->arguments;
    const bool to_csv = run_arguments_output_is_csv(arguments);
    const tetmc_sweep_options options = {.write_csv = to_csv && arguments->quiet ? NULL : print_line,
                                         .user = job,
                                         .csv_file = to_csv ? arguments->output : NULL,
                                         .result_stem = arguments->output && !to_csv ? arguments->stem : NULL,
                                         .journal_stem = arguments->no_output ? NULL : arguments->stem,
                                         .resume = arguments->resume,
                                         .team = job->options.team,
                                         .log = job->options.log};
    size_t done = 0;
    const tetmc_status status = tetmc_sweep_run(sweep, job->engine, job->mesh, &options, &done, err);
    monitor_clear(&job->monitor);
    if (status == TETMC_OK && done < tetmc_sweep_size(sweep) && job->launcher.team.rank == 0)
        fprintf(stderr, "tetmc: interrupted after %zu of %zu points%s\n", done, tetmc_sweep_size(sweep),
                arguments->no_output ? "" : "; --resume continues the sweep");
    return status;
}

/* In a sweep, the mesh is that of the first point's config. */
static tetmc_status run_job(Workbench *job, tetmc_sweep **sweep, tetmc_error *err) {
    tetmc_status status = workbench_read(job, err);
    if (status == TETMC_OK && job->arguments.sweeps)
        status = run_arguments_sweep(&job->arguments, job->config, &job->options.log, sweep, err);
    if (status == TETMC_OK && *sweep) {
        tetmc_config_free(job->config);
        status = tetmc_sweep_config(*sweep, 0, &job->config, err);
    }
    if (status == TETMC_OK) status = workbench_load(job, err);
    if (status != TETMC_OK) return status;
    return *sweep ? run_sweep(job, *sweep, err) : run_once(job, err);
}

static int run_main(int argc, char **argv) {
    Workbench job = {0};
    tetmc_sweep *sweep = NULL;
    tetmc_error err = {0};
    int status = run_arguments_parse(argc, argv, &job.arguments);
    if (status == 0) status = launcher_finish(&job.launcher, run_job(&job, &sweep, &err), &err);
    tetmc_sweep_free(sweep);
    return workbench_close(&job, status);
}

const Command command_run = {
    "run", "CONFIG.ini [OPTION]...", "Trace the light of a config, once or for each point of a sweep.",
    "  --set KEY=VALUE      override a key, as in --set region.2.mua=0.05; --help keys lists them\n"
    "  -n, --photons N      short for --set run.photons=N\n"
    "  --seed S             short for --set run.seed=S\n"
    "  -o, --output FILE    the result; by default the config's stem plus .hdf. In a sweep,\n"
    "                       NAME.hdf gives each point a NAME.N.hdf, and NAME.csv gets the table\n"
    "  --no-output          write no file\n"
    "  --device D           auto (the default), cpu, cuda, cuda:0,1 or cuda:all\n"
    "  --threads N          CPU threads; by default one for each core\n"
    "  --sweep KEY=VALUES   run each value, as in 0.01,0.02 or FROM:TO:COUNT or FROM:TO:COUNT:log;\n"
    "                       several give every combination. Prints CSV\n"
    "  --sweep-table FILE   run each row of a CSV file whose headings are keys\n"
    "  --resume             continue a broken run or sweep, or extend a finished run\n"
    "  --no-mpi             run alone, even under an MPI launcher\n"
    "  --json               print the summary as JSON\n"
    "  -q, --quiet          print no progress and no readable summary\n"
    "  -h, --help           show this\n"
    "  --version            show the version\n",
    run_main};
