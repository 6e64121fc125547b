#include "config/config.h"

#include "base/input_files.h"
#include "base/memory.h"
#include "base/text.h"
#include "config/ini_file.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

void statement_release(Statement *statement) {
    if (!statement || atomic_fetch_sub(&statement->references, 1) != 1) return;
    free(statement->name);
    free(statement->file);
    free(statement->text);
    free((void *)statement->table.values);
    free(statement);
}

char *config_folder_of(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || strncmp(path, "/dev/", 5) == 0)
        return strdup(".");
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return strdup(dirname(copy));
}

/* One spelling for each file, which need not exist: a TetGen stem does not. Null when out of memory. */
static char *absolute_path(const char *folder, const char *path) {
    char resolved[PATH_MAX], *joined = NULL, *result = NULL;
    if (realpath(folder, resolved)) folder = resolved;
    if (asprintf(&joined, "%s%s%s", *path == '/' ? "" : folder, *path == '/' ? "" : "/", path) < 0)
        return NULL;
    char *slash = strrchr(joined, '/');
    *slash = '\0';
    if (asprintf(&result, "%s/%s", realpath(joined, resolved) ? resolved : joined, slash + 1) < 0)
        result = NULL;
    free(joined);
    return result;
}

static tetmc_status fill_statement(Statement *statement, const Option *option, const char *name,
                                   GivenValue given, const char *folder, tetmc_error *err) {
    if (section_is_named(statement->kind)) {
        statement->name = strdup(*name ? name : section_spec(statement->kind)->name);
        if (!statement->name) return OUT_OF_MEMORY(err);
    }
    statement->line = given.at.line;
    statement->file = strdup(given.at.file);
    if (!statement->file) return OUT_OF_MEMORY(err);
    if (!option || !given.text) return TETMC_OK;
    if (option->kind == KIND_TEXT || option->kind == KIND_PATH) {
        const bool is_path = option->kind == KIND_PATH && !stands_for_numbers(given.text);
        statement->text = is_path ? absolute_path(folder, given.text) : strdup(given.text);
        if (!statement->text) return OUT_OF_MEMORY(err);
        given.text = statement->text;
    }
    given.key = option->key;
    return option_parse(option, given, statement->value, err);
}

static tetmc_status statement_create(const KeyPath *path, GivenValue given, const char *folder,
                                     bool overrides, Statement **made, tetmc_error *err) {
    const bool has_value = path->option != SECTION_HEADER && given.text;
    const int index = has_value ? option_for_value(path->kind, path->option, given.text) : path->option;
    const Option *option = index == SECTION_HEADER ? NULL : &section_spec(path->kind)->options[index];
    Statement *statement = calloc(1, sizeof *statement + (option ? option->size : 0));
    if (!statement) return OUT_OF_MEMORY(err);
    atomic_init(&statement->references, 1);
    statement->kind = path->kind;
    statement->option = index;
    statement->overrides = overrides;
    const tetmc_status status = fill_statement(statement, option, path->name, given, folder, err);
    if (status == TETMC_OK)
        *made = statement;
    else
        statement_release(statement);
    return status;
}

/* Makes room for a header and a key. */
static tetmc_status reserve(tetmc_config *config, tetmc_error *err) {
    if (config->count + 2 <= config->capacity) return TETMC_OK;
    const size_t capacity = config->capacity + config->capacity / 2 + 8;
    Statement **grown = reallocarray(config->statements, capacity, sizeof(Statement *));
    if (!grown) return OUT_OF_MEMORY(err);
    config->statements = grown;
    config->capacity = capacity;
    return TETMC_OK;
}

static tetmc_status append(tetmc_config *config, const KeyPath *path, GivenValue given, const char *folder,
                           bool overrides, tetmc_error *err) {
    TRY(reserve(config, err));
    TRY(statement_create(path, given, folder, overrides, &config->statements[config->count], err));
    config->count++;
    return TETMC_OK;
}

