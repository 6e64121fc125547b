/* A program that uses results in memory. It takes the steps that its arguments name, on job.ini, and exits
 * with the status of the first that fails.
 *   set KEY VALUE | table KEY ROWS COLUMNS NUMBER... | options SIZE OUTPUT RESUME SUMMARY_ONLY LATER
 *   simulate | points | load FILE | save FILE | take-config | summary | arrays | mesh | remake-mesh */
#include "tetmc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tetmc_error err;
static tetmc_engine *engine;
static tetmc_config *config;
static tetmc_mesh *mesh;
static tetmc_result *result;
static tetmc_simulate_options *options;
static char **arguments;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "result_host: %s\n", what);
    abort();
}

static const char *next_word(void) {
    require(*arguments, "too few arguments");
    return *arguments++;
}

static size_t next_count(void) { return strtoul(next_word(), NULL, 10); }

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    require(memory, "out of memory");
    return memory;
}

static void print_bytes(const char *name, const void *bytes, size_t count) {
    if (!bytes) return;
    printf(", \"%s\": \"", name);
    for (size_t i = 0; i < count; i++) printf("%02x", ((const unsigned char *)bytes)[i]);
    putchar('"');
}

static tetmc_status set(void) {
    const char *key = next_word();
    return tetmc_config_set(config, key, next_word(), &err);
}

static tetmc_status set_table(void) {
    const char *key = next_word();
    const size_t rows = next_count(), columns = next_count();
    double *values = allocate(rows * columns, sizeof *values);
    for (size_t i = 0; i < rows * columns; i++) values[i] = strtod(next_word(), NULL);
    const tetmc_status status = tetmc_config_set_table(config, key, values, rows, columns, &err);
    free(values);
    return status;
}

/* As a program built against another release has them: no byte lies past SIZE. */
static tetmc_status set_options(void) {
    struct {
        tetmc_simulate_options known;
        int64_t later;
    } all = {TETMC_SIMULATE_OPTIONS, 0};
    all.known.size = next_count();
    all.known.output = next_word();
    if (strcmp(all.known.output, "-") == 0) all.known.output = NULL;
    all.known.resume = (int)next_count();
    all.known.summary_only = (int)next_count();
    all.later = (int64_t)next_count();
    const size_t size = all.known.size < sizeof(size_t) ? sizeof(size_t)
                        : all.known.size > sizeof all   ? sizeof all
                                                        : all.known.size;
    free(options);
    options = memcpy(allocate(size, 1), &all, size);
    return TETMC_OK;
}

/* A result must outlast the engine, the mesh and the config that it came from. */
static tetmc_status simulate(void) {
    tetmc_engine *own_engine = NULL;
    tetmc_config *own_config = NULL;
    tetmc_mesh *own_mesh = NULL;
    tetmc_result_free(result);
    result = NULL;
    tetmc_status status = tetmc_engine_create(&(tetmc_engine_options){.device = "cpu"}, &own_engine, &err);
    if (!status) status = tetmc_config_copy(config, &own_config, &err);
    if (!status && !mesh) status = tetmc_mesh_load(config, NULL, &own_mesh, &err);
    if (!status)
        status =
            tetmc_engine_simulate(own_engine, mesh ? mesh : own_mesh, own_config, options, &result, &err);
    require(!result == (status != TETMC_OK), "a result must come with success, and only then");
    tetmc_engine_free(own_engine);
    tetmc_config_free(own_config);
    tetmc_mesh_free(own_mesh);
    return status;
}

static tetmc_status load_mesh(void) { return mesh ? TETMC_OK : tetmc_mesh_load(config, NULL, &mesh, &err); }

static tetmc_status run_points_unreported(void) {
    const tetmc_points points = {.configs = (const tetmc_config *const[]){config, config},
                                 .count = 2,
                                 .outputs = (const char *const[]){"first.hdf", "second.hdf"}};
    tetmc_status status = load_mesh();
    if (!status) status = tetmc_engine_create(&(tetmc_engine_options){.device = "cpu"}, &engine, &err);
    return status ? status : tetmc_engine_run_points(engine, mesh, &points, NULL, &err);
}

static tetmc_status load(void) {
    tetmc_result_free(result);
    return tetmc_result_load(next_word(), &result, &err);
}

static tetmc_status save(void) { return tetmc_result_save(result, next_word(), &err); }

static tetmc_status take_config(void) {
    tetmc_config_free(config);
    return tetmc_result_config(result, &config, &err);
}

static tetmc_status print_summary(void) {
    char *json = tetmc_summary_json(tetmc_result_summary(result));
    require(json, "no summary");
    puts(json);
    free(json);
    return TETMC_OK;
}

