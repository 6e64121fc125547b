#include "tetmc_meshing.h"

#include "base/guest.h"
#include "base/input_files.h"
#include "base/sized_options.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "meshing/meshing_job.h"
#include "meshing/paths.h"
#include "meshing/starter.h"

typedef struct {
    char stem[PATH_MAX - 16], nodes[PATH_MAX], tets[PATH_MAX], config[PATH_MAX];
} Outputs;

static tetmc_status choose_outputs(const tetmc_meshing_options *options, Outputs *outputs, tetmc_error *err) {
    const char *stem = options->stem;
    if (!*paths_file_name(stem) || strlen(stem) >= sizeof outputs->stem)
        return BAD_INPUT(err, IN_FILE(stem), "give a name such as meshes/skin",
                         "this cannot be the stem of a mesh");
    snprintf(outputs->stem, sizeof outputs->stem, "%s", stem);
    if (paths_has_extension(stem, "node") || paths_has_extension(stem, "ele"))
        *strrchr(outputs->stem, '.') = '\0';
    snprintf(outputs->nodes, sizeof outputs->nodes, "%s.node", outputs->stem);
    snprintf(outputs->tets, sizeof outputs->tets, "%s.ele", outputs->stem);
    snprintf(outputs->config, sizeof outputs->config, "%s.ini", outputs->stem);
    for (int i = 0; i < options->input_count; i++) TRY(input_files_note(options->inputs[i], err));
    if (input_files_include(outputs->config))
        snprintf(outputs->config, sizeof outputs->config, "%s-run.ini", outputs->stem);
    TRY(staged_file_probe(outputs->nodes, err));
    TRY(staged_file_probe(outputs->tets, err));
    return options->poly_path ? staged_file_probe(options->poly_path, err) : TETMC_OK;
}

static tetmc_status write_poly(const MeshingJob *job, const char *path, tetmc_error *err) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return OUT_OF_MEMORY(err);
    fprintf(stream, "# Written by `tetmc mesh` for `tetgen %s`\n", job->input.switches);
    plc_print(stream, &job->input.plc, &job->input.seeds);
    if (!text_close_stream(stream, &text)) return OUT_OF_MEMORY(err);
    const tetmc_status status = staged_file_write(path, text, size, err);
    free(text);
    return status;
}

/* They follow the regions in one allocation, since the public structs cannot grow. */
static double *asked_volumes(const tetmc_meshing_report *report) {
    return (double *)(report->regions + report->region_count);
}

static tetmc_status describe(const MeshingJob *job, tetmc_meshing_report *report, tetmc_error *err) {
    const Mesh *mesh = job->mesh;
    report->regions = memory_zeroed(mesh->region_count, sizeof *report->regions + sizeof(double));
    if (!report->regions) return OUT_OF_MEMORY(err);
    report->node_count = mesh->node_count;
    report->tet_count = mesh->tet_count;
    report->region_count = mesh->region_count;
    for (int32_t i = 0; i < mesh->region_count; i++) {
        const MeshRegion *made = &mesh->regions[i];
        const Region *asked = model_region(&job->model, made->label);
        report->regions[i] =
            (tetmc_meshed_region){.label = made->label, .tet_count = made->tet_count, .volume = made->volume};
        if (!asked) continue;
        snprintf(report->regions[i].name, sizeof report->regions[i].name, "%s", asked->name);
        asked_volumes(report)[i] = asked->volume;
    }
    return TETMC_OK;
}

static tetmc_status make(const tetmc_meshing_options *options, const tetmc_log *log, MeshingJob *job,
                         tetmc_meshing_report *report, tetmc_error *err) {
    Outputs outputs;
    TRY(choose_outputs(options, &outputs, err));
    TRY(meshing_job_run(options, outputs.nodes, log, job, err));
    TRY(describe(job, report, err));
    if (options->poly_path) TRY(write_poly(job, options->poly_path, err));
    TRY(mesh_write_tetgen(job->mesh, outputs.stem, err));
    if (options->no_config) return TETMC_OK;
    report->config_path = strdup(outputs.config);
    if (!report->config_path) return OUT_OF_MEMORY(err);
    report->config_kept = !starter_may_write(outputs.config);
    return report->config_kept ? TETMC_OK
                               : starter_write(outputs.config, outputs.stem, job->mesh, report->regions, err);
}

