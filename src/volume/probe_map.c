#include "volume/probe_map.h"

#include "base/memory.h"
#include "formats/array_file.h"
#include "formats/vtkhdf.h"
#include "formats/vtkhdf_thin.h"
#include "mesh/mesh_arrays.h"
#include "result/probe_findings.h"

#include <string.h>

#define PER_VOLUME "_per_volume"

typedef struct {
    ArrayPath stem, group; /* The name without its suffix, and the matrix's path. */
    const char *basis;     /* Null if the set has no such matrix. */
    size_t dot;            /* Where the matrix's name ends. */
} MapName;

static MapName parse_name(const ArraySet *set, const char *name) {
    static const char *const suffixes[] = {PER_VOLUME, "_rel_error"};
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(suffixes) && length == strlen(name); i++)
        if (length > strlen(suffixes[i]) && strcmp(name + length - strlen(suffixes[i]), suffixes[i]) == 0)
            length -= strlen(suffixes[i]);
    MapName parsed = {.stem = array_path("%.*s", (int)length, name)};
    parsed.dot = strcspn(parsed.stem.text, ".");
    parsed.group = array_path(PROBE_GROUP "/%.*s", (int)parsed.dot, name);
    parsed.basis = arrays_note(set, parsed.group.text, "basis");
    return parsed;
}

bool probe_map_is_named(const ArraySet *set, const char *name) { return parse_name(set, name).basis; }

bool probe_map_is_on_grid(const ArraySet *set, const char *name) {
    const char *basis = parse_name(set, name).basis;
    return basis && strcmp(basis, "grid") == 0;
}

const char *probe_map_default(const ArraySet *set) {
    if (!arrays_find(set, PROBE_NAMES_PATH)) return NULL;
    return probe_map_is_named(set, "jacobian_mua")    ? "jacobian_mua" PER_VOLUME
           : probe_map_is_named(set, "jacobian_musp") ? "jacobian_musp" PER_VOLUME
           : probe_map_is_named(set, "jacobian_dye")  ? "jacobian_dye" PER_VOLUME
                                                      : "region";
}

/* Gives the index of a channel; the absence of its name is bad input. */
static bool find_row(ArraySet *set, const char *channel, size_t *row) {
    const char *names = arrays_data(set, PROBE_NAMES_PATH, TETMC_TEXT, ANY_COUNT);
    const Array *list = arrays_find(set, PROBE_NAMES_PATH);
    const size_t count = names ? h5_element_count(list->shape) : 0;
    if (!arrays_check(set, count > 0, PROBE_NAMES_PATH) || !names) return false;
    for (*row = 0; *row < count; ++*row)
        if (strlen(channel) <= list->width &&
            strncasecmp(names + *row * list->width, channel, list->width) == 0)
            return true;
    const ArrayPath remedy =
        array_path("name one that `tetmc info` lists, such as %.*s", (int)list->width, names);
    set->file.status = BAD_INPUT(&set->error, IN_FILE(set->file.file.path), remedy.text,
                                 "the probe has no channel '%s'", channel);
    return false;
}

/* The three maps on one kind of place. */
typedef struct {
    float *values, *densities, *errors;
} Maps;

static bool add_maps(ArraySet *set, const MapName *name, const char *group, H5Shape shape, Maps *maps) {
    const char *given = arrays_note(set, array_path("%s/data", name->group.text).text, "units");
    const ArrayPath path = array_path("%s/%s", group, name->stem.text),
                    units = array_path("%s", given ? given : "");
    *maps = (Maps){arrays_add(set, path.text, TETMC_FLOAT32, shape, units.text),
                   arrays_add(set, array_path("%s" PER_VOLUME, path.text).text, TETMC_FLOAT32, shape,
                              array_path("%s/mm^3", units.text).text),
                   arrays_add(set, errors_path(path.text).text, TETMC_FLOAT32, shape, "1")};
    return maps->values && maps->densities && maps->errors;
}

/* Rows that share an optode have related noise, so the errors of a sum are added as they are. That is an
 * upper bound. */
static bool spread_rows(ArraySet *set, const MapName *name, size_t count, Maps maps) {
    StoredMatrix matrix;
    size_t first = 0;
    const bool is_row = name->stem.text[name->dot];
    if (stored_matrix_read(set, name->group.text, &matrix, NULL) != TETMC_OK ||
        (is_row && !find_row(set, name->stem.text + name->dot + 1, &first)) ||
        !arrays_check(set, matrix.column_count == count && first < matrix.row_count, name->group.text))
        return false;
    for (int64_t i = matrix.starts[first]; i < matrix.starts[is_row ? first + 1 : matrix.row_count]; i++) {
        maps.values[matrix.columns[i]] += matrix.values[i];
        maps.errors[matrix.columns[i]] += fabsf(matrix.values[i]) * matrix.errors[i];
    }
    for (size_t i = 0; i < count; i++)
        maps.errors[i] = maps.values[i] != 0 ? maps.errors[i] / fabsf(maps.values[i]) : 0;
    return true;
}

