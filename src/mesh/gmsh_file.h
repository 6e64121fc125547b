/* The fields of a Gmsh file, whether it is text or binary. */
#ifndef TETMC_MESH_GMSH_FILE_H
#define TETMC_MESH_GMSH_FILE_H

#include "formats/scanner.h"

typedef struct {
    Scanner text;
    bool binary;
    bool in_blocks; /* Version 4.1, not 2.2. */
} GmshFile;

/* Reads $MeshFormat, which comes first. */
tetmc_status gmsh_read_format(GmshFile *file, tetmc_error *err);

/* A row is a line of a text file, and nothing in a binary one. */
tetmc_status gmsh_end_row(GmshFile *file, tetmc_error *err);
tetmc_status gmsh_int(GmshFile *file, const char *what, int64_t lowest, int64_t *value, tetmc_error *err);
tetmc_status gmsh_real(GmshFile *file, const char *what, double *value, tetmc_error *err);

/* A count or tag: never negative, and as wide as the version makes it. */
tetmc_status gmsh_size(GmshFile *file, const char *what, int64_t *value, tetmc_error *err);

/* `section` is its opening word, such as $Nodes. The first requires its end next; the second looks for it. */
tetmc_status gmsh_end_section(GmshFile *file, Word section, tetmc_error *err);
tetmc_status gmsh_skip_section(GmshFile *file, Word section, tetmc_error *err);

#endif
