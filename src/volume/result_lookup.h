/* Finding things in an open result file. Failures stick to the file, as in formats/h5.h. */
#ifndef TETMC_VOLUME_RESULT_LOOKUP_H
#define TETMC_VOLUME_RESULT_LOOKUP_H

#include "formats/h5.h"
#include "transport/vector.h"

enum { RESULT_NAME_SIZE = 256 };

typedef struct {
    char text[3 * RESULT_NAME_SIZE];
} ResultPath;

ResultPath result_path(const char *group, const char *name);

/* result_format_open, with advice for the small files that only link into a result. */
tetmc_status result_open(H5File *file, const char *path, tetmc_error *err);

/* What a map's numbers are. */
typedef struct {
    char name[RESULT_NAME_SIZE];
    char units[32];      /* Empty when unknown. */
    char smoothing[128]; /* Such as "box x1"; empty for raw data. */
} MapQuantity;

/* Looks for the array `name` in a null-ended list of groups. Its absence is bad input that names the arrays
 * which `holder` ("the grid") does have. */
ResultPath result_find_array(H5File *file, const char *const *groups, const char *holder, const char *name,
                             MapQuantity *quantity);

/* Empty if there is no such attribute. */
void result_read_note(H5File *file, const char *path, const char *name, char *text, size_t size);

/* "fluence", unless the file is a smoothed grid. */
void result_main_array(H5File *file, char name[RESULT_NAME_SIZE]);

/* The gates are equal and start at 0. In ns; 0 without gates. */
double result_gate_width(H5File *file);

typedef struct {
    char name[RESULT_NAME_SIZE];
    Vector position;
} NamedPoint;

/* In alphabetical order. Release with free(). */
NamedPoint *result_read_detectors(H5File *file, size_t *count);

/* Copies the sources, the regions' names and the detectors' positions to a file made from this one. */
void result_copy_setting(H5File *from, H5File *to);

#endif
