/* Gmsh's .msh, as a series of sections. */
#include "base/memory.h"
#include "mesh/gmsh_sections.h"
#include "mesh/readers.h"

/* Each stage comes at most once, and the elements come last. */
typedef enum { STAGE_NONE, STAGE_ENTITIES, STAGE_PARTITIONS, STAGE_NODES, STAGE_ELEMENTS, STAGE_COUNT } Stage;

typedef struct {
    const char *word;
    GmshVersion first, last; /* The versions that have it. */
    Stage stage;
    tetmc_status (*read)(GmshReader *reader, tetmc_error *err);
} KnownSection;

static const KnownSection known_sections[] = {
    {"$PhysicalNames", GMSH_2, GMSH_4_1, STAGE_NONE, gmsh_read_names},
    {"$Entities", GMSH_4_0, GMSH_4_1, STAGE_ENTITIES, gmsh_read_entities},
    {"$PartitionedEntities", GMSH_4_0, GMSH_4_1, STAGE_PARTITIONS, gmsh_read_partitions},
    {"$NOD", GMSH_1, GMSH_1, STAGE_NODES, gmsh_read_nodes},
    {"$Nodes", GMSH_2, GMSH_4_1, STAGE_NODES, gmsh_read_nodes},
    {"$ParametricNodes", GMSH_2, GMSH_2, STAGE_NODES, gmsh_read_parametric_nodes},
    {"$ELM", GMSH_1, GMSH_1, STAGE_ELEMENTS, gmsh_read_elements},
    {"$Elements", GMSH_2, GMSH_4_1, STAGE_ELEMENTS, gmsh_read_elements}};

static tetmc_status read_section(GmshReader *reader, bool done[STAGE_COUNT], tetmc_error *err) {
    GmshFile *file = &reader->file;
    const Word section = scanner_word(&file->text);
    if (section.text[0] != '$')
        return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN, "'%s' stands outside any section",
                         word_shown(section).text);
    for (const KnownSection *known = known_sections; known < known_sections + COUNT_OF(known_sections);
         known++) {
        if (!word_is(section, known->word) || file->version < known->first || file->version > known->last)
            continue;
        if (known->stage != STAGE_NONE && (done[known->stage] || done[STAGE_ELEMENTS]))
            return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN ", as one file",
                             "%s is repeated or out of order", known->word);
        done[known->stage] = true;
        TRY(scanner_end_line(&file->text, err));
        TRY(known->read(reader, err));
        return gmsh_end_section(file, section, err);
    }
    return gmsh_skip_section(file, section, err);
}

static tetmc_status read_sections(GmshReader *reader, const tetmc_log *log, tetmc_error *err) {
    GmshFile *file = &reader->file;
    TRY(scanner_open(&file->text, reader->draft->path, err));
    TRY(gmsh_read_format(file, err));
    bool done[STAGE_COUNT] = {false};
    while (!done[STAGE_ELEMENTS] && scanner_seek_word(&file->text)) TRY(read_section(reader, done, err));
    const GmshFile after_elements = *file;
    while (scanner_seek_word(&file->text)) TRY(read_section(reader, done, err));
    if (!reader->draft->mesh->tet_count)
        return BAD_INPUT(
            err, IN_FILE(reader->draft->path),
            "mesh with `gmsh -3`; where there are physical groups, Gmsh saves only the volumes that "
            "are in a Physical Volume",
            "the mesh has no tets");
    return gmsh_choose_labels(reader, after_elements, log, err);
}

tetmc_status read_gmsh(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    draft->format = "Gmsh";
    GmshReader reader = {.draft = draft};
    const tetmc_status status = read_sections(&reader, log, err);
    if (status != TETMC_OK && reader.file.binary && err) err->line = 0;
    scanner_close(&reader.file.text);
    free(reader.nodes.entries);
    free(reader.volumes.entries);
    free(reader.partitions.entries);
    free(reader.tet_volumes);
    return status;
}
