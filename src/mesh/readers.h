/* One reader for each format. */
#ifndef TETMC_MESH_READERS_H
#define TETMC_MESH_READERS_H

#include "mesh/draft.h"

/* These read the tets from `draft->path`. They keep the elements that MMC and TIM-OS label as air. */
tetmc_status read_tetgen(MeshDraft *draft, const char *node_path, const tetmc_log *log, tetmc_error *err);
tetmc_status read_mmc(MeshDraft *draft, const char *node_path, tetmc_error *err);
tetmc_status read_nirfast(MeshDraft *draft, const char *node_path, const char *region_path,
                          const tetmc_log *log, tetmc_error *err);
tetmc_status read_gmsh(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);
tetmc_status read_result(MeshDraft *draft, tetmc_error *err);
tetmc_status read_timos(MeshDraft *draft, tetmc_error *err);

tetmc_status read_vtu(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);
tetmc_status read_legacy_vtk(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);
tetmc_status read_abaqus(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);
tetmc_status read_medit(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);
tetmc_status read_toast(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);
tetmc_status read_jmesh(MeshDraft *draft, const tetmc_log *log, tetmc_error *err);

/* `name` is FILE.mat or FILE.mat:NAME. */
tetmc_status read_matlab(MeshDraft *draft, const char *name, const tetmc_log *log, tetmc_error *err);

#endif
