/* A program that embeds libtetmc, in a folder that tests/support/workshop.py has stocked. It has a locale,
 * OpenMP threads and an HDF5 error handler of its own, and fails if it ever finds them changed.
 *   library_host every-call | two-threads | fork | size-limit | inputs */
#include "tetmc.h"

#include <hdf5.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOST_THREADS = 3 };

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "library_host: %s\n", what);
    exit(EXIT_FAILURE);
}

static herr_t host_handler(hid_t stack, void *user) {
    (void)stack, (void)user;
    fputs("library_host: the library's HDF5 error reached the host's handler\n", stderr);
    return 0;
}

static void become_host(void) {
    omp_set_num_threads(HOST_THREADS);
    H5Eset_auto2(H5E_DEFAULT, host_handler, NULL);
}

static void require_own_settings(void) {
    H5E_auto2_t handler = NULL;
    H5Eget_auto2(H5E_DEFAULT, &handler, NULL);
    require(handler == host_handler, "HDF5's error handler has changed");
    require(uselocale((locale_t)0) == LC_GLOBAL_LOCALE, "the locale has changed");
    require(omp_get_max_threads() == HOST_THREADS, "OpenMP's thread count has changed");
}

/* Each prints all that it is told, so that two runs can be compared. */
static tetmc_error err;

static void expect(tetmc_status wanted, tetmc_status status) {
    require_own_settings();
    require(status == wanted, status == TETMC_OK ? "a call that should fail did not" : err.cause);
    if (status != TETMC_OK) printf("error: %s; %s\n", err.cause, err.remedy);
}

static void ok(tetmc_status status) { expect(TETMC_OK, status); }

static void tell(void *user, const char *text) {
    require_own_settings();
    printf("%s: %s\n", (const char *)user, text);
}

static tetmc_status tell_line(void *user, const char *line, tetmc_error *error) {
    (void)error;
    tell(user, line);
    return TETMC_OK;
}

static tetmc_status tell_point(void *user, size_t point, const tetmc_summary *summary, tetmc_error *error) {
    (void)user, (void)point, (void)error;
    require(tetmc_summary_value(summary, "fractions.absorbed", NULL, NULL), "a point has no summary");
    tell("report", "a point");
    return TETMC_OK;
}

static bool go_on(void *user, double done) {
    (void)user, (void)done;
    require_own_settings();
    return true;
}

static void tell_json(char *json) {
    tell("json", json);
    free(json);
}

static const tetmc_log warnings = {tell, "warning"};
static const tetmc_engine_options on_two_threads = {"cpu", 2, .log = {tell, "warning"}, .progress = go_on};

typedef struct {
    tetmc_engine *engine;
    tetmc_config *config;
    tetmc_mesh *mesh;
} Job;

static Job open_job(void) {
    Job job;
    ok(tetmc_engine_create(&on_two_threads, &job.engine, NULL));
    ok(tetmc_config_read("job.ini", &job.config, NULL));
    ok(tetmc_mesh_load(job.config, &warnings, &job.mesh, NULL));
    return job;
}

static void close_job(Job job) {
    tetmc_engine_free(job.engine);
    tetmc_config_free(job.config);
    tetmc_mesh_free(job.mesh);
}

static tetmc_status run(Job job, const char *output, bool resume, tetmc_error *error) {
    return tetmc_engine_run(job.engine, job.mesh, job.config, &(tetmc_run_options){output, resume}, NULL,
                            error);
}

/* A row of voxels with an island, from a program whose tetmc_geometry has this size. */
static int32_t regions_after_merging(size_t geometry_size) {
    const char *const name[] = {"row"};
    const uint8_t voxels[] = {1, 1, 2, 1, 1};
    const tetmc_geometry geometry = {geometry_size, .voxels = voxels, .island_voxels = 1};
    const tetmc_meshing_options options = {name, 1, "row", .raw_dimensions = {5, 1, 1},
                                           .raw_voxel = {1, 1, 1}};
    tetmc_meshing_report report;
    ok(tetmc_meshing_run_with(&options, &geometry, NULL, &report, &err));
    const int32_t count = report.region_count;
    tetmc_meshing_report_free(&report);
    return count;
}

static void call_the_tools(void) {
    require(regions_after_merging(sizeof(tetmc_geometry)) == 1, "an island was not merged");
    require(regions_after_merging(offsetof(tetmc_geometry, island_voxels)) == 2,
            "an older struct was read past its end");
    const char *const shapes[] = {"shapes.ini"};
    tetmc_meshing_report report;
    ok(tetmc_meshing_run(
        &(tetmc_meshing_options){shapes, 1, "meshed", .quality = 1.8, .poly_path = "meshed.poly"}, &warnings,
        &report, &err));
    tetmc_meshing_report_free(&report);
    ok(tetmc_import("layers.mci", &(tetmc_import_options){.written = tell, .user = "import"}, &warnings,
                    &err));
    ok(tetmc_volume_export("a.hdf", NULL, "export.nii", &warnings, &err));
    const tetmc_smooth_options smoothing = {.device = "cpu", .threads = 2, .strength = 2.5};
    ok(tetmc_volume_smooth("scan.nii", &smoothing, "smooth.nii", &warnings, NULL, &err));
    ok(tetmc_volume_crop("a.hdf", &(tetmc_crop_options){.size = {2, 2, 2}, .point_file = "points.csv"},
                         "crop.nii", &err));
    ok(tetmc_slice_draw("a.hdf", &(tetmc_slice_options){.size = 200, .written = tell, .user = "slice"},
                        "slice.png", &warnings, &err));
    expect(TETMC_BAD_INPUT, tetmc_volume_export("job.ini", NULL, "none.nii", &warnings, &err));
    expect(TETMC_BAD_INPUT, tetmc_volume_export("a.hdf", "absent", "none.nii", &warnings, &err));
}

