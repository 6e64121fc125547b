/* Toast's .msh: a NodeList with rows such as "B[1 2 3]R0", and an ElementList with rows such as "c 1 2 3 4
 * R1". The first letter is the kind of node or element, and R gives a region. */
#include "base/memory.h"
#include "formats/number_stream.h"
#include "mesh/label_arrays.h"
#include "mesh/readers.h"

#include <stdio.h>
#include <string.h>

enum { NO_REGION = -1 }; /* As in Toast. */

typedef struct {
    MeshDraft *draft;
    double *node_regions, *tet_regions;
} Reader;

static tetmc_status read_region(Scanner *row, double *region, tetmc_error *err) {
    int64_t label = NO_REGION;
    if (scanner_line_has_word(row) && *row->cursor == 'R') {
        row->cursor++;
        TRY(scanner_integer(row, "the region", -INT32_MAX, INT32_MAX, &label, err));
    }
    *region = (double)label;
    return TETMC_OK;
}

static tetmc_status read_node(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    const size_t length = strcspn(row->cursor, "]\n");
    const char *open = memchr(row->cursor, '[', length), *close = row->cursor + length;
    char inside[200];
    if (!open || *close != ']' || length >= sizeof inside)
        return BAD_INPUT(err, row->at, "write it as N[x y z], or correct the count of nodes",
                         "this is no node");
    const int letters = snprintf(inside, sizeof inside, "%.*s", (int)(close - open - 1), open + 1);
    const NumberStream coordinates = numbers_in_text(inside, (size_t)letters, row->at);
    if (scanner_count_columns(coordinates.text) == 2)
        return BAD_INPUT(err, row->at, "give a mesh of tets", "the mesh has 2 dimensions");
    double *xyz = NULL;
    const tetmc_status status = numbers_whole_array(coordinates, NUMBER_FLOAT64, 3, "the node", &xyz, err);
    if (status == TETMC_OK) reader->draft->mesh->nodes[index] = vector(xyz[0], xyz[1], xyz[2]);
    free(xyz);
    TRY(status);
    row->cursor = close + 1;
    TRY(read_region(row, &reader->node_regions[index], err));
    scanner_word(row); /* A fixed node may have its value. */
    return TETMC_OK;
}

static tetmc_status read_element(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    MeshDraft *draft = reader->draft;
    /* Old files have digits in place of letters. */
    const Word kind = {row->cursor++, 1};
    const int nodes = !*kind.text ? 0 : strchr("c3", *kind.text) ? 4 : strchr("gk7", *kind.text) ? 10 : 0;
    if (!nodes) {
        char described[100];
        snprintf(described, sizeof described, "element %lld has Toast's type %s", (long long)index + 1,
                 word_shown(kind).text);
        return draft_refuse_solid(row->at, described, err);
    }
    for (int k = 0; k < nodes; k++) {
        int64_t node = 0;
        TRY(scanner_integer(row, "a node index", 1, draft->mesh->node_count, &node, err));
        if (k < 4) draft->mesh->tets[index][k] = (int32_t)node - 1;
    }
    draft->tet_numbers[index] = index + 1;
    draft->tet_lines[index] = (uint32_t)row->at.line;
    return read_region(row, &reader->tet_regions[index], err);
}

static tetmc_status start_list(Scanner *file, const char *name, int64_t *count, tetmc_error *err) {
    enum { SHORTEST_ROW = 8 };
    if (!scanner_seek_word(file) || !word_is_any_case(scanner_word(file), name))
        return BAD_INPUT(err, file->at, "correct the count before it, or export the file again",
                         "%s should start here", name);
    TRY(scanner_integer(file, "the count", 0, INT32_MAX, count, err));
    scanner_skip_line(file);
    return scanner_require_room(file, *count, SHORTEST_ROW, "rows", err);
}

static tetmc_status read_lists(Reader *reader, Scanner *file, tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    int64_t count = 0;
    TRY(scanner_open(file, draft->path, err));
    scanner_seek_word(file);
    scanner_skip_line(file);
    TRY(start_list(file, "NodeList", &count, err));
    TRY(draft_reserve_nodes(draft, count, file->at, err));
    draft->first_node = 1;
    TRY(ALLOCATE(reader->node_regions, count, err));
    TRY(scanner_rows(file, count, "nodes", read_node, reader, err));
    TRY(start_list(file, "ElementList", &count, err));
    TRY(draft_reserve_tets(draft, count, file->at, err));
    TRY(ALLOCATE(reader->tet_regions, count, err));
    TRY(scanner_rows(file, count, "elements", read_element, reader, err));
    /* A list of parameters or a surface may follow, under a longer word. */
    if (!scanner_seek_word(file) || scanner_word(file).length > 1) return TETMC_OK;
    return BAD_INPUT(err, file->at, "correct the count",
                     "the count of elements disagrees with the rows: more follow");
}

static bool has_any_region(const double *regions, int32_t count) {
    while (count && regions[count - 1] == NO_REGION) count--;
    return count > 0;
}

tetmc_status read_toast(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    draft->format = "Toast";
    Reader reader = {.draft = draft};
    LabelArrays arrays = {.draft = draft};
    Scanner file;
    tetmc_status status = read_lists(&reader, &file, err);
    scanner_close(&file);
    if (status == TETMC_OK && has_any_region(reader.tet_regions, draft->mesh->tet_count))
        status = label_arrays_add(&arrays, "elem", false, &reader.tet_regions, err);
    if (status == TETMC_OK && has_any_region(reader.node_regions, draft->mesh->node_count))
        status = label_arrays_add(&arrays, "region", true, &reader.node_regions, err);
    free(reader.node_regions);
    free(reader.tet_regions);
    return label_arrays_end(&arrays, status, log, err);
}
