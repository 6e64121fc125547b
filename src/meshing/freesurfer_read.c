/* FreeSurfer's triangle file: three bytes of magic, a comment, then big-endian counts, vertices and
 * triangles. Tags may follow, and one of them describes the scan. */
#include "formats/conversions.h"
#include "meshing/surface_formats.h"

#include <string.h>

enum { TAG_IS_IN_SCANNER_FRAME = 2, TAG_SCAN = 20 };

SurfaceFrame freesurfer_frame(const Vector directions[3], Vector centre) {
    /* Surface coordinates start at the scan's centre, and take its axes to run left, down and forward. */
    return (SurfaceFrame){{vector_scale(directions[0], -1), directions[2], vector_scale(directions[1], -1)},
                          centre};
}

/* Eight lines such as `cras = 1 2 3`. */
static tetmc_status read_scan(Scanner text, SurfaceFrame *frame, bool *has_frame, tetmc_error *err) {
    static const char *const keys[] = {"valid", "filename", "volume", "voxelsize",
                                       "xras",  "yras",     "zras",   "cras"};
    enum { FIRST_VECTOR = 4 };
    Vector vectors[4];
    for (size_t i = 0; i < COUNT_OF(keys); i++, scanner_skip_line(&text)) {
        text.at.line = 0;
        if (!word_is(scanner_word(&text), keys[i]) || !word_is(scanner_word(&text), "="))
            return BAD_INPUT(err, text.at, EXPORT_AGAIN, "the description of the scan lacks `%s`", keys[i]);
        if (i == 0 && word_is(scanner_word(&text), "0")) return TETMC_OK;
        for (int k = 0; k < 3 && i >= FIRST_VECTOR; k++)
            TRY(scanner_real(&text, keys[i], &vectors[i - FIRST_VECTOR].axis[k], err));
    }
    *frame = freesurfer_frame(vectors, vectors[3]);
    *has_frame = true;
    return TETMC_OK;
}

static bool take_tag(NumberStream *stream, double wanted) {
    NumberStream ahead = *stream;
    double tag = 0;
    if (numbers_real(&ahead, NUMBER_INT32, "a tag", &tag, NULL) != TETMC_OK || tag != wanted) return false;
    *stream = ahead;
    return true;
}

static tetmc_status read_tables(SurfaceFile *file, NumberTable *points, NumberTable *triangles,
                                tetmc_error *err) {
    Scanner *text = &file->scanner;
    TRY(scanner_open(text, file->path, err));
    if (scanner_bytes_left(text) < 3 || text->cursor[2] != '\xFE')
        return BAD_INPUT(err, IN_FILE(file->path),
                         conversion_remedy(CONVERT_FREESURFER_QUADS, file->path).text,
                         "this FreeSurfer file holds quadrangles, or else only values such as curvature");
    scanner_skip_line(text);
    if (*text->cursor == '\n') text->cursor++;
    NumberStream stream = {*text, true, true};
    int64_t point_count = 0, triangle_count = 0;
    TRY(numbers_integer(&stream, NUMBER_INT32, "the vertex count", 0, MAX_FACETS, &point_count, err));
    TRY(numbers_integer(&stream, NUMBER_INT32, "the triangle count", 0, MAX_FACETS, &triangle_count, err));
    points->rows = (size_t)point_count, triangles->rows = (size_t)triangle_count;
    TRY(numbers_array(&stream, NUMBER_FLOAT32, 3.0 * (double)point_count, "the vertices", &points->values,
                      err));
    TRY(numbers_array(&stream, NUMBER_INT32, 3.0 * (double)triangle_count, "the triangles",
                      &triangles->values, err));

    SurfaceFrame frame;
    bool has_frame = false;
    const bool is_in_place = take_tag(&stream, TAG_IS_IN_SCANNER_FRAME) && !take_tag(&stream, 0);
    if (!is_in_place && take_tag(&stream, TAG_SCAN)) TRY(read_scan(stream.text, &frame, &has_frame, err));
    return surface_add_tables(file, *points, *triangles, has_frame ? &frame : NULL, err);
}

tetmc_status read_freesurfer(SurfaceFile *file, tetmc_error *err) {
    NumberTable points = {.columns = 3}, triangles = {.columns = 3};
    const tetmc_status status = read_tables(file, &points, &triangles, err);
    free(points.values);
    free(triangles.values);
    return status;
}

/* As mris_convert writes an .asc: a comment and the counts, then rows that each end in a flag. */
tetmc_status read_freesurfer_text(SurfaceFile *file, tetmc_error *err) {
    Scanner *text = &file->scanner;
    int64_t points = 0, triangles = 0, whole = 0;
    TRY(scanner_open(text, file->path, err));
    TRY(scanner_next_integer(text, "the vertex count", 0, MAX_FACETS, &points, err));
    TRY(scanner_integer(text, "the triangle count", 0, MAX_FACETS, &triangles, err));
    for (int64_t row = 0; row < points + triangles; row++) {
        TRY(scanner_end_line(text, err));
        scanner_seek_word(text);
        Vector point = {0};
        double flag = 0;
        for (int k = 0; k < 3 && row < points; k++)
            TRY(scanner_real(text, "a coordinate", &point.axis[k], err));
        for (int k = 0; k < 3 && row >= points; k++) {
            TRY(scanner_integer(text, "a triangle's vertex", 0, points - 1, &whole, err));
            TRY(APPEND(file->corners, (int32_t)whole, err));
        }
        TRY(scanner_real(text, "the row's flag", &flag, err));
        TRY(row < points ? surface_add_node(file, point, text->at, err)
                         : surface_end_face(file, text->at, err));
    }
    if (!scanner_seek_word(text)) return TETMC_OK;
    return BAD_INPUT(err, text->at, "correct the counts", "the file goes on after its last triangle");
}
