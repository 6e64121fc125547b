#include "base/sized_options.h"

#include <stdio.h>
#include <string.h>

tetmc_status sized_options_take(const void *given, void *own, size_t own_size, const char *initializer,
                                tetmc_error *err) {
    memset(own, 0, own_size);
    if (!given) return TETMC_OK;
    const size_t size = *(const size_t *)given;
    /* No release's struct has another size, which could end inside a pointer. */
    if (!size || size % _Alignof(size_t) != 0 || size > 4096) {
        char remedy[128];
        snprintf(remedy, sizeof remedy, "start from %s", initializer);
        return BAD_INPUT(err, NOWHERE, remedy, "the options' `size` is %zu", size);
    }
    for (size_t i = own_size; i < size; i++)
        if (((const char *)given)[i])
            return BAD_INPUT(err, NOWHERE, "run the program with a newer libtetmc",
                             "an option is set that this release lacks");
    memcpy(own, given, size < own_size ? size : own_size);
    return TETMC_OK;
}
