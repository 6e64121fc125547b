/* What an Abaqus input says of its mesh. Nodes and elements are numbered within their part, and instances
 * place the parts. What stands outside any part is part 0, which is placed once, as it is. */
#ifndef TETMC_MESH_ABAQUS_DECK_H
#define TETMC_MESH_ABAQUS_DECK_H

#include "base/growing_list.h"
#include "mesh/draft.h"
#include "mesh/tag_map.h"

enum { ABAQUS_MAX_NAMES = 10000, ABAQUS_MAX_PARTS = 1000, ABAQUS_NAME_BYTES = 128 };

/* The ways to tell a tet's region, the most usual first. */
typedef enum { BY_MATERIAL, BY_SET, BY_BLOCK, GROUPING_COUNT } Grouping;

typedef struct {
    int32_t number, nodes[4];
    uint32_t line;                  /* 0 in an included file. */
    int32_t groups[GROUPING_COUNT]; /* Indices of names, where 0 is none. */
} AbaqusTet;

typedef struct {
    int32_t number;
    Vector position;
} AbaqusNode;

typedef struct {
    int32_t name;
    LIST(AbaqusNode) nodes;
    LIST(AbaqusTet) tets;
} AbaqusPart;

/* Elements by their numbers or, with a step of 0, those of the set whose index is `first`. */
typedef struct {
    int32_t first, last, step;
} AbaqusMember;

typedef struct {
    int32_t name, part;
    int32_t material; /* The name that a solid section gives it, or 0. */
    bool is_listed;   /* It has an *ELSET of its own. */
    LIST(AbaqusMember) members;
} AbaqusSet;

typedef struct {
    int32_t part, lines_read;
    double shift[3];
    double turn[7]; /* Two points of an axis, and degrees. It comes after the shift. */
} AbaqusInstance;

typedef struct {
    char text[ABAQUS_NAME_BYTES];
} AbaqusName;

typedef struct {
    LIST(AbaqusName) names; /* The first is empty. */
    LIST(AbaqusPart) parts;
    LIST(AbaqusSet) sets;
    LIST(AbaqusInstance) instances;
} AbaqusDeck;

/* `deck` starts as zeros. Free it after a failure too. */
tetmc_status abaqus_read_deck(const char *path, AbaqusDeck *deck, tetmc_error *err);
void abaqus_free_deck(AbaqusDeck *deck);

/* Gives each tet its material, and the smallest listed set that holds it. */
tetmc_status abaqus_group_tets(AbaqusDeck *deck, const char *path, tetmc_error *err);

#endif
