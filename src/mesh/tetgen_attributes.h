/* The attributes of a TetGen .ele file, where there is a choice of labels among them. */
#ifndef TETMC_MESH_TETGEN_ATTRIBUTES_H
#define TETMC_MESH_TETGEN_ATTRIBUTES_H

#include "formats/scanner.h"
#include "mesh/draft.h"

enum { MOST_ATTRIBUTES = 1000 };

typedef struct {
    double *values; /* Tet after tet. Release with free(). */
    int64_t count;
    char names[1024]; /* Parted by commas; empty if the file has none. */
} TetgenAttributes;

/* Makes room for the values. `header` is at the end of the file's header. */
tetmc_status tetgen_reserve_attributes(TetgenAttributes *attributes, const Scanner *header, int64_t tet_count,
                                       int64_t columns, tetmc_error *err);

/* An attribute is known by its name or by its place, from 1. The last is the usual one, as TetGen appends it.
 */
tetmc_status tetgen_choose_attribute(MeshDraft *draft, TetgenAttributes *attributes, const tetmc_log *log,
                                     tetmc_error *err);

#endif
