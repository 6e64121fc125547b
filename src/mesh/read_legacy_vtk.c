/* VTK's legacy file, up to version 5.1: lines of keywords, each followed by text or big-endian numbers. */
#include "base/memory.h"
#include "formats/conversions.h"
#include "formats/number_stream.h"
#include "mesh/readers.h"
#include "mesh/vtk_grid.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef enum { DATA_OF_DATASET, DATA_OF_POINTS, DATA_OF_CELLS } DataPlace;

typedef struct {
    NumberStream stream;
    VtkGrid grid;
    DataPlace place;
    int64_t rows;       /* Of each array in that place. */
    int64_t components; /* Of the last array. */
} Reader;

static tetmc_status read_count(Reader *reader, const char *what, int64_t *count, tetmc_error *err) {
    return scanner_integer(&reader->stream.text, what, 0, 1000000000000, count, err);
}

static NumberType type_named(Word name) {
    static const char prefix[] = "vtktype";
    const size_t skipped =
        name.length > strlen(prefix) && !strncasecmp(name.text, prefix, strlen(prefix)) ? strlen(prefix) : 0;
    if (word_is_any_case(name, "vtkIdType")) return NUMBER_INT32;
    return number_type_named((Word){name.text + skipped, name.length - skipped});
}

/* Binary data starts straight after the line of its keyword. */
static tetmc_status read_numbers(Reader *reader, Word type_name, double count, const char *what,
                                 double **values, tetmc_error *err) {
    const NumberType type = type_named(type_name);
    if (!type)
        return BAD_INPUT(err, numbers_place(&reader->stream), "save the mesh as .vtu, or without this array",
                         "the type of %s is '%s', which is not read", what, word_shown(type_name).text);
    if (reader->stream.is_binary) scanner_skip_line(&reader->stream.text);
    return numbers_array(&reader->stream, type, count, what, values, err);
}

/* Whether the next word is `keyword`, which is then taken. */
static bool take_keyword(Reader *reader, const char *keyword) {
    Scanner ahead = reader->stream.text;
    if (!scanner_seek_word(&ahead) || !word_is_any_case(scanner_word(&ahead), keyword)) return false;
    reader->stream.text = ahead;
    return true;
}

/* It ends at a blank line, but a component without a name has one too. */
static void skip_metadata(Reader *reader) {
    Scanner *text = &reader->stream.text;
    if (!take_keyword(reader, "METADATA")) return;
    scanner_skip_line(text);
    for (Word line = scanner_take_line(text); line.length; line = scanner_take_line(text))
        for (int64_t i = 0;
             word_is(line, "COMPONENT_NAMES") && i < reader->components && scanner_bytes_left(text); i++)
            scanner_skip_line(text);
}

/* ---- The cells ---- */

static const Word int_type = {"int", 3}, byte_type = {"uchar", 5};

/* Before version 5, each cell is its number of points and then those. */
static tetmc_status unpack_old_cells(Reader *reader, int64_t size, tetmc_error *err) {
    VtkGrid *grid = &reader->grid;
    TRY(read_numbers(reader, int_type, (double)size, "CELLS", &grid->links, err));
    TRY(ALLOCATE(grid->ends, fmin((double)grid->cell_count, (double)size), err));
    int64_t cell = 0, from = 0;
    for (; cell < grid->cell_count && from < size; cell++) {
        const double points = grid->links[from++];
        if (!(points >= 0 && points <= (double)(size - from))) break;
        for (int64_t k = 0; k < (int64_t)points; k++) grid->links[grid->link_count++] = grid->links[from++];
        grid->ends[cell] = (double)grid->link_count;
    }
    if (cell == grid->cell_count && from == size) return TETMC_OK;
    return BAD_INPUT(err, numbers_place(&reader->stream), EXPORT_AGAIN,
                     "the counts after CELLS disagree with the cells, from cell %lld on", (long long)cell);
}

static tetmc_status read_cells(Reader *reader, tetmc_error *err) {
    VtkGrid *grid = &reader->grid;
    Scanner *text = &reader->stream.text;
    int64_t size = 0;
    TRY(read_count(reader, "the number of cells", &grid->cell_count, err));
    TRY(read_count(reader, "the size of CELLS", &size, err));
    if (!take_keyword(reader, "OFFSETS")) return unpack_old_cells(reader, size, err);
    TRY(read_numbers(reader, scanner_word(text), (double)grid->cell_count, "OFFSETS", &grid->ends, err));
    skip_metadata(reader);
    if (!grid->cell_count || grid->ends[0] != 0 || !take_keyword(reader, "CONNECTIVITY"))
        return BAD_INPUT(err, numbers_place(&reader->stream), EXPORT_AGAIN,
                         "OFFSETS must start at 0, and be followed by CONNECTIVITY");
    memmove(grid->ends, grid->ends + 1, (size_t)--grid->cell_count * sizeof *grid->ends);
    grid->link_count = size;
    return read_numbers(reader, scanner_word(text), (double)size, "CONNECTIVITY", &grid->links, err);
}

