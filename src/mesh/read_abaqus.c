/* From an Abaqus input to a draft: its instances are placed, and its names become labels. */
#include "mesh/abaqus_deck.h"
#include "mesh/label_choice.h"
#include "mesh/readers.h"

#include <ctype.h>
#include <string.h>

static const char *const grouping_names[GROUPING_COUNT] = {"material", "set", "block"};

typedef struct {
    MeshDraft *draft;
    AbaqusDeck deck;
    TagMap nodes; /* Of the instance that is being placed. */
    int32_t node_count, tet_count;
    double *values[GROUPING_COUNT];  /* For each tet: first the index of its name, then its label. */
    int32_t *labels[GROUPING_COUNT]; /* For each name; -1 if no tet has it. */
} Reader;

static Vector placed(const AbaqusInstance *instance, Vector point) {
    const double *turn = instance->turn, angle = turn[6] * M_PI / 180;
    point = vector_add(point, vector(instance->shift[0], instance->shift[1], instance->shift[2]));
    if (angle == 0) return point;
    const Vector start = vector(turn[0], turn[1], turn[2]), arm = vector_sub(point, start);
    Vector axis = vector_sub(vector(turn[3], turn[4], turn[5]), start);
    axis = vector_scale(axis, 1 / vector_length(axis));
    point = vector_step(start, arm, cos(angle));
    point = vector_step(point, vector_cross(axis, arm), sin(angle));
    return vector_step(point, axis, vector_dot(axis, arm) * (1 - cos(angle)));
}

static tetmc_status place_instance(Reader *reader, const AbaqusInstance *instance, tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    const AbaqusPart *part = &reader->deck.parts.items[instance->part];
    if (!part->tets.count) return TETMC_OK;
    reader->nodes.count = 0;
    for (int32_t i = 0; i < part->nodes.count; i++, reader->node_count++) {
        const AbaqusNode *node = &part->nodes.items[i];
        draft->mesh->nodes[reader->node_count] = placed(instance, node->position);
        draft->node_numbers[reader->node_count] = node->number;
        reader->nodes.entries[reader->nodes.count++] = (Tagged){node->number, reader->node_count};
    }
    const Tagged *repeated = tag_map_sort(&reader->nodes);
    if (repeated)
        return BAD_INPUT(err, IN_FILE(draft->path), "give each node its own number",
                         "node %lld is defined twice", (long long)repeated->tag);
    for (const AbaqusTet *tet = part->tets.items; tet < part->tets.items + part->tets.count; tet++) {
        const int32_t index = reader->tet_count++;
        draft->tet_numbers[index] = tet->number;
        draft->tet_lines[index] = tet->line;
        for (int g = 0; g < GROUPING_COUNT; g++) reader->values[g][index] = tet->groups[g];
        for (int k = 0; k < 4; k++) {
            const Tagged *node = tag_map_find(&reader->nodes, tet->nodes[k]);
            if (!node)
                return BAD_INPUT(err, draft_place(draft, index),
                                 "define it under *NODE, in the element's part",
                                 "element %d uses node %d, which is not defined", tet->number, tet->nodes[k]);
            draft->mesh->tets[index][k] = (int32_t)node->value;
        }
    }
    return TETMC_OK;
}

static tetmc_status place_instances(Reader *reader, tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    AbaqusDeck *deck = &reader->deck;
    /* Without an assembly, each part lies where it was drawn. */
    if (deck->instances.count == 1)
        for (int32_t part = 1; part < deck->parts.count; part++)
            TRY(APPEND(deck->instances, ((AbaqusInstance){.part = part}), err));
    int64_t nodes = 0, tets = 0;
    for (int32_t i = 0; i < deck->instances.count; i++) {
        const AbaqusPart *part = &deck->parts.items[deck->instances.items[i].part];
        nodes += part->tets.count ? part->nodes.count : 0;
        tets += part->tets.count;
    }
    TRY(draft_reserve_tets(draft, tets, IN_FILE(draft->path), err));
    TRY(draft_reserve_nodes(draft, nodes, IN_FILE(draft->path), err));
    TRY(ALLOCATE(draft->node_numbers, nodes, err));
    TRY(ALLOCATE(reader->nodes.entries, nodes, err));
    for (int g = 0; g < GROUPING_COUNT; g++) TRY(ALLOCATE(reader->values[g], tets, err));
    for (int32_t i = 0; i < deck->instances.count; i++)
        TRY(place_instance(reader, &deck->instances.items[i], err));
    return TETMC_OK;
}

/* ---- Labels ---- */

/* As in Volume12; -1 if there is none. */
static int32_t number_at_end(const char *name) {
    const char *start = name + strlen(name);
    while (start > name && isdigit((unsigned char)start[-1])) start--;
    return *start && strlen(start) <= 9 ? (int32_t)strtol(start, NULL, 10) : -1;
}

