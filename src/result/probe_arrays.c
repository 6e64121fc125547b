/* /probe: the table of channels, a dataset for each column, and the matrices in compressed rows. */
#include "base/memory.h"
#include "config/options.h"
#include "config/probe_settings.h"
#include "result/probe_findings.h"

#include <string.h>

static ArrayPath column_path(const char *name) { return array_path(PROBE_GROUP "/channels/%s", name); }

/* A null `key` stands for the channel's name. */
static void add_texts(const ProbeFindings *findings, const char *path, const char *key, ArraySet *set) {
    const char *name = NULL;
    json_t *readings = NULL;
    size_t width = 1;
    json_object_foreach(findings->channels, name, readings) {
        const size_t length = key ? json_string_length(json_object_get(readings, key)) : strlen(name);
        if (length > width) width = length;
    }
    char *texts = arrays_add_texts(set, path, h5_list(findings->count), width);
    json_object_foreach(findings->channels, name, readings) {
        const char *text = key ? json_string_value(json_object_get(readings, key)) : name;
        if (!texts) return;
        memcpy(texts, text ? text : "",
               text ? strlen(text) : 0); // NOLINT(bugprone-not-null-terminated-result)
        texts += width;
    }
}

static void add_numbers(const ProbeFindings *findings, const char *key, const char *units, ArraySet *set) {
    double *values = arrays_add(set, column_path(key).text, TETMC_FLOAT64, h5_list(findings->count), units);
    for (size_t i = 0; values && i < findings->count; i++)
        values[i] = json_number_value(json_object_get(findings->readings[i], key));
}

typedef enum { FOR_CHANNEL, FOR_REGIONS, FOR_FREQUENCIES } Breadth;

static void add_estimates(const ProbeFindings *findings, LightColour colour, const char *key, Breadth breadth,
                          const char *units, ArraySet *set) {
    const Settings *settings = findings->settings;
    const size_t width = breadth == FOR_REGIONS       ? (size_t)settings->region_count
                         : breadth == FOR_FREQUENCIES ? (size_t)probe_frequencies(settings)->count
                                                      : 1;
    const H5Shape shape =
        breadth == FOR_CHANNEL ? h5_list(findings->count) : h5_table(findings->count, width);
    if (!width) return;
    const ArrayPath path = array_path("%s%s", column_path(key).text, colour ? EMISSION_SUFFIX : "");
    double *values = arrays_add(set, path.text, TETMC_FLOAT64, shape, units);
    double *errors = arrays_add(set, errors_path(path.text).text, TETMC_FLOAT64, shape, "1");
    for (size_t i = 0; values && errors && i < findings->count * width; i++) {
        const json_t *node = findings->readings[i / width];
        if (colour) node = json_object_get(node, "emission");
        if (breadth == FOR_FREQUENCIES)
            node = json_array_get(json_object_get(node, "frequencies"), i % width);
        node = json_object_get(node, key);
        if (breadth == FOR_REGIONS) node = json_object_get(node, settings->regions[i % width].section.name);
        values[i] = estimate_of_json(node).value;
        errors[i] = relative_error(estimate_of_json(node));
    }
}

static void add_channels(const ProbeFindings *findings, ArraySet *set) {
    const Settings *settings = findings->settings;
    const Value_LIST *frequencies = probe_frequencies(settings);
    add_texts(findings, PROBE_NAMES_PATH, NULL, set);
    add_texts(findings, column_path("source").text, "source", set);
    add_texts(findings, column_path("detector").text, "detector", set);
    if (settings->run.wavelength > 0) add_numbers(findings, "wavelength", "nm", set);
    add_numbers(findings, "separation", "mm", set);
    for (int colour = 0; colour < settings_colour_count(settings); colour++) {
        add_estimates(findings, colour, "power", FOR_CHANNEL, "W", set);
        add_estimates(findings, colour, "mean_time", FOR_CHANNEL, "ns", set);
        add_estimates(findings, colour, "mean_path", FOR_REGIONS, "mm", set);
        add_estimates(findings, colour, "amplitude", FOR_FREQUENCIES, "W", set);
        add_estimates(findings, colour, "phase", FOR_FREQUENCIES, "degrees", set);
    }
    if (probe_has_matrix_in(settings, COLOUR_EXCITATION) && settings->probe.basis != BASIS_GRID)
        add_estimates(findings, COLOUR_EXCITATION, "matrix_path", FOR_REGIONS, "mm", set);
    if (frequencies->count)
        arrays_put(set, "/frequencies", TETMC_FLOAT64, h5_list((size_t)frequencies->count),
                   frequencies->values, "GHz");
}

void probe_places_add(const Scene *scene, const ProbeLayout *layout, ArraySet *set) {
    const Mesh *mesh = scene->geometry->mesh;
    double *volumes =
        arrays_add(set, "/VTKHDF/CellData/volume", TETMC_FLOAT64, h5_list((size_t)mesh->tet_count), "mm^3");
    for (int32_t tet = 0; volumes && tet < mesh->tet_count; tet++) volumes[tet] = mesh_tet_volume(mesh, tet);
    const size_t rows = layout->count * (size_t)probe_wavelength_count(scene->settings);
    const H5Shape shape = h5_table(rows, 3);
    Vector *sources = arrays_add(set, column_path("source_position").text, TETMC_FLOAT64, shape, "mm");
    Vector *beams = arrays_add(set, column_path("source_direction").text, TETMC_FLOAT64, shape, "1");
    Vector *detectors = arrays_add(set, column_path("detector_position").text, TETMC_FLOAT64, shape, "mm");
    for (size_t i = 0; sources && beams && detectors && i < rows; i++) {
        const Channel *channel = &layout->channels[i % layout->count];
        sources[i] = layout->sources[channel->source];
        beams[i] = widen(scene->view.sources[channel->source].axis);
        detectors[i] = scene->detector_places[channel->detector].position;
    }
}

