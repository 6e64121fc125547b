#include "meshing/meshing_job.h"

#include "base/quantity.h"
#include "formats/conversions.h"
#include "formats/scan_file.h"
#include "meshing/inlay.h"
#include "meshing/lean_mesh.h"
#include "meshing/model_readers.h"
#include "meshing/paths.h"
#include "meshing/poly_mesh.h"
#include "meshing/solids_mesh.h"
#include "meshing/voxel_mesh.h"

#include <unistd.h>

enum { DEFAULT_SMOOTHING = 30, MAX_SMOOTHING = 1000 };

typedef enum { INPUT_SHAPES, INPUT_POLY, INPUT_SURFACES, INPUT_VOLUME } InputKind;

static tetmc_status kind_of(const tetmc_meshing_options *options, const char *path, InputKind *kind,
                            tetmc_error *err) {
    if (paths_has_extension(path, "ini"))
        *kind = INPUT_SHAPES;
    else if (paths_has_extension(path, "poly") || paths_has_extension(path, "smesh"))
        *kind = INPUT_POLY;
    else if (surface_is_known(path))
        *kind = INPUT_SURFACES;
    else if (scan_file_is_known(path) || paths_has_extension(path, "raw") || options->raw_dimensions[0])
        *kind = INPUT_VOLUME;
    else {
        if (access(path, F_OK) != 0)
            return BAD_INPUT(err, IN_FILE(path), "check the path", "there is no such file");
        TRY(conversion_refuse_if_known(path, CONVERT_TO_GEOMETRY, err));
        return BAD_INPUT(err, IN_FILE(path),
                         "give shapes (.ini), .poly, .smesh, a surface (.stl, .off, .obj, .ply, .gii, "
                         "FreeSurfer's), NIfTI, Analyze, .mat, or a raw volume with --dimensions; a finished "
                         "mesh goes straight into a config as `mesh.file`",
                         "the name does not tell what geometry this is");
    }
    return TETMC_OK;
}

static tetmc_status check_options_apply(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                                        InputKind kind, tetmc_error *err) {
    const bool volume = kind == INPUT_VOLUME;
    const struct {
        const char *name;
        bool given, applies;
    } uses[] = {{"--unit", options->unit, kind == INPUT_POLY || kind == INPUT_SURFACES},
                {"--quality", options->quality != 0, !volume},
                {"--poly", options->poly_path, !volume},
                {"--thresholds", options->threshold_count, volume},
                {"--crop", options->crop, volume},
                {"--merge-islands", geometry->island_voxels, volume},
                {"--coarsen", options->coarsen[0], volume},
                {"--smoothing", options->smoothing, volume},
                {"--dimensions", options->raw_dimensions[0], volume},
                {"--voxel", options->raw_voxel[0] != 0, volume},
                {"--type", options->raw_type, volume}};
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].given && !uses[i].applies)
            return BAD_INPUT(err, IN_FILE(options->inputs[0]), "leave it out",
                             "%s does not apply to this kind of input", uses[i].name);
    return TETMC_OK;
}

static tetmc_status read_shapes(const char *path, bool are_in_scan, const tetmc_log *log, MeshingJob *job,
                                tetmc_error *err) {
    TRY(shapes_read(path, job->geometry.shapes, are_in_scan, &job->shapes, err));
    for (int32_t i = 0; i < job->shapes.shapes.count; i++)
        if (job->shapes.shapes.items[i].file) surface_warn_if_moved(job->shapes.shapes.items[i].file, log);
    return TETMC_OK;
}

static bool is_lean(const tetmc_meshing_options *options, const MeshingJob *job) {
    return options->size_count || shape_has(&job->shapes.settings, KEY_ELEMENT_SIZE);
}

static bool is_coarsened(const tetmc_meshing_options *options) {
    return options->coarsen[0] > 1 || options->coarsen[1] > 1 || options->coarsen[2] > 1;
}

/* A second input holds the shapes to put into the scan. */
static tetmc_status mesh_scan(const tetmc_meshing_options *options, const tetmc_log *log, Scan *scan,
                              MeshingJob *job, tetmc_error *err) {
    const bool has_shapes = options->input_count > 1;
    Model *model = &job->model;
    if (options->smoothing > MAX_SMOOTHING)
        return BAD_INPUT(err, NOWHERE, "ask for fewer", "--smoothing takes at most %d passes", MAX_SMOOTHING);
    if (has_shapes) TRY(read_shapes(options->inputs[1], true, log, job, err));
    if (is_lean(options, job) && (options->smoothing || is_coarsened(options)))
        return BAD_INPUT(err, IN_FILE(model->path), "leave it out: a lean mesh is coarse and smooth already",
                         "%s does not go with %s", options->smoothing ? "--smoothing" : "--coarsen",
                         options->size_count ? "--size" : "the `element_size` of [mesh]");
    TRY(scan_load(options, &job->geometry, log, scan, err));
    for (int32_t rank = 1; rank < scan->census.count; rank++) {
        const Region region = {.label = scan->census.labels[rank], .volume = scan_volume(scan, rank)};
        TRY(APPEND(model->regions, region, err));
    }
    InlayVolumes volumes[MAX_SOLIDS];
    TRY(has_shapes ? shapes_add_to_scan(&job->shapes, scan_bounds(scan), options, model, err)
                   : model_apply_options(model, options, err));
    if (has_shapes) TRY(inlay_measure(scan, model, log, volumes, err));
    const int passes = options->smoothing ? options->smoothing : DEFAULT_SMOOTHING;
    TRY(is_lean(options, job) ? lean_mesh(scan, model, log, &job->mesh, err)
                              : voxel_mesh(scan, passes, model->path, &job->mesh, err));
    return has_shapes ? inlay_solids(model, volumes, &job->mesh, err) : TETMC_OK;
}

