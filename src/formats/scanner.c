#include "formats/scanner.h"

#include "base/guest.h"
#include "base/input_files.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static tetmc_status unreadable(Location at, tetmc_error *err) {
    return BAD_INPUT(err, at, "check the path", "cannot read the file: %s", strerror(errno));
}

static tetmc_status read_whole_file(Scanner *scanner, tetmc_error *err) {
    const Location at = IN_FILE(scanner->at.file);
    struct stat facts;
    if (stat(at.file, &facts) != 0) return unreadable(at, err);
    if (!S_ISREG(facts.st_mode)) return BAD_INPUT(err, at, "name a file", "this is not a regular file");
    const size_t size = (size_t)facts.st_size;
    /* Asking the kernel what is free costs more than a small file does. */
    if ((double)size > MEGABYTE)
        TRY(memory_require((double)size, at, "reading the file", "use a machine with more memory", err));
    TRY(ALLOCATE(scanner->bytes, size + 1, err));
    TRY(input_files_note(at.file, err));
    FILE *file = fopen(at.file, "rb");
    if (!file) return unreadable(at, err);
    scanner->cursor = scanner->bytes;
    scanner->end = scanner->bytes + fread(scanner->bytes, 1, size, file);
    const tetmc_status status = ferror(file) ? unreadable(at, err) : TETMC_OK;
    fclose(file);
    return status;
}

static bool starts_with(const Scanner *scanner, const char *bytes) {
    return strncmp(scanner->cursor, bytes, strlen(bytes)) == 0;
}

static void turn_bare_returns_into_newlines(Scanner *scanner) {
    for (char *c = scanner->bytes; (c = strchr(c, '\r')); c++)
        if (c[1] != '\n') *c = '\n';
}

tetmc_status scanner_open(Scanner *scanner, const char *path, tetmc_error *err) {
    *scanner = (Scanner){.at = {path, 1}};
    TRY(read_whole_file(scanner, err));
    if (starts_with(scanner, "\xFF\xFE") || starts_with(scanner, "\xFE\xFF"))
        return BAD_INPUT(err, IN_FILE(path), "save it as UTF-8 or ASCII", "the file is UTF-16 text");
    if (starts_with(scanner, "version https://git-lfs."))
        return BAD_INPUT(err, IN_FILE(path), "fetch it with `git lfs pull`",
                         "this is only Git LFS's pointer to the file");
    scanner->cursor = text_after_bom(scanner->bytes);
    /* Binary data, which must stay as it is, has null bytes. */
    if (scanner->bytes + strcspn(scanner->bytes, "\n") == scanner->end)
        turn_bare_returns_into_newlines(scanner);
    return TETMC_OK;
}

tetmc_status scanner_open_typed(Scanner *scanner, const char *path, size_t limit, tetmc_error *err) {
    *scanner = (Scanner){.at = {path, 1}, .keeps_commas = true};
    TRY(text_read_file(path, limit, &scanner->bytes, err));
    scanner->cursor = text_after_bom(scanner->bytes);
    scanner->end = scanner->bytes + strlen(scanner->bytes);
    turn_bare_returns_into_newlines(scanner);
    return TETMC_OK;
}

Scanner scanner_peek(const char *path, char *buffer, size_t size) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    const size_t length = file ? fread(buffer, 1, size - 1, file) : 0;
    if (file) fclose(file);
    buffer[length] = '\0';
    Scanner scanner = {{path, 1}, text_after_bom(buffer), buffer + length, buffer, false};
    if (buffer + strcspn(buffer, "\n") == scanner.end) turn_bare_returns_into_newlines(&scanner);
    return scanner;
}

void scanner_close(Scanner *scanner) {
    free(scanner->bytes);
    *scanner = (Scanner){0};
}

static inline bool is_separator(const Scanner *scanner, char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\f' || (c == ',' && !scanner->keeps_commas);
}

static inline bool ends_line(const Scanner *scanner, const char *place) {
    return *place == '\n' || *place == '#' || place == scanner->end;
}

