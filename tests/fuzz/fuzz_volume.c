/* Volumes, pictures and lists of points. An input's first line is nii, png, points, or a raw sample type. */
#include "formats/grey_image.h"
#include "formats/volume.h"
#include "fuzz/harness.h"
#include "volume/point_list.h"

static void read_volume(Input format, Input content, VolumeKind kind) {
    const Lattice lattice = {.size = {2, 2, 2}, .step = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
    tetmc_error err = {0};
    Volume volume;
    char *type = input_text(format);
    const tetmc_status status =
        input_is(format, "nii")
            ? volume_read(scratch_file("a.nii", content), kind, &volume, &err)
            : volume_read_raw(scratch_file("a.raw", content), &lattice, type, kind, &volume, &err);
    free(type);
    if (!accepted(status, &err)) return;
    /* The sanitizer checks that the last sample exists. */
    const size_t last = volume_sample_count(&volume) - 1;
    volatile double sample = kind == VOLUME_LABELS ? (double)volume.labels[last] : volume.values[last];
    (void)sample;
    volume_free(&volume);
}

static void read_picture(Input content) {
    tetmc_error err = {0};
    GreyImage image;
    if (!accepted(grey_image_read(scratch_file("a.png", content), &image, &err), &err)) return;
    for (int i = 0; i < image.width * image.height; i++)
        REQUIRE(image.levels[i] >= 0.0F && image.levels[i] <= 1.0F);
    free(image.levels);
}

static void read_points(Input content) {
    tetmc_error err = {0};
    PointList list = {0};
    if (accepted(point_list_read(&list, scratch_file("a.csv", content), 3, false, &err), &err))
        for (size_t i = 0; i < list.count; i++) REQUIRE(!isnan(vector_length(list.points[i].position)));
    free(list.points);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input content = {data, size};
    const Input format = input_take(&content, '\n');
    if (input_is(format, "png")) {
        read_picture(content);
    } else if (input_is(format, "points")) {
        read_points(content);
    } else {
        read_volume(format, content, VOLUME_VALUES);
        read_volume(format, content, VOLUME_LABELS);
    }
    return 0;
}
