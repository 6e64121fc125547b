#include "study/journal.h"

#include "base/size_limit.h"
#include "study/identity.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char ending[] = ".XXXXXX.sweep", suffix[] = ".sweep";

static tetmc_status write_failed(const Journal *journal, tetmc_error *err) {
    return FAILURE(err, IN_FILE(journal->path), "free some disk space, then run it again with --resume",
                   "cannot write the sweep's journal: %s", strerror(errno));
}

/* The next line if it is whole, for free(). A crash of the machine may leave zeros in place of text. */
static char *read_line(FILE *file) {
    char *line = NULL;
    size_t capacity = 0;
    const ssize_t length = getline(&line, &capacity, file);
    if (length > 0 && line[length - 1] == '\n' && strlen(line) == (size_t)length) return line;
    free(line);
    return NULL;
}

static json_t *read_object(FILE *file) {
    char *line = read_line(file);
    json_t *object = line ? json_loads(line, 0, NULL) : NULL;
    free(line);
    if (json_is_object(object)) return object;
    json_decref(object);
    return NULL;
}

static bool write_object(FILE *file, const json_t *object) {
    SIZE_LIMIT_SCOPE();
    return json_dumpf(object, file, JSON_COMPACT) == 0 && fputc('\n', file) != EOF && fflush(file) == 0;
}

typedef struct {
    char path[PATH_MAX], difference[800];
} OtherSweep;

/* Opens and locks the file if it is this sweep's journal and no running sweep has it. */
static FILE *claim(const char *path, const json_t *identity, OtherSweep *other) {
    FILE *file = fopen(path, "r+e");
    if (!file) return NULL;
    json_t *stored = read_object(file);
    char difference[sizeof other->difference];
    const bool differs = !stored || identity_difference(stored, identity, difference, sizeof difference);
    /* A file system without locks gives another error, and is trusted. */
    const bool idle =
        stored && (flock(fileno(file), (differs ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK);
    json_decref(stored);
    if (idle && !differs) return file;
    /* One without rows has nothing to lose, and one that is gone has just finished. */
    if (idle && fgetc(file) != EOF && access(path, F_OK) == 0) {
        snprintf(other->path, sizeof other->path, "%s", path);
        memcpy(other->difference, difference, sizeof difference);
    }
    fclose(file);
    return NULL;
}

static void search(Journal *journal, const char *stem, const json_t *identity, OtherSweep *other) {
    const char *slash = strrchr(stem, '/'), *name = slash ? slash + 1 : stem;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - stem), stem);
    DIR *listing = opendir(folder);
    if (!listing) return;
    const size_t length = strlen(name);
    for (const struct dirent *entry = NULL; !journal->file && (entry = readdir(listing));) {
        const char *found = entry->d_name;
        if (strlen(found) != length + strlen(ending) || strncmp(found, name, length) != 0 ||
            found[length] != '.' || strcmp(found + strlen(found) - strlen(suffix), suffix) != 0)
            continue;
        snprintf(journal->path, sizeof journal->path, "%s%s", stem, found + length);
        journal->file = claim(journal->path, identity, other);
    }
    closedir(listing);
}

static tetmc_status start(Journal *journal, const char *stem, const json_t *identity, const tetmc_log *log,
                          tetmc_error *err) {
    snprintf(journal->path, sizeof journal->path, "%s%s", stem, ending);
    const int descriptor = mkostemps(journal->path, (int)strlen(suffix), O_CLOEXEC);
    if (descriptor < 0) {
        log_warn(log, "cannot create %s%s (%s), so this sweep could not be resumed", stem, ending,
                 strerror(errno));
        return TETMC_OK;
    }
    flock(descriptor, LOCK_EX);
    journal->file = fdopen(descriptor, "r+");
    if (!journal->file) close(descriptor);
    return journal->file && write_object(journal->file, identity) ? TETMC_OK : write_failed(journal, err);
}

/* Cuts the file after the last row that is kept. It is positioned after the identity. */
static tetmc_status keep_rows(Journal *journal, size_t most_rows, json_t **columns, tetmc_error *err) {
    off_t end = ftello(journal->file);
    *columns = most_rows ? read_object(journal->file) : NULL;
    for (char *line = NULL; *columns && journal->rows < most_rows && (line = read_line(journal->file));
         free(line)) {
        journal->rows++;
        end = ftello(journal->file);
    }
    if (!journal->rows) {
        json_decref(*columns);
        *columns = NULL;
    }
    const bool cut = ftruncate(fileno(journal->file), end) == 0 && fseeko(journal->file, end, SEEK_SET) == 0;
    return cut ? TETMC_OK : write_failed(journal, err);
}

tetmc_status journal_open(Journal *journal, const char *stem, const json_t *identity, bool resume,
                          size_t most_rows, json_t **columns, const tetmc_log *log, tetmc_error *err) {
    OtherSweep other = {0};
    search(journal, stem, identity, &other);
    if (journal->file) return keep_rows(journal, resume ? most_rows : 0, columns, err);
    if (resume && *other.path)
        return BAD_INPUT(err, IN_FILE(other.path), "undo the change, or start afresh without --resume",
                         "cannot resume this sweep: %s", other.difference);
    return start(journal, stem, identity, log, err);
}

tetmc_status journal_replay(Journal *journal,
                            tetmc_status (*take)(void *user, const char *line, tetmc_error *err), void *user,
                            tetmc_error *err) {
    if (!journal->rows) return TETMC_OK;
    enum { LINES_BEFORE_ROWS = 2 };
    rewind(journal->file);
    for (size_t i = 0; i < LINES_BEFORE_ROWS + journal->rows; i++) {
        char *line = read_line(journal->file);
        if (!line)
            return FAILURE(err, IN_FILE(journal->path), "run it again", "cannot read the sweep's journal");
        const tetmc_status status = i < LINES_BEFORE_ROWS ? TETMC_OK : take(user, line, err);
        free(line);
        TRY(status);
    }
    return fseeko(journal->file, 0, SEEK_END) == 0 ? TETMC_OK : write_failed(journal, err);
}

tetmc_status journal_append(Journal *journal, const json_t *columns, const char *line, tetmc_error *err) {
    if (!journal->file) return TETMC_OK;
    SIZE_LIMIT_SCOPE();
    if (!journal->rows && !write_object(journal->file, columns)) return write_failed(journal, err);
    if (fputs(line, journal->file) == EOF || fflush(journal->file) != 0) return write_failed(journal, err);
    journal->rows++;
    return TETMC_OK;
}

void journal_close(Journal *journal, bool finished) {
    if (!journal->file) return;
    SIZE_LIMIT_SCOPE();
    if (finished || !journal->rows) unlink(journal->path);
    fclose(journal->file);
    journal->file = NULL;
}
