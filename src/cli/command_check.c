#include "cli/cli.h"

#include <getopt.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const Command command_check;

/* ---- The readable form of the report ---- */

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key) {
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

/* Hides rounding, such as -2e-16 for 0. */
static double tidy(double value) { return fabs(value) < 1e-12 ? 0 : value; }

static void print_vector(const char *lead, const json_t *object, const char *key) {
    double x = 0.0, y = 0.0, z = 0.0;
    if (json_unpack(json_object_get(object, key), "[FFF]", &x, &y, &z) == 0)
        printf("%s(%.6g, %.6g, %.6g)", lead, tidy(x), tidy(y), tidy(z));
}

static void print_count(const char *title, const json_t *object, const char *key, const char *remark) {
    if (number(object, key) > 0.0) printf("%-10s %.0f %s\n", title, number(object, key), remark);
}

static void print_quality(const json_t *mesh) {
    const json_t *quality = json_object_get(mesh, "quality"), *faults = json_object_get(mesh, "faulty_tets");
    printf("edges      %.3g to %.3g mm\n", number(quality, "shortest_edge"), number(quality, "longest_edge"));
    printf("quality    mean %.2f, worst %.2g in tet %.0f, %.0f below 0.1 (1 is regular, 0 flat)\n",
           number(quality, "mean"), number(quality, "worst"), number(quality, "worst_tet"),
           number(quality, "poor_tets"));
    print_count("slivers", quality, "turned_slivers", "turned over by rounding, which is harmless");
    print_count("faulty", faults, "flat", "tets have no volume (fault 1)");
    print_count("faulty", faults, "crowded_face",
                "tets are doubled or share a face with two others (fault 2)");
    print_count("faulty", faults, "folded", "tets are turned over (fault 3)");
    print_count("faulty", faults, "crack", "tets border a crack (fault 4)");
    print_count("faulty", faults, "overlap", "tets have an outer face inside the body (fault 5)");
}

static void print_mesh(json_t *mesh) {
    const json_t *surface = json_object_get(mesh, "surface"), *cavities = json_object_get(mesh, "cavities");
    printf("mesh       %s, %.0f nodes, %.0f tets\n", text(mesh, "format"), number(mesh, "nodes"),
           number(mesh, "tets"));
    print_count("air", mesh, "air_tets", "tets dropped");
    print_count("welded", mesh, "welded_nodes", "nodes");
    print_vector("bounds     ", json_object_get(mesh, "bounds"), "min");
    print_vector(" to ", json_object_get(mesh, "bounds"), "max");
    printf(" mm\nvolume     %.6g mm³\n", number(mesh, "volume"));
    if (surface) {
        printf("surface    %.6g mm² in %.0f triangles\n", number(surface, "area"),
               number(surface, "triangles"));
        printf("pieces     %.0f\ncavities   %.0f", number(mesh, "pieces"), number(cavities, "count"));
        if (number(cavities, "count") > 0.0) printf(", of %.6g mm³", number(cavities, "volume"));
        putchar('\n');
    }
    print_quality(mesh);
    printf("\n%6s %11s %14s  name\n", "region", "tets", "volume/mm³");
    const char *label = NULL;
    json_t *region = NULL;
    json_object_foreach(json_object_get(mesh, "regions"), label, region) {
        printf("%6s %11.0f %13.6g%s%s\n", label, number(region, "tets"), number(region, "volume"),
               *text(region, "name") ? "  " : "", text(region, "name"));
    }
}

static void print_placement(const char *kind, const char *name, const json_t *entry) {
    printf("%-10s %s: %s", kind, name, text(entry, "type"));
    print_vector(" at ", entry, "position");
    print_vector(" along ", entry, "direction");
    if (*text(entry, "location")) printf(", %s", text(entry, "location"));
    if (json_object_get(entry, "distance"))
        printf(", %.3g mm from the surface", tidy(number(entry, "distance")));
    if (tidy(number(entry, "moved")) > 0) printf(", snapped by %.3g mm", number(entry, "moved"));
    print_vector(", enters at ", entry, "entry");
    if (*text(entry, "region")) printf(", in region %s", text(entry, "region"));
    if (json_is_number(json_object_get(entry, "region"))) printf(", in region %.0f", number(entry, "region"));
    if (json_object_get(entry, "density_integral"))
        printf(", density × mm³ sums to %.6g", number(entry, "density_integral"));
    if (json_object_get(entry, "triangles")) printf(", on %.0f triangles", number(entry, "triangles"));
    putchar('\n');
}

static void print_job(json_t *report) {
    const json_t *memory = json_object_get(report, "memory");
    const char *name = NULL;
    json_t *entry = NULL;
    putchar('\n');
    json_object_foreach(json_object_get(report, "sources"), name, entry)
        print_placement("source", name, entry);
    json_object_foreach(json_object_get(report, "detectors"), name, entry)
        print_placement("detector", name, entry);
    size_t index = 0;
    double shortest = INFINITY, longest = 0;
    json_array_foreach(json_object_get(report, "channels"), index, entry) {
        shortest = fmin(shortest, number(entry, "separation"));
        longest = fmax(longest, number(entry, "separation"));
    }
    if (index) printf("channels   %zu, of %.3g to %.3g mm\n", index, shortest, longest);
    printf("memory     %.1f MB on the host, %.1f MB on a GPU\n", number(memory, "host") / 1e6,
           number(memory, "gpu") / 1e6);
}

/* `job_json` may be null. Returns false when out of memory. */
static bool print_report(const char *mesh_json, const char *job_json, bool as_json) {
    json_t *report = json_pack("{so}", "mesh", json_loads(mesh_json, 0, NULL));
    bool whole = report && (!job_json || json_object_update_new(report, json_loads(job_json, 0, NULL)) == 0);
    if (whole && as_json) {
        whole = json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 || ferror(stdout);
        putchar('\n');
    } else if (whole) {
        print_mesh(json_object_get(report, "mesh"));
        if (job_json) print_job(report);
    }
    json_decref(report);
    return whole;
}

/* ---- The command ---- */

typedef struct {
    const char *input, *marked;
    bool as_json, is_config;
    char **assignments;
    int assignment_count;
} Arguments;

static bool names_config(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && (!strcasecmp(suffix, ".ini") || !strcasecmp(suffix, ".cfg") ||
                      !strcasecmp(suffix, ".conf") || !strcasecmp(suffix, ".txt"));
}

/* A mesh alone is checked through the least config that names it. */
static tetmc_status make_config(const Arguments *arguments, tetmc_config **config, tetmc_error *err) {
    tetmc_status status = arguments->is_config ? tetmc_config_read(arguments->input, config, err)
                                               : tetmc_config_parse("[source]\ntype = diffuse\n",
                                                                    arguments->input, config, err);
    if (status == TETMC_OK && !arguments->is_config)
        status = tetmc_config_set(*config, "mesh.file", arguments->input, err);
    for (int i = 0; status == TETMC_OK && i < arguments->assignment_count; i++)
        status = cli_config_set(*config, arguments->assignments[i], err);
    return status;
}

static int check(const Arguments *arguments) {
    tetmc_error err;
    tetmc_config *config = NULL;
    tetmc_mesh *mesh = NULL;
    char *mesh_json = NULL, *job_json = NULL;
    tetmc_status status = make_config(arguments, &config, &err);
    if (status == TETMC_OK)
        status = tetmc_mesh_check(config, arguments->marked, &cli_log, &mesh, &mesh_json, &err);
    if (status == TETMC_OK && arguments->is_config)
        status = tetmc_job_describe(mesh, config, &cli_log, &job_json, &err);
    if (mesh_json && !print_report(mesh_json, job_json, arguments->as_json)) {
        err = (tetmc_error){.cause = "the host ran out of memory"};
        status = TETMC_FAILED;
    }
    fflush(stdout); /* So that in a log the verdict comes last. */
    free(mesh_json);
    free(job_json);
    tetmc_mesh_free(mesh);
    tetmc_config_free(config);
    return cli_finish(status, &err);
}

static int parse_and_check(int argc, char **argv, Arguments *arguments) {
    static const struct option options[] = {{"set", required_argument, NULL, 's'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"output", required_argument, NULL, 'o'},
                                            {0}};
    for (int found = 0; (found = getopt_long(argc, argv, ":o:", options, NULL)) != -1;) {
        if (found == 's')
            arguments->assignments[arguments->assignment_count++] = optarg;
        else if (found == 'j')
            arguments->as_json = true;
        else if (found == 'o')
            arguments->marked = optarg;
        else
            return cli_bad_option(&command_check, found, argv);
    }
    if (optind + 1 != argc) return cli_bad_usage(&command_check, "give one config or one mesh");
    arguments->input = argv[optind];
    arguments->is_config = names_config(arguments->input);
    for (int i = 0; i < arguments->assignment_count && !arguments->is_config; i++)
        if (strncasecmp(arguments->assignments[i], "mesh.", strlen("mesh.")) != 0)
            return cli_bad_usage(&command_check, "without a config, --set takes only the keys of [mesh]");
    return check(arguments);
}

static int check_main(int argc, char **argv) {
    Arguments arguments = {.assignments = calloc((size_t)argc, sizeof(char *))};
    if (!arguments.assignments)
        return cli_finish(TETMC_FAILED, &(tetmc_error){.cause = "the host ran out of memory"});
    const int status = parse_and_check(argc, argv, &arguments);
    free(arguments.assignments);
    return status;
}

const Command command_check = {
    .name = "check",
    .usage = "CONFIG.ini|MESH [--set KEY=VALUE]... [-o FILE.hdf] [--json]",
    .purpose = "Validate and describe a job or a mesh, without running it.",
    .help = "  --set KEY=VALUE    override a key; a mesh alone takes those of [mesh]\n"
            "  -o, --output FILE  write the mesh for ParaView, with its faulty tets marked, even if it is "
            "refused\n"
            "  --json             print the report as JSON\n",
    .main = check_main};
