/* A mesh for ParaView, with each tet's region, faults, quality and number in its file. */
#ifndef TETMC_MESH_MARKED_FILE_H
#define TETMC_MESH_MARKED_FILE_H

#include "mesh/draft.h"

/* Whether marked_file_write would take this path; leaves nothing behind. */
tetmc_status marked_file_probe(const char *path, tetmc_error *err);

tetmc_status marked_file_write(const MeshDraft *draft, const char *path, tetmc_error *err);

#endif
