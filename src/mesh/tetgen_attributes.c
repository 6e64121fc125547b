#include "mesh/tetgen_attributes.h"

#include "base/memory.h"
#include "mesh/label_choice.h"

#include <string.h>

/* meshio names the attributes in a comment above the header. */
static void find_attribute_names(const Scanner *header, TetgenAttributes *attributes) {
    static const char lead[] = "# attribute names:";
    const char *comment = memmem(header->bytes, (size_t)(header->cursor - header->bytes), lead, strlen(lead));
    if (!comment) return;
    comment += strlen(lead);
    snprintf(attributes->names, sizeof attributes->names, "%.*s", (int)strcspn(comment, "\r\n"), comment);
    if (!text_is_printable(attributes->names)) *attributes->names = '\0';
}

tetmc_status tetgen_reserve_attributes(TetgenAttributes *attributes, const Scanner *header, int64_t tet_count,
                                       int64_t columns, tetmc_error *err) {
    const int64_t count = tet_count * columns;
    TRY(scanner_require_room(header, count, 2, "attributes", err));
    if ((double)count > MEGABYTE)
        TRY(memory_require((double)count * sizeof(double), header->at, "reading the attributes",
                           "export the mesh with its labels alone", err));
    find_attribute_names(header, attributes);
    attributes->count = columns;
    return ALLOCATE(attributes->values, count, err);
}

tetmc_status tetgen_choose_attribute(MeshDraft *draft, TetgenAttributes *attributes, const tetmc_log *log,
                                     tetmc_error *err) {
    char places[MOST_ATTRIBUTES][8], *names = attributes->names;
    LabelArray arrays[MOST_ATTRIBUTES] = {{0}};
    const int count = (int)attributes->count;
    for (int k = 0; k < count; k++) {
        snprintf(places[k], sizeof places[k], "%hu", (unsigned short)(k + 1));
        const char *name = names ? text_trim(strsep(&names, ",")) : "";
        arrays[k] = (LabelArray){.name = *name ? name : places[k],
                                 .alias = places[k],
                                 .values = attributes->values + k,
                                 .stride = (size_t)count};
    }
    if (!draft->wanted_labels) TRY(label_choice_take(draft, arrays[count - 1], err));
    LabelChoice choice = {.draft = draft};
    for (int k = 0; k < count; k++) TRY(label_choice_offer(&choice, arrays[k], err));
    return label_choice_end(&choice, arrays[count - 1].name, log, err);
}
