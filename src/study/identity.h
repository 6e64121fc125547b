/* What makes one sweep the same as another, so that only the same one is resumed. */
#ifndef TETMC_STUDY_IDENTITY_H
#define TETMC_STUDY_IDENTITY_H

#include "study/sweep.h"

#include <jansson.h>

/* An object of texts, each under a name fit for a message. `first` are the settings of the first point. Null
 * when out of memory. */
json_t *identity_create(const tetmc_sweep *sweep, const Settings *first, uint64_t mesh_digest,
                        bool with_files);

/* False if they are the same; else `text` says what changed. */
bool identity_difference(const json_t *before, const json_t *now, char *text, size_t size);

#endif
