/* The formats that are a table of nodes and a table of tets: TetGen's, MMC's and TIM-OS's. */
#include "base/memory.h"
#include "formats/scanner.h"
#include "mesh/readers.h"
#include "mesh/tetgen_attributes.h"

enum { CORNERS = 4, SECOND_ORDER_NODES = 10 };

typedef struct {
    MeshDraft *draft;
    int64_t count;
    bool numbered;                /* A row starts with its own number. */
    int64_t tet_nodes;            /* The corners come first. */
    int64_t more_columns;         /* After the coordinates or nodes. A tet's last one is its region. */
    TetgenAttributes *attributes; /* Gets those columns instead, if it has room for them. May be null. */
} Table;

typedef tetmc_status (*HeaderReader)(Scanner *file, Table *table, tetmc_error *err);

static tetmc_status skip_numbers(Scanner *row, int64_t count, tetmc_error *err) {
    double ignored = 0.0;
    for (int64_t i = 0; i < count; i++)
        TRY(scanner_real(row, "an attribute or marker that the header announces", &ignored, err));
    return TETMC_OK;
}

static tetmc_status read_node(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    static const char *const coordinates[3] = {"the x coordinate", "the y coordinate", "the z coordinate"};
    const Table *table = user;
    const int64_t expected = table->draft->first_node + index;
    int64_t number = expected;
    if (table->numbered) TRY(scanner_integer(row, "the node's number", 0, INT32_MAX, &number, err));
    if (number != expected)
        return BAD_INPUT(err, row->at, "number the nodes in order, without gaps",
                         "node %lld stands where node %lld should", (long long)number, (long long)expected);
    for (int k = 0; k < 3; k++)
        TRY(scanner_real(row, coordinates[k], &table->draft->mesh->nodes[index].axis[k], err));
    return skip_numbers(row, table->more_columns, err);
}

static tetmc_status read_tet(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Table *table = user;
    MeshDraft *draft = table->draft;
    const int64_t first = draft->first_node, last = first + draft->mesh->node_count - 1;
    int64_t number = index + 1, label = 1;
    if (table->numbered) TRY(scanner_integer(row, "the tet's number", 0, INT32_MAX, &number, err));
    for (int k = 0; k < table->tet_nodes; k++) {
        int64_t node = 0;
        TRY(scanner_integer(row, "a node index", first, last, &node, err));
        if (k < CORNERS) draft->mesh->tets[index][k] = (int32_t)(node - first);
    }
    double *attributes = table->attributes ? table->attributes->values : NULL;
    for (int64_t k = 0; attributes && k < table->more_columns; k++)
        TRY(scanner_real(row, "an attribute that the header announces",
                         &attributes[index * table->more_columns + k], err));
    if (!attributes && table->more_columns)
        TRY(scanner_integer(row, "the region", -INT32_MAX, INT32_MAX, &label, err));
    draft->labels[index] = (int32_t)label;
    draft->tet_numbers[index] = number;
    draft->tet_lines[index] = (uint32_t)row->at.line;
    return TETMC_OK;
}

static tetmc_status read_nodes(Scanner *file, Table *table, Location header, tetmc_error *err) {
    TRY(draft_reserve_nodes(table->draft, table->count, header, err));
    Scanner first_row = *file;
    int64_t first = 1;
    if (table->numbered && scanner_seek_word(&first_row))
        TRY(scanner_integer(&first_row, "the first node's number", 0, 1, &first, err));
    table->draft->first_node = (int32_t)first;
    return scanner_rows(file, table->count, "nodes", read_node, table, err);
}

static tetmc_status read_tets(Scanner *file, Table *table, Location header, tetmc_error *err) {
    TRY(draft_reserve_tets(table->draft, table->count, header, err));
    return scanner_rows(file, table->count, "tets", read_tet, table, err);
}

static tetmc_status seek_header(Scanner *file, tetmc_error *err) {
    if (scanner_seek_word(file)) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(file->at.file), "copy or export it again",
                     "the file is empty: it has no header");
}

static tetmc_status read_count(Scanner *file, Table *table, tetmc_error *err) {
    enum { SHORTEST_ROW = 6 };
    const bool of_tets = table->tet_nodes > 0;
    TRY(scanner_integer(file, of_tets ? "the tet count" : "the node count", 0, INT64_MAX, &table->count,
                        err));
    return scanner_require_room(file, table->count, SHORTEST_ROW, of_tets ? "tets" : "nodes", err);
}

static tetmc_status require_end(Scanner *file, const Table *table, tetmc_error *err) {
    if (!scanner_seek_word(file)) return TETMC_OK;
    return BAD_INPUT(err, file->at, "correct the count in the header",
                     "the header's count of %lld disagrees with the rows: more follow",
                     (long long)table->count);
}

static tetmc_status read_headed_table(Scanner *file, HeaderReader read_header, Table *table,
                                      tetmc_error *err) {
    TRY(seek_header(file, err));
    const Location header = file->at;
    TRY(read_header(file, table, err));
    TRY(scanner_end_line(file, err));
    TRY(table->tet_nodes ? read_tets(file, table, header, err) : read_nodes(file, table, header, err));
    return require_end(file, table, err);
}

