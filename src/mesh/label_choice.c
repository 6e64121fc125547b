#include "mesh/label_choice.h"

#include <string.h>
#include <strings.h>

bool label_choice_is(const MeshDraft *draft, const char *name) {
    return draft->wanted_labels && name && strcasecmp(draft->wanted_labels, name) == 0;
}

static double value_of(LabelArray array, int32_t tet) { return array.values[(size_t)tet * array.stride]; }

tetmc_status label_choice_take(MeshDraft *draft, LabelArray array, tetmc_error *err) {
    static const char *const remedy = "set mesh.labels to an array that gives each tet a whole number";
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) {
        const double value = value_of(array, tet);
        if (isnan(value))
            return BAD_INPUT(err, draft_place(draft, tet), remedy, "`%s` has no value for tet %lld",
                             array.name, draft_tet_number(draft, tet));
        if (!is_label(value))
            return BAD_INPUT(err, draft_place(draft, tet), remedy,
                             "the region in `%s` is %.10g, which is not a whole number of 32 bits",
                             array.name, value);
        draft->labels[tet] = (int32_t)value;
    }
    return TETMC_OK;
}

/* With its range of labels and its first tet's, by which the user may know it. */
static void describe(char *text, size_t size, const char *name, double first, double lowest, double highest) {
    const size_t used = strlen(text);
    if (lowest == highest)
        snprintf(text + used, size - used, "%s`%s` (all %.0f)", used ? " or " : "", name, lowest);
    else
        snprintf(text + used, size - used, "%s`%s` (%.0f to %.0f; the first tet has %.0f)",
                 used ? " or " : "", name, lowest, highest, first);
}

static void note_if_rival(LabelChoice *choice, LabelArray array) {
    const MeshDraft *draft = choice->draft;
    double lowest = INFINITY, highest = -INFINITY;
    bool differs = false;
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) {
        const double value = value_of(array, tet);
        if (!is_label(value)) return;
        differs = differs || value != draft->labels[tet];
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    if (differs)
        describe(choice->rivals, sizeof choice->rivals, array.name, value_of(array, 0), lowest, highest);
}

tetmc_status label_choice_offer(LabelChoice *choice, LabelArray array, tetmc_error *err) {
    MeshDraft *draft = choice->draft;
    /* A suggestion borrows the name that is nearest, and an array's name does not last. */
    choice->offered.typed = "";
    suggestion_offer(&choice->offered, array.name);
    if (!draft->wanted_labels && !array.is_unlikely) note_if_rival(choice, array);
    if (draft->has_wanted_labels ||
        !(label_choice_is(draft, array.name) || label_choice_is(draft, array.alias)))
        return TETMC_OK;
    draft->has_wanted_labels = true;
    return label_choice_take(draft, array, err);
}

tetmc_status label_choice_end(LabelChoice *choice, const char *usual, const tetmc_log *log,
                              tetmc_error *err) {
    const MeshDraft *draft = choice->draft;
    if (draft->wanted_labels && !draft->has_wanted_labels)
        return BAD_INPUT(err, IN_FILE(draft->path), suggestion_remedy(&choice->offered),
                         "mesh.labels is `%.80s`, and the mesh has no such labels", draft->wanted_labels);
    if (!*choice->rivals) return TETMC_OK;
    double lowest = INFINITY, highest = -INFINITY;
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) {
        lowest = fmin(lowest, draft->labels[tet]);
        highest = fmax(highest, draft->labels[tet]);
    }
    char taken[200] = "";
    describe(taken, sizeof taken, usual, draft->labels[0], lowest, highest);
    log_warn(log,
             "%s: the regions' labels are taken from %s, but could be those of %s; choose with mesh.labels",
             draft->path, taken, choice->rivals);
    return TETMC_OK;
}
