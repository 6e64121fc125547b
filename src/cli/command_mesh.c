#include "cli/volume_arguments.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

extern const Command command_mesh;

enum { MAX_LIST = 256 };

typedef struct {
    tetmc_meshing_options options;
    tetmc_geometry geometry;
    tetmc_element_size sizes[MAX_LIST];
    double thresholds[MAX_LIST];
    int32_t crop[6];
    bool quiet;
} Arguments;

/* Three numbers above 0, or one for all three. */
static bool parse_triple(const char *text, double values[3]) {
    const int count = volume_arguments_list(text, values, 3);
    if (count == 1) values[1] = values[2] = values[0];
    return count % 2 && values[0] > 0 && values[1] > 0 && values[2] > 0;
}

static bool to_whole(const double *values, int count, int32_t *whole) {
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > INT32_MAX || values[i] != floor(values[i])) return false;
        whole[i] = (int32_t)values[i];
    }
    return true;
}

static bool add_size(Arguments *arguments, char *text) {
    if (arguments->options.size_count == MAX_LIST) return false;
    tetmc_element_size *size = &arguments->sizes[arguments->options.size_count++];
    char *equals = strrchr(text, '=');
    if (!volume_arguments_list(equals ? equals + 1 : text, &size->size, 1)) return false;
    if (equals) *equals = '\0', size->region = text;
    return true;
}

/* Null if the value will do, else what it should have been. */
static const char *take_value(Arguments *arguments, int option, char *text) {
    tetmc_meshing_options *options = &arguments->options;
    double numbers[6];
    int32_t whole;
    switch (option) {
    case 's':
        return add_size(arguments, text) ? NULL : "a length in mm, or REGION=LENGTH";
    case 'Q':
        return volume_arguments_list(text, &options->quality, 1) && options->quality > 0 ? NULL
                                                                                         : "a number above 1";
    case 't':
        options->threshold_count = volume_arguments_list(text, arguments->thresholds, MAX_LIST);
        return options->threshold_count ? NULL : "numbers such as -300,300";
    case 'c':
        options->crop = arguments->crop;
        return volume_arguments_list(text, numbers, 6) == 6 && to_whole(numbers, 6, arguments->crop)
                   ? NULL
                   : "six voxel indices";
    case 'C':
        return parse_triple(text, numbers) && to_whole(numbers, 3, options->coarsen) ? NULL
                                                                                     : "one or three counts";
    case 'd':
        return parse_triple(text, numbers) && to_whole(numbers, 3, options->raw_dimensions)
                   ? NULL
                   : "one or three counts";
    case 'v':
        return parse_triple(text, options->raw_voxel) ? NULL : "one or three lengths in mm";
    case 'i':
        if (!volume_arguments_list(text, numbers, 1) || !to_whole(numbers, 1, &whole))
            return "a number of voxels";
        arguments->geometry.island_voxels = whole;
        return NULL;
    default:
        if (!volume_arguments_list(text, numbers, 1) || !to_whole(numbers, 1, &whole))
            return "a number of passes";
        options->smoothing = whole ? whole : -1;
        return NULL;
    }
}

static int parse_arguments(int argc, char **argv, Arguments *arguments) {
    static const struct option known[] = {{"output", required_argument, NULL, 'o'},
                                          {"no-config", no_argument, NULL, 'N'},
                                          {"quiet", no_argument, NULL, 'q'},
                                          {"size", required_argument, NULL, 's'},
                                          {"quality", required_argument, NULL, 'Q'},
                                          {"unit", required_argument, NULL, 'u'},
                                          {"poly", required_argument, NULL, 'p'},
                                          {"thresholds", required_argument, NULL, 't'},
                                          {"crop", required_argument, NULL, 'c'},
                                          {"merge-islands", required_argument, NULL, 'i'},
                                          {"coarsen", required_argument, NULL, 'C'},
                                          {"smoothing", required_argument, NULL, 'S'},
                                          {"dimensions", required_argument, NULL, 'd'},
                                          {"voxel", required_argument, NULL, 'v'},
                                          {"type", required_argument, NULL, 'T'},
                                          {NULL, 0, NULL, 0}};
    tetmc_meshing_options *options = &arguments->options;
    for (int found, index = 0; (found = getopt_long(argc, argv, ":o:q", known, &index)) != -1;) {
        if (found == '?' || found == ':') return cli_bad_option(&command_mesh, found, argv);
        if (found == 'o') options->stem = optarg;
        if (found == 'N') options->no_config = true;
        if (found == 'q') arguments->quiet = true;
        if (found == 'u') options->unit = optarg;
        if (found == 'p') options->poly_path = optarg;
        if (found == 'T') options->raw_type = optarg;
        const char *wanted = strchr("sQtciCSdv", found) ? take_value(arguments, found, optarg) : NULL;
        if (wanted)
            return cli_bad_usage(&command_mesh, "--%s takes %s, not `%s`", known[index].name, wanted, optarg);
    }
    options->inputs = (const char *const *)argv + optind;
    options->input_count = argc - optind;
    options->sizes = arguments->sizes;
    options->thresholds = arguments->thresholds;
    if (!options->input_count) return cli_bad_usage(&command_mesh, "name the geometry to mesh");
    return options->stem ? 0 : cli_bad_usage(&command_mesh, "name the mesh with -o STEM");
}

