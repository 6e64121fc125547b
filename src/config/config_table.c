/* Tables that a program gives as numbers, where a config would name a file. */
#include "base/memory.h"
#include "config/config.h"
#include "config/tissue.h"

#include <zlib.h>

/* That of the largest picture. */
#define MAX_NUMBERS 0x1p28

static bool takes_table(const char *key) {
    for (int i = 0; i < MAX_ABSORBERS; i++)
        if (strcasecmp(key, absorber_key(i)) == 0) return true;
    static const char *const keys[] = {"phase_function", "image", "density", "profile", "axial_profile"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcasecmp(key, keys[i]) == 0) return true;
    return false;
}

static tetmc_status copy_table(NumberTable table, Statement *statement, tetmc_error *err) {
    double *values = NULL;
    TRY(ALLOCATE(values, table.rows * table.columns, err));
    memcpy(values, table.values, table.rows * table.columns * sizeof *values);
    statement->table = (NumberTable){table.rows, table.columns, values};
    return TETMC_OK;
}

tetmc_status config_restore_tables(tetmc_config *config, TableFinder find, void *user, tetmc_error *err) {
    for (size_t i = 0; i < config->count; i++) {
        Statement *statement = config->statements[i];
        if (statement->kind != SECTION_region || statement->option == SECTION_HEADER) continue;
        const char *key = section_spec(SECTION_region)->options[statement->option].key;
        const NumberTable table = takes_table(key) ? find(user, statement->name, key) : (NumberTable){0};
        if (table.values) TRY(copy_table(table, statement, err));
    }
    return TETMC_OK;
}

tetmc_status config_set_table(tetmc_config *config, const char *key, NumberTable table, tetmc_error *err) {
    const double count = (double)table.rows * (double)table.columns;
    if (!table.values || count < 1 || count > MAX_NUMBERS)
        return BAD_INPUT(err, IN_FILE(key), "give from 1 to 2^28 numbers", "the table has %.0f numbers",
                         table.values ? count : 0);
    char text[128];
    snprintf(text, sizeof text, NUMBERS_TEXT "%08lx, %zu by %zu)",
             crc32_z(0, (const Bytef *)table.values, (size_t)count * sizeof *table.values), table.rows,
             table.columns);
    Statement *statement = NULL;
    const char *dot = strrchr(key, '.');
    const GivenValue given = {key, text, IN_FILE(key)};
    KeyPath path;
    const bool per_tet = config_parse_key(key, NOWHERE, &path, NULL) == TETMC_OK &&
                         path.kind == SECTION_per_tet &&
                         section_spec(path.kind)->options[path.option].kind == KIND_PATH;
    if (!dot || !(per_tet || takes_table(dot + 1)))
        return BAD_INPUT(err, given.at,
                         "give a region's `phase_function` or `absorber`, a source's `image`, `density` or "
                         "`profile`, or `per_tet.mua`",
                         "`%s` takes no table", key);
    TRY(statement_create_override(config, given, ".", &statement, err));
    tetmc_status status = copy_table(table, statement, err);
    if (status == TETMC_OK) status = config_override(config, statement, err);
    statement_release(statement);
    return status;
}
