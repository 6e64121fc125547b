#include "cli/volume_arguments.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

extern const Command command_slice;

typedef struct {
    tetmc_slice_options options;
    const char *camera;
    double normal[3], through[3], view[4], range[2];
} Request;

/* "z" or "z=2.5" */
static bool read_axis_plane(Request *request) {
    const int axis = tolower((unsigned char)optarg[0]) - 'x';
    if (axis < 0 || axis > 2) return false;
    for (int k = 0; k < 3; k++) request->normal[k] = k == axis;
    const char *rest = optarg + 1 + strspn(optarg + 1, " ");
    if (!*rest) return true;
    if (request->options.through) return false;
    request->options.through = request->through;
    return *rest == '=' && volume_arguments_list(rest + 1, &request->through[axis], 1);
}

static bool take_option(const VolumeArguments *given, int code, void *user) {
    Request *request = user;
    tetmc_slice_options *options = &request->options;
    switch (code) {
    case 'p':
        if (options->normal) return volume_arguments_refuse(given, "one plane");
        options->normal = request->normal;
        return read_axis_plane(request) || volume_arguments_list(optarg, request->normal, 3) == 3 ||
               volume_arguments_refuse(given,
                                       "an axis such as z, a normal NX,NY,NZ or, without --through, z=2.5");
    case 't':
        if (options->through) return volume_arguments_refuse(given, "a point for a plane that has none yet");
        options->through = request->through;
        return volume_arguments_numbers(given, request->through, 3, "X,Y,Z");
    case 'v':
        options->view = request->view;
        return volume_arguments_numbers(given, request->view, 4, "LOW:HIGH,LOW:HIGH");
    case 'r':
        options->range = request->range;
        return volume_arguments_numbers(given, request->range, 2, "LOW:HIGH");
    case 'l':
        options->scale = strcmp(optarg, "log") == 0 ? TETMC_SCALE_LOG : TETMC_SCALE_LINEAR;
        return options->scale == TETMC_SCALE_LOG || strcmp(optarg, "linear") == 0 ||
               volume_arguments_refuse(given, "log or linear");
    case 's':
        return volume_arguments_count(given, &options->size);
    case 'k':
        return volume_arguments_count(given, &options->stack);
    case 'g':
        return volume_arguments_count(given, &options->gate);
    case 'c':
        request->camera = optarg;
        return true;
    case 'R':
        options->regions = optarg;
        return true;
    default:
        *(code == 'G' ? &options->every_gate : code == 'V' ? &options->grid : &options->no_outlines) = true;
        return true;
    }
}

static void print_name(void *user, const char *path) {
    (void)user;
    puts(path);
}

static int slice_main(int argc, char **argv) {
    static const struct option table[] = {VOLUME_OPTIONS,
                                          {"camera", required_argument, NULL, 'c'},
                                          {"grid", no_argument, NULL, 'V'},
                                          {"plane", required_argument, NULL, 'p'},
                                          {"through", required_argument, NULL, 't'},
                                          {"view", required_argument, NULL, 'v'},
                                          {"stack", required_argument, NULL, 'k'},
                                          {"gate", required_argument, NULL, 'g'},
                                          {"gates", no_argument, NULL, 'G'},
                                          {"scale", required_argument, NULL, 'l'},
                                          {"range", required_argument, NULL, 'r'},
                                          {"size", required_argument, NULL, 's'},
                                          {"regions", required_argument, NULL, 'R'},
                                          {"no-outlines", no_argument, NULL, 'O'},
                                          {0}};
    VolumeArguments given = {.command = &command_slice};
    Request request = {.options.written = print_name};
    if (!volume_arguments_read(&given, argc, argv, table, take_option, &request)) return TETMC_BAD_INPUT;
    ArrayName name;
    request.options.array = volume_arguments_array(&given, request.camera, &name);
    tetmc_error err;
    return cli_finish(tetmc_slice_draw(given.input, &request.options, given.output, &cli_log, &err), &err);
}

const Command command_slice = {
    "slice", "RESULT.hdf|VOLUME.nii|MESH -o OUT.png [options]",
    "Draw a plane through a result, a volume or a mesh, or a camera's image",
    "  -o, --output FILE   the PNG picture; a series is numbered before .png\n"
    "  --array NAME        fluence (default), absorbed, fluence_rel_error, region ...\n"
    "  --camera NAME       draw this detector's radiance or image, or its --array\n"
    "  --grid              draw the voxel grid instead of the tets\n"
    "  --plane P           z=2.5, an axis such as z, or a normal NX,NY,NZ (default: along the beam)\n"
    "  --through X,Y,Z     a point of the plane, in mm (default: the source)\n"
    "  --view A:B,C:D      limits of the horizontal and the vertical axis, in mm\n"
    "  --stack N           N parallel planes through the whole body\n"
    "  --gate N, --gates   one time gate, counted from 1; or a picture for each\n"
    "  --scale S           log (default for maps of light) or linear\n"
    "  --range LOW:HIGH    the ends of the colour bar\n"
    "  --size PIXELS       the plot's longer side (default 800)\n"
    "  --regions FILE      a NIfTI volume of labels to outline\n"
    "  --no-outlines       leave out the regions' borders\n",
    slice_main};