static tetmc_status require_lists(const tetmc_meshing_options *options, tetmc_error *err) {
    bool are_there =
        (!options->size_count || options->sizes) && (!options->threshold_count || options->thresholds);
    for (int i = 0; i < options->input_count; i++) are_there = are_there && options->inputs[i];
    if (are_there) return TETMC_OK;
    return BAD_INPUT(err, NOWHERE, "give as many as are counted",
                     "one of `inputs`, `sizes` and `thresholds` is null");
}

static tetmc_status run(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                        const tetmc_log *log, tetmc_meshing_report *report, tetmc_error *err) {
    if (options->input_count < 1 || !options->inputs || !options->stem)
        return BAD_INPUT(err, NOWHERE, "set `inputs` and `stem`", "meshing needs an input and an output");
    TRY(require_lists(options, err));
    MeshingJob job = {0};
    TRY(TAKE_OPTIONS(geometry, &job.geometry, TETMC_GEOMETRY, err));
    const tetmc_status status = make(options, log, &job, report, err);
    meshing_job_free(&job);
    return status;
}

tetmc_status tetmc_meshing_run(const tetmc_meshing_options *options, const tetmc_log *log,
                               tetmc_meshing_report *report, tetmc_error *err) {
    GUEST_CALL(err);
    if (report) *report = (tetmc_meshing_report){0};
    REQUIRE_ARGUMENTS(err, options, report);
    return run(options, NULL, log, report, err);
}

tetmc_status tetmc_meshing_run_with(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                                    const tetmc_log *log, tetmc_meshing_report *report, tetmc_error *err) {
    GUEST_CALL(err);
    if (report) *report = (tetmc_meshing_report){0};
    REQUIRE_ARGUMENTS(err, options, report);
    return run(options, geometry, log, report, err);
}

static tetmc_status generate(const tetmc_meshing_options *options, const tetmc_log *log, MeshingJob *job,
                             tetmc_error *err) {
    TRY(meshing_job_run(options, "", log, job, err));
    for (int32_t i = 0; i < job->mesh->region_count; i++) {
        MeshRegion *made = &job->mesh->regions[i];
        const Region *asked = model_region(&job->model, made->label);
        if (!asked || !*asked->name) continue;
        made->name = strdup(asked->name);
        if (!made->name) return OUT_OF_MEMORY(err);
    }
    return input_files_keep(&job->mesh->files, err);
}

tetmc_status tetmc_mesh_generate(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                                 const tetmc_log *log, tetmc_mesh **mesh, tetmc_error *err) {
    GUEST_CALL(err);
    if (mesh) *mesh = NULL;
    REQUIRE_ARGUMENTS(err, options, mesh);
    if (options->input_count < 1 || !options->inputs)
        return BAD_INPUT(err, NOWHERE, "name a file", "meshing needs an input");
    if (options->stem || options->poly_path)
        return BAD_INPUT(err, NOWHERE, "leave out `stem` and `poly_path`",
                         "tetmc_mesh_generate writes no file");
    TRY(require_lists(options, err));
    MeshingJob job = {0};
    TRY(TAKE_OPTIONS(geometry, &job.geometry, TETMC_GEOMETRY, err));
    const tetmc_status status = generate(options, log, &job, err);
    if (status == TETMC_OK) *mesh = job.mesh, job.mesh = NULL;
    meshing_job_free(&job);
    return status;
}

double tetmc_meshing_asked_volume(const tetmc_meshing_report *report, int32_t index) {
    return report && index >= 0 && index < report->region_count ? asked_volumes(report)[index] : NAN;
}

void tetmc_meshing_report_free(tetmc_meshing_report *report) {
    if (!report) return;
    free(report->regions);
    free(report->config_path);
    *report = (tetmc_meshing_report){0};
}
