/* A Gmsh file's $Nodes and $Elements, in each version's layout. */
#include "base/memory.h"
#include "mesh/gmsh_sections.h"

#include <string.h>

enum { SHORTEST_ROW_BYTES = 4 };

static tetmc_status miscounted(const GmshFile *file, const char *things, tetmc_error *err) {
    return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN, "the count of %s disagrees with their blocks",
                     things);
}

/* Before version 4 there is only the count, as text even in a binary file. */
static tetmc_status read_counts(GmshFile *file, const char *things, int64_t *blocks, int64_t *count,
                                tetmc_error *err) {
    int64_t tag = 0;
    if (file->version >= GMSH_4_0) {
        TRY(gmsh_count(file, "the count of blocks", blocks, err));
        TRY(gmsh_count(file, "the section's count", count, err));
    } else {
        TRY(scanner_next_integer(&file->text, "the section's count", 0, INT64_MAX, count, err));
        if (file->binary) TRY(scanner_end_line(&file->text, err));
    }
    for (int k = 0; k < 2 && file->version == GMSH_4_1; k++)
        TRY(gmsh_count(file, "the range of tags", &tag, err));
    return scanner_require_room(&file->text, *count, SHORTEST_ROW_BYTES, things, err);
}

/* `kind` says whether nodes are parametric, or is the elements' type. */
typedef struct {
    int64_t dimension, entity, kind, count;
} Block;

static tetmc_status read_block_header(GmshFile *file, Block *block, tetmc_error *err) {
    if (file->version == GMSH_4_1) TRY(gmsh_int(file, "a block's dimension", 0, &block->dimension, err));
    TRY(gmsh_int(file, "a block's entity", 0, &block->entity, err));
    if (file->version == GMSH_4_0) TRY(gmsh_int(file, "a block's dimension", 0, &block->dimension, err));
    TRY(gmsh_int(file, "a block's type", 0, &block->kind, err));
    return gmsh_count(file, "a block's count", &block->count, err);
}

/* ---- Nodes ---- */

static tetmc_status read_node_tag(GmshReader *reader, tetmc_error *err) {
    const int64_t node = reader->nodes.count++;
    TRY(gmsh_tag(&reader->file, "a node's tag", &reader->draft->node_numbers[node], err));
    reader->nodes.entries[node] = (Tagged){reader->draft->node_numbers[node], node};
    return TETMC_OK;
}

static tetmc_status skip_parameters(GmshFile *file, int64_t count, tetmc_error *err) {
    double ignored = 0.0;
    for (int64_t k = 0; k < count; k++) TRY(gmsh_real(file, "a parameter", &ignored, err));
    return TETMC_OK;
}

static tetmc_status read_position(GmshReader *reader, int64_t node, int64_t parameters, tetmc_error *err) {
    Scanner *text = &reader->file.text;
    bool has_comma = false;
    for (int k = 0; k < 3; k++) {
        TRY(gmsh_real(&reader->file, "a coordinate", &reader->draft->mesh->nodes[node].axis[k], err));
        has_comma = has_comma || *text->cursor == ',';
    }
    TRY(skip_parameters(&reader->file, parameters, err));
    /* A decimal comma makes two numbers of one, which only the end of the line can show. */
    return has_comma && !reader->file.binary ? scanner_end_line(text, err) : TETMC_OK;
}

/* Version 4.1 gives all of a block's tags before its positions. */
static tetmc_status read_node_block(GmshReader *reader, tetmc_error *err) {
    const int64_t first = reader->nodes.count;
    const bool tags_first = reader->file.version == GMSH_4_1;
    Block block = {0};
    TRY(read_block_header(&reader->file, &block, err));
    if (block.count > reader->draft->mesh->node_count - first) return miscounted(&reader->file, "nodes", err);
    for (int64_t i = 0; i < block.count && tags_first; i++) TRY(read_node_tag(reader, err));
    for (int64_t i = 0; i < block.count; i++) {
        if (!tags_first) TRY(read_node_tag(reader, err));
        TRY(read_position(reader, first + i, block.kind ? block.dimension : 0, err));
    }
    return TETMC_OK;
}

