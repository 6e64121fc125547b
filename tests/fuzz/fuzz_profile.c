/* The reader of sources' profiles. What it accepts as angles must fold into a density over 1 - cos. */
#include "fuzz/harness.h"
#include "scene/profile_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tetmc_error err = {0};
    ProfileTable table = {0};
    const char *path = scratch_file("a.csv", (Input){data, size});
    if (accepted(profile_table_read(path, &table, &err), &err) &&
        accepted(profile_table_fold_angles(&table, IN_FILE(path), &err), &err))
        for (const ProfileRow *row = table.rows; row < table.rows + table.count; row++) {
            REQUIRE(row->place >= (row > table.rows ? row[-1].place : 0) && row->place <= 2);
            REQUIRE(row->intensity >= 0 && isfinite(row->intensity));
        }
    free(table.rows);
    return 0;
}
