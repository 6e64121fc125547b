/* A mesh in a .mat: two matrices side by side, as variables or as the fields of a struct. */
#include "base/memory.h"
#include "formats/mat_file.h"
#include "mesh/matrix_mesh.h"
#include "mesh/readers.h"

#include <string.h>

/* Those of iso2mesh and MMC; of NIRFAST, NeuroDOT and the PDE Toolbox; of FieldTrip; and a mixture. */
static const struct {
    const char *nodes, *tets;
    bool may_have_air;
} namings[] = {
    {"node", "elem", true}, {"nodes", "elements", false}, {"pos", "tet", false}, {"nodes", "elems", false}};

typedef struct {
    MatFile file;
    const MatArray *nodes, *tets;
    bool may_have_air, is_for_mmc;
    NumberTable table; /* The one that was read last. */
    LabelArrays labels;
} Reader;

static tetmc_status find_mesh(Reader *reader, tetmc_error *err) {
    const MatFile *file = &reader->file;
    for (const MatArray *array = file->arrays; array < file->arrays + file->count; array++)
        for (size_t i = 0; i < COUNT_OF(namings); i++) {
            if (strcasecmp(array->name + array->field_start, namings[i].tets) != 0) continue;
            const MatArray *nodes = mat_beside(file, array, namings[i].nodes);
            if (!nodes || !(mat_is_picked(file, array) || mat_is_picked(file, nodes))) continue;
            if (reader->tets)
                return BAD_INPUT(err, IN_FILE(file->path), "choose one as FILE.mat:NAME",
                                 "the file holds several meshes, with `%s` and `%s`", reader->tets->name,
                                 array->name);
            reader->nodes = nodes, reader->tets = array, reader->may_have_air = namings[i].may_have_air;
        }
    if (reader->tets) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(file->path),
                     "save the mesh as `node` and `elem`; `tetmc mesh` makes a mesh from a volume",
                     "there is no mesh%s%.80s among %s", *file->picked ? " in " : "", file->picked,
                     mat_contents(file).text);
}

static tetmc_status read_table(Reader *reader, const MatArray *array, bool transposed, tetmc_error *err) {
    free(reader->table.values);
    return mat_read_table(&reader->file, array, transposed, &reader->table, err);
}

static tetmc_status read_matrices(Reader *reader, MeshDraft *draft, tetmc_error *err) {
    /* Three rows are too few for nodes, so they are the coordinates. */
    const bool transposed = reader->nodes->size[0] == 3;
    TRY(read_table(reader, reader->nodes, transposed, err));
    TRY(matrix_nodes(draft, reader->nodes->name, reader->table, err));
    TRY(read_table(reader, reader->tets, transposed, err));
    NumberTable *table = &reader->table;
    size_t width = 0;
    TRY(matrix_tet_width(draft, reader->tets->name, *table, &width, err));
    TRY(draft_reserve_tets(draft, (int64_t)table->rows, IN_FILE(draft->path), err));
    TRY(matrix_tets(draft, reader->tets->name, *table, 0, err));
    if (table->columns == width) return TETMC_OK;
    for (size_t row = 0; row < table->rows; row++)
        table->values[row] = table->values[row * table->columns + width];
    return label_arrays_add(&reader->labels, "elem", false, &table->values, err);
}

static tetmc_status add_vectors(Reader *reader, const Mesh *mesh, tetmc_error *err) {
    const MatFile *file = &reader->file;
    for (const MatArray *array = file->arrays; array < file->arrays + file->count; array++) {
        const bool is_vector = array->count == array->size[0] || array->count == array->size[1];
        const bool on_tets = array->count == (size_t)mesh->tet_count;
        if (!mat_are_side_by_side(array, reader->tets) || !is_vector || array->is_text ||
            !(on_tets || array->count == (size_t)mesh->node_count) || array == reader->tets)
            continue;
        TRY(read_table(reader, array, false, err));
        TRY(label_arrays_add(&reader->labels, array->name + array->field_start, !on_tets,
                             &reader->table.values, err));
    }
    return TETMC_OK;
}

/* MMC has a number, and FieldTrip a name. */
static tetmc_status read_unit(Reader *reader, MeshDraft *draft, tetmc_error *err) {
    const MatArray *number = mat_beside(&reader->file, reader->tets, "unitinmm"),
                   *name = mat_beside(&reader->file, reader->tets, "unit");
    char unit[16] = "";
    if (number && number->count == 1) {
        TRY(read_table(reader, number, false, err));
        draft->stated_unit = reader->table.values[0];
        if (!(draft->stated_unit > 0))
            return BAD_INPUT(err, IN_FILE(draft->path), "give the unit's length in mm", "`%s` is %g",
                             number->name, draft->stated_unit);
    } else if (name && name->is_text && name->count < sizeof unit) {
        TRY(read_table(reader, name, false, err));
        for (size_t i = 0; i < name->count; i++)
            unit[i] = (char)fmin(fmax(reader->table.values[i], ' '), '~');
    }
    return draft_state_unit(draft, unit, err);
}

static tetmc_status read_file(Reader *reader, MeshDraft *draft, const char *name, tetmc_error *err) {
    TRY(mat_open(&reader->file, name, err));
    memcpy(draft->path, reader->file.path, sizeof draft->path);
    TRY(find_mesh(reader, err));
    reader->is_for_mmc = mat_beside(&reader->file, reader->tets, "elemprop");
    TRY(read_matrices(reader, draft, err));
    TRY(add_vectors(reader, draft->mesh, err));
    return read_unit(reader, draft, err);
}

tetmc_status read_matlab(MeshDraft *draft, const char *name, const tetmc_log *log, tetmc_error *err) {
    draft->format = "MATLAB";
    Reader reader = {.labels.draft = draft};
    const tetmc_status status = read_file(&reader, draft, name, err);
    mat_close(&reader.file);
    free(reader.table.values);
    TRY(label_arrays_end(&reader.labels, status, log, err));
    return reader.may_have_air ? matrix_drop_air(draft, reader.is_for_mmc, log, err) : TETMC_OK;
}
