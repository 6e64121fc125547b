#include "cli/volume_arguments.h"

extern const Command command_export;

static int export_main(int argc, char **argv) {
    static const struct option table[] = {VOLUME_OPTIONS, {0}};
    VolumeArguments given = {.command = &command_export};
    if (!volume_arguments_read(&given, argc, argv, table, NULL, NULL)) return TETMC_BAD_INPUT;
    tetmc_error err;
    return cli_finish(tetmc_volume_export(given.input, given.array, given.output, &cli_log, &err), &err);
}

const Command command_export = {
    "export", "RESULT.hdf -o OUT.nii[.gz]|OUT.hdf [--array NAME]",
    "Write a result's voxel grid as NIfTI, or a probe's row for ParaView",
    "  -o, --output FILE   the NIfTI file, aligned with the scan; or, for a probe's row, HDF5\n"
    "  --array NAME        fluence (default), fluence_rel_error, fluence_gated,\n"
    "                      fluence_gated_rel_error, region, fluence.SOURCE,\n"
    "                      jacobian_mua.SOURCE.DETECTOR ...\n",
    export_main};
