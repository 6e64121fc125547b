/* A fit's parsers. An input is bounds, a line each; after a form feed the data; and after another a response.
 */
#include "fuzz/harness.h"
#include "study/fit_data.h"
#include "study/fit_keys.h"

static const char JOB[] =
    "[source]\nposition = 0 0 0\ndirection = 0 0 1\n"
    "[region.1]\nname = skin\nmua = 1\nmus = 0\nn = 1\n"
    "[detector.a]\ntype = rings\nposition = 0 0 0\nradius = 3\nrings = 1\ntime_bins = 5\n";

static LinearReading readings[] = {
    {.name = "fractions.specular"},           {.name = "escaped_by_side.zmin"},
    {.name = "regions.1.absorbed"},           {.name = "detectors.a.power"},
    {.name = "detectors.a.reflectance.0"},    {.name = "detectors.a.time_of_flight.0"},
    {.name = "detectors.a.time_of_flight.1"}, {.name = "detectors.a.time_of_flight.2"},
    {.name = "detectors.a.time_of_flight.3"}, {.name = "detectors.a.time_of_flight.4"}};

static void bind_data(const tetmc_config *config, const DataSource *source) {
    tetmc_error err = {0};
    Settings settings;
    REQUIRE(settings_resolve(config, &(RegionName){1, NULL}, 1, NULL, &settings, &err) == TETMC_OK);
    const Linearised listed = {.readings = readings, .count = sizeof readings / sizeof *readings};
    FitData data = {0};
    bool is_sound = true;
    for (size_t point = 0; is_sound && point < source->table->point_count; point++)
        is_sound = accepted(
            fit_data_add_point(&data, source, point, &(Catalogue){&settings, &listed, NULL}, &err), &err);
    for (size_t i = 0; is_sound && i < data.count; i++)
        for (size_t j = 0; j < data.items[i].term_count; j++)
            REQUIRE(data.items[i].terms[j].reading < listed.count && isfinite(data.items[i].terms[j].weight));
    fit_data_free(&data);
    settings_free(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Parameters parameters;
    Input input = {data, size}, bounds = input_take(&input, '\f');
    tetmc_error err = {0};
    for (parameters.count = 0; bounds.size;) {
        char *line = input_text(input_take(&bounds, '\n'));
        accepted(parameters_add(&parameters, line, &err), &err);
        free(line);
    }
    tetmc_config *config = NULL;
    REQUIRE(config_parse(JOB, "job", &config, &err) == TETMC_OK);
    FitTable table;
    Response response = {0};
    char *text = input_text(input_take(&input, '\f'));
    if (accepted(fit_table_read((tetmc_csv){"data", text}, NULL, config, NULL, &table, &err), &err) &&
        (!input.size ||
         accepted(response_read((tetmc_csv){scratch_file("a.csv", input), NULL}, NULL, &response, &err),
                  &err)))
        bind_data(config, &(DataSource){&table, &response, "2%", size % 2});
    response_free(&response);
    fit_table_free(&table);
    config_free(config);
    free(text);
    return 0;
}
