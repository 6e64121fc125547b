/* NIRFAST's files, which have no headers: STEM.node has rows "boundary-flag x y z", STEM.elem has four nodes
 * from 1, and STEM.region labels the nodes, not the tets. */
#include "base/memory.h"
#include "formats/scanner.h"
#include "mesh/label_arrays.h"
#include "mesh/readers.h"

#include <unistd.h>

enum { CORNERS = 4 };

typedef struct {
    MeshDraft *draft;
    bool has_label_column; /* After a tet's nodes. */
    double *regions;       /* The rows of STEM.region. */
    int64_t region_rows;
} Reader;

static tetmc_status read_node(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    int64_t flag = 0;
    TRY(scanner_integer(row, "the boundary flag", 0, INT32_MAX, &flag, err));
    for (int k = 0; k < 3; k++)
        TRY(scanner_real(row, "a coordinate", &reader->draft->mesh->nodes[index].axis[k], err));
    return TETMC_OK;
}

static tetmc_status read_tet(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    MeshDraft *draft = reader->draft;
    int64_t node = 0, label = 1;
    for (int k = 0; k < CORNERS; k++) {
        TRY(scanner_integer(row, "a node index", 1, draft->mesh->node_count, &node, err));
        draft->mesh->tets[index][k] = (int32_t)node - 1;
    }
    if (reader->has_label_column) TRY(scanner_integer(row, "the region", -INT32_MAX, INT32_MAX, &label, err));
    draft->labels[index] = (int32_t)label;
    draft->tet_numbers[index] = index + 1;
    draft->tet_lines[index] = (uint32_t)row->at.line;
    return TETMC_OK;
}

static tetmc_status read_region(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    int64_t label = 0;
    TRY(scanner_integer(row, "the region", -INT32_MAX, INT32_MAX, &label, err));
    reader->regions[index] = (double)label;
    return TETMC_OK;
}

static tetmc_status read_nodes(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err) {
    TRY(draft_reserve_nodes(reader->draft, rows, IN_FILE(file->at.file), err));
    reader->draft->first_node = 1;
    return scanner_rows(file, rows, "nodes", read_node, reader, err);
}

static tetmc_status read_tets(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err) {
    const int64_t columns = scanner_count_columns(*file);
    if (columns == 3)
        return BAD_INPUT(err, IN_FILE(file->at.file), "give a mesh of tets; `tetmc mesh` fills a surface",
                         "the elements are triangles, of a flat mesh or a surface");
    reader->has_label_column = columns > CORNERS;
    TRY(draft_reserve_tets(reader->draft, rows, IN_FILE(file->at.file), err));
    return scanner_rows(file, rows, "tets", read_tet, reader, err);
}

static tetmc_status read_regions(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err) {
    const Mesh *mesh = reader->draft->mesh;
    if (rows != mesh->node_count && rows != mesh->tet_count)
        return BAD_INPUT(err, IN_FILE(file->at.file), "give one label for each node",
                         "the file has %lld rows, for %d nodes and %d tets", (long long)rows,
                         mesh->node_count, mesh->tet_count);
    reader->region_rows = rows;
    TRY(ALLOCATE(reader->regions, rows, err));
    return scanner_rows(file, rows, "labels", read_region, reader, err);
}

typedef tetmc_status (*FileReader)(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err);

static tetmc_status read_file(Reader *reader, const char *path, FileReader read, tetmc_error *err) {
    Scanner file;
    tetmc_status status = scanner_open(&file, path, err);
    if (status == TETMC_OK) status = read(reader, &file, scanner_count_rows(file), err);
    scanner_close(&file);
    return status;
}

tetmc_status read_nirfast(MeshDraft *draft, const char *node_path, const char *region_path,
                          const tetmc_log *log, tetmc_error *err) {
    draft->format = "NIRFAST";
    Reader reader = {.draft = draft};
    TRY(read_file(&reader, node_path, read_nodes, err));
    TRY(read_file(&reader, draft->path, read_tets, err));
    if (access(region_path, F_OK) != 0) return TETMC_OK;
    LabelArrays arrays = {.draft = draft};
    tetmc_status status = read_file(&reader, region_path, read_regions, err);
    if (status == TETMC_OK && reader.has_label_column)
        status = label_arrays_add_present(&arrays, "elem", err);
    if (status == TETMC_OK)
        status = label_arrays_add(&arrays, "region", reader.region_rows == draft->mesh->node_count,
                                  &reader.regions, err);
    free(reader.regions);
    return label_arrays_end(&arrays, status, log, err);
}
