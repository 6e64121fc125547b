/* Meshes whichever kind of input the options name. */
#ifndef TETMC_MESHING_MESHING_JOB_H
#define TETMC_MESHING_MESHING_JOB_H

#include "mesh/mesh.h"
#include "meshing/shapes.h"
#include "meshing/tetgen.h"

/* Starts zeroed. TetGen's input stays empty for a volume. */
typedef struct {
    tetmc_geometry geometry; /* The caller sets it for an input in memory. */
    Mesh *mesh;
    Model model;
    TetgenInput input;
    Shapes shapes;
} MeshingJob;

/* `node_path` is where the mesh's nodes will be written. Release the job whatever the status. */
tetmc_status meshing_job_run(const tetmc_meshing_options *options, const char *node_path,
                             const tetmc_log *log, MeshingJob *job, tetmc_error *err);

void meshing_job_free(MeshingJob *job);

#endif
