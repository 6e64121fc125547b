#include "mesh/mesh_arrays.h"

#include "formats/array_file.h"
#include "formats/vtkhdf.h"
#include "mesh/readers.h"

#include <string.h>

/* An attribute of /VTKHDF, present if the mesh `had_air`. */
static const char *const had_air = "had_air";

void mesh_lend_arrays(const Mesh *mesh, bool has_steps, ArraySet *set) {
    const size_t nodes = (size_t)mesh->node_count, tets = (size_t)mesh->tet_count;
    vtkhdf_describe_cells(set, "/VTKHDF", (VtkCells){nodes, tets, 4, has_steps});
    arrays_lend(set, MESH_POINTS_PATH, TETMC_FLOAT64, h5_table(nodes, 3), mesh->nodes, "mm");
    arrays_lend(set, MESH_CORNERS_PATH, TETMC_INT32, h5_list(4 * tets), mesh->tets, "1");
    if (mesh->had_air) arrays_put_note(set, "/VTKHDF", had_air, "true");
    int32_t *labels =
        arrays_add(set, MESH_REGIONS_PATH, TETMC_INT32, h5_list((size_t)mesh->region_count), "1");
    for (int32_t i = 0; labels && i < mesh->region_count; i++) {
        labels[i] = mesh->regions[i].label;
        if (mesh->regions[i].name)
            arrays_put_note(set, MESH_REGIONS_PATH, mesh_name_attribute(labels[i]).text,
                            mesh->regions[i].name);
    }
}

static tetmc_status read_names(MeshDraft *draft, ArraySet *set, tetmc_error *err) {
    if (!arrays_find(set, MESH_REGIONS_PATH)) return TETMC_OK;
    const int32_t *labels = arrays_data(set, MESH_REGIONS_PATH, TETMC_INT32, ANY_COUNT);
    for (size_t i = 0; labels && i < h5_element_count(arrays_shape(set, MESH_REGIONS_PATH)); i++) {
        const char *name = arrays_note(set, MESH_REGIONS_PATH, mesh_name_attribute(labels[i]).text);
        if (name) TRY(draft_name_label(draft, labels[i], name, strlen(name), IN_FILE(draft->path), err));
    }
    return arrays_status(set, err);
}

static int64_t row_count(ArraySet *set, const char *path) {
    const hsize_t rows = arrays_shape(set, path).size[0];
    return rows > INT64_MAX ? INT64_MAX : (int64_t)rows;
}

/* A file's array goes straight to its place, since a large mesh may not fit twice. */
static void read_into(ArraySet *set, const char *path, tetmc_type type, size_t count, void *place) {
    const void *held = set->is_open ? NULL : arrays_data(set, path, type, count);
    if (held) memcpy(place, held, count * array_element_size(type));
    if (set->is_open) h5_read_into(&set->file, path, array_native_type(type), count, place);
}

static tetmc_status read_contents(MeshDraft *draft, ArraySet *set, tetmc_error *err) {
    Mesh *mesh = draft->mesh;
    const int64_t node_count = row_count(set, MESH_POINTS_PATH), tet_count = row_count(set, MESH_LABELS_PATH);
    TRY(arrays_status(set, err));
    TRY(draft_reserve_nodes(draft, node_count, IN_FILE(draft->path), err));
    TRY(draft_reserve_tets(draft, tet_count, IN_FILE(draft->path), err));
    read_into(set, MESH_POINTS_PATH, TETMC_FLOAT64, 3 * (size_t)node_count, mesh->nodes);
    read_into(set, MESH_CORNERS_PATH, TETMC_INT32, 4 * (size_t)tet_count, mesh->tets);
    read_into(set, MESH_LABELS_PATH, TETMC_INT32, (size_t)tet_count, draft->labels);
    TRY(arrays_status(set, err));
    mesh->had_air = arrays_attribute(set, "/VTKHDF", had_air) != NULL;
    TRY(draft_number_from_zero(draft, err));
    return read_names(draft, set, err);
}

tetmc_status read_result(MeshDraft *draft, tetmc_error *err) {
    draft->format = "tetmc";
    draft->is_in_mm = true;
    ArraySet set;
    tetmc_status status = arrays_open(&set, draft->path, err);
    if (status == TETMC_OK) status = read_contents(draft, &set, err);
    arrays_free(&set);
    return status;
}

tetmc_status mesh_from_array_set(const ArraySet *set, Mesh **mesh, tetmc_error *err) {
    /* Everything is in memory, so reading changes only the status, and that of this copy. */
    ArraySet copy = *set;
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    if (status == TETMC_OK) status = read_contents(&draft, &copy, err);
    if (status == TETMC_OK) status = draft_finish(&draft, (MeshOptions){.mm_per_unit = 1.0}, NULL, err);
    return draft_end(&draft, status, mesh);
}
