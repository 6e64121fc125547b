/* Medit's .mesh and binary .meshb, as Mmg, CGAL, FreeFEM and TetGen write them: keywords, each with a count
 * and that many rows. A first pass finds those that matter. */
#include "base/memory.h"
#include "formats/number_stream.h"
#include "mesh/label_arrays.h"
#include "mesh/readers.h"

#include <ctype.h>
#include <string.h>

enum { DIMENSION, VERTICES, ORDER_1, ORDER_4 = ORDER_1 + 3, ORDERING_1, FIRST_SOLID = ORDERING_1 + 4 };
enum { END_CODE = 54 };

static const struct {
    const char *name;
    int code; /* In a binary file. */
} keywords[] = {{"Dimension", 3},
                {"Vertices", 4},
                {"Tetrahedra", 8},
                {"TetrahedraP2", 30},
                {"TetrahedraP3", 96},
                {"TetrahedraP4", 97},
                {"TetrahedraP1Ordering", 147},
                {"TetrahedraP2Ordering", 133},
                {"TetrahedraP3Ordering", 134},
                {"TetrahedraP4Ordering", 148},
                {"Prisms", 9},
                {"Pentahedra", 9},
                {"PrismsP2", 86},
                {"PrismsP3", 102},
                {"PrismsP4", 103},
                {"Pyramids", 49},
                {"PyramidsP2", 87},
                {"PyramidsP3", 100},
                {"PyramidsP4", 101},
                {"Hexahedra", 10},
                {"Hexaedra", 10},
                {"HexahedraQ2", 33},
                {"HexahedraQ3", 98},
                {"HexahedraQ4", 99},
                {"Polyhedra", 46},
                {"PolyhedraHeaders", 207}};

typedef struct {
    NumberStream rows;
    int64_t count;
    bool is_present;
} Section;

typedef struct {
    MeshDraft *draft;
    NumberStream stream;
    NumberType real, whole;
    Section sections[FIRST_SOLID];
} Reader;

static tetmc_status note_section(Reader *reader, size_t keyword, tetmc_error *err) {
    const Location at = numbers_place(&reader->stream);
    int64_t count = 0;
    TRY(numbers_integer(&reader->stream, keyword == DIMENSION ? NUMBER_INT32 : reader->whole, "the count", 0,
                        INT32_MAX, &count, err));
    if (keyword >= FIRST_SOLID) return count ? draft_refuse_solid(at, keywords[keyword].name, err) : TETMC_OK;
    if (keyword == DIMENSION && count != 3)
        return BAD_INPUT(err, at, "give a mesh of tets", "the mesh has %lld dimensions", (long long)count);
    if (reader->sections[keyword].is_present)
        return BAD_INPUT(err, at, EXPORT_AGAIN, "%s is repeated", keywords[keyword].name);
    reader->sections[keyword] = (Section){reader->stream, count, true};
    return TETMC_OK;
}

static tetmc_status find_text_sections(Reader *reader, tetmc_error *err) {
    Scanner *text = &reader->stream.text;
    while (scanner_seek_word(text)) {
        const Word word = scanner_word(text);
        if (!isalpha((unsigned char)*word.text)) continue;
        if (word_is_any_case(word, "End")) break;
        for (size_t keyword = 0; keyword < COUNT_OF(keywords); keyword++)
            if (word_is_any_case(word, keywords[keyword].name)) TRY(note_section(reader, keyword, err));
    }
    return TETMC_OK;
}

/* After the byte order and the version, each keyword's code is followed by the place of the next. */
static tetmc_status find_binary_sections(Reader *reader, tetmc_error *err) {
    NumberStream *stream = &reader->stream;
    Scanner *text = &stream->text;
    int64_t version = 0, code = 0, next = 0;
    text->cursor += sizeof(int32_t);
    TRY(numbers_integer(stream, NUMBER_INT32, "the version", 1, 4, &version, err));
    reader->real = version == 1 ? NUMBER_FLOAT32 : NUMBER_FLOAT64;
    reader->whole = version == 4 ? NUMBER_INT64 : NUMBER_INT32;
    while (scanner_bytes_left(text)) {
        TRY(numbers_integer(stream, NUMBER_INT32, "a keyword", 0, INT32_MAX, &code, err));
        if (code == END_CODE) break;
        TRY(numbers_integer(stream, version < 3 ? NUMBER_INT32 : NUMBER_INT64, "a keyword's end", 0,
                            INT64_MAX, &next, err));
        if (next && (next < text->cursor - text->bytes || next > text->end - text->bytes))
            return BAD_INPUT(err, numbers_place(stream), EXPORT_AGAIN, "the file is cut short or damaged");
        size_t keyword = 0;
        while (keyword < COUNT_OF(keywords) && keywords[keyword].code != code) keyword++;
        if (keyword < COUNT_OF(keywords)) TRY(note_section(reader, keyword, err));
        text->cursor = next ? text->bytes + next : text->end;
    }
    return TETMC_OK;
}

static tetmc_status require_end(NumberStream rows, size_t keyword, tetmc_error *err) {
    if (rows.is_binary || !scanner_seek_word(&rows.text) || isalpha((unsigned char)*rows.text.cursor))
        return TETMC_OK;
    return BAD_INPUT(err, rows.text.at, "correct the count, and write decimals with a point",
                     "the count of %s disagrees with its rows: more numbers follow", keywords[keyword].name);
}

