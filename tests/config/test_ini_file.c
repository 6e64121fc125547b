#include "base/memory.h"
#include "config/ini_file.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    char text[2 * MAX_INI_LINE];
} Listing;

static tetmc_status list_line(void *user, const IniLine *line, tetmc_error *err) {
    (void)err;
    Listing *listing = user;
    const size_t used = strlen(listing->text);
    if (line->key)
        snprintf(listing->text + used, sizeof listing->text - used, "%ld %s.%s=%s|", line->at.line,
                 line->section, line->key, line->value);
    return TETMC_OK;
}

/* "LINE section.key=value|" for each key, or the line and the cause of the refusal. */
static Listing listed(const char *text) {
    Listing listing = {""};
    tetmc_error err;
    if (ini_file_parse(text, "job.ini", list_line, &listing, &err) != TETMC_OK)
        snprintf(listing.text, sizeof listing.text, "%ld: %s", err.line, err.cause);
    return listing;
}

static void test_a_line_splits_at_its_first_sign(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[a]\nb = c:d\n  e : f = g\n", "2 a.b=c:d|3 a.e=f = g|"},
        {"[a]\nb = 'c ; d' ; e\n\n# f = g\nh=i#j", "2 a.b=c ; d|5 a.h=i#j|"},
        {"[a]\nb\n", "2: the line is neither a [section] nor a key with a value"},
        {"[a]\n = b", "2: the line is neither a [section] nor a key with a value"},
        {"[a]\nb = ; c", "2: `b` has no value"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_string_equal(listed(cases[i][0]).text, cases[i][1]);
}

typedef struct {
    int digits, misreadings;
} Worker;

static void *read_long_lines(void *user) {
    Worker *worker = user;
    Listing text, expected;
    for (int i = 0; i < 500; i++) {
        snprintf(text.text, sizeof text.text, "[a]\nb = %0*d\n", worker->digits, i);
        snprintf(expected.text, sizeof expected.text, "2 a.b=%0*d|", worker->digits, i);
        worker->misreadings += strcmp(listed(text.text).text, expected.text) != 0;
    }
    return NULL;
}

static void test_two_threads_read_their_own_text(void **state) {
    (void)state;
    Worker first = {300, 0}, second = {MAX_INI_LINE - 4, 0};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, read_long_lines, &first), 0);
    read_long_lines(&second);
    pthread_join(thread, NULL);
    assert_int_equal(first.misreadings + second.misreadings, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_line_splits_at_its_first_sign),
                                       cmocka_unit_test(test_two_threads_read_their_own_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
