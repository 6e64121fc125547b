#include "mesh/label_arrays.h"

#include "base/memory.h"
#include "mesh/label_choice.h"

#include <string.h>

/* What programs call their regions, the surest first. The first few can be nothing else, and the last few
 * only number the pieces of the geometry. */
static const char *const usual_names[] = {"elemprop",    "elem",          "region",       "gmsh:physical",
                                          "medit:ref",   "tetgen:ref",    "netgen:index", "avsucd:material",
                                          "nastran:ref", "CellEntityIds", "Tag",          "regions",
                                          "label",       "labels",        "material",     "MaterialId",
                                          "MaterialIds", "mat_id",        "attribute",    "tissue",
                                          "prop",        "Value",         "part",         "gmsh:geometrical"};
enum { SURE_NAMES = 3, LAST_RESORTS = 2, UNUSUAL = COUNT_OF(usual_names) };

static int rank_of(const char *name) {
    int rank = 0;
    while (rank < UNUSUAL && strcasecmp(name, usual_names[rank]) != 0) rank++;
    return rank;
}

static bool could_be_labels(const MeshDraft *draft, const NamedValues *array) {
    if (label_choice_is(draft, array->name) || (!array->on_nodes && rank_of(array->name) < SURE_NAMES))
        return true;
    bool is_all_zero = true;
    for (int32_t i = 0; i < (array->on_nodes ? draft->mesh->node_count : draft->mesh->tet_count); i++) {
        if (!is_label(array->values[i])) return false;
        is_all_zero = is_all_zero && array->values[i] == 0;
    }
    /* That is how meshio passes on a Gmsh mesh without groups. */
    return !is_all_zero || strcmp(array->name, "gmsh:physical") != 0;
}

tetmc_status label_arrays_add(LabelArrays *arrays, const char *name, bool on_nodes, double **values,
                              tetmc_error *err) {
    NamedValues array = {.values = *values, .on_nodes = on_nodes};
    *values = NULL;
    snprintf(array.name, sizeof array.name, "%s", name);
    if (!*array.name || !text_is_printable(array.name)) snprintf(array.name, sizeof array.name, "unnamed");
    /* Half of the room is kept for those that are likely to be taken. */
    const bool matters = rank_of(name) < UNUSUAL || label_choice_is(arrays->draft, name);
    if ((!matters && arrays->count >= MAX_LABEL_ARRAYS / 2) || !could_be_labels(arrays->draft, &array)) {
        free(array.values);
        return TETMC_OK;
    }
    if (arrays->count < MAX_LABEL_ARRAYS) {
        arrays->items[arrays->count++] = array;
        return TETMC_OK;
    }
    free(array.values);
    return BAD_INPUT(err, IN_FILE(arrays->draft->path), "save the mesh with fewer arrays",
                     "more than %d arrays could label the regions", MAX_LABEL_ARRAYS);
}

tetmc_status label_arrays_add_present(LabelArrays *arrays, const char *name, tetmc_error *err) {
    const MeshDraft *draft = arrays->draft;
    double *values = NULL;
    TRY(ALLOCATE(values, draft->mesh->tet_count, err));
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) values[tet] = draft->labels[tet];
    return label_arrays_add(arrays, name, false, &values, err);
}

/* ---- A tet's label from those of its nodes ---- */

typedef enum { RULE_MAJORITY, RULE_LOWEST, RULE_HIGHEST, RULE_COUNT } Rule;
static const char *const rule_names[RULE_COUNT] = {"majority", "lowest", "highest"};

/* A tie for the majority goes to the lower label. */
static double label_by_rule(const double *by_node, const int32_t corners[4], Rule rule) {
    double best = 0;
    int most_votes = -1;
    for (int k = 0; k < 4; k++) {
        const double label = by_node[corners[k]];
        int votes = 0;
        for (int j = 0; j < 4 && rule == RULE_MAJORITY; j++) votes += by_node[corners[j]] == label;
        const bool wins_tie = rule == RULE_HIGHEST ? label > best : label < best;
        if (votes < most_votes || (votes == most_votes && !wins_tie)) continue;
        best = label;
        most_votes = votes;
    }
    return best;
}

