/* Public structs that begin with their `size`, so that they can grow. A new member must make its struct
 * larger, so it cannot take the padding at the end of a released one. */
#ifndef TETMC_BASE_SIZED_OPTIONS_H
#define TETMC_BASE_SIZED_OPTIONS_H

#include "base/error.h"

/* Copies `given`, which may be null, to this release's struct. A caller built against another release has
 * fewer members, which are 0, or more, which must be. `initializer` is the macro to start from. */
#define TAKE_OPTIONS(given, own, initializer, err)                                                           \
    sized_options_take(given, own, sizeof *(own), #initializer, err)

tetmc_status sized_options_take(const void *given, void *own, size_t own_size, const char *initializer,
                                tetmc_error *err);

#endif
