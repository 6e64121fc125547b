/* Readers of geometry. `scale` is the file's unit in mm. Paths are borrowed for as long as the model lives.
 */
#ifndef TETMC_MESHING_MODEL_READERS_H
#define TETMC_MESHING_MODEL_READERS_H

#include "meshing/model.h"

/* TetGen's .poly or .smesh. It refuses to take its nodes from `output`, the .node that is about to be
 * written. */
tetmc_status poly_read(const char *path, double scale, const char *output, Model *model, tetmc_error *err);

/* Whether the file is STL, OFF, OBJ, PLY, GIfTI or FreeSurfer's. */
bool surface_is_known(const char *path);

/* The file's name without its folder and its format's extension. */
void surface_name(const char *path, char *name, size_t size);

/* Warns if reading moves the surface from FreeSurfer's coordinates to the scanner's. */
void surface_warn_if_moved(const char *path, const tetmc_log *log);

/* As triangles with shared nodes. Refuses a surface that is not closed. */
tetmc_status surface_read(const char *path, double scale, Plc *surface, tetmc_error *err);

/* Makes a region of the space just inside each closed surface of the files. */
tetmc_status shells_read(const char *const *paths, int count, double scale, Model *model, tetmc_error *err);

#endif
