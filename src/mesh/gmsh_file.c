#include "mesh/gmsh_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static tetmc_status take_bytes(GmshFile *file, const char *what, void *value, size_t size, tetmc_error *err) {
    if (scanner_bytes_left(&file->text) < size)
        return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN, "the file ends early, before %s", what);
    memcpy(value, file->text.cursor, size);
    for (size_t i = 0; i < size && file->swapped; i++) ((char *)value)[i] = file->text.cursor[size - 1 - i];
    file->text.cursor += size;
    return TETMC_OK;
}

static tetmc_status require_at_least(const GmshFile *file, const char *what, int64_t value, int64_t lowest,
                                     tetmc_error *err) {
    if (value >= lowest) return TETMC_OK;
    return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN, "%s is %lld, below %lld", what, (long long)value,
                     (long long)lowest);
}

tetmc_status gmsh_int(GmshFile *file, const char *what, int64_t lowest, int64_t *value, tetmc_error *err) {
    if (!file->binary) return scanner_next_integer(&file->text, what, lowest, INT32_MAX, value, err);
    int32_t narrow = 0;
    TRY(take_bytes(file, what, &narrow, sizeof narrow, err));
    *value = narrow;
    return require_at_least(file, what, narrow, lowest, err);
}

tetmc_status gmsh_count(GmshFile *file, const char *what, int64_t *value, tetmc_error *err) {
    if (!file->binary) return scanner_next_integer(&file->text, what, 0, INT64_MAX, value, err);
    if (file->count_bytes == sizeof(int32_t)) return gmsh_int(file, what, 0, value, err);
    TRY(take_bytes(file, what, value, sizeof *value, err));
    return require_at_least(file, what, *value, 0, err);
}

tetmc_status gmsh_tag(GmshFile *file, const char *what, int64_t *value, tetmc_error *err) {
    return file->version == GMSH_4_1 ? gmsh_count(file, what, value, err)
                                     : gmsh_int(file, what, 0, value, err);
}

tetmc_status gmsh_real(GmshFile *file, const char *what, double *value, tetmc_error *err) {
    if (!file->binary) {
        scanner_seek_word(&file->text);
        return scanner_real(&file->text, what, value, err);
    }
    TRY(take_bytes(file, what, value, sizeof *value, err));
    return isfinite(*value) ? TETMC_OK
                            : BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN, "%s is not finite", what);
}

Word gmsh_name(GmshFile *file) {
    scanner_line_has_word(&file->text);
    const char *start = file->text.cursor;
    size_t length = strcspn(start, "\r\n");
    const char *open = memchr(start, '"', length), *close = memrchr(start, '"', length);
    scanner_skip_line(&file->text);
    if (open != close) return (Word){open + 1, (size_t)(close - open - 1)};
    while (length && start[length - 1] == ' ') length--;
    return (Word){start, length};
}

typedef struct {
    char text[sizeof(ShownWord) + sizeof "$End"];
} ClosingWord;

static ClosingWord closing_word(const GmshFile *file, Word section) {
    ClosingWord closing;
    snprintf(closing.text, sizeof closing.text, "%s%.*s", file->version == GMSH_1 ? "$END" : "$End",
             (int)fmin((double)section.length - 1, sizeof(ShownWord)), section.text + 1);
    return closing;
}

static tetmc_status ends_inside(const GmshFile *file, Word section, tetmc_error *err) {
    return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN, "the file ends early, inside %s",
                     word_shown(section).text);
}

tetmc_status gmsh_end_section(GmshFile *file, Word section, tetmc_error *err) {
    if (!scanner_seek_word(&file->text)) return ends_inside(file, section, err);
    if (word_is(scanner_word(&file->text), closing_word(file, section).text)) return TETMC_OK;
    return BAD_INPUT(err, file->text.at, GMSH_SAVE_AGAIN,
                     "the count of %s disagrees with its rows: more follow", word_shown(section).text);
}

/* The closing word need not start a line: SimNIBS puts it straight after binary data. */
tetmc_status gmsh_skip_section(GmshFile *file, Word section, tetmc_error *err) {
    Scanner *text = &file->text;
    const ClosingWord closing = closing_word(file, section);
    const char *found = memmem(text->cursor, scanner_bytes_left(text), closing.text, strlen(closing.text));
    if (!found) return ends_inside(file, section, err);
    for (; text->cursor < found; text->cursor++) text->at.line += *text->cursor == '\n';
    scanner_skip_line(text);
    return TETMC_OK;
}

static const char *const known_versions = "save it from Gmsh in version 4.1 or 2.2";

static tetmc_status read_binary_layout(GmshFile *file, int64_t data_size, tetmc_error *err) {
    int64_t one = 0;
    TRY(gmsh_int(file, "the byte order", INT32_MIN, &one, err));
    file->swapped = one == 1 << 24;
    /* The data size is that of a count in version 4.1, and that of a real before it. */
    const bool narrow = file->version == GMSH_4_1 && data_size == sizeof(int32_t);
    file->count_bytes = narrow || file->version == GMSH_2 ? sizeof(int32_t) : sizeof(int64_t);
    if ((one == 1 || file->swapped) && (narrow || data_size == sizeof(int64_t))) return TETMC_OK;
    return BAD_INPUT(err, file->text.at, "save it from Gmsh as text",
                     "the binary file has an unknown byte order or word size");
}

static tetmc_status read_version(GmshFile *file, Word section, tetmc_error *err) {
    double version = 0.0;
    int64_t binary = 0, data_size = 0;
    TRY(gmsh_real(file, "the version", &version, err));
    if (floor(version) != 2.0 && version != 4.0 && version != 4.1)
        return BAD_INPUT(err, file->text.at, known_versions, "the file has Gmsh's format %g", version);
    file->version = version < 3.0 ? GMSH_2 : version == 4.0 ? GMSH_4_0 : GMSH_4_1;
    TRY(scanner_next_integer(&file->text, "the binary flag", 0, 1, &binary, err));
    TRY(scanner_next_integer(&file->text, "the data size", 0, INT32_MAX, &data_size, err));
    file->binary = binary != 0;
    if (binary) TRY(scanner_end_line(&file->text, err));
    if (binary) TRY(read_binary_layout(file, data_size, err));
    return gmsh_end_section(file, section, err);
}

tetmc_status gmsh_read_format(GmshFile *file, tetmc_error *err) {
    file->version = GMSH_2;
    while (scanner_seek_word(&file->text)) {
        const Scanner start = file->text;
        const Word section = scanner_word(&file->text);
        if (word_is(section, "$MeshFormat")) return read_version(file, section, err);
        if (word_is(section, "$NOD")) {
            file->text = start;
            file->version = GMSH_1;
            return TETMC_OK;
        }
        if (!word_is(section, "$Comments")) break;
        TRY(gmsh_skip_section(file, section, err));
    }
    return BAD_INPUT(err, file->text.at, known_versions,
                     "this is not a Gmsh mesh: it does not start with $MeshFormat");
}