static void add_on_grid(ArraySet *set, const MapName *name) {
    const Lattice lattice = vtkhdf_read_image(set, "/grid");
    const H5Shape shape = arrays_shape(set, "/grid/PointData/region");
    const size_t count = h5_element_count(shape);
    Maps maps;
    if (!add_maps(set, name, "/grid/PointData", shape, &maps) || !spread_rows(set, name, count, maps)) return;
    for (size_t i = 0; i < count; i++)
        maps.densities[i] = (float)(maps.values[i] / fabs(lattice_signed_volume(&lattice)));
}

static void add_on_nodes(ArraySet *set, const MapName *name, const float *volumes, size_t tet_count,
                         Maps tets) {
    const size_t count = h5_element_count(arrays_shape(set, MESH_POINTS_PATH)) / 3;
    const int32_t *corners = arrays_data(set, MESH_CORNERS_PATH, TETMC_INT32, 4 * tet_count);
    Maps nodes;
    if (!add_maps(set, name, "/VTKHDF/PointData", h5_list(count), &nodes) ||
        !spread_rows(set, name, count, nodes))
        return;
    for (size_t i = 0; i < 4 * tet_count; i++) {
        if (!arrays_check(set, (size_t)corners[i] < count, MESH_CORNERS_PATH)) return;
        nodes.densities[corners[i]] += volumes[i / 4] / 4;
    }
    for (size_t i = 0; i < count; i++)
        if (nodes.densities[i] > 0) nodes.densities[i] = nodes.values[i] / nodes.densities[i];
    for (size_t i = 0; i < 4 * tet_count; i++) {
        tets.values[i / 4] += nodes.densities[corners[i]] * volumes[i / 4] / 4;
        tets.errors[i / 4] += nodes.errors[corners[i]] / 4;
    }
}

static void add_on_mesh(ArraySet *set, const MapName *name) {
    H5Shape shape;
    float *volumes = arrays_convert(set, "/VTKHDF/CellData/volume", TETMC_FLOAT32, &shape);
    const size_t count = h5_element_count(shape);
    Maps maps;
    if (volumes && add_maps(set, name, "/VTKHDF/CellData", shape, &maps)) {
        if (strcmp(name->basis, "nodes") == 0)
            add_on_nodes(set, name, volumes, count, maps);
        else
            spread_rows(set, name, count, maps);
        for (size_t i = 0; i < count; i++)
            maps.densities[i] = volumes[i] > 0 ? maps.values[i] / volumes[i] : 0;
    }
    free(volumes);
}

void probe_map_add(ArraySet *set, const char *name) {
    const MapName parsed = parse_name(set, name);
    if (parsed.basis) (probe_map_is_on_grid(set, name) ? add_on_grid : add_on_mesh)(set, &parsed);
}

static bool read_row_vector(ArraySet *set, const char *column, size_t row, Vector *value) {
    const ArrayPath path = array_path(PROBE_GROUP "/channels/%s", column);
    const Vector *all = arrays_data(set, path.text, TETMC_FLOAT64, ANY_COUNT);
    if (!arrays_check(set, h5_element_count(arrays_shape(set, path.text)) / 3 > row, path.text) || !all)
        return false;
    *value = all[row];
    return isfinite(vector_length(*value));
}

bool probe_map_channel(ArraySet *set, const char *name, Vector *source, Vector *beam, Vector *way) {
    const MapName parsed = parse_name(set, name);
    Vector detector;
    size_t row = 0;
    if (!parsed.basis || !parsed.stem.text[parsed.dot] ||
        !find_row(set, parsed.stem.text + parsed.dot + 1, &row) ||
        !read_row_vector(set, "source_position", row, source) ||
        !read_row_vector(set, "source_direction", row, beam) ||
        !read_row_vector(set, "detector_position", row, &detector))
        return false;
    *way = vector_sub(detector, *source);
    return true;
}

tetmc_status probe_map_export(ArraySet *set, const char *name, const char *output, tetmc_error *err) {
    static const char *const unwanted[] = {PROBE_GROUP, "/state",  "/surface",
                                           "/summary",  "/config", "/inputs"};
    const bool is_on_grid = probe_map_is_on_grid(set, name);
    probe_map_add(set, name);
    for (size_t i = 0; i < COUNT_OF(unwanted); i++) arrays_remove(set, unwanted[i]);
    arrays_remove(set, is_on_grid ? "/VTKHDF" : "/grid");
    TRY(arrays_detach(set, err));
    arrays_put_note(set, is_on_grid ? "/grid" : "/", "main_array", name);
    Array *grid = arrays_find(set, "/grid");
    if (grid && !vtkhdf_describe_thin_grid(set, set)) grid->alias = "/VTKHDF";
    return arrays_save(set, output, err);
}
