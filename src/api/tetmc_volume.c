#include "tetmc_volume.h"

#include "base/guest.h"
#include "base/input_files.h"
#include "picture/slice.h"
#include "result/result.h"
#include "volume/image.h"
#include "volume/volume_tools.h"

tetmc_status tetmc_volume_export(const char *input, const char *array, const char *output,
                                 const tetmc_log *log, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, input, output);
    return volume_export(input, array, output, log, err);
}

/* A published result is all in memory, so reading changes only the status, and that of a copy. */

tetmc_status tetmc_result_export_image(const tetmc_result *result, const char *array, const char *output,
                                       tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, result, output);
    TRY(result_require_arrays(result, err));
    TRY(input_files_note_all(&result->inputs, err));
    ArraySet arrays = result->arrays;
    return image_export(&arrays, array, output, err);
}

tetmc_status tetmc_result_image_layout(const tetmc_result *result, const char *array,
                                       tetmc_image_layout *layout, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, result, layout);
    if (layout->size < sizeof *layout)
        return BAD_INPUT(err, NOWHERE, "start from TETMC_IMAGE_LAYOUT", "the layout's `size` is too small");
    TRY(result_require_arrays(result, err));
    ArraySet arrays = result->arrays;
    Image image;
    TRY(image_describe(&arrays, array, &image, err));
    *layout = image.layout;
    return TETMC_OK;
}

tetmc_status tetmc_volume_smooth(const char *input, const tetmc_smooth_options *options, const char *output,
                                 const tetmc_log *log, const char **device_used, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, input, output);
    return volume_smooth(input, options ? options : &(tetmc_smooth_options){0}, output, log, device_used,
                         err);
}

tetmc_status tetmc_volume_crop(const char *input, const tetmc_crop_options *options, const char *output,
                               tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, input, options, output);
    if (options->point_count) REQUIRE_ARGUMENTS(err, options->points);
    return volume_crop(input, options, output, err);
}

tetmc_status tetmc_slice_draw(const char *input, const tetmc_slice_options *options, const char *output,
                              const tetmc_log *log, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, input, output);
    return slice_draw(input, options ? options : &(tetmc_slice_options){0}, output, log, err);
}

tetmc_status tetmc_result_cut(const tetmc_result *result, const tetmc_slice_options *options, tetmc_cut **cut,
                              tetmc_error *err) {
    GUEST_CALL(err);
    if (cut) *cut = NULL;
    REQUIRE_ARGUMENTS(err, result, cut);
    TRY(result_require_arrays(result, err));
    return slice_cut(result, NULL, options ? options : &(tetmc_slice_options){0}, cut, err);
}

tetmc_status tetmc_mesh_cut(const tetmc_mesh *mesh, const tetmc_slice_options *options, tetmc_cut **cut,
                            tetmc_error *err) {
    GUEST_CALL(err);
    if (cut) *cut = NULL;
    REQUIRE_ARGUMENTS(err, mesh, cut);
    return slice_cut(NULL, mesh, options ? options : &(tetmc_slice_options){0}, cut, err);
}
