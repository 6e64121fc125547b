#include "mesh/draft.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/quantity.h"

#include <jansson.h>
#include <string.h>

/* The most that reading and checking hold at once, apart from the file's text. */
enum { BYTES_PER_TET = 64, BYTES_PER_NODE = 44 };

tetmc_status draft_begin(MeshDraft *draft, tetmc_error *err) {
    *draft = (MeshDraft){.started = clock_seconds()};
    return ALLOCATE(draft->mesh, 1, err);
}

static tetmc_status require_count(int64_t count, int64_t least, int64_t most, int bytes_each,
                                  const char *things, Location at, tetmc_error *err) {
    if (count < least)
        return BAD_INPUT(err, at, "mesh the volume, not only its surface", "the mesh has %lld %s",
                         (long long)count, things);
    if (count > most)
        return BAD_INPUT(err, at, "use a coarser mesh", "the mesh has %lld %s, and the limit is %lld",
                         (long long)count, things, (long long)most);
    const double bytes = (double)count * bytes_each;
    if (bytes < MEGABYTE) return TETMC_OK;
    return memory_require(bytes, at, "loading the mesh", "use a coarser mesh or a machine with more memory",
                          err);
}

tetmc_status draft_reserve_nodes(MeshDraft *draft, int64_t count, Location at, tetmc_error *err) {
    TRY(require_count(count, 4, MESH_MAX_NODES, BYTES_PER_NODE, "nodes", at, err));
    draft->mesh->node_count = (int32_t)count;
    return ALLOCATE(draft->mesh->nodes, count, err);
}

tetmc_status draft_reserve_tets(MeshDraft *draft, int64_t count, Location at, tetmc_error *err) {
    TRY(require_count(count, 1, MESH_MAX_TETS, BYTES_PER_TET, "tets", at, err));
    TRY(ALLOCATE(draft->mesh->tets, count, err));
    TRY(ALLOCATE(draft->labels, count, err));
    TRY(ALLOCATE(draft->tet_numbers, count, err));
    TRY(ALLOCATE(draft->tet_lines, count, err));
    TRY(ALLOCATE(draft->faults, count, err));
    draft->mesh->tet_count = (int32_t)count;
    return TETMC_OK;
}

/* Names go into JSON, which must be UTF-8, and onto terminals. */
static bool is_plain_text(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ') return false;
    json_t *valid = json_stringn(text, length);
    json_decref(valid);
    return valid != NULL;
}

tetmc_status draft_name_label(MeshDraft *draft, int32_t label, const char *name, size_t length, Location at,
                              tetmc_error *err) {
    if (draft->name_count == MESH_MAX_REGIONS)
        return BAD_INPUT(err, at, "merge regions of the same tissue", "more than %d regions have names",
                         MESH_MAX_REGIONS);
    if (!length) return TETMC_OK;
    if (!is_plain_text(name, length))
        return BAD_INPUT(err, at, "rename the region, or save the file as UTF-8",
                         "the name of region %d is not UTF-8 text", label);
    if (!draft->names) TRY(ALLOCATE(draft->names, MESH_MAX_REGIONS, err));
    char *copy = strndup(name, length);
    if (!copy) return OUT_OF_MEMORY(err);
    draft->names[draft->name_count++] = (NamedLabel){label, copy};
    return TETMC_OK;
}

tetmc_status draft_number_from_zero(MeshDraft *draft, tetmc_error *err) {
    const Mesh *mesh = draft->mesh;
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        draft->tet_numbers[tet] = tet;
        for (int k = 0; k < 4; k++)
            if (mesh->tets[tet][k] < 0 || mesh->tets[tet][k] >= mesh->node_count)
                return BAD_INPUT(err, IN_FILE(draft->path), "count the nodes from 0",
                                 "tet %d uses node %d, out of the range 0 to %d", tet, mesh->tets[tet][k],
                                 mesh->node_count - 1);
    }
    return TETMC_OK;
}

tetmc_status draft_refuse_solid(Location at, const char *kind, tetmc_error *err) {
    return BAD_INPUT(err, at, "mesh with tets only, or split the cells with ParaView's filter Tetrahedralize",
                     "the mesh has cells that are not tets: %s", kind);
}

tetmc_status draft_state_unit(MeshDraft *draft, const char *unit, tetmc_error *err) {
    const GivenValue given = {"the file's unit", unit, IN_FILE(draft->path)};
    return *unit ? quantity_parse_unit(given, QUANTITY_LENGTH, &draft->stated_unit, err) : TETMC_OK;
}

static void move_tet(MeshDraft *draft, int32_t from, int32_t to) {
    memmove(draft->mesh->tets[to], draft->mesh->tets[from], sizeof *draft->mesh->tets);
    draft->labels[to] = draft->labels[from];
    draft->tet_numbers[to] = draft->tet_numbers[from];
    draft->tet_lines[to] = draft->tet_lines[from];
}

tetmc_status draft_drop_air(MeshDraft *draft, tetmc_error *err) {
    Mesh *mesh = draft->mesh;
    int32_t kept = 0;
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        if (draft->labels[tet] > 0) move_tet(draft, tet, kept++);
    if (!kept)
        return BAD_INPUT(err, IN_FILE(draft->path), "label tissue from 1 up",
                         "every element has a label of 0 or below, which this format means as air");
    draft->air_count = mesh->tet_count - kept;
    mesh->had_air = draft->air_count > 0;
    mesh->tet_count = kept;
    return TETMC_OK;
}

int32_t draft_count_fault(const MeshDraft *draft, Fault fault, int32_t *first) {
    int32_t count = 0;
    for (int32_t tet = 0; tet < draft->mesh->tet_count; tet++)
        if (draft->faults[tet] == fault && count++ == 0 && first) *first = tet;
    return count;
}

tetmc_status draft_end(MeshDraft *draft, tetmc_status status, Mesh **mesh) {
    *mesh = status == TETMC_OK ? draft->mesh : NULL;
    if (*mesh)
        (*mesh)->load_seconds = clock_seconds() - draft->started;
    else
        mesh_free(draft->mesh);
    for (int32_t i = 0; i < draft->name_count; i++) free(draft->names[i].name);
    free(draft->names);
    free(draft->labels);
    free(draft->node_numbers);
    free(draft->tet_numbers);
    free(draft->tet_lines);
    free(draft->faults);
    *draft = (MeshDraft){0};
    return status;
}
