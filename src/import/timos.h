/* A job of TIM-OS, whose formats FullMonte reads too: a mesh, its optics and its sources, each in a file. */
#ifndef TETMC_IMPORT_TIMOS_H
#define TETMC_IMPORT_TIMOS_H

#include "formats/scanner.h"
#include "import/imported_job.h"

/* Of the optics or the sources, which may have a line for each element. */
enum { TIMOS_MAX_BYTES = 1000000000 };

typedef enum { TIMOS_MESH, TIMOS_OPTICS, TIMOS_SOURCES, TIMOS_KINDS } TimosKind;

typedef struct {
    char paths[TIMOS_KINDS][PATH_MAX];
} TimosFiles;

/* By its name; TIMOS_KINDS for any other file. */
TimosKind timos_kind(const char *path);

/* Sorts the paths, and looks beside them for the files that are not among them. */
tetmc_status timos_find_files(const char *const *paths, int count, TimosFiles *files, tetmc_error *err);

tetmc_status timos_import(const Import *import, const TimosFiles *files, tetmc_error *err);

/* What the sources need to know of the rest. */
typedef struct {
    double mm_per_unit;
    int32_t element_count;
    int32_t *tet_of_element;  /* Both from 0; -1 for air. */
    ImportedMedium *by_label; /* From label 1. */
    bool is_matched;          /* The outer surface reflects nothing. */
    double n_outside;
} TimosBody;

tetmc_status timos_read_sources(Scanner *file, const TimosBody *body, ImportedJob *job, tetmc_error *err);

/* A triangle of the outer surface that shines inwards, with its share of all the power. */
typedef struct {
    int32_t triangle;
    double power;
} LitTriangle;

/* Those in one plane become one `pattern`. Their order changes. `room` is how many sources may be added. */
tetmc_status timos_put_triangles(LitTriangle *lit, size_t count, int room, Location at, ImportedJob *job,
                                 tetmc_error *err);

#endif
