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

/* What the user may know an array by. */
typedef struct {
    double lowest, highest, first;
    int32_t count; /* Of the tets that have a value. */
} Extent;

static void extend(Extent *extent, double value) {
    if (extent->count++ == 0) extent->lowest = extent->highest = extent->first = value;
    extent->lowest = fmin(extent->lowest, value);
    extent->highest = fmax(extent->highest, value);
}

static Extent extent_of_labels(const MeshDraft *draft) {
    Extent extent = {0};
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) extend(&extent, draft->labels[tet]);
    return extent;
}

static void describe(char *text, size_t size, const char *name, Extent extent, int32_t tet_count) {
    char values[100];
    if (extent.count < tet_count)
        snprintf(values, sizeof values, "for only %d of the %d tets", extent.count, tet_count);
    else if (extent.lowest == extent.highest)
        snprintf(values, sizeof values, "all %.0f", extent.lowest);
    else
        snprintf(values, sizeof values, "%.0f to %.0f; the first tet has %.0f", extent.lowest, extent.highest,
                 extent.first);
    const size_t used = strlen(text);
    snprintf(text + used, size - used, "%s`%s` (%s)", used ? " or " : "", name, values);
}

static void note_if_rival(LabelChoice *choice, LabelArray array) {
    const MeshDraft *draft = choice->draft;
    Extent extent = {0};
    bool differs = false;
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) {
        const double value = value_of(array, tet);
        if (isnan(value)) continue;
        if (!is_label(value)) return;
        differs = differs || value != draft->labels[tet];
        extend(&extent, value);
    }
    /* An array with gaps cannot be chosen, but it may be all that tells the regions apart. */
    if (differs && extent.count < draft->mesh->tet_count) {
        const Extent usual = extent_of_labels(draft);
        differs = usual.lowest == usual.highest;
    }
    if (differs) describe(choice->rivals, sizeof choice->rivals, array.name, extent, draft->mesh->tet_count);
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
    char taken[200] = "";
    describe(taken, sizeof taken, usual, extent_of_labels(draft), draft->mesh->tet_count);
    log_warn(log,
             "%s: the regions' labels are taken from %s, but could be those of %s; choose with mesh.labels",
             draft->path, taken, choice->rivals);
    return TETMC_OK;
}
