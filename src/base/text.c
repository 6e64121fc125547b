#include "base/text.h"

#include "base/input_files.h"
#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <string.h>

static tetmc_status copy_text(FILE *file, const char *path, size_t limit, FILE *copy, tetmc_error *err) {
    char block[16384];
    for (size_t size = 0, total = 0; (size = fread(block, 1, sizeof block, file));) {
        if (memchr(block, '\0', size))
            return BAD_INPUT(err, IN_FILE(path), "check the name, or save it as UTF-8 text",
                             "the file is binary or UTF-16");
        total += size;
        if (total > limit)
            return BAD_INPUT(err, IN_FILE(path), "check that it is the file you meant",
                             "the file is larger than the limit of %.0f MB", (double)limit / MEGABYTE);
        if (fwrite(block, 1, size, copy) != size) return OUT_OF_MEMORY(err);
    }
    if (!ferror(file)) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "name a text file", "cannot read the file: %s", strerror(errno));
}

tetmc_status text_read_file(const char *path, size_t limit, char **text, tetmc_error *err) {
    TRY(input_files_note(path, err));
    FILE *file = fopen(path, "rb");
    if (!file)
        return BAD_INPUT(err, IN_FILE(path), "check the path", "cannot open the file: %s", strerror(errno));
    char *buffer = NULL;
    size_t size = 0;
    FILE *copy = open_memstream(&buffer, &size);
    tetmc_status status = copy ? copy_text(file, path, limit, copy, err) : OUT_OF_MEMORY(err);
    fclose(file);
    char *whole = copy ? text_close_stream(copy, &buffer) : NULL;
    if (status == TETMC_OK && !whole) status = OUT_OF_MEMORY(err);
    if (status == TETMC_OK)
        *text = whole;
    else
        free(whole);
    return status;
}

const char *text_after_bom(const char *text) {
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

char *text_trim(char *text) {
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1])) text[--length] = '\0';
    while (isspace((unsigned char)*text)) text++;
    return text;
}

bool text_is_printable(const char *text) {
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c < ' ') return false;
    json_t *checked = json_string(text);
    const bool valid = checked != NULL;
    json_decref(checked);
    return valid;
}

void text_put_quoted(const char *text, FILE *stream) {
    fputc('"', stream);
    for (; *text; text++) {
        if (*text == '"') fputc('"', stream);
        fputc(*text, stream);
    }
    fputc('"', stream);
}

char *text_close_stream(FILE *stream, char **text) {
    const bool complete = !ferror(stream);
    if (fclose(stream) == 0 && complete) return *text;
    free(*text);
    return NULL;
}

enum { LONGEST_COMPARED = 40 };

static int smaller(int a, int b) { return a < b ? a : b; }
static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

/* Insertions, deletions, replacements and swaps of neighbours. */
static int edit_distance(const char *a, const char *b) {
    const int rows = (int)strnlen(a, LONGEST_COMPARED), columns = (int)strnlen(b, LONGEST_COMPARED);
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            int best = i + j;
            if (i && j)
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *word) {
    const size_t used = strlen(suggestion->all), typed_length = strlen(suggestion->typed);
    if (used + strlen(word) + 3 <= sizeof suggestion->all)
        snprintf(suggestion->all + used, sizeof suggestion->all - used, "%s%s", used ? ", " : "", word);
    const int distance = edit_distance(suggestion->typed, word);
    const bool contained = typed_length >= 3 && strlen(word) >= 3 &&
                           (strcasestr(word, suggestion->typed) || strcasestr(suggestion->typed, word));
    const bool near = contained || (distance <= 1 + (int)typed_length / 4 && distance < (int)typed_length);
    if (!near || (suggestion->nearest && distance >= suggestion->distance)) return;
    suggestion->nearest = word;
    suggestion->distance = distance;
}

const char *suggestion_remedy(Suggestion *suggestion) {
    if (suggestion->nearest)
        snprintf(suggestion->remedy, sizeof suggestion->remedy, "did you mean `%s`?", suggestion->nearest);
    else if (*suggestion->all)
        snprintf(suggestion->remedy, sizeof suggestion->remedy, "use one of: %s", suggestion->all);
    else
        return "add it to the config";
    return suggestion->remedy;
}
