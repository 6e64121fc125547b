/* A mesh between its file and its checks. A reader fills a draft; draft_finish checks and completes it. */
#ifndef TETMC_MESH_DRAFT_H
#define TETMC_MESH_DRAFT_H

#include "mesh/mesh.h"

#include <limits.h>

enum { MESH_MAX_NODES = 500000000 };

/* The numbers are those of the `fault` array that `tetmc check` writes. */
typedef enum {
    FAULT_NONE,
    FAULT_FLAT,         /* A repeated corner, or no volume. */
    FAULT_CROWDED_FACE, /* More than two tets on a face, or a tet given twice. */
    FAULT_FOLDED,
    FAULT_CRACK,
    FAULT_OVERLAP, /* Beyond an outer face lies another part of the mesh. */
    FAULT_KINDS
} Fault;

typedef struct {
    int32_t label;
    char *name;
} NamedLabel;

typedef struct {
    Mesh *mesh;        /* Readers fill its nodes and tets, with every corner in range. */
    int32_t *labels;   /* One a tet. */
    NamedLabel *names; /* Owned, texts included. */
    int32_t name_count;
    const char *format; /* Such as "TetGen". */
    bool is_in_mm;      /* The format fixes the unit. */
    double stated_unit; /* In mm, if the file names its unit; else 0. */

    const char *wanted_labels; /* `mesh.labels`, or null; borrowed. */
    bool has_wanted_labels;    /* The reader found them. */

    /* What the user's files call things, for messages. */
    char path[PATH_MAX];   /* Of the file with the tets; empty for a mesh from memory. */
    int32_t first_node;    /* The number of node 0, unless `node_numbers` has them all. */
    int64_t *node_numbers; /* May be null. */
    int64_t *tet_numbers;
    uint32_t *tet_lines; /* 0 where the format has no lines. */

    uint8_t *faults; /* A Fault for each tet. */
    double rounding; /* mm: how far writing the coordinates to a file may have moved a node. */
    int32_t air_count, welded_count, turned_count;
    double started; /* By clock_seconds. */
} MeshDraft;

tetmc_status draft_begin(MeshDraft *draft, tetmc_error *err);

/* Each is called once. They refuse what is past a limit or would not fit in memory once checked. */
tetmc_status draft_reserve_nodes(MeshDraft *draft, int64_t count, Location at, tetmc_error *err);
tetmc_status draft_reserve_tets(MeshDraft *draft, int64_t count, Location at, tetmc_error *err);

/* Adds a copy of the first `length` bytes of `name`. */
tetmc_status draft_name_label(MeshDraft *draft, int32_t label, const char *name, size_t length, Location at,
                              tetmc_error *err);

/* For tets that came as a plain array: numbers them from 0, and refuses a corner that is no node. */
tetmc_status draft_number_from_zero(MeshDraft *draft, tetmc_error *err);

/* Refuses a cell that fills space and is no tet. `kind` is what the file calls it. */
tetmc_status draft_refuse_solid(Location at, const char *kind, tetmc_error *err);

/* For a file that names the unit of its coordinates. */
tetmc_status draft_state_unit(MeshDraft *draft, const char *unit, tetmc_error *err);

/* Drops the tets with labels of 0 and below. */
tetmc_status draft_drop_air(MeshDraft *draft, tetmc_error *err);

/* Reads any supported format. */
tetmc_status draft_read(MeshDraft *draft, const char *path, MeshOptions options, const tetmc_log *log,
                        tetmc_error *err);

/* Scales, checks and completes `draft->mesh`. If tets are at fault, `faults` marks all of the first kind
 * found, and the mesh has its bounds and regions, but perhaps no neighbours or surface. */
tetmc_status draft_finish(MeshDraft *draft, MeshOptions options, const tetmc_log *log, tetmc_error *err);

/* Frees the draft, hands its mesh over if `status` is TETMC_OK, and returns that status. */
tetmc_status draft_end(MeshDraft *draft, tetmc_status status, Mesh **mesh);

/* How many tets have this fault; `first` (may be null) gets the earliest of them. */
int32_t draft_count_fault(const MeshDraft *draft, Fault fault, int32_t *first);

static inline bool is_label(double value) { return fabs(value) <= INT32_MAX && value == floor(value); }

static inline Location draft_place(const MeshDraft *draft, int32_t tet) {
    return (Location){draft->path, (long)draft->tet_lines[tet]};
}

static inline long long draft_tet_number(const MeshDraft *draft, int32_t tet) {
    return draft->tet_numbers[tet];
}

static inline long long draft_node_number(const MeshDraft *draft, int32_t node) {
    return draft->node_numbers ? draft->node_numbers[node] : draft->first_node + node;
}

#endif