/* `room` has a place for each tet. */
static LabelArray by_tet(const Mesh *mesh, const NamedValues *array, Rule rule, double *room) {
    for (int32_t tet = 0; tet < mesh->tet_count && array->on_nodes; tet++)
        room[tet] = label_by_rule(array->values, mesh->tets[tet], rule);
    return (LabelArray){.name = array->name, .values = array->on_nodes ? room : array->values, .stride = 1};
}

/* ---- The choice ---- */

/* Whether the array is no rival to others: one by node, one that programs add for their own use, or one of an
 * unusual name that numbers the cells or is the same in all. */
static bool is_bookkeeping(const Mesh *mesh, const NamedValues *array) {
    const int rank = rank_of(array->name);
    if (array->on_nodes || strncmp(array->name, "vtk", 3) == 0) return true;
    if (rank < UNUSUAL) return rank >= UNUSUAL - LAST_RESORTS;
    int32_t rises = 0, repeats = 0;
    for (int32_t tet = 1; tet < mesh->tet_count; tet++) {
        rises += array->values[tet] > array->values[tet - 1];
        repeats += array->values[tet] == array->values[0];
    }
    return repeats == mesh->tet_count - 1 || (rises == mesh->tet_count - 1 && rises > 100);
}

static const NamedValues *most_usual(const LabelArrays *arrays, bool on_nodes) {
    const NamedValues *best = NULL;
    for (const NamedValues *array = arrays->items; array < arrays->items + arrays->count; array++)
        if (array->on_nodes == on_nodes && rank_of(array->name) < (best ? rank_of(best->name) : UNUSUAL))
            best = array;
    return best;
}

static const NamedValues *first_likely(const LabelArrays *arrays) {
    for (const NamedValues *array = arrays->items; array < arrays->items + arrays->count; array++)
        if (!is_bookkeeping(arrays->draft->mesh, array)) return array;
    return NULL;
}

static tetmc_status offer_all(const LabelArrays *arrays, LabelChoice *choice, double *room,
                              tetmc_error *err) {
    const Mesh *mesh = arrays->draft->mesh;
    for (int on_nodes = 0; on_nodes <= 1; on_nodes++)
        for (const NamedValues *array = arrays->items; array < arrays->items + arrays->count; array++) {
            if (array->on_nodes != on_nodes) continue;
            LabelArray offered = by_tet(mesh, array, RULE_MAJORITY, room);
            offered.is_unlikely = is_bookkeeping(mesh, array);
            TRY(label_choice_offer(choice, offered, err));
        }
    const NamedValues *of_nodes = most_usual(arrays, true);
    for (Rule rule = 0; of_nodes && rule < RULE_COUNT; rule++) {
        LabelArray offered = by_tet(mesh, of_nodes, rule, room);
        offered.name = rule_names[rule];
        TRY(label_choice_offer(choice, offered, err));
    }
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) room[tet] = 1;
    const LabelArray none = {.name = "none", .values = room, .stride = 1, .is_unlikely = true};
    return label_choice_offer(choice, none, err);
}

static tetmc_status choose(const LabelArrays *arrays, double *room, const tetmc_log *log, tetmc_error *err) {
    MeshDraft *draft = arrays->draft;
    const NamedValues *named = most_usual(arrays, false);
    if (!named) named = most_usual(arrays, true);
    const NamedValues *usual = named ? named : first_likely(arrays);
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) draft->labels[tet] = 1;
    if (usual && !draft->wanted_labels)
        TRY(label_choice_take(draft, by_tet(draft->mesh, usual, RULE_MAJORITY, room), err));
    LabelChoice choice = {.draft = draft};
    TRY(offer_all(arrays, &choice, room, err));
    if (usual && !named && !draft->wanted_labels && !*choice.rivals)
        log_warn(log,
                 "%s: the regions' labels are taken from `%s`, for lack of an array with a usual name; set "
                 "mesh.labels to it, or to `none` for one region",
                 draft->path, usual->name);
    return label_choice_end(&choice,
                            !usual            ? "none"
                            : usual->on_nodes ? rule_names[0]
                                              : usual->name,
                            log, err);
}

tetmc_status label_arrays_end(LabelArrays *arrays, tetmc_status status, const tetmc_log *log,
                              tetmc_error *err) {
    double *room = NULL;
    if (status == TETMC_OK) status = ALLOCATE(room, arrays->draft->mesh->tet_count, err);
    if (status == TETMC_OK) status = choose(arrays, room, log, err);
    free(room);
    while (arrays->count) free(arrays->items[--arrays->count].values);
    return status;
}
