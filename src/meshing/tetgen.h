/* Runs TetGen as a program, with no shell, in a scratch folder. */
#ifndef TETMC_MESHING_TETGEN_H
#define TETMC_MESHING_TETGEN_H

#include "meshing/plc.h"

#include <limits.h>
#include <signal.h>

typedef struct {
    char folder[PATH_MAX - 32];
    sigset_t caller_mask;
    /* After a run: why it made no mesh, such as "crashed (Aborted)"; empty if it claims to have made one. */
    char trouble[128];
    bool exhausted; /* The trouble was a lack of time or memory. */
} Tetgen;

/* All that it takes to make a mesh again. */
typedef struct {
    Plc plc;
    SeedList seeds;
    char switches[32];
} TetgenInput;

/* Until tetgen_close, signals that end the program wait, so that they leave no folder and no child behind. */
tetmc_status tetgen_open(Tetgen *tetgen, tetmc_error *err);
void tetgen_close(Tetgen *tetgen);

/* A run that TetGen bungles is no error, but sets `trouble`. It may loop for ever, hence `cpu_seconds`. */
tetmc_status tetgen_run(Tetgen *tetgen, const Plc *plc, const SeedList *seeds, const char *switches,
                        double cpu_seconds, tetmc_error *err);

/* Files of the last run, for tetgen_path. */
#define TETGEN_NODES "model.1.node"
#define TETGEN_TETS "model.1.ele"
#define TETGEN_LOG "log"

void tetgen_path(const Tetgen *tetgen, const char *name, char path[PATH_MAX]);

/* Asks TetGen for two facets that cross; both are -1 if it knows of none. */
tetmc_status tetgen_find_crossing(Tetgen *tetgen, const Plc *plc, int32_t facets[2], tetmc_error *err);

#endif
