/* Volumes, pictures and lists of points. An input's first line is nii, hdr, mat, png, points, or a raw sample
 * type. */
#include "formats/grey_image.h"
#include "formats/scan_file.h"
#include "fuzz/harness.h"
#include "volume/point_list.h"

/* Analyze's header is followed by its samples and, after a form feed, SPM's affine. */
static const char *write_analyze(Input content) {
    enum { HEADER_BYTES = 348 };
    const Input header = {content.data, content.size < HEADER_BYTES ? content.size : HEADER_BYTES};
    Input rest = {content.data + header.size, content.size - header.size};
    scratch_file("b.img", input_take(&rest, '\f'));
    const char *affine = scratch_file("b.mat", rest);
    if (!rest.size) unlink(affine);
    return scratch_file("b.hdr", header);
}

static tetmc_status read_file(Input format, Input content, VolumeKind kind, Volume *volume,
                              tetmc_error *err) {
    if (input_is(format, "nii")) return volume_read(scratch_file("a.nii", content), kind, volume, err);
    if (input_is(format, "mat") || input_is(format, "hdr")) {
        const char *path = input_is(format, "mat") ? scratch_file("a.mat", content) : write_analyze(content);
        return scan_file_read(path, (double[3]){0}, kind, NULL, volume, err);
    }
    const Lattice lattice = {.size = {2, 2, 2}, .step = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
    char *type = input_text(format);
    const tetmc_status status =
        volume_read_raw(scratch_file("a.raw", content), &lattice, type, kind, volume, err);
    free(type);
    return status;
}

static void read_volume(Input format, Input content, VolumeKind kind) {
    tetmc_error err = {0};
    Volume volume;
    if (!accepted(read_file(format, content, kind, &volume, &err), &err)) return;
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
