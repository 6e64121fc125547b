/* The fields of a Gmsh file, whether it is text or binary. As in Gmsh, line ends in text are only blanks. */
#ifndef TETMC_MESH_GMSH_FILE_H
#define TETMC_MESH_GMSH_FILE_H

#include "formats/scanner.h"

#define GMSH_SAVE_AGAIN "save the mesh again from Gmsh"

/* From version 4 on, nodes and elements come in a block for each entity. */
typedef enum { GMSH_1, GMSH_2, GMSH_4_0, GMSH_4_1 } GmshVersion;

typedef struct {
    Scanner text;
    GmshVersion version;
    bool binary;
    bool swapped;       /* The file has the other byte order. */
    size_t count_bytes; /* The width of a binary count. */
} GmshFile;

/* Reads up to the end of $MeshFormat, which all versions but the first have. */
tetmc_status gmsh_read_format(GmshFile *file, tetmc_error *err);

tetmc_status gmsh_int(GmshFile *file, const char *what, int64_t lowest, int64_t *value, tetmc_error *err);
tetmc_status gmsh_real(GmshFile *file, const char *what, double *value, tetmc_error *err);

/* A count, and the tag of a node or an element: never negative, and as wide as the version makes them. */
tetmc_status gmsh_count(GmshFile *file, const char *what, int64_t *value, tetmc_error *err);
tetmc_status gmsh_tag(GmshFile *file, const char *what, int64_t *value, tetmc_error *err);

/* The rest of the line, without its double quotes if it has them. */
Word gmsh_name(GmshFile *file);

/* `section` is its opening word, such as $Nodes. The first requires its end next; the second looks for it. */
tetmc_status gmsh_end_section(GmshFile *file, Word section, tetmc_error *err);
tetmc_status gmsh_skip_section(GmshFile *file, Word section, tetmc_error *err);

#endif
