/* inih is not used, because its line length and syntax are global variables that a host program shares. */
#include "config/ini_file.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rest;
    Location at;
    char section[256]; /* Empty before the first header. */
    IniVisitor visit;
    void *user;
    tetmc_error *err;
} Reader;

static bool is_comment_or_end(char c) { return c == '\0' || c == ';' || c == '#'; }

static tetmc_status take_header(Reader *reader, char *line) {
    char *close = strchr(line, ']');
    if (!close) return BAD_INPUT(reader->err, reader->at, "add it", "the section header lacks its ]");
    const char *after = text_trim(close + 1);
    if (!is_comment_or_end(*after))
        return BAD_INPUT(reader->err, reader->at, "move it to a line of its own",
                         "`%.80s` follows the section header", after);
    *close = '\0';
    const char *name = text_trim(line + 1);
    if (!*name || strlen(name) >= sizeof reader->section)
        return BAD_INPUT(reader->err, reader->at, "give it 1 to 255 characters", "the section's name is %s",
                         *name ? "too long" : "empty");
    snprintf(reader->section, sizeof reader->section, "%s", name);
    return reader->visit(reader->user, &(IniLine){reader->section, NULL, NULL, reader->at}, reader->err);
}

/* A doubled quote stands for one. False if the quote is not closed at the end of the value. */
static bool unquote(const char *raw, char *value) {
    const char quote = *raw++;
    for (; *raw != quote || raw[1] == quote; raw++) {
        if (!*raw) return false;
        if (*raw == quote) raw++;
        *value++ = *raw;
    }
    *value = '\0';
    return is_comment_or_end(raw[1 + strspn(raw + 1, " \t")]);
}

static void copy_without_comment(const char *raw, char *value) {
    for (const char *c = raw; *c; c++) {
        if (is_comment_or_end(*c) && (c == raw || isspace((unsigned char)c[-1]))) break;
        if (*c == ';' && (!c[1] || isspace((unsigned char)c[1]))) break;
        *value++ = *c;
    }
    *value = '\0';
}

static tetmc_status take_key(Reader *reader, const char *key, const char *raw) {
    if (!*reader->section)
        return BAD_INPUT(reader->err, reader->at, "put a [section] header above it",
                         "`%.80s` comes before any section", key);
    char buffer[MAX_INI_LINE + 1];
    if (*raw != '"' && *raw != '\'')
        copy_without_comment(raw, buffer);
    else if (!unquote(raw, buffer))
        return BAD_INPUT(reader->err, reader->at, "quote the whole value or none of it",
                         "the quotes of `%.80s` do not enclose its value", key);
    const char *value = text_trim(buffer);
    if (!*value)
        return BAD_INPUT(reader->err, reader->at, "give it one or remove the line", "`%.80s` has no value",
                         key);
    return reader->visit(reader->user, &(IniLine){reader->section, key, value, reader->at}, reader->err);
}

static tetmc_status take_assignment(Reader *reader, char *line) {
    char *sign = strpbrk(line, "=:");
    if (!sign || sign == line)
        return BAD_INPUT(reader->err, reader->at, "write `key = value`, or start a comment with ;",
                         "the line is neither a [section] nor a key with a value");
    *sign = '\0';
    return take_key(reader, text_trim(line), text_trim(sign + 1));
}

static tetmc_status take_line(Reader *reader) {
    const size_t length = strcspn(reader->rest, "\r\n");
    reader->at.line++;
    if (length > MAX_INI_LINE)
        return BAD_INPUT(reader->err, reader->at, "shorten it", "the line is longer than %d characters",
                         MAX_INI_LINE);
    char buffer[MAX_INI_LINE + 1];
    snprintf(buffer, sizeof buffer, "%.*s", (int)length, reader->rest);
    reader->rest += length;
    if (*reader->rest == '\r') reader->rest++;
    if (*reader->rest == '\n') reader->rest++;

    /* Text pasted from a web page has no-break spaces. In quotes they may belong to a file's name. */
    for (char *space; (space = strstr(buffer, "\u00a0")) && space < buffer + strcspn(buffer, "\"'");)
        space[0] = space[1] = ' ';

    char *line = text_trim(buffer);
    if (is_comment_or_end(*line)) return TETMC_OK;
    return *line == '[' ? take_header(reader, line) : take_assignment(reader, line);
}

tetmc_status ini_file_parse(const char *text, const char *name, IniVisitor visit, void *user,
                            tetmc_error *err) {
    Reader reader = {
        .rest = text_after_bom(text), .at = IN_FILE(name), .visit = visit, .user = user, .err = err};
    while (*reader.rest) TRY(take_line(&reader));
    return TETMC_OK;
}

tetmc_status ini_file_read(const char *path, IniVisitor visit, void *user, tetmc_error *err) {
    char *text = NULL;
    TRY(text_read_file(path, MAX_INI_BYTES, &text, err));
    const tetmc_status status = ini_file_parse(text, path, visit, user, err);
    free(text);
    return status;
}