static void print_report(const tetmc_meshing_report *report) {
    printf("%d tets, %d nodes\n\n%6s  %-20s %10s %14s %14s %8s\n", report->tet_count, report->node_count,
           "region", "name", "tets", "volume/mm³", "asked/mm³", "off");
    for (int32_t i = 0; i < report->region_count; i++) {
        const tetmc_meshed_region *region = &report->regions[i];
        const double asked = tetmc_meshing_asked_volume(report, i);
        /* Adding zero turns -0 into 0. */
        const double percent = round(1e4 * (region->volume / asked - 1)) / 100 + 0.0;
        printf("%6d  %-20s %10d %13.6g %13.6g %7.2f%%\n", region->label, region->name, region->tet_count,
               region->volume, asked, percent);
    }
    if (report->config_kept)
        printf("\nKept your %s as it is; check that it covers these regions.\n", report->config_path);
    else if (report->config_path)
        printf("\nPut your optical properties in %s, then run: tetmc %s\n", report->config_path,
               report->config_path);
}

static int mesh_main(int argc, char **argv) {
    Arguments arguments = {.geometry = TETMC_GEOMETRY};
    const int refusal = parse_arguments(argc, argv, &arguments);
    if (refusal) return refusal;
    tetmc_meshing_report report;
    tetmc_error err;
    const tetmc_status status =
        tetmc_meshing_run_with(&arguments.options, &arguments.geometry, &cli_log, &report, &err);
    if (status == TETMC_OK && !arguments.quiet) print_report(&report);
    tetmc_meshing_report_free(&report);
    return cli_finish(status, &err);
}

const Command command_mesh = {
    "mesh", "INPUT... -o STEM [OPTION]...",
    "Make a mesh and a starter config from shapes, surfaces or a scan",
    "  INPUT                 shapes (.ini), .poly, .smesh, closed surfaces (.stl, .off, .obj, .ply,\n"
    "                        .gii, FreeSurfer), or a volume (NIfTI, Analyze, FILE.mat[:NAME], raw);\n"
    "                        shapes after a volume are put into it\n"
    "  -o, --output STEM     write STEM.node, STEM.ele and, unless you have edited it, STEM.ini\n"
    "  --size [REGION=]MM    typical edge of a tet, in one region or in all others; may be repeated.\n"
    "                        A volume then gets a lean mesh, fine only where its interfaces need it\n"
    "  --no-config           write no STEM.ini\n"
    "  -q, --quiet           print only warnings and errors\n"
    "\nFor shapes and surfaces, which TetGen meshes:\n"
    "  --quality RATIO       largest circumradius over shortest edge to aim for (2)\n"
    "  --unit UNIT           of the coordinates in .poly, .smesh and surfaces (mm)\n"
    "  --poly FILE           keep the .poly that TetGen was given\n"
    "\nFor volumes:\n"
    "  --thresholds A,B,...  grey levels at which labels 1, 2, ... begin\n"
    "  --crop I0,I1,J0,J1,K0,K1  first and last voxel to keep along each axis, from 0\n"
    "  --merge-islands N     give islands of at most N voxels to the label around them\n"
    "  --coarsen N[,N,N]     join N voxels along each axis\n"
    "  --smoothing PASSES    of smoothing the staircase (30); 0 keeps the voxels' faces\n"
    "  --dimensions NX,NY,NZ of a raw volume, x fastest\n"
    "  --voxel MM[,MM,MM]    size of the voxels of a raw or .mat volume\n"
    "  --type TYPE           of a raw volume's samples (uint8), such as int16 or float32\n",
    mesh_main};
