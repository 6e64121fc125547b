/* VTK's XML file of an unstructured grid. Its pieces are put one after another. */
#include "base/memory.h"
#include "formats/vtu_array.h"
#include "mesh/readers.h"
#include "mesh/vtk_grid.h"

#include <string.h>

enum { MAX_PIECES = 1024, MAX_ARRAYS = 1024 };

typedef struct {
    const XmlElement *element;
    int64_t points, cells;
} Piece;

typedef struct {
    XmlTree tree;
    VtkGrid grid;
    Piece pieces[MAX_PIECES];
    int piece_count;
} Reader;

/* With null for `name`, the section's first. */
static const XmlElement *find_array(const Piece *piece, const char *section, const char *name) {
    const XmlElement *array = xml_child(xml_child(piece->element, section), "DataArray");
    for (int i = 0; array && name && !xml_attribute_is(array, "Name", name); i++)
        array = i < MAX_ARRAYS ? xml_next(array) : NULL;
    return array;
}

/* Puts `count` values after the first `start` of `joined`. */
static tetmc_status append_array(const Reader *reader, const Piece *piece, const char *section,
                                 const char *name, int64_t start, int64_t count, double **joined,
                                 tetmc_error *err) {
    if (!count) return TETMC_OK;
    const XmlElement *array = find_array(piece, section, name);
    if (!array)
        return BAD_INPUT(err, piece->element->at, EXPORT_AGAIN, "this piece's <%s> lacks the array `%.80s`",
                         section, name ? name : "Points");
    if (!*joined) return vtu_array_read(&reader->tree, array, (double)count, joined, err);
    double *values = NULL;
    tetmc_status status = vtu_array_read(&reader->tree, array, (double)count, &values, err);
    if (status == TETMC_OK) status = RESIZE(*joined, start + count, err);
    if (status == TETMC_OK) memcpy(*joined + start, values, (size_t)count * sizeof *values);
    free(values);
    return status;
}

static tetmc_status append_piece(Reader *reader, Piece *piece, tetmc_error *err) {
    VtkGrid *grid = &reader->grid;
    const int64_t points = grid->point_count, cells = grid->cell_count, links = grid->link_count;
    TRY(xml_count(piece->element, "NumberOfPoints", MESH_MAX_NODES, &piece->points, err));
    TRY(xml_count(piece->element, "NumberOfCells", INT32_MAX, &piece->cells, err));
    TRY(append_array(reader, piece, "Points", NULL, 3 * points, 3 * piece->points, &grid->points, err));
    TRY(append_array(reader, piece, "Cells", "types", cells, piece->cells, &grid->types, err));
    TRY(append_array(reader, piece, "Cells", "offsets", cells, piece->cells, &grid->ends, err));
    const double last_end = piece->cells ? grid->ends[cells + piece->cells - 1] : 0;
    if (!(last_end >= 0 && last_end <= 1e12))
        return BAD_INPUT(err, piece->element->at, EXPORT_AGAIN, "the cells' last offset is %g", last_end);
    TRY(append_array(reader, piece, "Cells", "connectivity", links, (int64_t)last_end, &grid->links, err));
    grid->point_count += piece->points;
    grid->cell_count += piece->cells;
    grid->link_count += (int64_t)last_end;
    for (int64_t i = cells; i < grid->cell_count; i++) grid->ends[i] += (double)links;
    for (int64_t i = links; i < grid->link_count; i++) grid->links[i] += (double)points;
    return TETMC_OK;
}

static tetmc_status add_data_array(Reader *reader, const char *section, const char *name, bool on_points,
                                   tetmc_error *err) {
    double *values = NULL;
    int64_t start = 0;
    tetmc_status status = TETMC_OK;
    for (int i = 0; i < reader->piece_count && status == TETMC_OK; i++) {
        const Piece *piece = &reader->pieces[i];
        const int64_t count = on_points ? piece->points : piece->cells;
        status = append_array(reader, piece, section, name, start, count, &values, err);
        start += count;
    }
    if (status == TETMC_OK) status = vtk_add_array(&reader->grid, name, on_points, &values, err);
    free(values);
    return status;
}

static tetmc_status add_data(Reader *reader, bool on_points, tetmc_error *err) {
    const char *section = on_points ? "PointData" : "CellData";
    const Piece *first = reader->pieces;
    while (!first->cells) first++;
    int count = 0;
    for (const XmlElement *array = find_array(first, section, NULL); array; array = xml_next(array)) {
        if (++count > MAX_ARRAYS)
            return BAD_INPUT(err, array->at, "save the mesh with fewer arrays",
                             "<%s> has more than %d arrays", section, MAX_ARRAYS);
        const bool is_scalar = xml_attribute_is(array, "NumberOfComponents", "") ||
                               xml_attribute_is(array, "NumberOfComponents", "1");
        if (is_scalar && vtu_array_type(array))
            TRY(add_data_array(reader, section, xml_attribute(array, "Name"), on_points, err));
    }
    return TETMC_OK;
}

static tetmc_status read_pieces(Reader *reader, const char *path, tetmc_error *err) {
    TRY(xml_open(&reader->tree, path, VTU_LAST_TAG, err));
    const XmlElement *piece = xml_child(xml_child(reader->tree.root, "UnstructuredGrid"), "Piece");
    if (!piece)
        return BAD_INPUT(err, IN_FILE(path), "save it from ParaView as a VTK UnstructuredGrid",
                         "the file holds no unstructured grid");
    for (; piece; piece = xml_next(piece)) {
        if (reader->piece_count == MAX_PIECES)
            return BAD_INPUT(err, piece->at, "save the mesh in one piece", "the file has more than %d pieces",
                             MAX_PIECES);
        reader->pieces[reader->piece_count].element = piece;
        TRY(append_piece(reader, &reader->pieces[reader->piece_count++], err));
    }
    TRY(vtk_fill_draft(&reader->grid, err));
    TRY(add_data(reader, false, err));
    return add_data(reader, true, err);
}

tetmc_status read_vtu(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    draft->format = "VTU";
    Reader reader = {.grid.labels.draft = draft};
    const tetmc_status status = read_pieces(&reader, draft->path, err);
    xml_close(&reader.tree);
    return vtk_end(&reader.grid, status, log, err);
}
