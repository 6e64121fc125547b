/* matio takes a file that is cut short for one with fewer variables, verifies no checksum and trusts the
 * sizes that it reads. So the framing of a file is checked before matio sees it. */
#ifndef TETMC_FORMATS_MAT_CHECK_H
#define TETMC_FORMATS_MAT_CHECK_H

#include "base/error.h"

/* `expanded_bytes` gets a bound on the size of the file's arrays. */
tetmc_status mat_check(const char *path, double *expanded_bytes, tetmc_error *err);

#endif
