#include "meshing/model_readers.h"
#include "meshing/paths.h"
#include "meshing/rows.h"
#include "meshing/segments.h"
#include "meshing/triangulate.h"

#include <endian.h>

enum { STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

typedef struct {
    Scanner scanner;
    double scale;
    Plc soup, welded;
    IndexList corners;
    SegmentList edges;
} SurfaceReader;

static uint32_t little_endian_word(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static tetmc_status add_corner(SurfaceReader *reader, Vector point, tetmc_error *err) {
    TRY(APPEND(reader->corners, reader->soup.nodes.count, err));
    return APPEND(reader->soup.nodes, point, err);
}

static tetmc_status read_binary_stl(SurfaceReader *reader, size_t size, tetmc_error *err) {
    const char *bytes = reader->scanner.bytes;
    const Location at = IN_FILE(reader->scanner.at.file);
    const size_t count = size < STL_HEADER_BYTES ? 0 : little_endian_word(bytes + STL_HEADER_BYTES - 4);
    if (size < STL_HEADER_BYTES + STL_TRIANGLE_BYTES * count)
        return BAD_INPUT(err, at, "copy or export it again",
                         "the file ends early: %zu bytes cannot hold a binary STL of %zu triangles", size,
                         count);
    for (size_t i = 0; i < count && i <= MAX_FACETS; i++) {
        reader->corners.count = 0;
        /* The first vector is the normal. */
        for (size_t corner = 1; corner <= 3; corner++) {
            Vector point;
            for (size_t k = 0; k < 3; k++) {
                const size_t offset = STL_HEADER_BYTES + STL_TRIANGLE_BYTES * i + 4 * (3 * corner + k);
                const union {
                    uint32_t bits;
                    float value;
                } number = {little_endian_word(bytes + offset)};
                point.axis[k] = reader->scale * number.value;
            }
            TRY(check_point(point, at, err));
            TRY(add_corner(reader, point, err));
        }
        TRY(triangulate_polygon(&reader->soup, &reader->corners, at, err));
    }
    return TETMC_OK;
}

static bool is_keyword(Word word, const char *keyword) {
    return word.length == strlen(keyword) && strncasecmp(word.text, keyword, word.length) == 0;
}

static tetmc_status read_text_stl(SurfaceReader *reader, tetmc_error *err) {
    Scanner *scanner = &reader->scanner;
    Location facet = scanner->at;
    while (scanner_seek_word(scanner) && reader->soup.facets.count <= MAX_FACETS) {
        const Word word = scanner_word(scanner);
        if (is_keyword(word, "solid") || is_keyword(word, "endsolid")) scanner_skip_line(scanner);
        if (is_keyword(word, "facet")) facet = scanner->at;
        if (is_keyword(word, "endloop")) {
            TRY(triangulate_polygon(&reader->soup, &reader->corners, facet, err));
            reader->corners.count = 0;
        }
        if (!is_keyword(word, "vertex")) continue;
        Vector point;
        TRY(rows_point(scanner, reader->scale, &point, err));
        TRY(add_corner(reader, point, err));
        TRY(scanner_end_line(scanner, err));
    }
    if (reader->corners.count)
        return BAD_INPUT(err, facet, "copy or export it again", "the file ends in the middle of this facet");
    return TETMC_OK;
}

static tetmc_status read_stl(SurfaceReader *reader, tetmc_error *err) {
    /* Binary files may begin with "solid" too, but every one has a null byte in its triangle count. */
    const size_t size = (size_t)(reader->scanner.end - reader->scanner.bytes);
    const bool binary = memchr(reader->scanner.bytes, 0, size < STL_HEADER_BYTES ? size : STL_HEADER_BYTES);
    return binary ? read_binary_stl(reader, size, err) : read_text_stl(reader, err);
}

static tetmc_status read_off(SurfaceReader *reader, tetmc_error *err) {
    Scanner *scanner = &reader->scanner;
    scanner_seek_word(scanner);
    const Scanner start = *scanner;
    const Word tag = scanner_word(scanner);
    /* COFF, NOFF and the like add columns after the coordinates; the tag itself is optional. */
    const bool tagged = tag.length >= 3 && strncasecmp(tag.text + tag.length - 3, "OFF", 3) == 0;
    const bool has_more_columns = tagged && tag.length > 3;
    if (!tagged) *scanner = start;
    int32_t nodes, faces;
    TRY(rows_integer(scanner, "the vertex count", 3, MAX_FACETS, &nodes, err));
    TRY(rows_integer(scanner, "the face count", 1, MAX_FACETS, &faces, err));
    scanner_skip_line(scanner);
    for (int32_t i = 0; i < nodes; i++) {
        Vector point;
        scanner_seek_word(scanner);
        TRY(rows_point(scanner, reader->scale, &point, err));
        TRY(APPEND(reader->soup.nodes, point, err));
        while (has_more_columns && scanner_line_has_word(scanner)) scanner_word(scanner);
        TRY(scanner_end_line(scanner, err));
    }
    for (int32_t i = 0; i < faces; i++) {
        TRY(rows_polygon(scanner, 0, nodes, &reader->corners, err));
        TRY(triangulate_polygon(&reader->soup, &reader->corners, scanner->at, err));
        scanner_skip_line(scanner);
    }
    if (scanner_seek_word(scanner))
        return BAD_INPUT(err, scanner->at, "correct the counts", "the file goes on after its last face");
    return TETMC_OK;
}

/* Leaves out those whose corners were joined, and lists the edges of the others. */
static tetmc_status keep_true_triangles(SurfaceReader *reader, Plc *surface, tetmc_error *err) {
    Plc *welded = &reader->welded;
    surface->nodes = welded->nodes;
    welded->nodes = (VectorList){0};
    for (int32_t i = 0; i < welded->facets.count; i++) {
        const int32_t *corners = welded->corners.items + welded->polygons.items[i].first;
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
        TRY(plc_add_face(surface, corners, 3, welded->facets.items[i].origin, err));
        for (int k = 0; k < 3; k++)
            TRY(APPEND(reader->edges, segment_ascending(corners[k], corners[(k + 1) % 3]), err));
    }
    return TETMC_OK;
}

static tetmc_status check_closed(SegmentList *edges, const Plc *surface, Location at, tetmc_error *err) {
    if (!edges->count)
        return BAD_INPUT(err, at, "export it again as STL or OFF", "the file holds no triangles");
    qsort(edges->items, edges->count, sizeof(Segment), segment_compare);
    int32_t open = 0;
    Vector example = {0};
    for (int32_t i = 0; i < edges->count; i++) {
        if (i + 1 < edges->count && segment_compare(&edges->items[i], &edges->items[i + 1]) == 0)
            i++;
        else if (!open++)
            example = surface->nodes.items[edges->items[i].from];
    }
    if (!open) return TETMC_OK;
    return BAD_INPUT(
        err, at, "close its holes in a surface editor such as MeshLab",
        "the surface is not closed: %d edges lack a second triangle, one of them at (%g, %g, %g)", open,
        example.x, example.y, example.z);
}

static tetmc_status read_closed(SurfaceReader *reader, const char *path, Plc *surface, tetmc_error *err) {
    TRY(scanner_open(&reader->scanner, path, err));
    TRY(paths_has_extension(path, "off") ? read_off(reader, err) : read_stl(reader, err));
    if (reader->soup.facets.count > MAX_FACETS)
        return BAD_INPUT(err, IN_FILE(path), "decimate it", "the surface has more than %d triangles",
                         MAX_FACETS);
    TRY(plc_weld((const Plc *[]){&reader->soup}, 1, &reader->welded, err));
    TRY(keep_true_triangles(reader, surface, err));
    return check_closed(&reader->edges, surface, IN_FILE(path), err);
}

tetmc_status surface_read(const char *path, double scale, Plc *surface, tetmc_error *err) {
    SurfaceReader reader = {.scale = scale};
    const tetmc_status status = read_closed(&reader, path, surface, err);
    scanner_close(&reader.scanner);
    plc_free(&reader.soup);
    plc_free(&reader.welded);
    free(reader.corners.items);
    free(reader.edges.items);
    return status;
}
