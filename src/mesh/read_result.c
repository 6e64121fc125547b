/* The mesh inside one of tetmc's own result files. */
#include "base/memory.h"
#include "formats/result_format.h"
#include "mesh/readers.h"
#include "mesh/result_labels.h"

#include <stdio.h>
#include <string.h>

static const char *const points = "/VTKHDF/Points", *const labels = "/VTKHDF/CellData/region";

typedef struct {
    char text[32];
} NameAttribute;

static NameAttribute name_attribute(int32_t label) {
    NameAttribute attribute;
    snprintf(attribute.text, sizeof attribute.text, "name.%d", label);
    return attribute;
}

void mesh_write_labels(H5File *file, const Mesh *mesh) {
    int32_t *regions = memory_zeroed((size_t)mesh->region_count, sizeof *regions);
    for (int32_t i = 0; regions && i < mesh->region_count; i++) regions[i] = mesh->regions[i].label;
    h5_check(file, regions != NULL, "/regions/label");
    h5_write(file, "/regions/label", H5T_NATIVE_INT32, h5_list((size_t)mesh->region_count), regions, "1");
    free(regions);
    for (const MeshRegion *region = mesh->regions; region < mesh->regions + mesh->region_count; region++)
        if (region->name)
            h5_write_text_attribute(file, "/regions/label", name_attribute(region->label).text, region->name);
    if (mesh->had_air)
        h5_write_attribute(file, "/VTKHDF", MESH_HAD_AIR_ATTRIBUTE, H5T_NATIVE_INT32, (H5Shape){0},
                           &(int32_t){1});
}

static tetmc_status read_names(MeshDraft *draft, H5File *file, tetmc_error *err) {
    if (!h5_exists(file, "/regions/label")) return TETMC_OK;
    H5Shape shape;
    int32_t *regions = h5_read(file, "/regions/label", H5T_NATIVE_INT32, &shape);
    tetmc_status status = file->status;
    for (size_t i = 0; status == TETMC_OK && i < h5_element_count(shape); i++) {
        const NameAttribute attribute = name_attribute(regions[i]);
        if (H5Aexists_by_name(file->id, "/regions/label", attribute.text, H5P_DEFAULT) <= 0) continue;
        char *name = h5_read_text_attribute(file, "/regions/label", attribute.text);
        status = name ? draft_name_label(draft, regions[i], name, strlen(name), IN_FILE(draft->path), err)
                      : file->status;
        free(name);
    }
    free(regions);
    return status;
}

static int64_t row_count(H5File *file, const char *path) {
    const hsize_t rows = h5_shape(file, path).size[0];
    return rows > INT64_MAX ? INT64_MAX : (int64_t)rows;
}

static tetmc_status read_contents(MeshDraft *draft, H5File *file, tetmc_error *err) {
    Mesh *mesh = draft->mesh;
    const int64_t node_count = row_count(file, points), tet_count = row_count(file, labels);
    TRY(file->status);
    TRY(draft_reserve_nodes(draft, node_count, IN_FILE(draft->path), err));
    TRY(draft_reserve_tets(draft, tet_count, IN_FILE(draft->path), err));
    h5_read_into(file, points, H5T_NATIVE_DOUBLE, 3 * (size_t)node_count, mesh->nodes);
    h5_read_into(file, "/VTKHDF/Connectivity", H5T_NATIVE_INT32, 4 * (size_t)tet_count, mesh->tets);
    h5_read_into(file, labels, H5T_NATIVE_INT32, (size_t)tet_count, draft->labels);
    TRY(file->status);
    mesh->had_air = H5Aexists_by_name(file->id, "/VTKHDF", MESH_HAD_AIR_ATTRIBUTE, H5P_DEFAULT) > 0;
    TRY(draft_number_from_zero(draft, err));
    return read_names(draft, file, err);
}

tetmc_status read_result(MeshDraft *draft, tetmc_error *err) {
    draft->format = "tetmc";
    draft->is_in_mm = true;
    H5File file;
    TRY(result_format_open(&file, draft->path, err));
    file.status = read_contents(draft, &file, err);
    return h5_close(&file);
}
