/* One source of MMC or MCX, and the shapes and spreads that its Type stands for. */
#ifndef TETMC_IMPORT_MMC_BEAMS_H
#define TETMC_IMPORT_MMC_BEAMS_H

#include "import/angle_table.h"
#include "import/mmc.h"

/* Both programs describe everything by three numbers and an optional fourth. */
typedef struct {
    Vector xyz;
    double w;
} Quad;

typedef struct {
    Vector position;  /* mm. It becomes the centre. */
    Vector direction; /* Of length 1. */
    double focus;     /* mm; 0 for none, NaN for isotropic light and minus infinity for Lambertian. */
    Quad param1, param2;
    const MmcSettings *settings;
    AngleLaw spread; /* About the direction, where the type here has no such law of its own. */

    /* What mmc_put_beam finds. */
    Vector half_edges[2]; /* From its centre, mm: of a rectangle or a line, or square to each other across a
                             circle. */
    bool is_round, is_slanted; /* A slanted rectangle is not square to its direction, or is no rectangle. */
    Vector up;                 /* As written; 0 if it is not. */
    bool is_point, is_line, is_parallel;
    Table waves; /* A pattern that is no single sinusoid, as mmc_read_patterns gives one. Owned. */
} Beam;

/* Writes the keys of the beam's shape, and gives the type for it here, or null if there is none. */
tetmc_status mmc_put_beam(const char *given_type, Beam *beam, ImportedJob *job, const char **type,
                          tetmc_error *err);

/* Whether Param1 runs against the width that the source has here. */
bool beam_is_mirrored(const Beam *beam);

/* Where the beam's centre must stand, in mm, for its light to start as in MCX; it may write a `delay`. Its
 * direction is 0 if it has none. */
Vector mcx_starting_point(const Beam *beam, ImportedJob *job);

/* Writes MCX's I, Q, U and V in the frame that the beam has here. I is positive. */
void mcx_put_stokes(const double iquv[4], Beam *beam, ImportedJob *job);

#endif
