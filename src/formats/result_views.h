/* ParaView reads only /VTKHDF. So NAME.hdf has NAME.surface.hdf and NAME.grid.hdf beside it, whose /VTKHDF
 * links to its /surface and its /grid. */
#ifndef TETMC_FORMATS_RESULT_VIEWS_H
#define TETMC_FORMATS_RESULT_VIEWS_H

#include "formats/array_set.h"

/* Refuses the result `path` if one of its views would replace an input. */
tetmc_status result_views_check(const char *path, bool has_grid, tetmc_error *err);

/* For the file `path`, to which `set` has been saved. */
tetmc_status result_views_write(const ArraySet *set, const char *path, tetmc_error *err);

/* Whether the file is a view; if so, `target` gets the path of the result that it links into. */
bool result_view_target(const char *path, char target[PATH_MAX]);

#endif