static tetmc_status create(const char *name, size_t capacity, tetmc_config **config, tetmc_error *err) {
    TRY(ALLOCATE(*config, 1, err));
    **config = (tetmc_config){memory_zeroed(capacity, sizeof(Statement *)), 0, capacity, strdup(name), {0}};
    if ((*config)->statements && (*config)->name) return TETMC_OK;
    config_free(*config);
    *config = NULL;
    return OUT_OF_MEMORY(err);
}

typedef struct {
    tetmc_config *config;
    const char *folder;
    KeyPath path;
} Reading;

static tetmc_status take_line(void *user, const IniLine *line, tetmc_error *err) {
    Reading *reading = user;
    if (line->key)
        TRY(config_parse_option(line->key, line->at, &reading->path, err));
    else
        TRY(config_parse_section(line->section, strlen(line->section), line->at, &reading->path, err));
    return append(reading->config, &reading->path, (GivenValue){line->key, line->value, line->at},
                  reading->folder, false, err);
}

/* Reads the file `name` if there is no text. */
static tetmc_status load(const char *text, const char *name, const char *folder, tetmc_config **config,
                         tetmc_error *err) {
    TRY(create(name, 64, config, err));
    Reading reading = {.config = *config, .folder = folder};
    tetmc_status status = text ? ini_file_parse(text, name, take_line, &reading, err)
                               : ini_file_read(name, take_line, &reading, err);
    if (status == TETMC_OK && !text) status = file_list_add(&(*config)->files, name, err);
    if (status == TETMC_OK) return status;
    config_free(*config);
    *config = NULL;
    return status;
}

tetmc_status config_read(const char *path, tetmc_config **config, tetmc_error *err) {
    *config = NULL;
    char *folder = config_folder_of(path);
    const tetmc_status status = folder ? load(NULL, path, folder, config, err) : OUT_OF_MEMORY(err);
    free(folder);
    return status;
}

tetmc_status config_parse(const char *text, const char *name, tetmc_config **config, tetmc_error *err) {
    return load(text, name ? name : "config", ".", config, err);
}

static bool is_in_section(const Statement *statement, SectionKind kind, const char *name) {
    return statement->kind == kind && (!statement->name || strcasecmp(statement->name, name) == 0);
}

/* "source.power" means the lone [source], or else the only source that there is. */
static tetmc_status complete_name(const tetmc_config *config, GivenValue given, KeyPath *path,
                                  tetmc_error *err) {
    const char *kind = section_spec(path->kind)->name, *only = NULL;
    bool several = false, has_lone = false;
    for (size_t i = 0; i < config->count; i++) {
        const Statement *statement = config->statements[i];
        several = several || (statement->kind == SECTION_probe && path->kind != SECTION_region);
        if (statement->kind != path->kind || statement_is_for_all(statement)) continue;
        has_lone = has_lone || is_in_section(statement, path->kind, kind);
        several = several || (only && !is_in_section(statement, path->kind, only));
        only = statement->name;
    }
    if (several && !has_lone)
        return BAD_INPUT(err, given.at, "put its name after the first dot, or * for all",
                         "`%s` does not say which %s it means", given.key, kind);
    snprintf(path->name, sizeof path->name, "%s", only && !has_lone ? only : kind);
    return TETMC_OK;
}

tetmc_status statement_create_override(const tetmc_config *config, GivenValue given, const char *folder,
                                       Statement **statement, tetmc_error *err) {
    KeyPath path;
    TRY(config_parse_key(given.key, given.at, &path, err));
    if (section_is_named(path.kind) && !*path.name) TRY(complete_name(config, given, &path, err));
    char value[MAX_INI_LINE];
    if (snprintf(value, sizeof value, "%s", given.text) >= (int)sizeof value)
        return BAD_INPUT(err, given.at, "shorten it", "the value of `%s` is too long", given.key);
    given.text = text_trim(value);
    if (!*given.text) return BAD_INPUT(err, given.at, "give it one", "`%s` has no value", given.key);
    return statement_create(&path, given, folder, true, statement, err);
}

