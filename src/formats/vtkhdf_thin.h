/* VTK's reader takes an image that is one voxel thick in y or z for one of fewer dimensions, whose axes are
 * the first ones. It cannot read such a /grid, so it is given a copy whose thin axes come last. */
#ifndef TETMC_FORMATS_VTKHDF_THIN_H
#define TETMC_FORMATS_VTKHDF_THIN_H

#include "formats/array_set.h"

/* If /grid of `from` is thin, describes it as /VTKHDF of `to`, with the same voxels in the same places, and
 * returns true. The arrays are lent. The two sets may be one. */
bool vtkhdf_describe_thin_grid(ArraySet *from, ArraySet *to);

#endif