static void print_array(const tetmc_array *array) {
    /* As NumPy names them; the digit is the size. */
    static const char *const types[] = {
        [TETMC_FLOAT32] = "f4", [TETMC_FLOAT64] = "f8", [TETMC_INT32] = "i4",  [TETMC_INT64] = "i8",
        [TETMC_UINT8] = "u1",   [TETMC_UINT32] = "u4",  [TETMC_UINT64] = "u8", [TETMC_TEXT] = "S1"};
    const char *type = types[tetmc_array_type(array)];
    const int rank = tetmc_array_rank(array);
    const void *values = tetmc_array_values(array);
    const size_t bytes = *type == 'S' ? strlen(values) : tetmc_array_count(array) * (size_t)(type[1] - '0');
    require(tetmc_result_array(result, tetmc_array_name(array)) == array, "a name gives another array");
    require(!tetmc_array_extent(array, -1) && !tetmc_array_extent(array, rank), "an axis too many");
    printf("\"%s\": {\"type\": \"%s\", \"units\": \"%s\", \"shape\": [", tetmc_array_name(array), type,
           tetmc_array_units(array));
    for (int axis = 0; axis < rank; axis++)
        printf("%s%zu", axis ? ", " : "", tetmc_array_extent(array, axis));
    putchar(']');
    print_bytes("values", values, bytes);
    print_bytes("errors", tetmc_array_relative_errors(array), bytes);
    putchar('}');
}

static tetmc_status print_arrays(void) {
    require(tetmc_result_array(result, "/VTKHDF/CellData/fluence") == tetmc_result_array(result, "fluence"),
            "a path gives another array than its name");
    require(!tetmc_result_array(result, "absent") && !tetmc_result_array(result, ""), "an array of no name");
    putchar('{');
    for (size_t i = 0; tetmc_result_array_at(result, i); i++) {
        if (i) puts(",");
        print_array(tetmc_result_array_at(result, i));
    }
    puts("}");
    return TETMC_OK;
}

/* Prints the mesh's arrays, or else replaces it by a mesh made of them. */
static tetmc_status read_mesh(bool prints) {
    tetmc_status status = load_mesh();
    if (status) return status;
    const size_t nodes = (size_t)tetmc_mesh_node_count(mesh), tets = (size_t)tetmc_mesh_tet_count(mesh);
    double *xyz = allocate(3 * nodes, sizeof *xyz);
    int32_t *corners = allocate(4 * tets, sizeof *corners), *labels = allocate(tets, sizeof *labels);
    tetmc_mesh_read(mesh, xyz, NULL, NULL);
    tetmc_mesh_read(mesh, NULL, corners, labels);
    if (prints) {
        printf("{\"nodes\": %zu", nodes);
        print_bytes("xyz", xyz, 3 * nodes * sizeof *xyz);
        print_bytes("corners", corners, 4 * tets * sizeof *corners);
        print_bytes("labels", labels, tets * sizeof *labels);
        puts("}");
    } else {
        tetmc_mesh_free(mesh);
        status = tetmc_mesh_create(xyz, (int64_t)nodes, corners, labels, (int64_t)tets, &mesh, &err);
    }
    free(xyz);
    free(corners);
    free(labels);
    return status;
}

static tetmc_status print_mesh(void) { return read_mesh(true); }
static tetmc_status remake_mesh(void) { return read_mesh(false); }

static tetmc_status take_step(const char *name) {
    static const struct {
        const char *name;
        tetmc_status (*take)(void);
    } steps[] = {{"set", set},
                 {"table", set_table},
                 {"options", set_options},
                 {"simulate", simulate},
                 {"points", run_points_unreported},
                 {"load", load},
                 {"save", save},
                 {"take-config", take_config},
                 {"summary", print_summary},
                 {"arrays", print_arrays},
                 {"mesh", print_mesh},
                 {"remake-mesh", remake_mesh}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (strcmp(name, steps[i].name) == 0) return steps[i].take();
    require(false, "no such step");
    return TETMC_FAILED;
}

int main(int argc, char **argv) {
    require(argc > 1, "name some steps");
    arguments = argv + 1;
    tetmc_status status = tetmc_config_read("job.ini", &config, &err);
    while (!status && *arguments) status = take_step(next_word());
    if (status) fprintf(stderr, "%s: %s; %s\n", err.file, err.cause, err.remedy);
    tetmc_result_free(result);
    tetmc_engine_free(engine);
    tetmc_mesh_free(mesh);
    tetmc_config_free(config);
    free(options);
    return (int)status;
}
