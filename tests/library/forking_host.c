/* Runs job.ini on $DEVICE, forks, and prints how each later run ends in the child and then in the parent. */
#define _POSIX_C_SOURCE 200809L
#include "tetmc.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static tetmc_config *config;
static tetmc_mesh *mesh;

static tetmc_engine *open_engine(const char *device) {
    tetmc_engine *engine = NULL;
    if (tetmc_engine_create(&(tetmc_engine_options){.device = device}, &engine, NULL)) exit(EXIT_FAILURE);
    return engine;
}

static tetmc_engine *run(const char *name, tetmc_engine *engine) {
    tetmc_summary *summary = NULL;
    tetmc_error err;
    double absorbed = 0;
    const tetmc_status status = tetmc_engine_run(engine, mesh, config, NULL, &summary, &err);
    if (tetmc_summary_value(summary, "fractions.absorbed", &absorbed, NULL))
        printf("%s: absorbed %.17g\n", name, absorbed);
    else
        printf("%s: status %d, %s; %s\n", name, (int)status, err.cause, err.remedy);
    fflush(stdout);
    tetmc_summary_free(summary);
    return engine;
}

int main(void) {
    const char *device = getenv("DEVICE");
    if (tetmc_config_read("job.ini", &config, NULL) || tetmc_mesh_load(config, NULL, &mesh, NULL))
        return EXIT_FAILURE;
    tetmc_engine *engine = run("before", open_engine(device));
    int ending = 0;
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        run("inherited", engine);
        tetmc_engine_free(run("new", open_engine(device)));
        tetmc_engine_free(run("cpu", open_engine("cpu")));
    } else {
        waitpid(child, &ending, 0);
        run("after", engine);
    }
    tetmc_engine_free(engine);
    tetmc_mesh_free(mesh);
    tetmc_config_free(config);
    if (ending) fprintf(stderr, "the child ended with %#x\n", (unsigned)ending);
    return ending ? EXIT_FAILURE : EXIT_SUCCESS;
}
