/* What view.h and cut.h do for a plane, for a subject that is an image. */
#ifndef TETMC_PICTURE_IMAGE_VIEW_H
#define TETMC_PICTURE_IMAGE_VIEW_H

#include "picture/cut.h"

tetmc_status image_view_choose(const char *path, const Subject *subject, const tetmc_slice_options *options,
                               View *view, tetmc_error *err);

void image_cut(const Subject *subject, const View *view, size_t *cells);

#endif
