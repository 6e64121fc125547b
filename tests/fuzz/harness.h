/* What the fuzz targets share. Each input is written to files in a scratch folder, as parsers take paths. */
#ifndef TETMC_TESTS_FUZZ_HARNESS_H
#define TETMC_TESTS_FUZZ_HARNESS_H

#include "tetmc_error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition);                         \
            abort();                                                                                         \
        }                                                                                                    \
    } while (0)

/* A parser either accepts its input, or refuses it as bad input with a cause and a remedy. */
static inline bool accepted(tetmc_status status, const tetmc_error *err) {
    if (status == TETMC_OK) return true;
    if (status != TETMC_BAD_INPUT || !*err->cause || !*err->remedy)
        fprintf(stderr, "status %d: %s; %s\n", status, err->cause, err->remedy);
    REQUIRE(status == TETMC_BAD_INPUT && *err->cause && *err->remedy);
    return false;
}

typedef struct {
    const uint8_t *data;
    size_t size;
} Input;

/* Takes the bytes up to `separator`, or all of them. */
static inline Input input_take(Input *input, char separator) {
    const uint8_t *stop = input->size ? memchr(input->data, separator, input->size) : NULL;
    const Input part = {input->data, stop ? (size_t)(stop - input->data) : input->size};
    const size_t used = part.size + (stop != NULL);
    *input = (Input){input->data + used, input->size - used};
    return part;
}

static inline bool input_is(Input input, const char *text) {
    return input.size == strlen(text) && memcmp(input.data, text, input.size) == 0;
}

/* For free(). */
static inline char *input_text(Input input) { return strndup((const char *)input.data, input.size); }

static struct {
    char folder[32];
    char paths[24][96];
    int count;
} scratch = {.folder = "/tmp/tetmc-fuzz-XXXXXX"};

static inline void remove_scratch(void) {
    for (int i = 0; i < scratch.count; i++) unlink(scratch.paths[i]);
    rmdir(scratch.folder);
}

/* Writes `content` as the scratch file `name`, and gives its path, which stays valid. */
static inline const char *scratch_file(const char *name, Input content) {
    if (!scratch.count) REQUIRE(mkdtemp(scratch.folder) && atexit(remove_scratch) == 0);
    int slot = 0;
    while (slot < scratch.count && strcmp(strrchr(scratch.paths[slot], '/') + 1, name) != 0) slot++;
    REQUIRE(slot < (int)(sizeof scratch.paths / sizeof *scratch.paths));
    if (slot == scratch.count) scratch.count++;
    snprintf(scratch.paths[slot], sizeof *scratch.paths, "%s/%s", scratch.folder, name);
    unlink(scratch.paths[slot]); /* Emptying a file in place makes ext4 wait for the disk. */
    FILE *file = fopen(scratch.paths[slot], "wb");
    REQUIRE(file && fwrite(content.data, 1, content.size, file) == content.size && fclose(file) == 0);
    return scratch.paths[slot];
}

#endif
