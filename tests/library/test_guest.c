/* The scope around a public call: what holds inside it, and what the host gets back. */
#include "base/guest.h"

#include <omp.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { HOST_THREADS = 5, OWN_THREADS = 3, INNER_THREADS = 2 };

static bool is_lent;
static void take(void) { is_lent = true; }
static void give_back(void) { is_lent = false; }
static const GuestLoan loan = {take, give_back};

static void expect(locale_t locale, int threads, bool lent) {
    assert_ptr_equal(uselocale((locale_t)0), locale);
    assert_int_equal(omp_get_max_threads(), threads);
    assert_int_equal(is_lent, lent);
}

static tetmc_status inner_call(tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, INNER_THREADS);
    assert_non_null(err);
    assert_int_equal(omp_get_max_threads(), INNER_THREADS);
    return TETMC_OK;
}

static void callback(void *user, const char *message) {
    (void)message;
    expect(LC_GLOBAL_LOCALE, HOST_THREADS, false);
    inner_call(NULL);
    expect(LC_GLOBAL_LOCALE, HOST_THREADS, false);
    omp_set_num_threads(*(const int *)user);
}

static tetmc_status outer_call(int threads_after_callback, tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, OWN_THREADS);
    guest_borrow(&loan);
    expect(guest_c_locale(), OWN_THREADS, true);
    inner_call(err);
    expect(guest_c_locale(), OWN_THREADS, true);
    log_warn(&(tetmc_log){callback, &threads_after_callback}, "a warning");
    expect(guest_c_locale(), OWN_THREADS, true);
    return TETMC_OK;
}

static void test_the_host_has_its_settings_in_callbacks_and_afterwards(void **state) {
    (void)state;
    omp_set_num_threads(HOST_THREADS);
    outer_call(HOST_THREADS, NULL);
    expect(LC_GLOBAL_LOCALE, HOST_THREADS, false);
}

static void test_what_a_callback_sets_stays_set(void **state) {
    (void)state;
    omp_set_num_threads(HOST_THREADS);
    outer_call(HOST_THREADS + 1, NULL);
    expect(LC_GLOBAL_LOCALE, HOST_THREADS + 1, false);
}

static tetmc_status needs_two(const char *path, const int *count, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, path, count);
    return TETMC_OK;
}

static void test_a_null_argument_is_named(void **state) {
    (void)state;
    tetmc_error err;
    assert_int_equal(needs_two("a", &(int){0}, &err), TETMC_OK);
    assert_int_equal(needs_two(NULL, NULL, NULL), TETMC_BAD_INPUT);
    assert_int_equal(needs_two("a", NULL, &err), TETMC_BAD_INPUT);
    assert_string_equal(err.cause, "needs_two was given no `count`");
}

static int threads_in_a_team(void) {
    GUEST_SCOPE();
    int count = 0;
#pragma omp parallel reduction(+ : count)
    count++;
    return count;
}

static void test_parent_and_child_both_have_threads_after_a_fork(void **state) {
    (void)state;
    omp_set_num_threads(HOST_THREADS);
    assert_int_equal(threads_in_a_team(), HOST_THREADS);
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(threads_in_a_team());
    }
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFEXITED(ending));
    assert_int_equal(WEXITSTATUS(ending), HOST_THREADS);
    assert_int_equal(threads_in_a_team(), HOST_THREADS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_host_has_its_settings_in_callbacks_and_afterwards),
        cmocka_unit_test(test_what_a_callback_sets_stays_set),
        cmocka_unit_test(test_a_null_argument_is_named),
        cmocka_unit_test(test_parent_and_child_both_have_threads_after_a_fork)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
