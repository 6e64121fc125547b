/* An MMC job's mesh: files named by MeshID, or tables in the job. */
#include "import/mmc.h"

#include "base/memory.h"
#include "mesh/readers.h"

#include <string.h>
#include <unistd.h>

void mmc_data_path(const ImportedJob *job, const MmcSettings *settings, const char *kind,
                   char path[PATH_MAX]) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s_%s.dat", kind, settings->mesh_id);
    import_path_beside(job->import, name, path);
}

static tetmc_status draft_from_files(MeshDraft *draft, const MmcSettings *settings, const ImportedJob *job,
                                     tetmc_error *err) {
    char node_path[PATH_MAX];
    mmc_data_path(job, settings, "node", node_path);
    mmc_data_path(job, settings, "elem", draft->path);
    if (access(node_path, F_OK) != 0)
        return BAD_INPUT(err, IN_FILE(node_path),
                         "save it there with savemmcmesh; most of MMC's examples do so in their createmesh.m",
                         "the job's mesh is not beside it");
    return read_mmc(draft, node_path, err);
}

/* A row has its corners, counted from 1, first and its label last. */
static tetmc_status draft_element(MeshDraft *draft, const Fields *mesh, const Table *elements, size_t index,
                                  tetmc_error *err) {
    const double *row = &elements->values[index * elements->columns], label = row[elements->columns - 1];
    bool valid = is_label(label);
    for (int k = 0; k < 4; k++)
        valid = valid && row[k] >= 1 && row[k] <= draft->mesh->node_count && row[k] == floor(row[k]);
    if (!valid)
        return BAD_INPUT(err, IN_FILE(mesh->file), "give four nodes, counted from 1, and a whole label",
                         "row %zu of %sMeshElem is not an element of the %d nodes", index + 1, mesh->prefix,
                         draft->mesh->node_count);
    for (int k = 0; k < 4; k++) draft->mesh->tets[index][k] = (int32_t)row[k] - 1;
    draft->labels[index] = (int32_t)label;
    draft->tet_numbers[index] = (int64_t)index + 1;
    return TETMC_OK;
}

static tetmc_status draft_from_tables(MeshDraft *draft, const Fields *mesh, const Table *nodes,
                                      const Table *elements, ImportedJob *job, tetmc_error *err) {
    if (nodes->columns != 3)
        return BAD_FIELD(mesh, "MeshNode", "must have rows of x, y and z, if there is no MeshID", err);
    if (elements->columns != 5 && elements->columns != 11)
        return BAD_FIELD(mesh, "MeshElem", "must have rows of four nodes and a label", err);
    if (elements->columns == 11) job_note(job, "the elements' mid-edge nodes are left out");
    snprintf(draft->path, sizeof draft->path, "%s", mesh->file);
    draft->first_node = 1;
    TRY(draft_reserve_nodes(draft, (int64_t)nodes->rows, IN_FILE(mesh->file), err));
    TRY(draft_reserve_tets(draft, (int64_t)elements->rows, IN_FILE(mesh->file), err));
    memcpy(draft->mesh->nodes, nodes->values, nodes->rows * sizeof(Vector));
    for (size_t i = 0; i < elements->rows; i++) TRY(draft_element(draft, mesh, elements, i, err));
    return TETMC_OK;
}

static tetmc_status fill_draft(MeshDraft *draft, const Fields *mesh, const MmcSettings *settings,
                               ImportedJob *job, tetmc_error *err) {
    Table nodes = {0}, elements = {0};
    tetmc_status status = fields_table(mesh, "MeshNode", &nodes, err);
    if (status == TETMC_OK) status = fields_table(mesh, "MeshElem", &elements, err);
    if (status == TETMC_OK)
        status = settings->mesh_id && !nodes.rows && !elements.rows
                     ? draft_from_files(draft, settings, job, err)
                     : draft_from_tables(draft, mesh, &nodes, &elements, job, err);
    free(nodes.values);
    free(elements.values);
    return status;
}

/* The air is about to be dropped, but it decides where a source starts and what becomes of light that leaves.
 */
static tetmc_status remember_air(const MeshDraft *draft, MmcSettings *settings, tetmc_error *err) {
    const Mesh *mesh = draft->mesh;
    bool has_air = false;
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        has_air = has_air || draft->labels[tet] <= 0;
        settings->has_detector_elements |= draft->labels[tet] == MMC_DETECTOR_LABEL;
    }
    if (!has_air) return TETMC_OK;
    TRY(ALLOCATE(settings->elements, mesh->tet_count, err));
    settings->element_count = mesh->tet_count;
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        memcpy(settings->elements[tet].corners, mesh->tets[tet], sizeof *mesh->tets);
        settings->elements[tet].label = draft->labels[tet];
    }
    return TETMC_OK;
}

/* Implicit MMC adds vessels, spheres and membranes to the mesh, and finds their file without being told. */
static void note_implicit_shapes(const Fields *mesh, const MmcSettings *settings, ImportedJob *job) {
    char path[PATH_MAX] = "";
    if (settings->mesh_id) mmc_data_path(job, settings, "roi", path);
    const char *place = fields_take(mesh, "MeshROI") ? "Mesh.MeshROI"
                        : access(path, F_OK) == 0    ? basename(path)
                                                     : NULL;
    if (place)
        job_note(job, "the vessels, spheres or membranes in %.80s are left out; mesh them with `tetmc mesh`",
                 place);
}

tetmc_status mmc_read_mesh(const Fields *mesh, MmcSettings *settings, ImportedJob *job, tetmc_error *err) {
    note_implicit_shapes(mesh, settings, job);
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    if (status == TETMC_OK) status = fill_draft(&draft, mesh, settings, job, err);
    if (status == TETMC_OK) status = remember_air(&draft, settings, err);
    if (status == TETMC_OK) status = draft_drop_air(&draft, err);
    if (status == TETMC_OK)
        status =
            draft_finish(&draft, (MeshOptions){.mm_per_unit = settings->mm_per_unit}, job->import->log, err);
    return draft_end(&draft, status, &job->mesh);
}