static tetmc_status make_mesh(const tetmc_meshing_options *options, InputKind kind, const char *node_path,
                              const tetmc_log *log, MeshingJob *job, tetmc_error *err) {
    Model *model = &job->model;
    model->path = options->inputs[0];
    if (kind == INPUT_VOLUME) {
        Scan scan = {0};
        const tetmc_status status = mesh_scan(options, log, &scan, job, err);
        scan_free(&scan);
        return status;
    }
    if (kind == INPUT_SHAPES) {
        TRY(read_shapes(model->path, false, log, job, err));
        TRY(shapes_to_model(&job->shapes, options, model, err));
        return solids_mesh_shapes(model, log, &job->mesh, &job->input, err);
    }
    for (int i = 0; i < options->input_count; i++) surface_warn_if_moved(options->inputs[i], log);
    double scale = 1;
    if (options->unit)
        TRY(quantity_parse_unit((GivenValue){"--unit", options->unit, NOWHERE}, QUANTITY_LENGTH, &scale,
                                err));
    TRY(kind == INPUT_POLY ? poly_read(model->path, scale, node_path, model, err)
                           : shells_read(options->inputs, options->input_count, scale, model, err));
    TRY(model_apply_options(model, options, err));
    return (kind == INPUT_POLY ? poly_mesh : solids_mesh_shells)(model, log, &job->mesh, &job->input, err);
}

static const char *volume_remedy(const tetmc_meshing_options *options, InputKind kind, const MeshingJob *job,
                                 int32_t label) {
    bool is_shape = kind != INPUT_VOLUME;
    for (int32_t i = 0; i < job->model.solids.count; i++)
        is_shape |= job->model.solids.items[i].label == label;
    if (is_shape) return "make it larger or thicker, or raise `segments` for the curved shapes around it";
    if (is_lean(options, job)) return "give it a smaller --size, or use --merge-islands if it is specks";
    if (options->smoothing < 0)
        return "lower --coarsen, or leave out --smoothing 0 so that the nodes can move";
    return is_coarsened(options) ? "lower --coarsen"
                                 : "lower --smoothing, which at 0 keeps the voxels as they are";
}

static void warn_of_volumes(const tetmc_meshing_options *options, InputKind kind, const MeshingJob *job,
                            const tetmc_log *log) {
    for (int32_t i = 0; i < job->model.regions.count; i++) {
        const Region *asked = &job->model.regions.items[i];
        double made = 0;
        for (int32_t k = 0; k < job->mesh->region_count; k++)
            if (job->mesh->regions[k].label == asked->label) made = job->mesh->regions[k].volume;
        if (fabs(made - asked->volume) <= VOLUME_TOLERANCE * asked->volume + asked->leeway) continue;
        const RegionTitle title = model_region_title(&job->model, asked->label);
        const char *remedy = volume_remedy(options, kind, job, asked->label);
        if (asked->volume > 0)
            log_warn(log, "%s has %.4g mm³ in the mesh, %.1f%% %s than the %.4g mm³ that it should have; %s",
                     title.text, made, 100 * fabs(made / asked->volume - 1),
                     made > asked->volume ? "more" : "less", asked->volume, remedy);
        else
            log_warn(log, "%s has %.4g mm³ in the mesh, but next to none by its true shape; %s", title.text,
                     made, remedy);
    }
}

/* The kind of the first input. Shapes in memory stand for the last, and voxels for the first. */
static tetmc_status check_inputs(const tetmc_meshing_options *options, const tetmc_geometry *geometry,
                                 InputKind *first, tetmc_error *err) {
    if (geometry->voxels && geometry->shapes && options->input_count < 2)
        return BAD_INPUT(err, NOWHERE, "give a name for each",
                         "there are voxels and shapes, but only one input");
    for (int i = 0; i < options->input_count; i++) {
        InputKind kind = i == 0 && geometry->voxels ? INPUT_VOLUME : INPUT_SHAPES;
        if (kind == INPUT_SHAPES && !(geometry->shapes && i == options->input_count - 1))
            TRY(kind_of(options, options->inputs[i], &kind, err));
        if (i == 0) *first = kind;
        const bool fits = kind == INPUT_SURFACES ? *first == kind
                                                 : i == 1 && *first == INPUT_VOLUME && kind == INPUT_SHAPES;
        if (i > 0 && !fits)
            return BAD_INPUT(err, IN_FILE(options->inputs[i]), "mesh it by itself",
                             "only surfaces can be meshed together, or a scan and then one shapes file");
    }
    return TETMC_OK;
}

tetmc_status meshing_job_run(const tetmc_meshing_options *options, const char *node_path,
                             const tetmc_log *log, MeshingJob *job, tetmc_error *err) {
    InputKind kind = INPUT_SHAPES;
    TRY(check_inputs(options, &job->geometry, &kind, err));
    TRY(check_options_apply(options, &job->geometry, kind, err));
    TRY(make_mesh(options, kind, node_path, log, job, err));
    warn_of_volumes(options, kind, job, log);
    return TETMC_OK;
}

void meshing_job_free(MeshingJob *job) {
    mesh_free(job->mesh);
    model_free(&job->model);
    plc_free(&job->input.plc);
    free(job->input.seeds.items);
    shapes_free(&job->shapes);
}
