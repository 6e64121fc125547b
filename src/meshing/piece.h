/* A connected part of one region, and its tets. */
#ifndef TETMC_MESHING_PIECE_H
#define TETMC_MESHING_PIECE_H

#include "meshing/model.h"
#include "meshing/tet_soup.h"

typedef struct {
    Plc plc;         /* The triangles around it. */
    IndexList nodes; /* For each node of those, its number in the skin. */
    SeedList holes;  /* Points beyond the triangles. */
    double volume;   /* mm³ */
    double max_volume, quality;
    TetSoup soup; /* Its first nodes are those of `plc`. */
} Piece;

/* Runs TetGen, in several ways if need be. If none gives sound tets that have exactly the piece's triangles
 * around them, `tetgen` is left with the trouble. */
tetmc_status piece_fill(Piece *piece, Tetgen *tetgen, tetmc_error *err);

/* Reports that trouble, and names the shapes at its likeliest place. `label` is 0 for the whole mesh. */
tetmc_status piece_blame(const Piece *piece, const Model *model, int32_t label, const Tetgen *tetgen,
                         tetmc_error *err);

void piece_free(Piece *piece);

#endif
