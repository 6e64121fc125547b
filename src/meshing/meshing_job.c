#include "meshing/meshing_job.h"

#include "base/quantity.h"
#include "formats/conversions.h"
#include "formats/scan_file.h"
#include "meshing/model_readers.h"
#include "meshing/paths.h"
#include "meshing/poly_mesh.h"
#include "meshing/solids_mesh.h"
#include "meshing/voxel_mesh.h"

#include <unistd.h>

enum { DEFAULT_SMOOTHING = 30, MAX_SMOOTHING = 1000 };

/* The share by which a region's volume may be off without a warning. */
static const double volume_tolerance = 0.02;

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

static tetmc_status mesh_scan(const tetmc_meshing_options *options, const tetmc_log *log, Scan *scan,
                              MeshingJob *job, tetmc_error *err) {
    if (options->smoothing > MAX_SMOOTHING)
        return BAD_INPUT(err, NOWHERE, "ask for fewer", "--smoothing takes at most %d passes", MAX_SMOOTHING);
    TRY(scan_load(options, &job->geometry, log, scan, err));
    for (int32_t rank = 1; rank < scan->census.count; rank++) {
        const Region region = {.label = scan->census.labels[rank], .volume = scan_volume(scan, rank)};
        TRY(APPEND(job->model.regions, region, err));
    }
    return voxel_mesh(scan, options->smoothing ? options->smoothing : DEFAULT_SMOOTHING, options->inputs[0],
                      &job->mesh, err);
}

static tetmc_status make_mesh(const tetmc_meshing_options *options, InputKind kind, const char *node_path,
                              const tetmc_log *log, MeshingJob *job, tetmc_error *err) {
    if (kind == INPUT_VOLUME) {
        Scan scan = {0};
        const tetmc_status status = mesh_scan(options, log, &scan, job, err);
        scan_free(&scan);
        return status;
    }
    Model *model = &job->model;
    model->path = options->inputs[0];
    if (kind == INPUT_SHAPES) {
        TRY(shapes_read(model->path, job->geometry.shapes, &job->shapes, err));
        for (int32_t i = 0; i < job->shapes.shapes.count; i++)
            if (job->shapes.shapes.items[i].file)
                surface_warn_if_moved(job->shapes.shapes.items[i].file, log);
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

static const char *volume_remedy(const tetmc_meshing_options *options, InputKind kind) {
    if (kind != INPUT_VOLUME)
        return "make it larger or thicker, or raise `segments` for the curved shapes around it";
    if (options->smoothing < 0)
        return "lower --coarsen, or leave out --smoothing 0 so that the nodes can move";
    return options->coarsen[0] > 1 || options->coarsen[1] > 1 || options->coarsen[2] > 1
               ? "lower --coarsen"
               : "lower --smoothing, which at 0 keeps the voxels as they are";
}

static void warn_of_volumes(const MeshingJob *job, const char *remedy, const tetmc_log *log) {
    for (int32_t i = 0; i < job->model.regions.count; i++) {
        const Region *asked = &job->model.regions.items[i];
        double made = 0;
        for (int32_t k = 0; k < job->mesh->region_count; k++)
            if (job->mesh->regions[k].label == asked->label) made = job->mesh->regions[k].volume;
        if (fabs(made - asked->volume) <= volume_tolerance * asked->volume) continue;
        const RegionTitle title = model_region_title(&job->model, asked->label);
        if (asked->volume > 0)
            log_warn(log, "%s has %.4g mm³ in the mesh, %.1f%% %s than the %.4g mm³ that it should have; %s",
                     title.text, made, 100 * fabs(made / asked->volume - 1),
                     made > asked->volume ? "more" : "less", asked->volume, remedy);
        else
            log_warn(log, "%s has %.4g mm³ in the mesh, but next to none by its true shape; %s", title.text,
                     made, remedy);
    }
}

tetmc_status meshing_job_run(const tetmc_meshing_options *options, const char *node_path,
                             const tetmc_log *log, MeshingJob *job, tetmc_error *err) {
    const bool is_in_memory = job->geometry.shapes || job->geometry.voxels;
    InputKind kind = job->geometry.voxels ? INPUT_VOLUME : INPUT_SHAPES;
    for (int i = 0; i < options->input_count; i++) {
        if (!is_in_memory) TRY(kind_of(options, options->inputs[i], &kind, err));
        if (options->input_count > 1 && kind != INPUT_SURFACES)
            return BAD_INPUT(err, IN_FILE(options->inputs[i]), "mesh it by itself",
                             "only surfaces can be meshed together");
    }
    TRY(check_options_apply(options, kind, err));
    TRY(make_mesh(options, kind, node_path, log, job, err));
    warn_of_volumes(job, volume_remedy(options, kind), log);
    return TETMC_OK;
}

void meshing_job_free(MeshingJob *job) {
    mesh_free(job->mesh);
    model_free(&job->model);
    plc_free(&job->input.plc);
    free(job->input.seeds.items);
    shapes_free(&job->shapes);
}