static inline bool ends_word(const Scanner *scanner, const char *place) {
    return is_separator(scanner, *place) || ends_line(scanner, place);
}

static inline bool line_has_word(Scanner *scanner) {
    const char *place = scanner->cursor;
    while (is_separator(scanner, *place)) place++;
    scanner->cursor = place;
    return !ends_line(scanner, place);
}

bool scanner_line_has_word(Scanner *scanner) { return line_has_word(scanner); }

void scanner_skip_line(Scanner *scanner) {
    const char *newline = memchr(scanner->cursor, '\n', scanner_bytes_left(scanner));
    scanner->cursor = newline ? newline + 1 : scanner->end;
    if (scanner->cursor != scanner->end) scanner->at.line++;
}

Word scanner_take_line(Scanner *scanner) {
    const char *start = scanner->cursor;
    scanner_skip_line(scanner);
    const char *stop = scanner->cursor;
    while (start < stop && isspace((unsigned char)*start)) start++;
    while (start < stop && isspace((unsigned char)stop[-1])) stop--;
    return (Word){start, (size_t)(stop - start)};
}

bool scanner_seek_word(Scanner *scanner) {
    while (!line_has_word(scanner)) {
        if (scanner->cursor == scanner->end) return false;
        scanner_skip_line(scanner);
    }
    return true;
}

Word scanner_word(Scanner *scanner) {
    line_has_word(scanner);
    const char *start = scanner->cursor;
    while (!ends_word(scanner, scanner->cursor)) scanner->cursor++;
    return (Word){start, (size_t)(scanner->cursor - start)};
}

tetmc_status scanner_cell(Scanner *scanner, char delimiter, char *cell, bool *is_last, tetmc_error *err) {
    const Location start = scanner->at;
    const char *c = scanner->cursor;
    while (c < scanner->end && *c != delimiter && (*c == ' ' || *c == '\t')) c++;
    /* A quote further into a cell is a letter, as in 2" fibre. */
    const bool has_quotes = *c == '"';
    bool quoted = false;
    for (; c < scanner->end && (quoted || (*c != delimiter && *c != '\n')); c++) {
        scanner->at.line += *c == '\n';
        if (!has_quotes || *c != '"')
            *cell++ = (char)(*c == '\n' || *c == '\r' ? ' ' : *c);
        else if (quoted && c[1] == '"')
            *cell++ = *++c;
        else
            quoted = !quoted;
    }
    *cell = '\0';
    *is_last = c == scanner->end || *c == '\n';
    scanner->cursor = *is_last ? c : c + 1;
    return quoted ? BAD_INPUT(err, start, "close it", "a quote in this row is never closed") : TETMC_OK;
}

