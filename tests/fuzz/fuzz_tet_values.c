/* The readers of values by tet, for a mesh of two tets. The first line of an input is the file's name. */
#include "config/config.h"
#include "fuzz/harness.h"
#include "scene/tet_values.h"

static const char job[] = "[per_tet]\nmua = a\n[source]\ntype = diffuse\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const double nodes[] = {0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 2, 2, 2, 2};
    static const int32_t corners[] = {0, 1, 2, 3, 1, 2, 3, 4};
    static Mesh *mesh;
    static Settings settings;
    tetmc_error err = {0};
    if (!mesh) {
        tetmc_config *config = NULL;
        REQUIRE(mesh_from_arrays(nodes, 5, corners, NULL, 2, &mesh, &err) == TETMC_OK);
        REQUIRE(config_parse(job, "job", &config, &err) == TETMC_OK);
        REQUIRE(settings_resolve(config, NULL, 0, NULL, &settings, &err) == TETMC_OK);
        config_free(config);
    }
    Input input = {data, size};
    const bool is_volume = input_is(input_take(&input, '\n'), "a.nii");
    const char *path = scratch_file(is_volume ? "a.nii" : "a.txt", input);
    double values[2];
    if (accepted(tet_values_read(mesh, (TetValueSource){&settings.per_tet.section, "mua", path, "mua", 1},
                                 NULL, values, &err),
                 &err))
        for (int tet = 0; tet < 2; tet++)
            REQUIRE(isnan(values[tet]) || (values[tet] >= 0 && isfinite(values[tet])));
    return 0;
}
