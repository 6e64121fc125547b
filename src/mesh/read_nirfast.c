/* NIRFAST's files, which have no headers: STEM.node has rows "boundary-flag x y z", STEM.elem has four nodes
 * from 1, and STEM.region labels the nodes, not the tets. */
#include "base/memory.h"
#include "formats/scanner.h"
#include "mesh/label_choice.h"
#include "mesh/readers.h"

#include <unistd.h>

enum { CORNERS = 4 };

typedef struct {
    MeshDraft *draft;
    bool has_label_column; /* After a tet's nodes. */
    int32_t *regions;      /* The rows of STEM.region. */
    int64_t region_rows;
} Reader;

static tetmc_status read_node(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    int64_t flag = 0;
    TRY(scanner_integer(row, "the boundary flag", 0, INT32_MAX, &flag, err));
    for (int k = 0; k < 3; k++)
        TRY(scanner_real(row, "a coordinate", &reader->draft->mesh->nodes[index].axis[k], err));
    return TETMC_OK;
}

static tetmc_status read_tet(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    MeshDraft *draft = reader->draft;
    int64_t node = 0, label = 1;
    for (int k = 0; k < CORNERS; k++) {
        TRY(scanner_integer(row, "a node index", 1, draft->mesh->node_count, &node, err));
        draft->mesh->tets[index][k] = (int32_t)node - 1;
    }
    if (reader->has_label_column) TRY(scanner_integer(row, "the region", -INT32_MAX, INT32_MAX, &label, err));
    draft->labels[index] = (int32_t)label;
    draft->tet_numbers[index] = index + 1;
    draft->tet_lines[index] = (uint32_t)row->at.line;
    return TETMC_OK;
}

static tetmc_status read_region(Scanner *row, int64_t index, void *user, tetmc_error *err) {
    const Reader *reader = user;
    int64_t label = 0;
    TRY(scanner_integer(row, "the region", -INT32_MAX, INT32_MAX, &label, err));
    reader->regions[index] = (int32_t)label;
    return TETMC_OK;
}

static tetmc_status read_nodes(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err) {
    TRY(draft_reserve_nodes(reader->draft, rows, IN_FILE(file->at.file), err));
    reader->draft->first_node = 1;
    return scanner_rows(file, rows, "nodes", read_node, reader, err);
}

static tetmc_status read_tets(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err) {
    const int64_t columns = scanner_count_columns(*file);
    if (columns == 3)
        return BAD_INPUT(err, IN_FILE(file->at.file), "give a mesh of tets; `tetmc mesh` fills a surface",
                         "the elements are triangles, of a flat mesh or a surface");
    reader->has_label_column = columns > CORNERS;
    TRY(draft_reserve_tets(reader->draft, rows, IN_FILE(file->at.file), err));
    return scanner_rows(file, rows, "tets", read_tet, reader, err);
}

static tetmc_status read_regions(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err) {
    const Mesh *mesh = reader->draft->mesh;
    if (rows != mesh->node_count && rows != mesh->tet_count)
        return BAD_INPUT(err, IN_FILE(file->at.file), "give one label for each node",
                         "the file has %lld rows, for %d nodes and %d tets", (long long)rows,
                         mesh->node_count, mesh->tet_count);
    reader->region_rows = rows;
    TRY(ALLOCATE(reader->regions, rows, err));
    return scanner_rows(file, rows, "labels", read_region, reader, err);
}

typedef tetmc_status (*FileReader)(Reader *reader, Scanner *file, int64_t rows, tetmc_error *err);

static tetmc_status read_file(Reader *reader, const char *path, FileReader read, tetmc_error *err) {
    Scanner file;
    tetmc_status status = scanner_open(&file, path, err);
    if (status == TETMC_OK) status = read(reader, &file, scanner_count_rows(file), err);
    scanner_close(&file);
    return status;
}

/* ---- A tet's label from those of its nodes ---- */

typedef enum { RULE_MAJORITY, RULE_LOWEST, RULE_HIGHEST, RULE_COUNT } Rule;
static const char *const rule_names[RULE_COUNT] = {"majority", "lowest", "highest"};

/* A tie for the majority goes to the lower label. */
static int32_t label_by_rule(const Reader *reader, int32_t tet, Rule rule) {
    const int32_t *corners = reader->draft->mesh->tets[tet];
    int32_t best = 0;
    int most_votes = -1;
    for (int k = 0; k < CORNERS; k++) {
        const int32_t label = reader->regions[corners[k]];
        int votes = 0;
        for (int j = 0; j < CORNERS && rule == RULE_MAJORITY; j++)
            votes += reader->regions[corners[j]] == label;
        const bool wins_tie = rule == RULE_HIGHEST ? label > best : label < best;
        if (votes < most_votes || (votes == most_votes && !wins_tie)) continue;
        best = label;
        most_votes = votes;
    }
    return best;
}

static tetmc_status choose_labels(const Reader *reader, double *values, const tetmc_log *log,
                                  tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    const int32_t tet_count = draft->mesh->tet_count;
    const bool on_nodes = reader->region_rows == draft->mesh->node_count;
    const char *usual = reader->has_label_column ? "elem" : on_nodes ? rule_names[0] : "region";
    LabelChoice choice = {.draft = draft};
    LabelArray array = {.name = usual, .values = values, .stride = 1};
    for (int32_t tet = 0; tet < tet_count; tet++) values[tet] = draft->labels[tet];
    if (reader->has_label_column) TRY(label_choice_offer(&choice, array, err));
    for (Rule rule = 0; rule < (on_nodes ? RULE_COUNT : 1); rule++) {
        for (int32_t tet = 0; tet < tet_count; tet++)
            values[tet] = on_nodes ? label_by_rule(reader, tet, rule) : reader->regions[tet];
        array.name = on_nodes ? rule_names[rule] : "region";
        if (rule == 0 && !reader->has_label_column) TRY(label_choice_take(draft, array, err));
        TRY(label_choice_offer(&choice, array, err));
    }
    return label_choice_end(&choice, usual, log, err);
}

tetmc_status read_nirfast(MeshDraft *draft, const char *node_path, const char *region_path,
                          const tetmc_log *log, tetmc_error *err) {
    draft->format = "NIRFAST";
    Reader reader = {.draft = draft};
    TRY(read_file(&reader, node_path, read_nodes, err));
    TRY(read_file(&reader, draft->path, read_tets, err));
    if (access(region_path, F_OK) != 0) return TETMC_OK;
    double *values = NULL;
    tetmc_status status = read_file(&reader, region_path, read_regions, err);
    if (status == TETMC_OK) status = ALLOCATE(values, draft->mesh->tet_count, err);
    if (status == TETMC_OK) status = choose_labels(&reader, values, log, err);
    free(values);
    free(reader.regions);
    return status;
}
