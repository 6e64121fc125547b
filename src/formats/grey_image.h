/* A PNG picture as grey levels. */
#ifndef TETMC_FORMATS_GREY_IMAGE_H
#define TETMC_FORMATS_GREY_IMAGE_H

#include "base/error.h"

enum { GREY_IMAGE_MAX_SIDE = 16384, GREY_IMAGE_WHITE = 65535 };

typedef struct {
    int width, height;
    float *levels; /* 0 to 1, top row first. Release with free(). */
} GreyImage;

/* Gives the stored levels, of up to 16 bits, with no gamma conversion. A colour counts as its Rec. 709 luma,
 * and transparency as darkness. */
tetmc_status grey_image_read(const char *path, GreyImage *image, tetmc_error *err);

/* Stores each level as the nearest whole number up to GREY_IMAGE_WHITE. */
tetmc_status grey_image_write(const GreyImage *image, const char *path, tetmc_error *err);

#endif
