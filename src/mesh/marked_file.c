#include "mesh/marked_file.h"

#include "formats/array_file.h"
#include "mesh/mesh_arrays.h"
#include "mesh/report.h"

#include <string.h>

tetmc_status marked_file_probe(const char *path, tetmc_error *err) {
    const char *suffix = strrchr(path, '.');
    if (suffix && (strcmp(suffix, ".hdf") == 0 || strcmp(suffix, ".vtkhdf") == 0))
        return staged_file_probe(path, err);
    return BAD_INPUT(err, IN_FILE(path), "end the name in .hdf", "ParaView would not know this kind of file");
}

tetmc_status marked_file_write(const MeshDraft *draft, const char *path, tetmc_error *err) {
    const Mesh *mesh = draft->mesh;
    const H5Shape shape = h5_list((size_t)mesh->tet_count);
    ArraySet set = {0};
    mesh_lend_arrays(mesh, false, &set);
    arrays_lend(&set, MESH_LABELS_PATH, TETMC_INT32, shape, draft->labels, "1");
    arrays_lend(&set, "/VTKHDF/CellData/fault", TETMC_UINT8, shape, draft->faults, "1");
    arrays_lend(&set, "/VTKHDF/CellData/number", TETMC_INT64, shape, draft->tet_numbers, "1");
    float *quality = arrays_add(&set, "/VTKHDF/CellData/quality", TETMC_FLOAT32, shape, "1");
    for (int32_t tet = 0; quality && tet < mesh->tet_count; tet++)
        quality[tet] = (float)tet_quality(mesh, tet);
    const tetmc_status status = arrays_save(&set, path, err);
    arrays_free(&set);
    return status;
}
