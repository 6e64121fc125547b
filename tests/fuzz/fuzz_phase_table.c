/* The reader of tabulated phase functions. What it accepts must give cosines. */
#include "fuzz/harness.h"
#include "scene/phase_table.h"
#include "transport/scatter.h"

static void require_cosines(const PhaseTable *table) {
    const size_t count = (size_t)1 << phase_table_bits(table);
    PhaseStrip strips[PHASE_STRIPS];
    PhaseCell *cells = calloc(count, sizeof *cells);
    float *cuts = calloc(count, sizeof *cuts);
    tetmc_error err = {0};
    REQUIRE(cells && cuts && phase_table_fill(table, strips, cells, cuts, 0, &err) == TETMC_OK);
    const SceneView scene = {.phase_strips = strips, .phase_cells = cells, .phase_cuts = cuts};
    for (uint64_t word = 0; word <= UINT32_MAX; word += UINT32_MAX / 1021) {
        const PhaseStrip strip = strips[strip_index(0, (uint32_t)word)];
        REQUIRE(fabsf(strip.slope < 0 ? rest_cosine(&scene, strip, (uint32_t)word)
                                      : strip_cosine(strip, (uint32_t)word)) <= 1.000001f);
    }
    free(cells);
    free(cuts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tetmc_error err = {0};
    PhaseTable table = {0};
    if (accepted(phase_table_read(scratch_file("a.csv", (Input){data, size}), &table, &err), &err)) {
        REQUIRE(fabs(table.mean_cosine) <= 1);
        require_cosines(&table);
    }
    phase_table_free(&table);
    return 0;
}
