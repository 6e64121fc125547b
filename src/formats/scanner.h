/* The one reader of text tables: it takes words, numbers and cells from a file held in memory, and knows the
 * line it is on. Blanks, tabs and commas part the words, `#` starts a comment, and lines end in LF, CRLF or
 * CR. */
#ifndef TETMC_FORMATS_SCANNER_H
#define TETMC_FORMATS_SCANNER_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* A copy is a bookmark; only the original is closed. */
typedef struct {
    Location at;
    const char *cursor, *end; /* A null byte stands at `end`. */
    char *bytes;              /* The whole file. */
    bool keeps_commas; /* They belong to their word, so that a decimal comma cannot make two numbers. */
} Scanner;

typedef struct {
    const char *text; /* Not terminated. */
    size_t length;
} Word;

/* Borrows `path`. Steps over a byte-order mark. May be closed after a failure too. */
tetmc_status scanner_open(Scanner *scanner, const char *path, tetmc_error *err);

/* The same for a table that people type, which keeps its commas. It has at most `limit` bytes, holds no
 * binary data, and may be a pipe. */
tetmc_status scanner_open_typed(Scanner *scanner, const char *path, size_t limit, tetmc_error *err);

/* Over the start of a file, which `buffer` holds; empty if that cannot be read. It needs no closing. */
Scanner scanner_peek(const char *path, char *buffer, size_t size);

void scanner_close(Scanner *scanner);

static inline size_t scanner_bytes_left(const Scanner *scanner) {
    return (size_t)(scanner->end - scanner->cursor);
}

/* Moves to the next word, across comments and line ends; false at the end of the file. */
bool scanner_seek_word(Scanner *scanner);

/* Whether the current line has another word. */
bool scanner_line_has_word(Scanner *scanner);

/* Moves to the start of the next line. */
void scanner_skip_line(Scanner *scanner);

/* The same, and gives what was left of the line, comment and all, without the blanks around it. */
Word scanner_take_line(Scanner *scanner);

/* The same, but refuses words that are left on this line. */
tetmc_status scanner_end_line(Scanner *scanner, tetmc_error *err);

/* These three stay on the current line. A word is empty at its end. `what` is a noun phrase for messages,
 * such as "the node count". An integer may be written as 2.0 or 2e0, and a real must be finite. */
Word scanner_word(Scanner *scanner);
tetmc_status scanner_real(Scanner *scanner, const char *what, double *value, tetmc_error *err);
tetmc_status scanner_integer(Scanner *scanner, const char *what, int64_t lowest, int64_t highest,
                             int64_t *value, tetmc_error *err);

/* The next word, on whatever line. */
tetmc_status scanner_next_integer(Scanner *scanner, const char *what, int64_t lowest, int64_t highest,
                                  int64_t *value, tetmc_error *err);

/* For a column that may be left out, in which case `value` stays as it is. */
tetmc_status scanner_optional_integer(Scanner *scanner, const char *what, int64_t lowest, int64_t highest,
                                      int64_t *value, tetmc_error *err);

/* Copies the next cell of a CSV row without its quotes, and with spaces for the line ends inside them. `cell`
 * has room for the rest of the file. After the row's last cell, the scanner stays at the end of its line. */
tetmc_status scanner_cell(Scanner *scanner, char delimiter, char *cell, bool *is_last, tetmc_error *err);

bool word_is(Word word, const char *text);
bool word_is_any_case(Word word, const char *text);
bool word_is_number(Word word, double *value);

typedef struct {
    char text[48];
} ShownWord;

/* For a message: short, and free of bytes that would upset a terminal. */
ShownWord word_shown(Word word);

/* Refuses a count of `things` (a plural) that the rest of the file cannot hold. Call it before allocating. */
tetmc_status scanner_require_room(const Scanner *scanner, int64_t count, size_t least_bytes_each,
                                  const char *things, tetmc_error *err);

/* Reads the words of row `index`, from 0. It is called from several threads at once. */
typedef tetmc_status (*RowReader)(Scanner *row, int64_t index, void *user, tetmc_error *err);

/* Reads the next `count` lines that are not blank, each to its end, and reports the earliest fault. */
tetmc_status scanner_rows(Scanner *scanner, int64_t count, const char *things, RowReader read, void *user,
                          tetmc_error *err);

/* For a table that does not announce its size: the lines left that are not blank, and the words of the first.
 */
int64_t scanner_count_rows(Scanner scanner);
int64_t scanner_count_columns(Scanner scanner);

#endif
