#include "meshing/meshing_job.h"

#include "base/quantity.h"
#include "meshing/model_readers.h"
#include "meshing/paths.h"
#include "meshing/voxel_mesh.h"

enum { ATTEMPTS = 6, DEFAULT_SMOOTHING = 30, MAX_SMOOTHING = 1000 };

typedef enum { INPUT_SHAPES, INPUT_POLY, INPUT_SURFACES, INPUT_VOLUME } InputKind;

static tetmc_status kind_of(const tetmc_meshing_options *options, const char *path, InputKind *kind,
                            tetmc_error *err) {
    if (paths_has_extension(path, "ini"))
        *kind = INPUT_SHAPES;
    else if (paths_has_extension(path, "poly") || paths_has_extension(path, "smesh"))
        *kind = INPUT_POLY;
    else if (paths_has_extension(path, "stl") || paths_has_extension(path, "off"))
        *kind = INPUT_SURFACES;
    else if (volume_is_nifti_name(path) || paths_has_extension(path, "raw") || options->raw_dimensions[0])
        *kind = INPUT_VOLUME;
    else
        return BAD_INPUT(
            err, IN_FILE(path),
            "give shapes (.ini), .poly, .smesh, .stl, .off, NIfTI, or a raw volume with --dimensions; a "
            "finished mesh goes straight into a config as `mesh.file`",
            "the name does not tell what geometry this is");
    return TETMC_OK;
}

static tetmc_status check_options_apply(const tetmc_meshing_options *options, InputKind kind,
                                        tetmc_error *err) {
    const bool volume = kind == INPUT_VOLUME;
    const struct {
        const char *name;
        bool given, applies;
    } uses[] = {{"--unit", options->unit, kind == INPUT_POLY || kind == INPUT_SURFACES},
                {"--size", options->size_count, !volume},
                {"--quality", options->quality != 0, !volume},
                {"--poly", options->poly_path, !volume},
                {"--thresholds", options->threshold_count, volume},
                {"--crop", options->crop, volume},
                {"--coarsen", options->coarsen[0], volume},
                {"--smoothing", options->smoothing, volume},
                {"--dimensions", options->raw_dimensions[0], volume},
                {"--voxel", options->raw_voxel[0] != 0, volume},
                {"--type", options->raw_type, volume}};
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].given && !uses[i].applies)
            return BAD_INPUT(err, IN_FILE(options->inputs[0]),
                             volume ? "leave it out; --coarsen gives larger tets" : "leave it out",
                             "%s does not apply to this kind of input", uses[i].name);
    return TETMC_OK;
}

static tetmc_status mesh_volume(const tetmc_meshing_options *options, const tetmc_log *log, Mesh **mesh,
                                tetmc_error *err) {
    if (options->smoothing > MAX_SMOOTHING)
        return BAD_INPUT(err, NOWHERE, "ask for fewer", "--smoothing takes at most %d passes", MAX_SMOOTHING);
    Volume volume = {0};
    tetmc_status status = labels_load(options, log, &volume, err);
    if (status == TETMC_OK)
        status = voxel_mesh(&volume, options->smoothing ? options->smoothing : DEFAULT_SMOOTHING,
                            options->inputs[0], mesh, err);
    volume_free(&volume);
    return status;
}

static void forget_attempt(MeshingJob *job) {
    mesh_free(job->mesh);
    model_free(&job->model);
    plc_free(&job->input.plc);
    free(job->input.seeds.items);
    *job = (MeshingJob){.shapes = job->shapes};
}

static tetmc_status mesh_shapes(const tetmc_meshing_options *options, const tetmc_log *log, MeshingJob *job,
                                tetmc_error *err) {
    TRY(shapes_read(options->inputs[0], &job->shapes, err));
    for (int attempt = 0;; attempt++) {
        job->model.path = options->inputs[0];
        TRY(shapes_to_model(&job->shapes, options, attempt, &job->model, err));
        bool worth_retrying;
        const tetmc_status status =
            model_mesh(&job->model, log, &job->mesh, &job->input, &worth_retrying, err);
        if (status == TETMC_OK || !worth_retrying || attempt + 1 == ATTEMPTS) return status;
        forget_attempt(job);
    }
}

tetmc_status meshing_job_run(const tetmc_meshing_options *options, const char *node_path,
                             const tetmc_log *log, MeshingJob *job, tetmc_error *err) {
    InputKind kind = INPUT_SHAPES;
    for (int i = 0; i < options->input_count; i++) {
        TRY(kind_of(options, options->inputs[i], &kind, err));
        if (options->input_count > 1 && kind != INPUT_SURFACES)
            return BAD_INPUT(err, IN_FILE(options->inputs[i]), "mesh it by itself",
                             "only STL and OFF surfaces can be meshed together");
    }
    TRY(check_options_apply(options, kind, err));
    if (kind == INPUT_VOLUME) return mesh_volume(options, log, &job->mesh, err);
    if (kind == INPUT_SHAPES) return mesh_shapes(options, log, job, err);

    Model *model = &job->model;
    model->path = options->inputs[0];
    double scale = 1;
    if (options->unit)
        TRY(quantity_parse_unit((GivenValue){"--unit", options->unit, NOWHERE}, QUANTITY_LENGTH, &scale,
                                err));
    TRY(kind == INPUT_POLY ? poly_read(model->path, scale, node_path, model, err)
                           : shells_read(options->inputs, options->input_count, scale, model, err));
    TRY(model_apply_options(model, options, err));
    bool worth_retrying;
    return model_mesh(model, log, &job->mesh, &job->input, &worth_retrying, err);
}

void meshing_job_free(MeshingJob *job) {
    forget_attempt(job);
    shapes_free(&job->shapes);
}
