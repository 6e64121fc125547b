/* Wavefront OBJ. Only its vertices and faces matter; objects, groups and materials do not part the surface.
 */
#include "meshing/surface_formats.h"

/* A backslash carries a statement on to the next line. */
static bool has_word(Scanner *scanner) {
    while (scanner_line_has_word(scanner) && *scanner->cursor == '\\') scanner_skip_line(scanner);
    return scanner_line_has_word(scanner);
}

static tetmc_status read_vertex(SurfaceFile *file, tetmc_error *err) {
    Scanner *scanner = &file->scanner;
    Vector point;
    for (int k = 0; k < 3; k++) {
        has_word(scanner);
        TRY(scanner_real(scanner, "a coordinate", &point.axis[k], err));
    }
    return surface_add_node(file, point, scanner->at, err);
}

/* A corner is `vertex/texture/normal`. A negative vertex counts back from the last so far. */
static tetmc_status read_face(SurfaceFile *file, tetmc_error *err) {
    Scanner *scanner = &file->scanner;
    const int32_t count = file->soup.nodes.count;
    while (has_word(scanner)) {
        const Word corner = scanner_word(scanner);
        char *stop = NULL;
        const long number = strtol(corner.text, &stop, 10);
        if (!number || number > count || number < -count ||
            (stop != corner.text + corner.length && *stop != '/'))
            return BAD_INPUT(err, scanner->at, "count the vertices from 1, and put them before their faces",
                             "the corner '%s' is none of the %d vertices so far", word_shown(corner).text,
                             count);
        TRY(APPEND(file->corners, (int32_t)(number > 0 ? number - 1 : count + number), err));
    }
    return surface_end_face(file, scanner->at, err);
}

tetmc_status read_obj(SurfaceFile *file, tetmc_error *err) {
    Scanner *scanner = &file->scanner;
    TRY(scanner_open(scanner, file->path, err));
    /* Colours may follow the coordinates, so no count of columns would show up decimal commas. */
    scanner->keeps_commas = true;
    for (; scanner_seek_word(scanner); scanner_skip_line(scanner)) {
        const Word keyword = scanner_word(scanner);
        if (word_is_any_case(keyword, "v")) TRY(read_vertex(file, err));
        if (word_is_any_case(keyword, "f")) TRY(read_face(file, err));
        if (word_is(keyword, "surf"))
            return BAD_INPUT(err, scanner->at, "export it as polygons", "the file has free-form surfaces");
    }
    return TETMC_OK;
}
