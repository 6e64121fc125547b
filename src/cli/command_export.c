#include "cli/volume_arguments.h"

extern const Command command_export;

static bool take_camera(const VolumeArguments *given, int code, void *camera) {
    (void)given, (void)code;
    *(const char **)camera = optarg;
    return true;
}

static int export_main(int argc, char **argv) {
    static const struct option table[] = {VOLUME_OPTIONS, {"camera", required_argument, NULL, 'c'}, {0}};
    VolumeArguments given = {.command = &command_export};
    const char *camera = NULL;
    if (!volume_arguments_read(&given, argc, argv, table, take_camera, (void *)&camera))
        return TETMC_BAD_INPUT;
    ArrayName name;
    const char *array = volume_arguments_array(&given, camera, &name);
    tetmc_error err;
    return cli_finish(tetmc_volume_export(given.input, array, given.output, &cli_log, &err), &err);
}

const Command command_export = {
    "export", "RESULT.hdf -o OUT.nii[.gz]|OUT.png|OUT.csv|OUT.hdf [--array NAME] [--camera NAME]",
    "Write a result's voxel grid, a camera's image or a probe's row",
    "  -o, --output FILE   NIfTI, aligned with the scan; for an image also 16-bit PNG or CSV;\n"
    "                      for a probe's row also HDF5, for ParaView\n"
    "  --array NAME        fluence (default), fluence_rel_error, fluence_gated,\n"
    "                      fluence_gated_rel_error, region, fluence.SOURCE,\n"
    "                      jacobian_mua.SOURCE.DETECTOR ...\n"
    "  --camera NAME       write this detector's radiance or image, or its --array\n",
    export_main};
