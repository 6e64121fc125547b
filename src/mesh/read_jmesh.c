/* JMesh: JSON whose keys name their arrays, as in "MeshTet4" or, for one of several parts, "MeshTet4(liver)".
 * A value is the array itself, or has it as "Data" beside its "Properties". */
#include "base/memory.h"
#include "formats/jdata.h"
#include "mesh/matrix_mesh.h"
#include "mesh/readers.h"

#include <string.h>

enum { MAX_PARTS = 1024, MAX_NESTING = 8, PROPERTY_COUNT = 2 };
static const char *const properties[PROPERTY_COUNT] = {"Tag", "Value"};

typedef struct {
    const char *key;
    json_t *value;
    NumberTable table;
    size_t width;
} Part;

typedef struct {
    MeshDraft *draft;
    json_t *root, *object; /* The latter holds the mesh. */
    Part nodes, parts[MAX_PARTS];
    int part_count;
    double *values; /* One a tet. */
    LabelArrays labels;
} Reader;

static bool key_is(const char *key, const char *keyword) {
    return word_is_any_case((Word){key, strcspn(key, "(")}, keyword);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it.
static tetmc_status find_nodes(Reader *reader, json_t *within, int depth, tetmc_error *err) {
    if (depth > MAX_NESTING) return TETMC_OK;
    for (size_t i = 0; json_is_object(json_array_get(within, i)); i++)
        TRY(find_nodes(reader, json_array_get(within, i), depth + 1, err));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(within, key, value) {
        if (!key_is(key, "MeshVertex3") && !key_is(key, "MeshNode")) {
            TRY(find_nodes(reader, value, depth + 1, err));
            continue;
        }
        if (reader->object)
            return BAD_INPUT(err, IN_FILE(reader->draft->path), "save one mesh in a file of its own",
                             "the file holds several lists of nodes");
        reader->object = within;
        reader->nodes = (Part){.key = key, .value = value};
    }
    return TETMC_OK;
}

static tetmc_status read_table(const Reader *reader, const char *name, json_t *value, NumberTable *table,
                               tetmc_error *err) {
    json_t *data = jdata_member(value, "Data");
    JdataArray array;
    const tetmc_status status = jdata_read(reader->draft->path, name, data ? data : value, &array, err);
    const size_t rows = array.rank > 1 ? array.axes[0] : 1;
    *table = (NumberTable){rows, rows ? jdata_count(&array) / rows : 0, array.values};
    return status;
}

static tetmc_status read_parts(Reader *reader, int64_t *tet_count, tetmc_error *err) {
    const Location at = IN_FILE(reader->draft->path);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(reader->object, key, value) {
        const ShownWord shown = word_shown((Word){key, strlen(key)});
        if (!strncasecmp(key, "MeshHex", strlen("MeshHex")) ||
            !strncasecmp(key, "MeshPyramid", strlen("MeshPyramid")))
            return draft_refuse_solid(at, shown.text, err);
        if (!key_is(key, "MeshTet4") && !key_is(key, "MeshTet10") && !key_is(key, "MeshElem")) continue;
        if (reader->part_count == MAX_PARTS)
            return BAD_INPUT(err, at, "label the tets of one part instead", "the mesh has more than %d parts",
                             MAX_PARTS);
        Part *part = &reader->parts[reader->part_count++];
        *part = (Part){.key = key, .value = value};
        TRY(read_table(reader, shown.text, value, &part->table, err));
        TRY(matrix_tet_width(reader->draft, shown.text, part->table, &part->width, err));
        *tet_count += (int64_t)part->table.rows;
    }
    return TETMC_OK;
}

/* A part's own labels: the column after its nodes, or a property with one value or one for each tet. */
static tetmc_status read_labels(const Reader *reader, const Part *part, const char *name, double *values,
                                bool *found, tetmc_error *err) {
    const NumberTable *tets = &part->table;
    if (strcmp(name, "elem") == 0) {
        *found = tets->columns > part->width;
        for (size_t row = 0; row < tets->rows && *found; row++)
            values[row] = tets->values[row * tets->columns + part->width];
        return TETMC_OK;
    }
    json_t *given = jdata_member(jdata_member(part->value, "Properties"), name);
    *found = json_is_number(given) || json_is_array(given) || jdata_member(given, "_ArraySize_");
    if (!*found) return TETMC_OK;
    NumberTable table;
    tetmc_status status = read_table(reader, name, given, &table, err);
    const size_t count = table.rows * table.columns;
    /* iso2mesh puts all further columns there, with the labels first. */
    const size_t stride = count == 1 ? 0 : table.rows == tets->rows ? table.columns : 1;
    if (status == TETMC_OK && count != 1 && count != tets->rows * stride)
        status = BAD_INPUT(err, IN_FILE(reader->draft->path), "give one value, or one for each tet",
                           "`%s` has %zu values for %zu tets", name, count, tets->rows);
    if (status == TETMC_OK && !count) *found = false;
    for (size_t row = 0; row < tets->rows && status == TETMC_OK && count; row++)
        values[row] = table.values[row * stride];
    free(table.values);
    return status;
}

/* Adds the labels of this name, if every part has them. */
static tetmc_status add_labels(Reader *reader, const char *name, tetmc_error *err) {
    if (!reader->values) TRY(ALLOCATE(reader->values, reader->draft->mesh->tet_count, err));
    double *values = reader->values;
    bool found = true;
    for (int i = 0; i < reader->part_count && found; values += reader->parts[i++].table.rows)
        TRY(read_labels(reader, &reader->parts[i], name, values, &found, err));
    return found ? label_arrays_add(&reader->labels, name, false, &reader->values, err) : TETMC_OK;
}

/* A part whose tets all have one label names that region. */
static tetmc_status name_regions(const Reader *reader, tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    const int32_t *labels = draft->labels;
    for (int i = 0; i < reader->part_count; labels += reader->parts[i++].table.rows) {
        const Part *part = &reader->parts[i];
        const char *open = strchr(part->key, '(');
        size_t alike = 1;
        while (alike < part->table.rows && labels[alike] == labels[0]) alike++;
        if (open && alike == part->table.rows)
            TRY(draft_name_label(draft, labels[0], open + 1, strcspn(open + 1, ")"), IN_FILE(draft->path),
                                 err));
    }
    return TETMC_OK;
}

static tetmc_status read_file(Reader *reader, tetmc_error *err) {
    MeshDraft *draft = reader->draft;
    const Location at = IN_FILE(draft->path);
    TRY(jdata_parse(draft->path, NULL, &reader->root, err));
    if (jdata_member(reader->root, "Session") || jdata_member(reader->root, "Optode"))
        return BAD_INPUT(err, at, "convert the job with `tetmc import`",
                         "this is a job of MMC or MCX, not JMesh");
    TRY(find_nodes(reader, reader->root, 0, err));
    if (!reader->object)
        return BAD_INPUT(err, at, "save the mesh with iso2mesh's savejmesh",
                         "this is not JMesh: it has no MeshVertex3 or MeshNode");
    int64_t tet_count = 0;
    TRY(read_parts(reader, &tet_count, err));
    TRY(draft_reserve_tets(draft, tet_count, at, err));
    TRY(read_table(reader, "the nodes", reader->nodes.value, &reader->nodes.table, err));
    TRY(matrix_nodes(draft, "MeshVertex3", reader->nodes.table, err));
    for (int i = 0, first = 0; i < reader->part_count; i++) {
        const Part *part = &reader->parts[i];
        TRY(matrix_tets(draft, word_shown((Word){part->key, strlen(part->key)}).text, part->table, first,
                        err));
        for (size_t row = 0; row < part->table.rows; row++) draft->labels[first++] = i + 1;
    }
    if (reader->part_count > 1) TRY(label_arrays_add_present(&reader->labels, "part", err));
    TRY(add_labels(reader, "elem", err));
    for (int i = 0; i < PROPERTY_COUNT; i++) TRY(add_labels(reader, properties[i], err));
    const char *unit =
        json_string_value(jdata_member(jdata_member(reader->root, "_DataInfo_"), "LengthUnit"));
    return draft_state_unit(draft, unit ? unit : "", err);
}

tetmc_status read_jmesh(MeshDraft *draft, const tetmc_log *log, tetmc_error *err) {
    draft->format = "JMesh";
    Reader *reader = NULL;
    TRY(ALLOCATE(reader, 1, err));
    reader->draft = reader->labels.draft = draft;
    tetmc_status status = label_arrays_end(&reader->labels, read_file(reader, err), log, err);
    if (status == TETMC_OK) status = name_regions(reader, err);
    for (int i = 0; i < reader->part_count; i++) free(reader->parts[i].table.values);
    free(reader->nodes.table.values);
    free(reader->values);
    json_decref(reader->root);
    free(reader);
    return status == TETMC_OK ? matrix_drop_air(draft, false, log, err) : status;
}
