/* One reader for each format of surfaces. Each fills a soup of triangles, which surface_read then welds. */
#ifndef TETMC_MESHING_SURFACE_FORMATS_H
#define TETMC_MESHING_SURFACE_FORMATS_H

#include "formats/number_stream.h"
#include "meshing/model.h"

typedef struct {
    const char *path;
    Scanner scanner; /* A reader that needs it opens it. */
    double scale;    /* The file's unit in mm. */
    Plc soup;
    IndexList corners; /* Of the face that is being read. */
    bool was_moved;    /* From FreeSurfer's own frame to the scanner's. */
} SurfaceFile;

tetmc_status read_stl(SurfaceFile *file, tetmc_error *err);
tetmc_status read_off(SurfaceFile *file, tetmc_error *err);
tetmc_status read_obj(SurfaceFile *file, tetmc_error *err);
tetmc_status read_ply(SurfaceFile *file, tetmc_error *err);
tetmc_status read_freesurfer(SurfaceFile *file, tetmc_error *err);
tetmc_status read_freesurfer_text(SurfaceFile *file, tetmc_error *err);
tetmc_status read_gifti(SurfaceFile *file, tetmc_error *err);

/* `point` is in the file's unit. */
tetmc_status surface_add_node(SurfaceFile *file, Vector point, Location at, tetmc_error *err);

/* Makes triangles of the corners, and clears those. */
tetmc_status surface_end_face(SurfaceFile *file, Location at, tetmc_error *err);

/* ---- For the formats of brain surfaces ---- */

/* A point p goes to origin + p.x axes[0] + p.y axes[1] + p.z axes[2]. */
typedef struct {
    Vector axes[3], origin;
} SurfaceFrame;

/* From FreeSurfer's surface coordinates to the scanner's, by the directions and the centre of the scan. */
SurfaceFrame freesurfer_frame(const Vector directions[3], Vector centre);

/* Tables of three columns; corners count from 0. `frame` may be null. */
tetmc_status surface_add_tables(SurfaceFile *file, NumberTable points, NumberTable triangles,
                                const SurfaceFrame *frame, tetmc_error *err);

#endif
