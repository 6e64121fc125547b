/* VTK's reader misreads an image that is one point thick in y or z, and that of ParaView 5.11 crashes on it.
 * So such a /grid is shown through a copy that has each value twice, on the two faces of its voxel. */
#ifndef TETMC_FORMATS_VTKHDF_THIN_H
#define TETMC_FORMATS_VTKHDF_THIN_H

#include "formats/array_set.h"

/* If /grid of `from` is thin, describes it as /VTKHDF of `to` and returns true. The sets may be one. */
bool vtkhdf_describe_thin_grid(ArraySet *from, ArraySet *to);

#endif
