/* A write past `ulimit -f` raises SIGXFSZ, which ends a host that does not expect it. While this thread holds
 * the signal back, the write fails with EFBIG instead, as it would on a full disk. */
#ifndef TETMC_BASE_SIZE_LIMIT_H
#define TETMC_BASE_SIZE_LIMIT_H

#include <stdbool.h>

/* Returns false if the signal was held back already. */
bool size_limit_hold(void);

/* If `held`, discards the signal and lets the next one through. It keeps errno. */
void size_limit_release(const bool *held);

/* Holds the signal back until the block ends. */
#define SIZE_LIMIT_SCOPE()                                                                                   \
    __attribute__((cleanup(size_limit_release), unused)) const bool size_limit_held = size_limit_hold()

#endif
