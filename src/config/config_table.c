/* Tables that a program gives as numbers, where a config would name a file. */
#include "base/memory.h"
#include "config/config.h"

#include <zlib.h>

/* That of the largest picture. */
#define MAX_NUMBERS 0x1p28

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
    if (!dot || (strcasecmp(dot, ".phase_function") != 0 && strcasecmp(dot, ".image") != 0))
        return BAD_INPUT(err, given.at, "give a region's `phase_function` or a source's `image`",
                         "`%s` takes no table", key);
    TRY(statement_create_override(config, given, ".", &statement, err));
    double *values = NULL;
    tetmc_status status = ALLOCATE(values, count, err);
    if (values) memcpy(values, table.values, (size_t)count * sizeof *values);
    statement->table = (NumberTable){table.rows, table.columns, values};
    if (status == TETMC_OK) status = config_override(config, statement, err);
    statement_release(statement);
    return status;
}
