/* Mends the two liberties that MMC's and MCX's files take with JSON, and leaves the rest to Jansson. */
#include "formats/jdata.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* Copies a string from its opening quote on, and returns its end. MMC and its MATLAB tools wrap base64 over
 * lines, which JSON forbids. The line ends move to after the string, so that a fault keeps its line. */
static const char *copy_string(const char *from, char **to) {
    size_t line_ends = 0;
    for (*(*to)++ = *from++; *from && *from != '"'; from++) {
        line_ends += *from == '\n';
        if (*from == '\\' && from[1]) *(*to)++ = *from++;
        if (!iscntrl((unsigned char)*from)) *(*to)++ = *from;
    }
    if (*from) *(*to)++ = *from++;
    while (line_ends--) *(*to)++ = '\n';
    return from;
}

/* In place, for the text only gets shorter. MMC also takes a point with no digits after it, as in 5.e-9. */
static void make_strict_json(char *text) {
    char *to = text, before = ' ';
    for (const char *from = text_after_bom(text); *from;) {
        const char letter = *from;
        if (letter == '"')
            from = copy_string(from, &to);
        else if (*from++ != '.' || !isdigit((unsigned char)before) || isdigit((unsigned char)*from))
            *to++ = letter;
        before = letter;
    }
    *to = '\0';
}

static tetmc_status parse_text(const char *path, char *text, json_t **root, tetmc_error *err) {
    /* Jansson takes up to some 25 bytes for each byte of a mesh written as lists. */
    TRY(memory_require(25.0 * (double)strlen(text), IN_FILE(path), "reading the JSON",
                       "save the mesh as node and elem files", err));
    make_strict_json(text);
    json_error_t fault;
    *root = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (*root) return TETMC_OK;
    return BAD_INPUT(err, ((Location){path, fault.line > 0 ? fault.line : 0}), "correct the JSON", "%s",
                     fault.text);
}

tetmc_status jdata_parse(const char *path, const char *given, json_t **root, tetmc_error *err) {
    *root = NULL;
    char *text = given ? strdup(given) : NULL;
    if (!given) TRY(text_read_file(path, JDATA_MAX_FILE_BYTES, &text, err));
    if (!text) return OUT_OF_MEMORY(err);
    const tetmc_status status = parse_text(path, text, root, err);
    free(text);
    return status;
}
