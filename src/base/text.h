/* Small helpers for text that people typed. */
#ifndef TETMC_BASE_TEXT_H
#define TETMC_BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

/* A whole text file of at most `limit` bytes, for free(). It may be a pipe. */
tetmc_status text_read_file(const char *path, size_t limit, char **text, tetmc_error *err);

const char *text_after_bom(const char *text);

/* Cuts trailing white space in place and returns the first other character. */
char *text_trim(char *text);

/* Whether it is UTF-8 with no control characters, and so fit for JSON, HDF5 and one line of a config. */
bool text_is_printable(const char *text);

/* Writes it in double quotes, and doubles those inside it, as a config and a CSV file both want. */
void text_put_quoted(const char *text, FILE *stream);

/* Closes a stream of open_memstream(text, ...) and returns the text; null if memory ran out. */
char *text_close_stream(FILE *stream, char **text);

/* Finds what a misspelt word was meant to be. Set `typed`, offer each valid word, then ask for the remedy. */
typedef struct {
    const char *typed;
    const char *nearest; /* Null while nothing is near. */
    int distance;
    char all[400];
    char remedy[440];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *word);

/* "did you mean `mua`?", or else the list of all that was offered. */
const char *suggestion_remedy(Suggestion *suggestion);

#endif