static tetmc_status read_vertices(const Reader *reader, tetmc_error *err) {
    Section section = reader->sections[VERTICES];
    MeshDraft *draft = reader->draft;
    TRY(numbers_require_room(&section.rows, reader->real, 3.0 * (double)section.count, "Vertices", err));
    TRY(draft_reserve_nodes(draft, section.count, IN_FILE(draft->path), err));
    draft->first_node = 1;
    for (int64_t node = 0; node < section.count; node++) {
        double reference = 0;
        for (int k = 0; k < 3; k++)
            TRY(numbers_real(&section.rows, reader->real, "Vertices", &draft->mesh->nodes[node].axis[k],
                             err));
        TRY(numbers_real(&section.rows, reader->whole, "Vertices", &reference, err));
    }
    return require_end(section.rows, VERTICES, err);
}

static int nodes_of_order(int order) { return (order + 1) * (order + 2) * (order + 3) / 6; }

/* The corners come first, unless the file gives each node's four barycentric indices. */
static tetmc_status find_corners(const Reader *reader, int order, int corners[4], tetmc_error *err) {
    Section ordering = reader->sections[ORDERING_1 + order - 1];
    for (int k = 0; k < 4; k++) corners[k] = k;
    for (int i = 0; ordering.count && i < 4 * nodes_of_order(order); i++) {
        int64_t index = 0;
        TRY(numbers_integer(&ordering.rows, reader->whole, "a barycentric index", 0, order, &index, err));
        if (index == order) corners[i % 4] = i / 4;
    }
    return TETMC_OK;
}

/* Gmsh writes tets of every order as Tetrahedra, so only the width of a row tells. */
static int nodes_in_row(const Section *section, int order) {
    const int64_t columns =
        section->count && !section->rows.is_binary ? scanner_count_columns(section->rows.text) : 0;
    for (int higher = order + 1; higher <= 4; higher++)
        if (columns == nodes_of_order(higher) + 1) return nodes_of_order(higher);
    return nodes_of_order(order);
}

static tetmc_status read_tets(const Reader *reader, int order, int32_t *tet, tetmc_error *err) {
    Section section = reader->sections[ORDER_1 + order - 1];
    MeshDraft *draft = reader->draft;
    int corners[4];
    TRY(find_corners(reader, order, corners, err));
    const int nodes = nodes_in_row(&section, order);
    for (int64_t i = 0; i < section.count; i++, ++*tet) {
        int64_t value = 0;
        for (int place = 0; place < nodes; place++) {
            TRY(numbers_integer(&section.rows, reader->whole, "a tet's vertex", 1, draft->mesh->node_count,
                                &value, err));
            for (int k = 0; k < 4; k++)
                if (corners[k] == place) draft->mesh->tets[*tet][k] = (int32_t)value - 1;
        }
        TRY(numbers_integer(&section.rows, reader->whole, "a tet's reference", -INT32_MAX, INT32_MAX, &value,
                            err));
        draft->labels[*tet] = (int32_t)value;
        draft->tet_numbers[*tet] = *tet + 1;
        draft->tet_lines[*tet] = (uint32_t)numbers_place(&section.rows).line;
    }
    return section.is_present ? require_end(section.rows, ORDER_1 + order - 1, err) : TETMC_OK;
}

static tetmc_status read_file(Reader *reader, tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    NumberStream *stream = &reader->stream;
    TRY(scanner_open(&stream->text, draft->path, err));
    const bool has_word = scanner_bytes_left(&stream->text) >= sizeof(int32_t);
    stream->is_big_endian = has_word && !memcmp(stream->text.cursor, "\0\0\0\1", sizeof(int32_t));
    stream->is_binary =
        stream->is_big_endian || (has_word && !memcmp(stream->text.cursor, "\1\0\0\0", sizeof(int32_t)));
    TRY(stream->is_binary ? find_binary_sections(reader, err) : find_text_sections(reader, err));
    if (!reader->sections[VERTICES].is_present)
        return BAD_INPUT(
            err, IN_FILE(draft->path), EXPORT_AGAIN,
            "this is no mesh of Medit, which has Vertices, nor of TIM-OS, which starts with a count");
    int64_t count = 0;
    for (const Section *tets = &reader->sections[ORDER_1]; tets <= &reader->sections[ORDER_4]; tets++) {
        if (tets->count)
            TRY(numbers_require_room(&tets->rows, reader->whole, 5.0 * (double)tets->count, "Tetrahedra",
                                     err));
        count += tets->count;
    }
    TRY(draft_reserve_tets(draft, count, IN_FILE(draft->path), err));
    TRY(read_vertices(reader, err));
    int32_t tet = 0;
    for (int order = 1; order <= 4; order++) TRY(read_tets(reader, order, &tet, err));
    return TETMC_OK;
}

tetmc_status read_medit(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    draft->format = "Medit";
    Reader reader = {.draft = draft};
    LabelArrays arrays = {.draft = draft};
    tetmc_status status = read_file(&reader, err);
    scanner_close(&reader.stream.text);
    if (status == TETMC_OK) status = label_arrays_add_present(&arrays, "medit:ref", err);
    return label_arrays_end(&arrays, status, log, err);
}
