/* A tet's region in a Gmsh file is its volume's physical group or, in a file that has none, the volume's own
 * tag. `mesh.labels` may ask for either, or for a field of $ElementData. */
#include "base/memory.h"
#include "mesh/gmsh_sections.h"
#include "mesh/label_choice.h"

#include <string.h>

static const char *const by_group = "physical", *const by_volume = "entity";

static bool wants_other_than_groups(const MeshDraft *draft) {
    return draft->wanted_labels && !label_choice_is(draft, by_group);
}

tetmc_status gmsh_check_shared_volume(const GmshReader *reader, int64_t volume, tetmc_error *err) {
    if (wants_other_than_groups(reader->draft)) return TETMC_OK;
    return BAD_INPUT(
        err, reader->file.text.at,
        "put each volume in one Physical Volume, which is its region, or set mesh.labels = entity",
        "volume %lld is in more than one physical group", (long long)volume);
}

typedef struct {
    LabelChoice choice;
    double *values; /* One a tet. */
    TagMap tets;    /* To each tet's index; filled when a field first needs it. */
} Fields;

static tetmc_status index_tets(Fields *fields, tetmc_error *err) {
    const MeshDraft *draft = fields->choice.draft;
    if (fields->tets.entries) return TETMC_OK;
    TRY(ALLOCATE(fields->tets.entries, draft->mesh->tet_count, err));
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++)
        fields->tets.entries[fields->tets.count++] = (Tagged){draft->tet_numbers[tet], tet};
    tag_map_sort(&fields->tets);
    return TETMC_OK;
}

typedef struct {
    char name[256];
    int64_t components, rows;
} FieldHeader;

/* Text even in a binary file: counted lists of strings, of reals and of integers. */
static tetmc_status read_field_header(GmshFile *file, FieldHeader *header, tetmc_error *err) {
    int64_t count = 0, value = 0;
    TRY(scanner_next_integer(&file->text, "a field's count of strings", 1, 100, &count, err));
    for (int64_t i = 0; i < count && scanner_seek_word(&file->text); i++) {
        const Word name = gmsh_name(file);
        if (i == 0) snprintf(header->name, sizeof header->name, "%.*s", (int)name.length, name.text);
    }
    if (!text_is_printable(header->name)) snprintf(header->name, sizeof header->name, "%s", "unnamed");
    TRY(scanner_next_integer(&file->text, "a field's count of reals", 0, 100, &count, err));
    for (int64_t i = 0; i < count && scanner_seek_word(&file->text); i++) scanner_word(&file->text);
    TRY(scanner_next_integer(&file->text, "a field's count of integers", 3, 100, &count, err));
    for (int64_t i = 0; i < count; i++) {
        TRY(scanner_next_integer(&file->text, "a field's integer tag", 0, INT64_MAX, &value, err));
        if (i == 1) header->components = value;
        if (i == 2) header->rows = value;
    }
    return file->binary ? scanner_end_line(&file->text, err) : TETMC_OK;
}

/* A field that was not asked for is given up at its first fraction, so that a file of results loads quickly.
 */
static tetmc_status read_field(Fields *fields, GmshFile *file, const FieldHeader *header, tetmc_error *err) {
    const MeshDraft *draft = fields->choice.draft;
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++) fields->values[tet] = NAN;
    for (int64_t row = 0; row < header->rows; row++) {
        int64_t element = 0;
        double value = 0.0;
        TRY(gmsh_int(file, "a field's element", 0, &element, err));
        TRY(gmsh_real(file, "a field's value", &value, err));
        if (!is_label(value) && !label_choice_is(draft, header->name)) {
            fields->values[0] = value; /* Enough to show that these are no labels. */
            break;
        }
        TRY(index_tets(fields, err));
        const Tagged *tet = tag_map_find(&fields->tets, element);
        if (tet) fields->values[tet->value] = value;
    }
    return TETMC_OK;
}

/* A faulty field is no fault of the mesh, unless it was asked for. */
static tetmc_status offer_field(Fields *fields, GmshFile file, tetmc_error *err) {
    FieldHeader header = {0};
    tetmc_status status = read_field_header(&file, &header, err);
    if (status == TETMC_OK && header.components != 1) return TETMC_OK;
    if (status == TETMC_OK) status = read_field(fields, &file, &header, err);
    if (status == TETMC_BAD_INPUT && !label_choice_is(fields->choice.draft, header.name)) return TETMC_OK;
    TRY(status);
    return label_choice_offer(&fields->choice,
                              (LabelArray){.name = header.name, .values = fields->values, .stride = 1}, err);
}

static tetmc_status offer_tags(Fields *fields, const char *name, const int32_t *tags, tetmc_error *err) {
    for (int32_t tet = 0; tet < fields->choice.draft->mesh->tet_count; tet++) fields->values[tet] = tags[tet];
    const LabelArray array = {.name = name, .values = fields->values, .stride = 1, .is_unlikely = true};
    return label_choice_offer(&fields->choice, array, err);
}

static tetmc_status offer_all(Fields *fields, const GmshReader *reader, GmshFile *rest, bool has_groups,
                              tetmc_error *err) {
    TRY(ALLOCATE(fields->values, reader->draft->mesh->tet_count, err));
    if (has_groups) TRY(offer_tags(fields, by_group, reader->draft->labels, err));
    TRY(offer_tags(fields, by_volume, reader->tet_volumes, err));
    while (scanner_seek_word(&rest->text)) {
        const Word section = scanner_word(&rest->text);
        if (word_is(section, "$ElementData")) TRY(offer_field(fields, *rest, err));
        TRY(gmsh_skip_section(rest, section, err));
    }
    return TETMC_OK;
}

static void warn_of_gaps_in_groups(const GmshReader *reader, int32_t ungrouped, const tetmc_log *log) {
    const MeshDraft *draft = reader->draft;
    if (ungrouped == draft->mesh->tet_count) {
        if (draft->name_count && !draft->wanted_labels)
            log_warn(log,
                     "%s: no tet is in a physical group, as when version 2.2 is saved with Mesh.SaveAll, so "
                     "the regions are the volumes' tags and have no names",
                     draft->path);
    } else if (ungrouped) {
        if (!wants_other_than_groups(draft))
            log_warn(log, "%s: %d tets are in no physical group, and form region 0", draft->path, ungrouped);
    } else {
        for (int64_t i = 0; i < reader->volumes.count; i++) {
            if (reader->volumes.entries[i].value) continue;
            log_warn(log, "%s: volume %lld is in no physical group, so Gmsh left its tets out", draft->path,
                     (long long)reader->volumes.entries[i].tag);
            break;
        }
    }
}

tetmc_status gmsh_choose_labels(const GmshReader *reader, GmshFile rest, const tetmc_log *log,
                                tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    const int32_t tet_count = draft->mesh->tet_count;
    int32_t ungrouped = 0;
    for (int32_t tet = 0; tet < tet_count; tet++) ungrouped += draft->labels[tet] == 0;
    const bool has_groups = ungrouped < tet_count;
    warn_of_gaps_in_groups(reader, ungrouped, log);
    if (!has_groups) memcpy(draft->labels, reader->tet_volumes, (size_t)tet_count * sizeof *draft->labels);
    if (!has_groups || wants_other_than_groups(draft))
        while (draft->name_count) free(draft->names[--draft->name_count].name);

    Fields fields = {.choice = {.draft = draft}};
    const tetmc_status status = offer_all(&fields, reader, &rest, has_groups, err);
    free(fields.values);
    free(fields.tets.entries);
    TRY(status);
    return label_choice_end(&fields.choice, has_groups ? by_group : by_volume, log, err);
}