static tetmc_status read_table_file(const char *path, HeaderReader read_header, Table table,
                                    tetmc_error *err) {
    Scanner file;
    tetmc_status status = scanner_open(&file, path, err);
    if (status == TETMC_OK) status = read_headed_table(&file, read_header, &table, err);
    scanner_close(&file);
    return status;
}

static tetmc_status read_file_pair(MeshDraft *draft, const char *node_path, HeaderReader node_header,
                                   HeaderReader tet_header, TetgenAttributes *attributes, tetmc_error *err) {
    TRY(read_table_file(node_path, node_header, (Table){.draft = draft, .numbered = true}, err));
    const Table tets = {.draft = draft, .numbered = true, .tet_nodes = CORNERS, .attributes = attributes};
    return read_table_file(draft->path, tet_header, tets, err);
}

/* ---- TetGen: "count 3 attributes markers" and "count nodes attributes"; only the count is required ---- */

static tetmc_status tetgen_node_header(Scanner *file, Table *table, tetmc_error *err) {
    int64_t dimension = 3, markers = 0;
    TRY(read_count(file, table, err));
    TRY(scanner_optional_integer(file, "the dimension", 3, 3, &dimension, err));
    TRY(scanner_optional_integer(file, "the attribute count", 0, MOST_ATTRIBUTES, &table->more_columns, err));
    TRY(scanner_optional_integer(file, "the marker flag", 0, 1, &markers, err));
    table->more_columns += markers;
    return TETMC_OK;
}

static tetmc_status tetgen_tet_header(Scanner *file, Table *table, tetmc_error *err) {
    TRY(read_count(file, table, err));
    TRY(scanner_optional_integer(file, "the number of nodes a tet", 0, INT32_MAX, &table->tet_nodes, err));
    if (table->tet_nodes != CORNERS && table->tet_nodes != SECOND_ORDER_NODES)
        return BAD_INPUT(err, file->at, "export tets of 4 or 10 nodes", "the elements have %lld nodes each",
                         (long long)table->tet_nodes);
    TRY(scanner_optional_integer(file, "the attribute count", 0, MOST_ATTRIBUTES, &table->more_columns, err));
    const bool has_choice = table->more_columns > (table->draft->wanted_labels ? 0 : 1);
    return has_choice
               ? tetgen_reserve_attributes(table->attributes, file, table->count, table->more_columns, err)
               : TETMC_OK;
}

tetmc_status read_tetgen(MeshDraft *draft, const char *node_path, const tetmc_log *log, tetmc_error *err) {
    draft->format = "TetGen";
    TetgenAttributes attributes = {0};
    tetmc_status status =
        read_file_pair(draft, node_path, tetgen_node_header, tetgen_tet_header, &attributes, err);
    if (status == TETMC_OK && attributes.count)
        status = tetgen_choose_attribute(draft, &attributes, log, err);
    free(attributes.values);
    return status;
}

/* ---- MMC: "1 count" heads both files ---- */

static tetmc_status mmc_header(Scanner *file, Table *table, tetmc_error *err) {
    int64_t ignored = 0;
    TRY(scanner_integer(file, "the header's first number", 0, INT32_MAX, &ignored, err));
    TRY(read_count(file, table, err));
    if (!table->tet_nodes) return TETMC_OK;

    /* Only the width of a row tells second-order elements apart. */
    if (scanner_count_columns(*file) == SECOND_ORDER_NODES + 2) table->tet_nodes = SECOND_ORDER_NODES;
    table->more_columns = 1;
    return TETMC_OK;
}

tetmc_status read_mmc(MeshDraft *draft, const char *node_path, tetmc_error *err) {
    draft->format = "MMC";
    return read_file_pair(draft, node_path, mmc_header, mmc_header, NULL, err);
}

/* ---- TIM-OS: the two counts, then rows "x y z", then rows of four nodes from 1 and a region ---- */

static tetmc_status read_timos_tables(MeshDraft *draft, Scanner *file, tetmc_error *err) {
    Table nodes = {.draft = draft}, tets = {.draft = draft, .tet_nodes = CORNERS, .more_columns = 1};
    TRY(seek_header(file, err));
    const Location header = file->at;
    TRY(read_count(file, &nodes, err));
    scanner_seek_word(file);
    TRY(read_count(file, &tets, err));
    TRY(scanner_end_line(file, err));
    TRY(read_nodes(file, &nodes, header, err));
    TRY(read_tets(file, &tets, header, err));
    return require_end(file, &tets, err);
}

tetmc_status read_timos(MeshDraft *draft, tetmc_error *err) {
    draft->format = "TIM-OS";
    Scanner file;
    tetmc_status status = scanner_open(&file, draft->path, err);
    if (status == TETMC_OK) status = read_timos_tables(draft, &file, err);
    scanner_close(&file);
    return status;
}
