/* Tallies hold the largest run exactly. */
#include "tally/sums.h"

#include "result/estimate.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* With two batches, a cell can take half of 1e15 whole photons. They arrive as back ends hand them over. */
static void test_a_cell_holds_its_share_of_1e15_photons(void **state) {
    (void)state;
    uint64_t low = 0;
    Tally tally = {.layout = {.channels = 1, .batches = 2, .summary_cells = 1}, .lows = &low};
    tetmc_error err;
    const uint64_t photons = 500000000000000, at_once = 2 * TALLY_CARRY_PHOTONS + 12345,
                   unit = (uint64_t)UNITS_PER_PHOTON;
    for (uint64_t done = 0; done < photons; done += at_once) {
        const uint64_t amount = (photons - done < at_once ? photons - done : at_once) * unit;
        assert_int_equal(tally_add(&tally, 0, &amount, 1, &err), TETMC_OK);
    }
    assert_int_equal(tally.highs[0] * (TALLY_CARRY / unit) + low / unit, photons);
    assert_true(tally_value(&tally, 0) == 5e14 * UNITS_PER_PHOTON);
    free(tally.highs);
}

static void test_batches_count_1e15_photons(void **state) {
    (void)state;
    Stream stream = {1, 1000000000000001};
    const Batches batches = summary_batches(&(Outcome){.streams = &stream, .stream_count = 1});
    assert_true(batches.total == 1e15 + 1);
    assert_true(batches.photons[0] == batches.photons[1] + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_cell_holds_its_share_of_1e15_photons),
                                       cmocka_unit_test(test_batches_count_1e15_photons)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
