/* What `tetmc mesh` reads and builds before TetGen runs. An input's first line is the extension, and pial
 * stands for FreeSurfer. */
#include "fuzz/harness.h"
#include "meshing/model_readers.h"
#include "meshing/outline.h"
#include "meshing/shapes.h"

static void read_shapes(Input content, Model *model) {
    tetmc_error err = {0};
    Shapes shapes = {0};
    Outline outline = {0};
    if (accepted(shapes_read(scratch_file("a.ini", content), NULL, false, &shapes, &err), &err) &&
        accepted(shapes_to_model(&shapes, &(tetmc_meshing_options){0}, model, &err), &err) &&
        accepted(outline_shapes(&outline, model, 0, &err), &err))
        accepted(outline_check(&outline, model, &err), &err);
    outline_free(&outline);
    shapes_free(&shapes);
}

static const char *surface_file_name(Input format) {
    static const char *const names[] = {"a.off", "a.obj", "a.ply", "a.gii", "a.asc", "a.pial"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (input_is(format, names[i] + strlen("a."))) return names[i];
    return "a.stl";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input content = {data, size};
    const Input format = input_take(&content, '\n');
    tetmc_error err = {0};
    Model model = {.path = "model"};
    if (input_is(format, "ini")) {
        read_shapes(content, &model);
    } else if (input_is(format, "poly") || input_is(format, "smesh")) {
        const char *path = scratch_file(input_is(format, "poly") ? "a.poly" : "a.smesh", content);
        accepted(poly_read(path, 1.0, "output.node", &model, &err), &err);
    } else {
        const char *path = scratch_file(surface_file_name(format), content);
        Outline outline = {0};
        if (accepted(shells_read(&path, 1, 1.0, &model, &err), &err))
            accepted(outline_shells(&outline, &model, &err), &err);
        outline_free(&outline);
    }
    model_free(&model);
    return 0;
}
