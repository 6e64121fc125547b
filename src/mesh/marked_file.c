#include "mesh/marked_file.h"

#include "base/memory.h"
#include "formats/result_format.h"
#include "formats/vtkhdf.h"
#include "mesh/report.h"
#include "mesh/result_labels.h"

#include <string.h>

tetmc_status marked_file_probe(const char *path, tetmc_error *err) {
    const char *suffix = strrchr(path, '.');
    if (suffix && (strcmp(suffix, ".hdf") == 0 || strcmp(suffix, ".vtkhdf") == 0))
        return staged_file_probe(path, err);
    return BAD_INPUT(err, IN_FILE(path), "end the name in .hdf", "ParaView would not know this kind of file");
}

static void write_marked_arrays(H5File *file, const MeshDraft *draft, const float *quality) {
    const Mesh *mesh = draft->mesh;
    const H5Shape shape = h5_list((size_t)mesh->tet_count);
    vtkhdf_write_cells(file, "/VTKHDF",
                       &(VtkCells){.points = mesh->nodes,
                                   .point_count = (size_t)mesh->node_count,
                                   .corners = mesh->tets[0],
                                   .cell_count = (size_t)mesh->tet_count,
                                   .corners_per_cell = 4});
    h5_write(file, "/VTKHDF/CellData/region", H5T_NATIVE_INT32, shape, draft->labels, "1");
    h5_write(file, "/VTKHDF/CellData/fault", H5T_NATIVE_UINT8, shape, draft->faults, "1");
    h5_write(file, "/VTKHDF/CellData/quality", H5T_NATIVE_FLOAT, shape, quality, "1");
    h5_write(file, "/VTKHDF/CellData/number", H5T_NATIVE_INT64, shape, draft->tet_numbers, "1");
    mesh_write_labels(file, mesh);
}

tetmc_status marked_file_write(const MeshDraft *draft, const char *path, tetmc_error *err) {
    float *quality = NULL;
    TRY(ALLOCATE(quality, draft->mesh->tet_count, err));
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++)
        quality[tet] = (float)tet_quality(draft->mesh, tet);
    H5File file;
    tetmc_status status = result_format_create(&file, path, err);
    if (status == TETMC_OK) {
        write_marked_arrays(&file, draft, quality);
        status = h5_close(&file);
    }
    free(quality);
    return status;
}
