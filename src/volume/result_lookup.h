/* Finding maps, and what places them, among a result's arrays. Failures stick to the set. */
#ifndef TETMC_VOLUME_RESULT_LOOKUP_H
#define TETMC_VOLUME_RESULT_LOOKUP_H

#include "formats/array_set.h"
#include "transport/vector.h"

enum { RESULT_NAME_SIZE = 256 };

/* What a map's numbers are. */
typedef struct {
    char name[RESULT_NAME_SIZE];
    char units[32];      /* Empty when unknown. */
    char smoothing[128]; /* Such as "box x1"; empty for raw data. */
} MapQuantity;

/* Looks for the array `name` in a null-ended list of groups, to which a row of a probe's matrix is added
 * first. Its absence is bad input that names the arrays which `holder` ("the grid") does have. */
ArrayPath result_find_array(ArraySet *set, const char *const *groups, const char *holder, const char *name,
                            MapQuantity *quantity);

/* Empty if there is no such attribute. */
void result_read_note(const ArraySet *set, const char *path, const char *name, char *text, size_t size);

/* "fluence", unless the file is a smoothed grid, a probe's result or one of its rows. */
const char *result_main_array(const ArraySet *set);

/* The gates are equal and start at 0. In ns; 0 without gates. */
double result_gate_width(ArraySet *set);

/* Whether the set's array of this index is a detector's group; if so, gives its name and place. */
bool result_detector_at(ArraySet *set, size_t index, const char **name, Vector *position);

/* Copies the sources, the regions' names and the detectors' positions to a set made from this one. */
void result_copy_setting(ArraySet *from, ArraySet *to);

#endif