static tetmc_status require_count(Reader *reader, const char *keyword, int64_t expected, tetmc_error *err) {
    TRY(read_count(reader, "the count", &reader->rows, err));
    if (reader->rows == expected) return TETMC_OK;
    return BAD_INPUT(err, numbers_place(&reader->stream), EXPORT_AGAIN, "%s has a count of %lld, not %lld",
                     keyword, (long long)reader->rows, (long long)expected);
}

/* ---- Arrays of data ---- */

/* VTK writes a blank in a name as %20. */
static void decode_name(Word word, char *name, size_t size) {
    size_t length = 0;
    for (size_t i = 0; i < word.length && length + 1 < size; i++) {
        const char *letter = word.text + i;
        const bool is_coded = *letter == '%' && i + 2 < word.length && isxdigit((unsigned char)letter[1]) &&
                              isxdigit((unsigned char)letter[2]);
        name[length++] = (char)(is_coded ? strtol((char[]){letter[1], letter[2], 0}, NULL, 16) : *letter);
        i += is_coded ? 2 : 0;
    }
    name[length] = '\0';
}

/* Text has a string on each line. In binary, the top two bits of a string's length tell its width. */
static tetmc_status skip_strings(Reader *reader, double count, tetmc_error *err) {
    Scanner *text = &reader->stream.text;
    scanner_skip_line(text);
    for (int64_t i = 0; (double)i < count; i++) {
        TRY(numbers_require_room(&reader->stream, NUMBER_UINT8, 1, "an array of strings", err));
        if (!reader->stream.is_binary) {
            scanner_skip_line(text);
            continue;
        }
        static const NumberType types[] = {NUMBER_UINT64, NUMBER_UINT32, NUMBER_UINT16, NUMBER_UINT8};
        static const double marks[] = {0, 0x40000000, 0x8000, 0xC0};
        const int width = (unsigned char)*text->cursor >> 6;
        double length = 0;
        TRY(numbers_real(&reader->stream, types[width], "a string", &length, err));
        TRY(numbers_array(&reader->stream, NUMBER_UINT8, length - marks[width], "a string", NULL, err));
    }
    return TETMC_OK;
}

static tetmc_status read_array(Reader *reader, Word coded_name, Word type, int64_t components, int64_t rows,
                               double scale, tetmc_error *err) {
    char name[128], what[80];
    decode_name(coded_name, name, sizeof name);
    snprintf(what, sizeof what, "the array `%s`", word_shown(coded_name).text);
    const double count = (double)components * (double)rows;
    reader->components = components;
    if (word_is_any_case(type, "string")) return skip_strings(reader, count, err);
    if (word_is_any_case(type, "bit"))
        return read_numbers(reader, byte_type, reader->stream.is_binary ? ceil(count / 8) : count, what, NULL,
                            err);
    if (reader->place == DATA_OF_DATASET || components != 1 || rows != reader->rows)
        return read_numbers(reader, type, count, what, NULL, err);
    double *values = NULL;
    tetmc_status status = read_numbers(reader, type, count, what, &values, err);
    for (int64_t i = 0; status == TETMC_OK && scale != 1 && i < rows; i++)
        values[i] = round(scale * values[i]);
    if (status == TETMC_OK)
        status = vtk_add_array(&reader->grid, name, reader->place == DATA_OF_POINTS, &values, err);
    free(values);
    return status;
}

static tetmc_status read_field(Reader *reader, tetmc_error *err) {
    Scanner *text = &reader->stream.text;
    int64_t count = 0, components = 0, rows = 0;
    TRY(read_count(reader, "the number of arrays", &count, err));
    for (int64_t i = 0; i < count; i++) {
        if (take_keyword(reader, "NULL_ARRAY")) continue;
        scanner_seek_word(text);
        const Word name = scanner_word(text);
        TRY(read_count(reader, "an array's number of components", &components, err));
        TRY(read_count(reader, "an array's length", &rows, err));
        TRY(read_array(reader, name, scanner_word(text), components, rows, 1, err));
        skip_metadata(reader);
    }
    return TETMC_OK;
}

