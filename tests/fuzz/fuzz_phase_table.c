/* The reader of tabulated phase functions. What it accepts must give cosines. */
#include "fuzz/harness.h"
#include "scene/phase_table.h"
#include "transport/scatter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tetmc_error err = {0};
    PhaseTable table = {0};
    if (accepted(phase_table_read(scratch_file("a.csv", (Input){data, size}), &table, &err), &err)) {
        REQUIRE(fabs(table.mean_cosine) <= 1);
        for (uint64_t word = 0; word <= UINT32_MAX; word += UINT32_MAX / 255)
            REQUIRE(fabsf(table_cosine(table.nodes, table.count, uniform((uint32_t)word))) <= 1.000001f);
    }
    phase_table_free(&table);
    return 0;
}
