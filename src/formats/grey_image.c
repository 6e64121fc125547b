#include "formats/grey_image.h"

#include "base/input_files.h"
#include "base/memory.h"
#include "base/staged_file.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <string.h>

/* Rows are decoded to big-endian 16-bit red, green, blue and alpha. */
enum { PIXEL_BYTES = 8 };

typedef struct {
    const char *path;
    tetmc_error *err;
    png_structp png;
    png_infop info;
    png_bytep pixels;
} Reader;

static void on_error(png_structp png, png_const_charp message) {
    const Reader *reader = png_get_error_ptr(png);
    error_set(reader->err, IN_FILE(reader->path), "save the picture again as PNG",
              "this is not a whole PNG file (%s)", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

static float level_of(const png_byte *pixel) {
    const double luma = 0.2126 * png_get_uint_16(pixel) + 0.7152 * png_get_uint_16(pixel + 2) +
                        0.0722 * png_get_uint_16(pixel + 4);
    return (float)(luma / 65535.0 * png_get_uint_16(pixel + 6) / 65535.0);
}

static tetmc_status decode(Reader *reader, GreyImage *image) {
    png_structp png = reader->png;
    png_read_info(png, reader->info);
    const size_t width = png_get_image_width(png, reader->info);
    const size_t height = png_get_image_height(png, reader->info), count = width * height;
    if (width > GREY_IMAGE_MAX_SIDE || height > GREY_IMAGE_MAX_SIDE)
        return BAD_INPUT(reader->err, IN_FILE(reader->path), "scale it down",
                         "the picture has %zu x %zu pixels, and a side may have %d", width, height,
                         GREY_IMAGE_MAX_SIDE);
    TRY(memory_require((double)count * (PIXEL_BYTES + sizeof(float)), IN_FILE(reader->path), "the picture",
                       "scale it down", reader->err));
    TRY(ALLOCATE(reader->pixels, count * PIXEL_BYTES, reader->err));

    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader->info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t row = 0; row < height; row++)
            png_read_row(png, reader->pixels + row * width * PIXEL_BYTES, NULL);
    png_read_end(png, NULL);

    TRY(ALLOCATE(image->levels, count, reader->err));
    for (size_t i = 0; i < count; i++) image->levels[i] = level_of(reader->pixels + i * PIXEL_BYTES);
    image->width = (int)width;
    image->height = (int)height;
    return TETMC_OK;
}

static tetmc_status decode_or_catch(Reader *reader, FILE *file, GreyImage *image) {
    if (setjmp(png_jmpbuf(reader->png))) return TETMC_BAD_INPUT;
    png_init_io(reader->png, file);
    return decode(reader, image);
}

tetmc_status grey_image_read(const char *path, GreyImage *image, tetmc_error *err) {
    *image = (GreyImage){0};
    TRY(input_files_note(path, err));
    FILE *file = fopen(path, "rbe");
    if (!file)
        return BAD_INPUT(err, IN_FILE(path), "check the path", "cannot read the file: %s", strerror(errno));
    Reader reader = {.path = path, .err = err};
    reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning);
    reader.info = png_create_info_struct(reader.png);
    const tetmc_status status = reader.info ? decode_or_catch(&reader, file, image) : OUT_OF_MEMORY(err);
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    free(reader.pixels);
    fclose(file);
    return status;
}

tetmc_status grey_image_write(const GreyImage *image, const char *path, tetmc_error *err) {
    png_image header = {.version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)image->width,
                        .height = (png_uint_32)image->height,
                        .format = PNG_FORMAT_LINEAR_Y};
    const size_t count = (size_t)image->width * (size_t)image->height;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    png_uint_16 *pixels = NULL;
    png_byte *bytes = NULL;
    tetmc_status status = ALLOCATE(pixels, count, err);
    if (status == TETMC_OK) status = ALLOCATE(bytes, size, err);
    for (size_t i = 0; status == TETMC_OK && i < count; i++)
        pixels[i] = (png_uint_16)lroundf(image->levels[i] * GREY_IMAGE_WHITE);
    if (status == TETMC_OK)
        status = png_image_write_to_memory(&header, bytes, &size, 0, pixels, 0, NULL)
                     ? staged_file_write(path, bytes, size, err)
                     : OUT_OF_MEMORY(err);
    free(bytes);
    free(pixels);
    return status;
}
