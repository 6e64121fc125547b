#include "base/memory.h"
#include "study/sweep.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static char outcome[4096];

/* Gives "a|b c|d" for the points (a, b) and (c, d), or the message. Frees the sweep. */
static const char *describe(tetmc_sweep *sweep, tetmc_status status, const tetmc_error *err) {
    FILE *stream = fmemopen(outcome, sizeof outcome, "w");
    if (status != TETMC_OK)
        fprintf(stream, "status %d, line %ld: %s; %s", status, err->line, err->cause, err->remedy);
    for (size_t point = 0; status == TETMC_OK && point < sweep->size; point++)
        for (size_t axis = 0; axis < sweep->axis_count; axis++)
            for (size_t i = 0; i < sweep->axes[axis].column_count; i++)
                fprintf(stream, "%s%s",
                        axis || i ? "|"
                        : point   ? ", "
                                  : "",
                        sweep_cells(sweep, axis, point)[i].shown);
    fclose(stream);
    tetmc_sweep_free(sweep);
    return outcome;
}

static tetmc_sweep *new_sweep(void) {
    tetmc_config *config = NULL;
    tetmc_sweep *sweep = NULL;
    assert_int_equal(tetmc_config_parse("[source]", "job", &config, NULL), TETMC_OK);
    assert_int_equal(tetmc_sweep_create(config, &sweep, NULL), TETMC_OK);
    tetmc_config_free(config);
    return sweep;
}

static const char *list(const char *key, const char *values) {
    tetmc_error err;
    tetmc_sweep *sweep = new_sweep();
    return describe(sweep, tetmc_sweep_add_axis(sweep, key, values, &err), &err);
}

static int doubts;

static void count_doubt(void *user, const char *message) {
    (void)user;
    doubts += strstr(message, "is read as") != NULL;
}

static const char *table(const char *text) {
    char path[] = "/tmp/tetmc-table-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    tetmc_error err;
    tetmc_sweep *sweep = new_sweep();
    doubts = 0;
    const tetmc_status status = tetmc_sweep_add_table(sweep, path, &(tetmc_log){.warn = count_doubt}, &err);
    unlink(path);
    return describe(sweep, status, &err);
}

static void assert_refusal(const char *message, const char *expected) {
    if (strncmp(message, "status 2", 8) != 0 || !strstr(message, expected))
        fail_msg("expected \"%s\" in \"%s\"", expected, message);
}

static void test_lists_and_ranges(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"region.1.mua", "0.01, 0.02,5e-2", "0.01, 0.02, 0.05"},
        {"region.1.mua", "0.1:0.3:3", "0.1, 0.2, 0.3"},
        {"region.1.mua", "0,1e-3:1:4:log", "0, 0.001, 0.01, 0.1, 1"},
        {"region.1.mua", "1,2 1/cm,3", "0.1, 0.2, 3"},
        {"region.1.mua", "1:3:3 /cm", "0.1, 0.2, 0.3"},
        {"region.1.mua", "1:100/cm:3:log", "0.1, 1, 10"},
        {"region.1.g", "0.6:-0.3:4", "0.6, 0.3, 0, -0.3"},
        {"run.seed", "08,09,10", "8, 9, 10"},
        {"run.photons", "1:10:3:log", "1, 3, 10"},
        {"run.seed", "1:3:3,18446744073709551615", "1, 2, 3, 18446744073709551615"},
        {"dose.exposure", "1:2 min:3", "60, 90, 120"},
        {"source.position", "0,0,1;2,0,1 cm", "0 0 10, 20 0 10"},
        {"source.position", "0 0 1:4 0 1:3", "0 0 1, 2 0 1, 4 0 1"},
        {"source.type", "Pencil,disk", "pencil, disk"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(list(cases[i][0], cases[i][1]), cases[i][2]);
}

static void test_bad_lists(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"1,,2", "empty value"},
                                           {"0,01,0,02", "comma inside a number"},
                                           {"1,000", "comma inside a number"},
                                           {"1,-2", "out of range"},
                                           {"1:2", "lacks its count"},
                                           {"0:0.1:1", "counts its points"},
                                           {"1:2:0.1", "counts its points"},
                                           {"0:1:3:log", "above 0"},
                                           {"1:2:3:lin", "only `log`"},
                                           {"1:2:3 log", "not a unit"},
                                           {"1:2:1e18", "more than 100000 points"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refusal(list("region.1.mua", cases[i][0]), cases[i][1]);
    assert_refusal(list("region.1.mau", "1"), "did you mean `mua`?");
    assert_refusal(list("mesh.unit", "mm,cm"), "one mesh");
}

static void test_the_last_axis_varies_fastest(void **state) {
    (void)state;
    tetmc_sweep *sweep = new_sweep();
    assert_int_equal(tetmc_sweep_add_axis(sweep, "region.1.mua", "1,2", NULL), TETMC_OK);
    assert_int_equal(tetmc_sweep_add_axis(sweep, "region.1.g", "0:1:50001", NULL), TETMC_BAD_INPUT);
    assert_int_equal(tetmc_sweep_add_axis(sweep, "region.1.mus", "3:5:3", NULL), TETMC_OK);
    assert_string_equal(describe(sweep, TETMC_OK, NULL), "1|3, 1|4, 1|5, 2|3, 2|4, 2|5");
}