static tetmc_status read_attribute(Reader *reader, Word keyword, tetmc_error *err) {
    static const struct {
        const char *keyword;
        int components;
    } plain[] = {{"VECTORS", 3},    {"NORMALS", 3},      {"TENSORS", 9},   {"TENSORS6", 6},
                 {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}};
    Scanner *text = &reader->stream.text;
    const Word name = scanner_word(text);
    int64_t count = 1;
    if (word_is_any_case(keyword, "FIELD")) return read_field(reader, err);
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (word_is_any_case(keyword, plain[i].keyword))
            return read_array(reader, name, scanner_word(text), plain[i].components, reader->rows, 1, err);
    if (word_is_any_case(keyword, "SCALARS")) {
        const Word type = scanner_word(text);
        TRY(scanner_optional_integer(text, "the number of components", 1, INT32_MAX, &count, err));
        if (take_keyword(reader, "LOOKUP_TABLE")) scanner_word(text);
        return read_array(reader, name, type, count, reader->rows, 1, err);
    }
    const bool is_colour = word_is_any_case(keyword, "COLOR_SCALARS"),
               is_table = word_is_any_case(keyword, "LOOKUP_TABLE");
    if (!is_colour && !is_table && !word_is_any_case(keyword, "TEXTURE_COORDINATES"))
        return BAD_INPUT(err, numbers_place(&reader->stream),
                         "correct the count before it, and write decimals with a point",
                         "'%s' stands where a keyword should", word_shown(keyword).text);
    TRY(read_count(reader, "the count", &count, err));
    if (is_table) return read_array(reader, name, byte_type, 4, count, 1, err);
    /* VTK saves scalars of one byte as colours, and as text those run from 0 to 1. */
    return read_array(reader, name, is_colour ? byte_type : scanner_word(text), count, reader->rows,
                      is_colour && !reader->stream.is_binary ? 255 : 1, err);
}

/* ---- The file ---- */

static tetmc_status read_section(Reader *reader, Word keyword, tetmc_error *err) {
    VtkGrid *grid = &reader->grid;
    reader->components = 1;
    if (word_is_any_case(keyword, "POINTS") && !grid->points) {
        TRY(read_count(reader, "the number of points", &grid->point_count, err));
        reader->components = 3;
        return read_numbers(reader, scanner_word(&reader->stream.text), 3.0 * (double)grid->point_count,
                            "POINTS", &grid->points, err);
    }
    if (word_is_any_case(keyword, "CELLS") && grid->points && !grid->ends) return read_cells(reader, err);
    if (word_is_any_case(keyword, "CELL_TYPES") && grid->ends && !grid->types) {
        TRY(require_count(reader, "CELL_TYPES", grid->cell_count, err));
        TRY(read_numbers(reader, int_type, (double)grid->cell_count, "CELL_TYPES", &grid->types, err));
        return vtk_fill_draft(grid, err);
    }
    const bool of_points = word_is_any_case(keyword, "POINT_DATA");
    if (!grid->types || !(of_points || word_is_any_case(keyword, "CELL_DATA")))
        return read_attribute(reader, keyword, err);
    reader->place = of_points ? DATA_OF_POINTS : DATA_OF_CELLS;
    return require_count(reader, word_shown(keyword).text, of_points ? grid->point_count : grid->cell_count,
                         err);
}

static tetmc_status read_header(Reader *reader, tetmc_error *err) {
    static const char signature[] = "# vtk DataFile";
    Scanner *text = &reader->stream.text;
    const char *path = text->at.file;
    Word line = {0};
    while (!line.length && scanner_bytes_left(text)) line = scanner_take_line(text);
    scanner_skip_line(text); /* The title. */
    reader->stream.is_binary = take_keyword(reader, "BINARY");
    if (!line.length || strncasecmp(line.text, signature, strlen(signature)) != 0 ||
        !(reader->stream.is_binary || take_keyword(reader, "ASCII")) || !take_keyword(reader, "DATASET"))
        return BAD_INPUT(err, IN_FILE(path), EXPORT_AGAIN,
                         "a VTK file starts with the lines `%s`, a title, ASCII or BINARY, and DATASET",
                         signature);
    if (take_keyword(reader, "UNSTRUCTURED_GRID")) return TETMC_OK;
    if (take_keyword(reader, "POLYDATA"))
        return BAD_INPUT(err, IN_FILE(path), conversion_remedy(CONVERT_VTK_SURFACE, path).text,
                         "this is a surface, which `tetmc mesh` fills if it is PLY");
    if (take_keyword(reader, "STRUCTURED_POINTS"))
        TRY(conversion_refuse_if_known(path, CONVERT_TO_GEOMETRY, err));
    return draft_refuse_solid(IN_FILE(path), word_shown(scanner_word(text)).text, err);
}

static tetmc_status read_sections(Reader *reader, const char *path, tetmc_error *err) {
    Scanner *text = &reader->stream.text;
    TRY(scanner_open(text, path, err));
    TRY(read_header(reader, err));
    while (scanner_seek_word(text)) {
        TRY(read_section(reader, scanner_word(text), err));
        skip_metadata(reader);
    }
    if (reader->grid.types) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), EXPORT_AGAIN, "the file ends early, before CELL_TYPES");
}

tetmc_status read_legacy_vtk(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    draft->format = "VTK";
    Reader reader = {.stream.is_big_endian = true, .grid.labels.draft = draft};
    const tetmc_status status = read_sections(&reader, draft->path, err);
    if (status != TETMC_OK && reader.stream.is_binary && err) err->line = 0;
    scanner_close(&reader.stream.text);
    return vtk_end(&reader.grid, status, log, err);
}