static tetmc_status read_node_row(GmshReader *reader, bool parametric, tetmc_error *err) {
    int64_t dimension = 0, entity = 0;
    TRY(read_node_tag(reader, err));
    TRY(read_position(reader, reader->nodes.count - 1, 0, err));
    if (!parametric) return TETMC_OK;
    TRY(gmsh_int(&reader->file, "a node's dimension", 0, &dimension, err));
    TRY(gmsh_int(&reader->file, "a node's entity", 0, &entity, err));
    return skip_parameters(&reader->file, dimension < GMSH_VOLUME ? dimension : 0, err);
}

static tetmc_status read_nodes(GmshReader *reader, bool parametric, tetmc_error *err) {
    GmshFile *file = &reader->file;
    const Location at = file->text.at;
    int64_t blocks = 0, count = 0;
    TRY(read_counts(file, "nodes", &blocks, &count, err));
    TRY(draft_reserve_nodes(reader->draft, count, at, err));
    TRY(ALLOCATE(reader->draft->node_numbers, count, err));
    TRY(ALLOCATE(reader->nodes.entries, count, err));
    for (int64_t i = 0; i < blocks; i++) TRY(read_node_block(reader, err));
    for (int64_t i = 0; i < count && file->version < GMSH_4_0; i++)
        TRY(read_node_row(reader, parametric, err));
    if (reader->nodes.count != count) return miscounted(file, "nodes", err);
    const Tagged *repeated = tag_map_sort(&reader->nodes);
    if (!repeated) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(at.file), GMSH_SAVE_AGAIN, "node %lld is defined twice",
                     (long long)repeated->tag);
}

tetmc_status gmsh_read_nodes(GmshReader *reader, tetmc_error *err) { return read_nodes(reader, false, err); }

tetmc_status gmsh_read_parametric_nodes(GmshReader *reader, tetmc_error *err) {
    return read_nodes(reader, true, err);
}

/* ---- Elements ---- */

/* The nodes of each type of element, up to order 10, complete or not. Those of tets are negated. */
// clang-format off
static const int nodes_of_type[] = {
    /* points */      [15] = 1,
    /* lines */       [1] = 2, [8] = 3, [26] = 4, 5, 6, [62] = 7, 8, 9, 10, 11,
    /* triangles */   [2] = 3, [9] = 6, [20] = 9, 10, 12, 15, 15, 21, [42] = 28, 36, 45, 55, 66, [52] = 18, 21, 24, 27, 30,
    /* quadrangles */ [3] = 4, [10] = 9, [16] = 8, [36] = 16, 25, 36, 12, 16, 20,
    /* tets */        [4] = -4, [11] = -10, [29] = -20, -35, -56, -22, -28, [71] = -84, -120, -165, -220, -286,
                      [79] = -34, -40, -46, -52, -58, [137] = -16};
// clang-format on

typedef struct {
    GmshReader *reader;
    int64_t left; /* Of the elements that the section announces. */
    int32_t tet_count;
    int64_t number, type, group, volume; /* Of the element at hand. */
} Elements;

static tetmc_status keep_tet(Elements *elements, tetmc_error *err) {
    const GmshReader *reader = elements->reader;
    MeshDraft *draft = reader->draft;
    const int32_t tet = elements->tet_count;
    /* Before version 4, a tet is written once for each of its groups. */
    if (tet && elements->group != draft->labels[tet - 1] &&
        elements->volume == reader->tet_volumes[tet - 1] &&
        memcmp(draft->mesh->tets[tet], draft->mesh->tets[tet - 1], sizeof *draft->mesh->tets) == 0)
        return gmsh_check_shared_volume(reader, elements->volume, err);
    draft->labels[tet] = (int32_t)elements->group;
    draft->tet_numbers[tet] = elements->number;
    draft->tet_lines[tet] = reader->file.binary ? 0 : (uint32_t)reader->file.text.at.line;
    reader->tet_volumes[tet] = (int32_t)elements->volume;
    elements->tet_count++;
    return TETMC_OK;
}

