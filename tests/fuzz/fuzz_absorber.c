/* The reader of users' absorbers. What it accepts must rise in wavelength, and give its rows back. */
#include "config/absorber_table.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tetmc_error err = {0};
    AbsorberTable table = {0};
    if (accepted(absorber_table_read(scratch_file("a.csv", (Input){data, size}), &table, &err), &err)) {
        const SpectrumRow last = table.rows[table.count - 1];
        for (size_t i = 1; i < table.count; i++)
            REQUIRE(table.rows[i].wavelength > table.rows[i - 1].wavelength);
        REQUIRE(spectrum_at((Spectrum){table.rows, table.count}, last.wavelength) == last.value);
    }
    absorber_table_free(&table);
    return 0;
}
