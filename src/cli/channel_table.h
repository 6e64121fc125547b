#ifndef TETMC_CLI_CHANNEL_TABLE_H
#define TETMC_CLI_CHANNEL_TABLE_H

#include <jansson.h>

/* Prints the channels of a probe's summary for people, a line each. */
void channel_table_print(const json_t *summary);

#endif