static ArrayPath matrix_path(ProbeMatrix matrix) {
    static const char *const properties[] =
        {[MATRIX_MUA] = "mua", [MATRIX_MUSP] = "musp", [MATRIX_DYE] = "dye"},
                             *const parts[2][2] = {{"_amplitude", "_phase"}, {"_cosine", "_sine"}};
    const char *quantity = matrix.wave ? parts[matrix.by == MATRIX_DYE][matrix.is_second] : "";
    return array_path(matrix.wave > 1 ? PROBE_GROUP "/jacobian_%s%s_%d" : PROBE_GROUP "/jacobian_%s%s",
                      properties[matrix.by], quantity, matrix.wave - 1);
}

static void add_matrix(const ProbeFindings *findings, size_t index, ArraySet *set) {
    const Settings *settings = findings->settings;
    const ProbeMatrix matrix = probe_matrix(settings, index);
    const ArrayPath group = matrix_path(matrix), data = array_path("%s/data", group.text);
    const size_t matrices = probe_matrix_count(settings);
    const Option *basis = &section_spec(SECTION_probe)->options[option_index(SECTION_probe, "basis")];
    const int64_t shape[] = {(int64_t)findings->count, (int64_t)findings->column_count};
    arrays_put_attribute(set, group.text, "shape", TETMC_INT64, h5_list(2), shape);
    arrays_put_note(set, group.text, "basis", basis->words[settings->probe.basis]);
    arrays_put_note(set, group.text, "approximation", PROBE_APPROXIMATION);
    int64_t *starts = arrays_add(set, array_path("%s/indptr", group.text).text, TETMC_INT64,
                                 h5_list(findings->count + 1), "1");
    if (!starts) return;
    for (size_t i = 0; i < findings->count; i++) starts[i + 1] = starts[i] + (int64_t)findings->rows[i].count;
    const H5Shape entries = h5_list((size_t)starts[findings->count]);
    int32_t *columns = arrays_add(set, array_path("%s/indices", group.text).text, TETMC_INT32, entries, "1");
    float *values = arrays_add(set, data.text, TETMC_FLOAT32, entries,
                               matrix.is_phase              ? "degrees mm"
                               : settings->probe.normalised ? "mm"
                                                            : "W mm");
    float *errors = arrays_add(set, errors_path(data.text).text, TETMC_FLOAT32, entries, "1");
    for (const MatrixRow *row = findings->rows;
         columns && values && errors && row < findings->rows + findings->count; row++)
        for (size_t i = 0; i < row->count; i++) {
            *columns++ = row->columns[i];
            *values++ = row->values[i * matrices + index];
            *errors++ = row->errors[i * matrices + index];
        }
}

void probe_arrays_add(const ProbeFindings *findings, ArraySet *set) {
    add_channels(findings, set);
    for (size_t i = 0; i < probe_matrix_count(findings->settings); i++) add_matrix(findings, i, set);
}

static bool is_sound(const StoredMatrix *matrix, size_t entries) {
    if (matrix->starts[0] != 0 || matrix->starts[matrix->row_count] != (int64_t)entries) return false;
    for (size_t i = 0; i < matrix->row_count; i++)
        if (matrix->starts[i + 1] < matrix->starts[i]) return false;
    for (size_t i = 0; i < entries; i++)
        if (matrix->columns[i] < 0 || (size_t)matrix->columns[i] >= matrix->column_count) return false;
    return true;
}

tetmc_status stored_matrix_read(ArraySet *set, const char *group, StoredMatrix *matrix, tetmc_error *err) {
    const ArrayPath data = array_path("%s/data", group);
    const size_t entries = h5_element_count(arrays_shape(set, data.text));
    uint32_t shape[2] = {0, 0};
    arrays_read_attribute(set, group, "shape", TETMC_UINT32, 2, shape);
    *matrix = (StoredMatrix){
        arrays_data(set, data.text, TETMC_FLOAT32, entries),
        arrays_data(set, errors_path(data.text).text, TETMC_FLOAT32, entries),
        arrays_data(set, array_path("%s/indices", group).text, TETMC_INT32, entries),
        arrays_data(set, array_path("%s/indptr", group).text, TETMC_INT64, (size_t)shape[0] + 1),
        shape[0],
        shape[1]};
    TRY(arrays_status(set, err));
    arrays_check(set, is_sound(matrix, entries), group);
    return arrays_status(set, err);
}

tetmc_status probe_arrays_read(ArraySet *set, ProbeFindings *findings, tetmc_error *err) {
    const size_t matrices = probe_matrix_count(findings->settings);
    for (size_t index = 0; index < matrices; index++) {
        const ArrayPath group = matrix_path(probe_matrix(findings->settings, index));
        StoredMatrix matrix;
        TRY(stored_matrix_read(set, group.text, &matrix, err));
        if (!arrays_check(set, matrix.row_count == findings->count, group.text))
            return arrays_status(set, err);
        findings->column_count = matrix.column_count;
        for (size_t i = 0; i < findings->count; i++) {
            MatrixRow *row = &findings->rows[i];
            const size_t first = (size_t)matrix.starts[i], count = (size_t)matrix.starts[i + 1] - first;
            if (index == 0) TRY(matrix_row_create(count, matrices, row, err));
            if (!arrays_check(set, count == row->count, group.text)) return arrays_status(set, err);
            for (size_t entry = 0; entry < count; entry++) {
                row->columns[entry] = matrix.columns[first + entry];
                row->values[entry * matrices + index] = matrix.values[first + entry];
                row->errors[entry * matrices + index] = matrix.errors[first + entry];
            }
        }
    }
    return TETMC_OK;
}
