/* A config is a list of statements, each checked by itself. Copies share them, so a sweep's points are cheap.
 */
#ifndef TETMC_CONFIG_CONFIG_H
#define TETMC_CONFIG_CONFIG_H

#include "base/file_list.h"
#include "config/config_key.h"
#include "tetmc_config.h"

#include <stdatomic.h>
#include <string.h>

/* A section's header or one of its keys. It never changes, and owns its texts. */
typedef struct {
    atomic_long references;
    SectionKind kind;
    char *name;      /* Of the section; null for a kind that has none. */
    int option;      /* Its index, or SECTION_HEADER. */
    bool overrides;  /* From config_set, so it replaces what came before. */
    bool is_implied; /* By a [probe]. */
    char *file;
    long line;
    char *text;        /* What a TEXT or PATH value points to. */
    NumberTable table; /* What stands in for the file of a PATH, if its values are not null. */
    double value[];    /* Holds the option's C type. */
} Statement;

struct tetmc_config {
    Statement **statements; /* Each key comes after a header of its section. */
    size_t count, capacity;
    char *name;     /* For messages. */
    FileList files; /* That its statements were read from. */
};

static inline Location statement_place(const Statement *statement) {
    return (Location){statement->file, statement->line};
}

static inline bool statement_is_for_all(const Statement *statement) {
    return statement->name && strcmp(statement->name, EVERY_SECTION) == 0;
}

/* Statements take effect by rank, and may overrule those of a lower one. */
typedef enum { RANK_IMPLIED, RANK_FOR_ALL, RANK_OWN, RANKS } StatementRank;

static inline StatementRank statement_rank(const Statement *statement) {
    if (statement->is_implied) return RANK_IMPLIED;
    return statement_is_for_all(statement) && !statement->overrides ? RANK_FOR_ALL : RANK_OWN;
}

/* As tetmc_config.h describes them. */
tetmc_status config_read(const char *path, tetmc_config **config, tetmc_error *err);
tetmc_status config_parse(const char *text, const char *name, tetmc_config **config, tetmc_error *err);
tetmc_status config_set(tetmc_config *config, const char *key, const char *value, tetmc_error *err);
tetmc_status config_copy(const tetmc_config *config, tetmc_config **copy, tetmc_error *err);
void config_free(tetmc_config *config);
bool config_key_at(size_t index, tetmc_config_key *key);

/* Notes as inputs the files that the config came from, and those that it names. */
tetmc_status config_note_inputs(const tetmc_config *config, tetmc_error *err);
tetmc_status statement_note_input(const Statement *statement, tetmc_error *err);

/* The two halves of config_set. Relative paths start at `folder`. The config takes its own reference.
 */
tetmc_status statement_create_override(const tetmc_config *config, GivenValue given, const char *folder,
                                       Statement **statement, tetmc_error *err);
tetmc_status config_override(tetmc_config *config, Statement *statement, tetmc_error *err);

/* Adds an implied key, with a header for it. */
tetmc_status config_imply(tetmc_config *config, const KeyPath *path, GivenValue given, tetmc_error *err);

/* Gives a region's `phase_function` or `absorber`, or a source's `image`, as numbers, which are copied. */
tetmc_status config_set_table(tetmc_config *config, const char *key, NumberTable table, tetmc_error *err);

/* Lets the tables that a result kept stand in for its regions' files, which may be gone. The config must be
 * fresh from config_parse. `find` returns null values for a table that was not kept. */
typedef NumberTable (*TableFinder)(void *user, const char *region, const char *key);
tetmc_status config_restore_tables(tetmc_config *config, TableFinder find, void *user, tetmc_error *err);

/* Such a key's text, which tells one table from another and is no path. */
#define NUMBERS_TEXT "(numbers, checksum "
static inline bool stands_for_numbers(const char *text) {
    return strncmp(text, NUMBERS_TEXT, strlen(NUMBERS_TEXT)) == 0;
}

/* Accepts null. */
void statement_release(Statement *statement);

/* The folder that the paths in the file `path` start from, for free(); null when out of memory. */
char *config_folder_of(const char *path);

#endif
