/* An image by itself, pixel for pixel: as grey levels, as a table or as NIfTI. */
#include "volume/image.h"

#include "base/memory.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "formats/grey_image.h"

#include <stdio.h>

bool image_is_output(const char *path) {
    return volume_name_ends_in(path, ".png") || volume_name_ends_in(path, ".csv");
}

/* White is the greatest magnitude. Black is 0, or minus that magnitude if any value is negative. This turns
 * the values into the levels. */
static tetmc_status write_png(Volume *volume, const char *path, tetmc_error *err) {
    const size_t count = volume_sample_count(volume);
    float *values = volume->values;
    double white = 0;
    bool is_signed = false;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) values[i] = 0;
        white = fmax(white, fabsf(values[i]));
        is_signed |= values[i] < 0;
    }
    const double black = is_signed ? -white : 0;
    for (size_t i = 0; white > 0 && i < count; i++)
        values[i] = (float)((values[i] - black) / (white - black));
    return grey_image_write(&(GreyImage){volume->lattice.size[0], volume->lattice.size[1], values}, path,
                            err);
}

/* Nine digits give a float back exactly. */
static tetmc_status write_csv(const Volume *volume, const char *path, tetmc_error *err) {
    const size_t count = volume_sample_count(volume), columns = (size_t)volume->lattice.size[0];
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return OUT_OF_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%.9g%c", (double)volume->values[i], (i + 1) % columns ? ',' : '\n');
    if (!text_close_stream(stream, &text)) return OUT_OF_MEMORY(err);
    const tetmc_status status = staged_file_write(path, text, size, err);
    free(text);
    return status;
}

static tetmc_status write_image(Image *image, const char *path, tetmc_error *err) {
    Volume *volume = &image->map.volume;
    if (!image_is_output(path)) return voxel_map_write_nifti(&image->map, path, err);
    if (volume->frame_count > 1)
        return BAD_INPUT(err, IN_FILE(path), "end the name in .nii, or draw them with `slice --gates`",
                         "'%s' has %d frames, and this file holds one", image->map.quantity.name,
                         volume->frame_count);
    return volume_name_ends_in(path, ".png") ? write_png(volume, path, err) : write_csv(volume, path, err);
}

tetmc_status image_export(ArraySet *set, const char *name, const char *output, tetmc_error *err) {
    if (!image_is_output(output) && !volume_name_ends_in(output, ".nii") &&
        !volume_name_ends_in(output, ".nii.gz"))
        return BAD_INPUT(err, IN_FILE(output), "end the name in .png, .csv, .nii or .nii.gz",
                         "an image is exported as PNG, CSV or NIfTI");
    Image image;
    tetmc_status status = image_read(set, name, &image, err);
    if (status == TETMC_OK) status = write_image(&image, output, err);
    voxel_map_free(&image.map);
    return status;
}