tetmc_status config_override(tetmc_config *config, Statement *statement, tetmc_error *err) {
    TRY(reserve(config, err));
    atomic_fetch_add(&statement->references, 1);
    bool has_header = false;
    size_t kept = 0;
    for (size_t i = 0; i < config->count; i++) {
        Statement *old = config->statements[i];
        const bool same_section = is_in_section(old, statement->kind, statement->name);
        has_header = has_header || same_section;
        /* Keeps the list short however often a key is set. */
        if (same_section && old->overrides && old->option == statement->option)
            statement_release(old);
        else
            config->statements[kept++] = old;
    }
    config->count = kept;
    tetmc_status status = TETMC_OK;
    if (!has_header) {
        KeyPath header = {.kind = statement->kind, .option = SECTION_HEADER};
        snprintf(header.name, sizeof header.name, "%s", statement->name ? statement->name : "");
        status = append(config, &header, (GivenValue){.at = statement_place(statement)}, ".", true, err);
    }
    if (status == TETMC_OK)
        config->statements[config->count++] = statement;
    else
        atomic_fetch_sub(&statement->references, 1);
    return status;
}

tetmc_status config_set(tetmc_config *config, const char *key, const char *value, tetmc_error *err) {
    char place[256];
    snprintf(place, sizeof place, "%.160s=%.80s", key, value);
    Statement *statement = NULL;
    TRY(statement_create_override(config, (GivenValue){key, value, IN_FILE(place)}, ".", &statement, err));
    const tetmc_status status = config_override(config, statement, err);
    statement_release(statement);
    return status;
}

tetmc_status config_imply(tetmc_config *config, const KeyPath *path, GivenValue given, tetmc_error *err) {
    const Statement *last = config->count ? config->statements[config->count - 1] : NULL;
    const size_t first = config->count;
    KeyPath header = *path;
    header.option = SECTION_HEADER;
    if (!last || !last->is_implied || !is_in_section(last, path->kind, path->name))
        TRY(append(config, &header, (GivenValue){.at = given.at}, ".", false, err));
    TRY(append(config, path, given, ".", false, err));
    for (size_t i = first; i < config->count; i++) config->statements[i]->is_implied = true;
    return TETMC_OK;
}

tetmc_status config_copy(const tetmc_config *config, tetmc_config **copy, tetmc_error *err) {
    TRY(create(config->name, config->count + 4, copy, err));
    for (size_t i = 0; i < config->count; i++) {
        atomic_fetch_add(&config->statements[i]->references, 1);
        (*copy)->statements[(*copy)->count++] = config->statements[i];
    }
    const tetmc_status status = file_list_copy(&config->files, &(*copy)->files, err);
    if (status == TETMC_OK) return status;
    config_free(*copy);
    *copy = NULL;
    return status;
}

tetmc_status statement_note_input(const Statement *statement, tetmc_error *err) {
    const bool names_a_file =
        statement->text && section_spec(statement->kind)->options[statement->option].kind == KIND_PATH;
    return names_a_file ? input_files_note(statement->text, err) : TETMC_OK;
}

tetmc_status config_note_inputs(const tetmc_config *config, tetmc_error *err) {
    for (size_t i = 0; i < config->count; i++) TRY(statement_note_input(config->statements[i], err));
    return input_files_note_all(&config->files, err);
}

void config_free(tetmc_config *config) {
    if (!config) return;
    for (size_t i = 0; i < config->count; i++) statement_release(config->statements[i]);
    free(config->statements);
    file_list_free(&config->files);
    free(config->name);
    free(config);
}

bool config_key_at(size_t index, tetmc_config_key *key) {
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++) {
        const SectionSpec *spec = section_spec(kind);
        if (index >= (size_t)spec->option_count) {
            index -= (size_t)spec->option_count;
            continue;
        }
        const Option *option = &spec->options[index];
        const char *unit = option->kind == KIND_UNIT ? "" : quantity_unit_name(option->quantity, 1);
        *key = (tetmc_config_key){spec->name,      option->key,     unit,
                                  option->initial, option->meaning, option->words};
        return true;
    }
    return false;
}