/* The rest of an element: its nodes, corners first. */
static tetmc_status read_element_nodes(Elements *elements, tetmc_error *err) {
    GmshReader *reader = elements->reader;
    GmshFile *file = &reader->file;
    if (elements->left-- == 0) return miscounted(file, "elements", err);
    const int nodes = elements->type < (int64_t)COUNT_OF(nodes_of_type) ? nodes_of_type[elements->type] : 0;
    if (!nodes)
        return BAD_INPUT(err, file->text.at,
                         "mesh with tets only: no Recombine, hexahedra, prisms or pyramids",
                         "element %lld has Gmsh's type %lld, which is not a tet", (long long)elements->number,
                         (long long)elements->type);
    for (int k = 0; k < abs(nodes); k++) {
        int64_t tag = 0;
        TRY(gmsh_tag(file, "an element's node", &tag, err));
        if (nodes > 0 || k >= 4) continue;
        const Tagged *node = tag_map_find(&reader->nodes, tag);
        if (!node)
            return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN,
                             "element %lld uses node %lld, which $Nodes does not define",
                             (long long)elements->number, (long long)tag);
        reader->draft->mesh->tets[elements->tet_count][k] = (int32_t)node->value;
    }
    return nodes < 0 ? keep_tet(elements, err) : TETMC_OK;
}

static tetmc_status read_element_block(Elements *elements, tetmc_error *err) {
    GmshReader *reader = elements->reader;
    Block block = {0};
    TRY(read_block_header(&reader->file, &block, err));
    const Tagged *part = tag_map_find(&reader->partitions, block.entity);
    elements->volume = part ? part->value : block.entity;
    const Tagged *volume = tag_map_find(&reader->volumes, elements->volume);
    elements->group = volume ? volume->value : 0;
    elements->type = block.kind;
    for (int64_t i = 0; i < block.count; i++) {
        TRY(gmsh_tag(&reader->file, "an element's tag", &elements->number, err));
        TRY(read_element_nodes(elements, err));
    }
    return TETMC_OK;
}

/* Before version 4: one element of a text file, or the binary ones that share a header. Version 1 always has
 * three tags, of which the last counts the nodes. */
static tetmc_status read_element_run(Elements *elements, tetmc_error *err) {
    GmshFile *file = &elements->reader->file;
    int64_t count = 1, tag_count = 3, tag = 0;
    elements->group = 0;
    elements->volume = 1;
    if (!file->binary) TRY(gmsh_tag(file, "an element's number", &elements->number, err));
    TRY(gmsh_int(file, "an element's type", 0, &elements->type, err));
    if (file->binary) TRY(gmsh_count(file, "a count of elements", &count, err));
    if (file->version == GMSH_2) TRY(gmsh_count(file, "a count of tags", &tag_count, err));
    for (int64_t i = 0; i < count; i++) {
        if (file->binary) TRY(gmsh_tag(file, "an element's number", &elements->number, err));
        for (int64_t k = 0; k < tag_count; k++) {
            TRY(gmsh_int(file, "an element's tag", -INT32_MAX, &tag, err));
            if (k == 0) elements->group = llabs(tag);
            if (k == 1) elements->volume = tag;
        }
        TRY(read_element_nodes(elements, err));
    }
    return TETMC_OK;
}

tetmc_status gmsh_read_elements(GmshReader *reader, tetmc_error *err) {
    const Location at = reader->file.text.at;
    Elements elements = {.reader = reader};
    int64_t blocks = 0;
    TRY(read_counts(&reader->file, "elements", &blocks, &elements.left, err));
    TRY(draft_reserve_tets(reader->draft, elements.left, at, err));
    TRY(ALLOCATE(reader->tet_volumes, elements.left, err));
    for (int64_t i = 0; i < blocks; i++) TRY(read_element_block(&elements, err));
    while (elements.left && reader->file.version < GMSH_4_0) TRY(read_element_run(&elements, err));
    reader->draft->mesh->tet_count = elements.tet_count;
    return elements.left ? miscounted(&reader->file, "elements", err) : TETMC_OK;
}