static void test_tables_as_spreadsheets_save_them(void **state) {
    (void)state;
    static const char *const tables[] = {
        "nm,region.1.mua,region.1.n\n630,0.12,1.375\n800,0.04,1.4\n",
        "\xEF\xBB\xBFsep=;\r\nnm;region.1.mua;region.1.n\r\n630;0,12;1,375\r\n;;\r\n800;4,00E-02;1,4",
        "From a.xlsx\r\r\"nm\", \"Region.1.MUA (1/cm)\" ,region.1.n,\r630,1.2,1.375,\r# a\r800,.4,1.4\r",
        "nm\tregion.1.mua [cm^-1]\tregion.1.n\n630\t1.2\t1.375\n800\t0.04 /mm\t1.4\n\n",
        ",nm,region.1.mua,region.1.n\n0,630,\"0,12\",\"1,375\"\n1,800,\"0,04\",\"1,4\"\n"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        assert_string_equal(table(tables[i]), "630|0.12|1.375, 800|0.04|1.4");
    assert_string_equal(table("region.1.mua\n0,5\n2\n"), "0.5, 2");
}

static void test_a_number_keeps_its_value(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"region.1.g\n(0.30)\n\u22120.5\n( .1 )\n(-0.2)\n", "-0.3, -0.5, -0.1, -0.2"},
        {"region.1.g;region.1.n\n(0,30);1,4\n", "-0.3|1.4"},
        {"detector.frequencies (GHz);region.1.mua\n1,5;0,01\n1,5 2,25;1\n1,5, 2;1\n",
         "1.5 GHz|0.01, 1.5 2.25 GHz|1, 1.5 2 GHz|1"},
        {"DETECTOR.FREQUENCIES (GHZ)\n0,5\n1,5\n", "0.5 GHz, 1.5 GHz"},
        {"detector.frequencies (MHz),region.1.n\n\"100,200,300\",1.4\n", "0.1 0.2 0.3 GHz|1.4"},
        {"grid.spacing;region.1.n\n1,5;1,4\n", "1.5 1.5 1.5|1.4"},
        {"source.position\n1,5 (2,5) 3\n(1 2 3)\n0,0,-1\n", "1.5 -2.5 3, 1 2 3, 0 0 -1"},
        {"source.position (cm),source.size\n\"(1, 2, 3)\",\"(1,5)\"\n", "10 20 30|1 5"},
        {"source.position;region.1.n;region.1.g\n0 0 -1.5;1,375;0,9\n", "0 0 -1.5|1.375|0.9"},
        {"run.photons\n\"1,000,000\"\n2.000.000\n3\u00a0000\n4'000\n1E+05\n",
         "1000000, 2000000, 3000, 4000, 100000"},
        {"region.1.mus\n1.234,5\n\"1,234.5\"\n", "1234.5, 1234.5"},
        {"\"region.1.mua\n(1/cm)\",region.1.g\n1.250,0\n", "0.125|0"},
        {"nm, in air\tregion.1.g\n630,5\t0,9\n", "630.5|0.9"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(table(cases[i][0]), cases[i][1]);
        assert_int_equal(doubts, 0);
    }
}

static void test_a_number_with_two_readings_gets_one_warning(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"detector.frequencies (GHz)\n1,5\n2,5\n", "1.5 GHz, 2.5 GHz"},
        {"detector.frequencies (MHz)\n100,200\n", "0.1 0.2 GHz"},
        {"detector.frequencies (GHz),region.1.n\n\"1,5\",1.4\n", "1 5 GHz|1.4"},
        {"source.size;region.1.n\n1,5;1,4\n", "1 5|1.4"},
        {"region.1.mus;region.1.g\n1.250;0\n", "1.25|0"},
        {"run.photons\n10.000\n", "10"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(table(cases[i][0]), cases[i][1]);
        assert_int_equal(doubts, 1);
    }
}

static void test_bad_tables(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"0.1,0.2\n", "no row of keys"},
        {"region.1.mua\n", "no rows"},
        {"regoin.1.mua\n1\n", "line 1: unknown section [regoin]"},
        {"region.1.mua,mus\n1,2\n", "key without its section"},
        {"region.1.mua,region.1.mus\n1,2\n\n3\n", "line 4: `region.1.mus` has no value"},
        {"region.1.mua,region.1.mus\n0,1,2\n", "line 2: `2` in column 3 has no heading"},
        {"region.1.mua\n1\n#N/A\n", "line 3: `mua = #N/A` is not a number"},
        {"region.1.mua\n\"1\n2\n", "line 2: a quote"},
        {"run.photons\n\"1,000\"\n", "comma inside a number"},
        {"region.1.mus;region.1.g;region.1.n\n1,250;0,5;1.4\n", "ambiguous"},
        {"detector.frequencies (Hz)\n100,000,000\n", "comma inside a number"},
        {"region.1.g\n0.3-\n", "not a number"},
        {"region.1.mus\n01.Mai\n", "line 2"},
        {"run.photons;region.1.g\n1.000;0,5\n", "ambiguous"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refusal(table(cases[i][0]), cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_lists_and_ranges),
                                       cmocka_unit_test(test_bad_lists),
                                       cmocka_unit_test(test_the_last_axis_varies_fastest),
                                       cmocka_unit_test(test_tables_as_spreadsheets_save_them),
                                       cmocka_unit_test(test_a_number_keeps_its_value),
                                       cmocka_unit_test(test_a_number_with_two_readings_gets_one_warning),
                                       cmocka_unit_test(test_bad_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
