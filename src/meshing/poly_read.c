/* TetGen's own reader crashes on a short file and skips a bad index, so it only sees files that were read
 * here. */
#include "meshing/model_readers.h"

#include "base/input_files.h"
#include "meshing/paths.h"
#include "meshing/rows.h"

#include <string.h>

typedef struct {
    Scanner scanner;
    double scale;
    int32_t base;
    Plc plc;
    IndexList corners;
} PolyReader;

static tetmc_status read_numbered_point(Scanner *scanner, double scale, Vector *point, tetmc_error *err) {
    int32_t number;
    TRY(rows_integer(scanner, "a row's number", INT32_MIN, INT32_MAX, &number, err));
    return rows_point(scanner, scale, point, err);
}

static tetmc_status read_nodes(PolyReader *reader, Scanner *scanner, tetmc_error *err) {
    int32_t count, dimensions = 3, attributes = 0, markers = 0;
    TRY(rows_integer(scanner, "the node count", 0, MAX_FACETS, &count, err));
    TRY(rows_optional(scanner, "the number of dimensions", count ? 3 : 0, 3, &dimensions, err));
    TRY(rows_optional(scanner, "the number of attributes", 0, 1000, &attributes, err));
    TRY(rows_optional(scanner, "the marker flag", 0, 1, &markers, err));
    scanner_skip_line(scanner);
    for (int32_t i = 0; i < count; i++) {
        int32_t number;
        TRY(rows_integer(scanner, "a node's number", i ? reader->base + i : 0, i ? reader->base + i : 1,
                         &number, err));
        if (i == 0) reader->base = number;
        Vector point;
        TRY(rows_point(scanner, reader->scale, &point, err));
        TRY(APPEND(reader->plc.nodes, point, err));
        for (int32_t k = 0; k < attributes + markers; k++) scanner_word(scanner);
        TRY(scanner_end_line(scanner, err));
    }
    return TETMC_OK;
}

/* A node count of 0 means that the nodes are in a .node file of the same name. */
static tetmc_status read_node_file(PolyReader *reader, const char *output, tetmc_error *err) {
    const char *poly = reader->scanner.at.file;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.node", (int)(strrchr(poly, '.') - poly), poly);
    TRY(input_files_note(path, err));
    TRY(input_files_check_output(output, err));
    Scanner scanner;
    tetmc_status status = scanner_open(&scanner, path, err);
    if (status == TETMC_OK) status = read_nodes(reader, &scanner, err);
    scanner_close(&scanner);
    return status;
}

static tetmc_status check_flat(const Plc *plc, tetmc_error *err) {
    const int32_t polygon = plc->polygons.count - 1;
    const Vector area = plc_polygon_area(plc, polygon), apex = plc_point(plc, polygon, 0);
    const double size = vector_length(area);
    for (int32_t k = 1; k < plc->polygons.items[polygon].count && size > 0; k++) {
        const double height = fabs(vector_dot(area, vector_sub(plc_point(plc, polygon, k), apex))) / size;
        if (height > 1e-3 * sqrt(size))
            return BAD_INPUT(err, plc->facets.items[plc->facets.count - 1].origin, "divide it into triangles",
                             "this facet is not flat: a corner is %.3g mm out of its plane", height);
    }
    return TETMC_OK;
}

static tetmc_status read_facet(PolyReader *reader, bool is_smesh, tetmc_error *err) {
    Scanner *scanner = &reader->scanner;
    Plc *plc = &reader->plc;
    scanner_seek_word(scanner);
    TRY(plc_begin_facet(plc, scanner->at, err));
    int32_t polygons = 1, holes = 0;
    if (!is_smesh) {
        TRY(rows_integer(scanner, "a facet's number of polygons", 1, MAX_FACETS, &polygons, err));
        TRY(rows_optional(scanner, "a facet's number of holes", 0, MAX_FACETS, &holes, err));
        scanner_skip_line(scanner);
    }
    for (int32_t i = 0; i < polygons; i++) {
        TRY(rows_polygon(scanner, reader->base, plc->nodes.count, &reader->corners, err));
        TRY(plc_add_polygon(plc, reader->corners.items, reader->corners.count, err));
        TRY(check_flat(plc, err));
        scanner_skip_line(scanner);
    }
    for (int32_t i = 0; i < holes; i++) {
        Vector point;
        TRY(read_numbered_point(scanner, reader->scale, &point, err));
        TRY(plc_add_facet_hole(plc, point, err));
        TRY(scanner_end_line(scanner, err));
    }
    return TETMC_OK;
}

static tetmc_status read_seeds(PolyReader *reader, bool hollow, Model *model, tetmc_error *err) {
    Scanner *scanner = &reader->scanner;
    if (!scanner_seek_word(scanner)) return TETMC_OK;
    int32_t count;
    TRY(rows_integer(scanner, hollow ? "the hole count" : "the region count", 0, MAX_SOLIDS, &count, err));
    TRY(scanner_end_line(scanner, err));
    for (int32_t i = 0; i < count; i++) {
        Seed seed = {.hollow = hollow};
        TRY(read_numbered_point(scanner, reader->scale, &seed.point, err));
        seed.line = scanner->at.line;
        if (!hollow) {
            int64_t label;
            TRY(scanner_integer(scanner, "the region's label", -INT32_MAX / 2, INT32_MAX / 2, &label, err));
            seed.label = (int32_t)label;
            if (scanner_line_has_word(scanner))
                TRY(scanner_real(scanner, "the largest volume", &seed.max_volume, err));
            seed.max_volume = fmax(seed.max_volume, 0) * pow(reader->scale, 3);
            TRY(model_add_region(model, seed.label, "", err));
        }
        TRY(APPEND(model->seeds, seed, err));
        TRY(scanner_end_line(scanner, err));
    }
    return TETMC_OK;
}

static tetmc_status read_all(PolyReader *reader, const char *output, Model *model, tetmc_error *err) {
    Scanner *scanner = &reader->scanner;
    TRY(read_nodes(reader, scanner, err));
    if (!reader->plc.nodes.count) TRY(read_node_file(reader, output, err));
    int32_t count;
    TRY(rows_integer(scanner, "the facet count", 1, MAX_FACETS, &count, err));
    scanner_skip_line(scanner);
    const bool is_smesh = paths_has_extension(scanner->at.file, "smesh");
    for (int32_t i = 0; i < count; i++) TRY(read_facet(reader, is_smesh, err));
    TRY(read_seeds(reader, true, model, err));
    TRY(read_seeds(reader, false, model, err));
    if (scanner_seek_word(scanner))
        return BAD_INPUT(err, scanner->at, "check the counts above",
                         "the file goes on after its last region");
    return plc_weld((const Plc *[]){&reader->plc}, 1, &model->plc, err);
}

tetmc_status poly_read(const char *path, double scale, const char *output, Model *model, tetmc_error *err) {
    PolyReader reader = {.scale = scale};
    tetmc_status status = scanner_open(&reader.scanner, path, err);
    if (status == TETMC_OK) status = read_all(&reader, output, model, err);
    scanner_close(&reader.scanner);
    plc_free(&reader.plc);
    free(reader.corners.items);
    return status;
}
