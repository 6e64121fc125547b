/* The readers of a Gmsh file's sections, and what they tell each other. */
#ifndef TETMC_MESH_GMSH_SECTIONS_H
#define TETMC_MESH_GMSH_SECTIONS_H

#include "mesh/draft.h"
#include "mesh/gmsh_file.h"
#include "mesh/tag_map.h"

enum { GMSH_VOLUME = 3 }; /* A dimension. */

typedef struct {
    GmshFile file;
    MeshDraft *draft;
    TagMap nodes;      /* To each node's index. */
    TagMap volumes;    /* To each volume's physical group, or 0. */
    TagMap partitions; /* From each part of a partitioned volume to that volume's tag. */
    int32_t
        *tet_volumes; /* Null until the elements are read; the draft's labels are then the physical groups. */
} GmshReader;

/* Each starts after the line of its opening word, and stops before the closing one. */
tetmc_status gmsh_read_names(GmshReader *reader, tetmc_error *err);
tetmc_status gmsh_read_entities(GmshReader *reader, tetmc_error *err);
tetmc_status gmsh_read_partitions(GmshReader *reader, tetmc_error *err);
tetmc_status gmsh_read_nodes(GmshReader *reader, tetmc_error *err);
tetmc_status gmsh_read_parametric_nodes(GmshReader *reader, tetmc_error *err);
tetmc_status gmsh_read_elements(GmshReader *reader, tetmc_error *err);

/* For a volume in several physical groups, which is an error if they are to be the regions. */
tetmc_status gmsh_check_shared_volume(const GmshReader *reader, int64_t volume, tetmc_error *err);

/* Settles the draft's labels. `rest` is the file from the end of its elements on, where $ElementData is. */
tetmc_status gmsh_choose_labels(const GmshReader *reader, GmshFile rest, const tetmc_log *log,
                                tetmc_error *err);

#endif
