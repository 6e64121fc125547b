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
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        Store store;
        assert_int_equal(store_create((StoreLayout){1, 1, 1, 1}, &store, NULL), TETMC_OK);
        const int64_t photons = 500000000000000, at_once = 3 * TALLY_CARRY_PHOTONS + 12345,
                      unit = sign * (int64_t)UNITS_PER_PHOTON;
        for (int64_t done = 0; done < photons; done += at_once) {
            const int64_t amount = (photons - done < at_once ? photons - done : at_once) * unit;
            assert_int_equal(store_add(&store, 0, &amount, 1, NULL), TETMC_OK);
        }
        assert_true(store_cell(&store, 0) == (WideSum)photons * unit);
        double value = 0;
        store_read(&store, 0, 1, 1, &value);
        assert_true(value == 5e14 * (double)unit);
        store_free(&store);
    }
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
