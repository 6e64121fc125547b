/* STL, as text or binary, and OFF. */
#include "meshing/rows.h"
#include "meshing/surface_formats.h"
#include "meshing/triangulate.h"

#include <endian.h>
#include <string.h>

enum { STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

static uint32_t little_endian_word(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static tetmc_status add_corner(SurfaceFile *file, Vector point, tetmc_error *err) {
    TRY(APPEND(file->corners, file->soup.nodes.count, err));
    return APPEND(file->soup.nodes, point, err);
}

static tetmc_status read_binary_stl(SurfaceFile *file, size_t size, tetmc_error *err) {
    const char *bytes = file->scanner.bytes;
    const Location at = IN_FILE(file->scanner.at.file);
    const size_t count = size < STL_HEADER_BYTES ? 0 : little_endian_word(bytes + STL_HEADER_BYTES - 4);
    if (size < STL_HEADER_BYTES + STL_TRIANGLE_BYTES * count)
        return BAD_INPUT(err, at, "copy or export it again",
                         "the file ends early: %zu bytes cannot hold a binary STL of %zu triangles", size,
                         count);
    for (size_t i = 0; i < count && i <= MAX_FACETS; i++) {
        file->corners.count = 0;
        /* The first vector is the normal. */
        for (size_t corner = 1; corner <= 3; corner++) {
            Vector point;
            for (size_t k = 0; k < 3; k++) {
                const size_t offset = STL_HEADER_BYTES + STL_TRIANGLE_BYTES * i + 4 * (3 * corner + k);
                const union {
                    uint32_t bits;
                    float value;
                } number = {little_endian_word(bytes + offset)};
                point.axis[k] = file->scale * number.value;
            }
            TRY(check_point(point, at, err));
            TRY(add_corner(file, point, err));
        }
        TRY(triangulate_polygon(&file->soup, &file->corners, at, err));
    }
    return TETMC_OK;
}

static tetmc_status read_text_stl(SurfaceFile *file, tetmc_error *err) {
    Scanner *scanner = &file->scanner;
    Location facet = scanner->at;
    while (scanner_seek_word(scanner) && file->soup.facets.count <= MAX_FACETS) {
        const Word word = scanner_word(scanner);
        if (word_is_any_case(word, "solid") || word_is_any_case(word, "endsolid")) scanner_skip_line(scanner);
        if (word_is_any_case(word, "facet")) facet = scanner->at;
        if (word_is_any_case(word, "endloop")) {
            TRY(triangulate_polygon(&file->soup, &file->corners, facet, err));
            file->corners.count = 0;
        }
        if (!word_is_any_case(word, "vertex")) continue;
        Vector point;
        TRY(rows_point(scanner, file->scale, &point, err));
        TRY(add_corner(file, point, err));
        TRY(scanner_end_line(scanner, err));
    }
    if (file->corners.count)
        return BAD_INPUT(err, facet, "copy or export it again", "the file ends in the middle of this facet");
    return TETMC_OK;
}

tetmc_status read_stl(SurfaceFile *file, tetmc_error *err) {
    TRY(scanner_open(&file->scanner, file->path, err));
    /* Binary files may begin with "solid" too, but every one has a null byte in its triangle count. */
    const size_t size = (size_t)(file->scanner.end - file->scanner.bytes);
    const bool binary = memchr(file->scanner.bytes, 0, size < STL_HEADER_BYTES ? size : STL_HEADER_BYTES);
    return binary ? read_binary_stl(file, size, err) : read_text_stl(file, err);
}

tetmc_status read_off(SurfaceFile *file, tetmc_error *err) {
    Scanner *scanner = &file->scanner;
    TRY(scanner_open(scanner, file->path, err));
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
        TRY(rows_point(scanner, file->scale, &point, err));
        TRY(APPEND(file->soup.nodes, point, err));
        while (has_more_columns && scanner_line_has_word(scanner)) scanner_word(scanner);
        TRY(scanner_end_line(scanner, err));
    }
    for (int32_t i = 0; i < faces; i++) {
        TRY(rows_polygon(scanner, 0, nodes, &file->corners, err));
        TRY(triangulate_polygon(&file->soup, &file->corners, scanner->at, err));
        scanner_skip_line(scanner);
    }
    if (scanner_seek_word(scanner))
        return BAD_INPUT(err, scanner->at, "correct the counts", "the file goes on after its last face");
    return TETMC_OK;
}
