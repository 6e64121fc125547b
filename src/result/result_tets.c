/* /VTKHDF: the tets and their maps. */
#include "result/result_parts.h"

#include "base/memory.h"
#include "formats/vtkhdf.h"

#include <stdio.h>

static tetmc_status write_mesh(ResultWriter *writer) {
    const Mesh *mesh = writer->scene->geometry->mesh;
    const size_t count = (size_t)mesh->tet_count;
    const VtkCells cells = {mesh->nodes, (size_t)mesh->node_count,          mesh->tets[0], count,
                            4,           writer->scene->view.gate_count > 1};
    vtkhdf_write_cells(&writer->file, "/VTKHDF", &cells);
    if (mesh->had_air) h5_write_text_attribute(&writer->file, "/VTKHDF", MESH_HAD_AIR_ATTRIBUTE, "true");
    int32_t *labels = NULL;
    TRY(ALLOCATE(labels, count, writer->err));
    for (size_t tet = 0; tet < count; tet++) labels[tet] = mesh->regions[mesh->tet_region[tet]].label;
    h5_write(&writer->file, "/VTKHDF/CellData/region", H5T_NATIVE_INT32, h5_list(count), labels, "1");
    free(labels);
    return TETMC_OK;
}

static tetmc_status write_node_fluence(ResultWriter *writer, const float *fluence) {
    const Mesh *mesh = writer->scene->geometry->mesh;
    struct {
        double weighted, volume;
    } *sums = NULL;
    float *means = NULL;
    TRY(ALLOCATE(sums, mesh->node_count, writer->err));
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        const double volume = mesh_tet_volume(mesh, tet);
        for (int k = 0; k < 4; k++) {
            sums[mesh->tets[tet][k]].weighted += volume * fluence[tet];
            sums[mesh->tets[tet][k]].volume += volume;
        }
    }
    const tetmc_status status = ALLOCATE(means, mesh->node_count, writer->err);
    for (int32_t node = 0; means && node < mesh->node_count; node++)
        if (sums[node].volume > 0) means[node] = (float)(sums[node].weighted / sums[node].volume);
    if (means)
        h5_write(&writer->file, "/VTKHDF/PointData/fluence", H5T_NATIVE_FLOAT,
                 h5_list((size_t)mesh->node_count), means, "W/mm^2");
    free(sums);
    free(means);
    return status;
}

/* Uses up the field: its errors become the absorbed power, and its values the dose. */
static tetmc_status write_derived(ResultWriter *writer, Field *fluence) {
    const Scene *scene = writer->scene;
    TRY(write_node_fluence(writer, fluence->values));
    float *absorbed = fluence->errors;
    for (size_t tet = 0; tet < fluence->length; tet++)
        absorbed[tet] =
            fluence->values[tet] * scene_absorber(scene, 0, scene->geometry->mesh->tet_region[tet])->mua;
    h5_write(&writer->file, "/VTKHDF/CellData/absorbed", H5T_NATIVE_FLOAT, h5_list(fluence->length), absorbed,
             "W/mm^3");
    return scene->settings->dose.exposure > 0 ? result_write_dose(writer, fluence->values) : TETMC_OK;
}

static tetmc_status write_fluence(ResultWriter *writer, FieldPlan plan) {
    Field fluence = {0};
    tetmc_status status = result_write_map(writer, &plan, NULL, &fluence);
    if (status == TETMC_OK) status = write_derived(writer, &fluence);
    field_free(&fluence);
    if (status != TETMC_OK || plan.gates == 1) return status;
    snprintf(plan.path, sizeof plan.path, "/VTKHDF/CellData/fluence_gated");
    plan.gates_apart = true;
    plan.shape = h5_list(plan.gates * plan.length);
    return result_write_map(writer, &plan, NULL, NULL);
}

/* No photon scatters where mus is 0, so the run cannot tell what a scatter there would do. */
static void mark_clear_tets(const Scene *scene, Field *field) {
    for (size_t tet = 0; tet < field->length; tet++) {
        const RegionSettings *region = &scene->settings->regions[scene->geometry->mesh->tet_region[tet]];
        if (region->mus == 0 && region->musp == 0) field->values[tet] = field->errors[tet] = NAN;
    }
}

static tetmc_status write_jacobians(ResultWriter *writer, FieldPlan plan, double *factors) {
    const Scene *scene = writer->scene;
    if (!scene->has_jacobians) return TETMC_OK;
    for (size_t tet = 0; tet < plan.length; tet++)
        factors[tet] = 1.0 / scene_absorber(scene, 0, scene->view.mesh.regions[tet])->track_scale;
    plan.units = "W mm";
    plan.gates = 1;
    for (int i = 0; i < scene->settings->detector_count; i++) {
        const DetectorSettings *given = &scene->settings->detectors[i];
        FieldPlan mua = plan, mus = plan;
        mua.first_cell = scene->view.detectors[i].jacobian_cell;
        mua.factor = -plan.factor;
        mus.first_cell = mua.first_cell + plan.length;
        mus.less_previous = true;
        snprintf(mua.path, sizeof mua.path, "/VTKHDF/CellData/jacobian_mua.%s", given->section.name);
        snprintf(mus.path, sizeof mus.path, "/VTKHDF/CellData/jacobian_mus.%s", given->section.name);
        if (given->jacobian & JACOBIAN_MUA) TRY(result_write_map(writer, &mua, NULL, NULL));
        if (given->jacobian & JACOBIAN_MUS) TRY(result_write_map(writer, &mus, mark_clear_tets, NULL));
    }
    return TETMC_OK;
}

tetmc_status result_write_tets(ResultWriter *writer) {
    TRY(write_mesh(writer));
    FieldPlan plan;
    double *factors = NULL;
    TRY(field_plan_fluence(writer->outcome, &plan, &factors, writer->err));
    tetmc_status status = write_fluence(writer, plan);
    if (status == TETMC_OK) status = write_jacobians(writer, plan, factors);
    free(factors);
    return status;
}