typedef struct {
    int32_t regions, unnamed_tets;
} Coverage;

/* Names keep the numbers that they end in, if each has its own; else they count from 1 in the file's order.
 */
static Coverage number_names(const Reader *reader, Grouping grouping) {
    const int32_t name_count = reader->deck.names.count;
    int32_t *labels = reader->labels[grouping];
    double *values = reader->values[grouping];
    Coverage coverage = {0};
    for (int32_t name = 0; name < name_count; name++) labels[name] = -1;
    for (int32_t tet = 0; tet < reader->tet_count; tet++) {
        labels[(int32_t)values[tet]] = 0;
        coverage.unnamed_tets += values[tet] == 0;
    }
    bool have_own_numbers = true;
    for (int32_t name = 1; name < name_count; name++) {
        if (labels[name] < 0) continue;
        coverage.regions++;
        const int32_t number = number_at_end(reader->deck.names.items[name].text);
        for (int32_t other = 0; other < name; other++) have_own_numbers &= labels[other] != number;
        have_own_numbers &= number >= 0;
        if (number >= 0) labels[name] = number;
    }
    for (int32_t name = 1, count = 0; name < name_count && !have_own_numbers; name++)
        if (labels[name] >= 0) labels[name] = ++count;
    if (!coverage.regions) labels[0] = 1;
    for (int32_t tet = 0; tet < reader->tet_count; tet++) values[tet] = labels[(int32_t)values[tet]];
    return coverage;
}

static Grouping usual_grouping(const Coverage *coverage) {
    const Coverage sets = coverage[BY_SET], blocks = coverage[BY_BLOCK];
    if (coverage[BY_MATERIAL].regions) return BY_MATERIAL;
    const bool sets_tell_more = sets.regions > 1 || blocks.regions <= 1;
    return sets.regions && (!blocks.regions || (!sets.unnamed_tets && sets_tell_more)) ? BY_SET : BY_BLOCK;
}

static tetmc_status name_regions(const Reader *reader, Grouping grouping, tetmc_error *err) {
    for (int32_t name = 1; name < reader->deck.names.count; name++) {
        const char *text = reader->deck.names.items[name].text;
        if (reader->labels[grouping][name] >= 0)
            TRY(draft_name_label(reader->draft, reader->labels[grouping][name], text, strlen(text),
                                 IN_FILE(reader->draft->path), err));
    }
    return TETMC_OK;
}

static tetmc_status choose_labels(Reader *reader, const tetmc_log *log, tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    Coverage coverage[GROUPING_COUNT];
    for (Grouping g = 0; g < GROUPING_COUNT; g++) {
        TRY(ALLOCATE(reader->labels[g], reader->deck.names.count, err));
        coverage[g] = number_names(reader, g);
    }
    Grouping taken = usual_grouping(coverage);
    for (Grouping g = 0; g < GROUPING_COUNT; g++)
        if (label_choice_is(draft, grouping_names[g])) taken = g;
    TRY(label_choice_take(draft, (LabelArray){.name = "", .values = reader->values[taken], .stride = 1},
                          err));
    LabelChoice choice = {.draft = draft};
    for (Grouping g = 0; g < GROUPING_COUNT; g++) {
        if (!coverage[g].regions && g != BY_BLOCK) continue;
        /* Finer groups are usual beside the regions, and matter only if these are all one. */
        const bool divides = coverage[g].regions + (coverage[g].unnamed_tets > 0) > 1;
        const bool is_rival = divides && (g < taken || coverage[taken].regions <= 1);
        TRY(label_choice_offer(&choice,
                               (LabelArray){grouping_names[g], NULL, reader->values[g], 1, !is_rival}, err));
    }
    TRY(label_choice_end(&choice, grouping_names[taken], log, err));
    if (coverage[taken].regions && coverage[taken].unnamed_tets)
        log_warn(log, "%s: %d tets have no %s, and form region 0", draft->path, coverage[taken].unnamed_tets,
                 grouping_names[taken]);
    return name_regions(reader, taken, err);
}

tetmc_status read_abaqus(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    draft->format = "Abaqus";
    Reader reader = {.draft = draft};
    tetmc_status status = abaqus_read_deck(draft->path, &reader.deck, err);
    if (status == TETMC_OK) status = abaqus_group_tets(&reader.deck, draft->path, err);
    if (status == TETMC_OK) status = place_instances(&reader, err);
    if (status == TETMC_OK) status = choose_labels(&reader, log, err);
    abaqus_free_deck(&reader.deck);
    free(reader.nodes.entries);
    for (int g = 0; g < GROUPING_COUNT; g++) {
        free(reader.values[g]);
        free(reader.labels[g]);
    }
    return status;
}