static void make_every_call(void) {
    printf("%.1f\n", 0.5);
    const Job job = open_job();
    ok(tetmc_config_set(job.config, "region.1.mua", "0.25 /cm", &err));
    expect(TETMC_BAD_INPUT, tetmc_config_set(job.config, "region.1.n", "0.5", &err));
    char *json = NULL;
    tetmc_mesh *checked = NULL;
    ok(tetmc_mesh_check(job.config, "marked.hdf", &warnings, &checked, &json, &err));
    tetmc_mesh_free(checked);
    tell_json(json);
    ok(tetmc_job_describe(job.mesh, job.config, &warnings, &json, &err));
    tell_json(json);

    ok(tetmc_config_set(job.config, "run.seed", "7", &err));
    ok(run(job, "run.hdf", false, &err));
    ok(tetmc_config_set(job.config, "run.photons", "2.5e3", &err));
    ok(run(job, "run.hdf", true, &err));
    ok(tetmc_result_merge((const char *const[]){"a.hdf", "b.hdf"}, 2, "merged.hdf", &warnings, NULL, &err));
    tetmc_result *result = NULL;
    ok(tetmc_result_load("a.hdf", &result, &err));
    tell_json(tetmc_summary_json(tetmc_result_summary(result)));
    ok(tetmc_result_save(result, "saved.hdf", &err));
    tetmc_result_free(result);

    /* Of so many points, the summaries are made by several threads. */
    tetmc_sweep *sweep = NULL;
    ok(tetmc_sweep_create(job.config, &sweep, &err));
    ok(tetmc_sweep_add_table(sweep, "table.csv", &warnings, &err));
    ok(tetmc_sweep_add_axis(sweep, "source.lamp.power", "0.5", &err));
    ok(tetmc_sweep_add_axis(sweep, "region.1.mus", "0.05:0.25:35", &err));
    const tetmc_sweep_options options = {
        tell_line, tell_point, "csv", "sweep.csv", .journal_stem = "sweep", .log = warnings};
    ok(tetmc_sweep_run(sweep, job.engine, job.mesh, &options, NULL, &err));
    tetmc_sweep_free(sweep);
    close_job(job);
    call_the_tools();
}

static void *run_repeatedly(void *output) {
    become_host();
    const Job job = open_job();
    for (int i = 0; i < 5; i++) ok(run(job, output, i % 2, NULL));
    close_job(job);
    return NULL;
}

static void run_on_two_threads(void) {
    pthread_t other;
    require(pthread_create(&other, NULL, run_repeatedly, "second.hdf") == 0, "no thread");
    run_repeatedly("first.hdf");
    pthread_join(other, NULL);
}

static void run_after_a_fork(void) {
    const Job job = open_job();
    ok(run(job, NULL, false, &err));
    fflush(stdout);
    const pid_t child = fork();
    alarm(60);
    ok(run(job, child ? "first.hdf" : "second.hdf", false, &err));
    close_job(job);
    int ending = 0;
    require(!child || (waitpid(child, &ending, 0) == child && ending == 0), "the child failed");
}

/* The library is the first to use HDF5, whose exit handler must then still close the host's own file. */
static int outlive_failed_writes(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    for (rlim_t size = 0; size < 8000; size += 1000) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, limit.rlim_max});
        const tetmc_status status = tetmc_volume_smooth("a.hdf", &(tetmc_smooth_options){.device = "cpu"},
                                                        "smooth.hdf", NULL, NULL, &err);
        require(status == TETMC_FAILED, "a write past the limit did not fail");
    }
    setrlimit(RLIMIT_FSIZE, &limit);
    require(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE) == 0, "the library has left a file open");
    const hid_t own = H5Fcreate("own.hdf", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    return H5Gcreate2(own, "unclosed", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT) < 0;
}

/* The objects know their files from another folder too, and hand them on to a result. */
static void aim_at_the_inputs(void) {
    const Job job = open_job();
    tetmc_result *result = NULL;
    require(chdir("..") == 0, "no parent folder");
    ok(tetmc_engine_simulate(job.engine, job.mesh, job.config, NULL, &result, &err));
    const char *const inputs[] = {"workshop/job.ini", "workshop/body.ele", "workshop/phase.txt"};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        const tetmc_config *const configs[] = {job.config, job.config};
        const tetmc_points points = {.configs = configs,
                                     .count = 2,
                                     .outputs = (const char *const[]){"workshop/early.hdf", inputs[i]}};
        expect(TETMC_BAD_INPUT, run(job, inputs[i], false, &err));
        expect(TETMC_BAD_INPUT, tetmc_engine_run_points(job.engine, job.mesh, &points, NULL, &err));
        expect(TETMC_BAD_INPUT, tetmc_result_save(result, inputs[i], &err));
    }
    tetmc_result_free(result);
    close_job(job);
}

int main(int argc, char **argv) {
    require(argc == 2 && setlocale(LC_ALL, ""), "name a task, and a locale that exists");
    if (strcmp(argv[1], "size-limit") == 0) return outlive_failed_writes();
    become_host();
    if (strcmp(argv[1], "every-call") == 0) make_every_call();
    if (strcmp(argv[1], "two-threads") == 0) run_on_two_threads();
    if (strcmp(argv[1], "fork") == 0) run_after_a_fork();
    if (strcmp(argv[1], "inputs") == 0) aim_at_the_inputs();
    return 0;
}