bool word_is(Word word, const char *text) {
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

bool word_is_any_case(Word word, const char *text) {
    return word.length == strlen(text) && strncasecmp(word.text, text, word.length) == 0;
}

bool word_is_number(Word word, double *value) {
    char *stop = NULL;
    *value = word.length ? strtod_l(word.text, &stop, guest_c_locale()) : 0.0;
    return word.length && stop == word.text + word.length;
}

ShownWord word_shown(Word word) {
    ShownWord out = {{0}};
    for (size_t i = 0; i < word.length && i + 1 < sizeof out.text; i++) {
        const bool printable = word.text[i] >= ' ' && word.text[i] <= '~';
        out.text[i] = (char)(printable ? word.text[i] : '?');
    }
    return out;
}

tetmc_status scanner_end_line(Scanner *scanner, tetmc_error *err) {
    if (line_has_word(scanner))
        return BAD_INPUT(
            err, scanner->at,
            "make the columns agree with the header, and write decimals with a point, not a comma",
            "the line has too many columns, from '%s' on", word_shown(scanner_word(scanner)).text);
    scanner_skip_line(scanner);
    return TETMC_OK;
}

static tetmc_status missing(const Scanner *scanner, const char *what, tetmc_error *err) {
    Scanner rest = *scanner;
    if (scanner_seek_word(&rest))
        return BAD_INPUT(err, scanner->at, "give the line all of its columns", "%s is missing", what);
    return BAD_INPUT(err, scanner->at, "copy or export it again", "the file ends early, before %s", what);
}

static tetmc_status parse_real(const Scanner *scanner, Word word, const char *what, double *value,
                               tetmc_error *err) {
    if (!word.length) return missing(scanner, what, err);
    if (!word_is_number(word, value))
        return BAD_INPUT(
            err, scanner->at,
            "write numbers like 12, -0.5 or 1.5e-3, with a decimal point and blanks between them",
            "%s is '%s', which is not a number", what, word_shown(word).text);
    if (!isfinite(*value))
        return BAD_INPUT(err, scanner->at, "correct it, or export the file again",
                         "%s is '%s', which is not finite", what, word_shown(word).text);
    return TETMC_OK;
}

tetmc_status scanner_real(Scanner *scanner, const char *what, double *value, tetmc_error *err) {
    return parse_real(scanner, scanner_word(scanner), what, value, err);
}

/* Takes the next word if it is plain digits within the range, as nearly every integer of a mesh is. */
static inline bool take_digits(Scanner *scanner, int64_t lowest, int64_t highest, int64_t *value) {
    enum { MOST_DIGITS = 18 };
    if (!line_has_word(scanner)) return false;
    const char *place = scanner->cursor;
    uint64_t digits = 0;
    while (*place >= '0' && *place <= '9') digits = 10 * digits + (uint64_t)(*place++ - '0');
    if (place - scanner->cursor > MOST_DIGITS || !ends_word(scanner, place)) return false;
    if ((int64_t)digits < lowest || (int64_t)digits > highest) return false;
    scanner->cursor = place;
    *value = (int64_t)digits;
    return true;
}

tetmc_status scanner_integer(Scanner *scanner, const char *what, int64_t lowest, int64_t highest,
                             int64_t *value, tetmc_error *err) {
    if (take_digits(scanner, lowest, highest, value)) return TETMC_OK;
    const Word word = scanner_word(scanner);
    double real = 0.0;
    TRY(parse_real(scanner, word, what, &real, err));
    if (real != floor(real))
        return BAD_INPUT(err, scanner->at, "correct it, or export the file again",
                         "%s is %s, which is not a whole number", what, word_shown(word).text);
    if (fabs(real) > 0x1p53 || (int64_t)real < lowest || (int64_t)real > highest)
        return BAD_INPUT(err, scanner->at, "correct it, or export the file again",
                         "%s is %s, out of the range %lld to %lld", what, word_shown(word).text,
                         (long long)lowest, (long long)highest);
    *value = (int64_t)real;
    return TETMC_OK;
}

tetmc_status scanner_next_integer(Scanner *scanner, const char *what, int64_t lowest, int64_t highest,
                                  int64_t *value, tetmc_error *err) {
    if (take_digits(scanner, lowest, highest, value)) return TETMC_OK;
    scanner_seek_word(scanner);
    return scanner_integer(scanner, what, lowest, highest, value, err);
}

tetmc_status scanner_optional_integer(Scanner *scanner, const char *what, int64_t lowest, int64_t highest,
                                      int64_t *value, tetmc_error *err) {
    return line_has_word(scanner) ? scanner_integer(scanner, what, lowest, highest, value, err) : TETMC_OK;
}

tetmc_status scanner_require_room(const Scanner *scanner, int64_t count, size_t least_bytes_each,
                                  const char *things, tetmc_error *err) {
    if ((double)count * (double)least_bytes_each <= (double)scanner_bytes_left(scanner) + 1.0)
        return TETMC_OK;
    return BAD_INPUT(err, scanner->at, "correct the count, or copy the file again if it ends early",
                     "a count of %lld %s cannot fit the %zu bytes left in the file", (long long)count, things,
                     scanner_bytes_left(scanner));
}
