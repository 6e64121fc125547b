/* The parts of a summary that few runs have, for people. Each prints nothing for a run without it. */
#ifndef TETMC_CLI_SUMMARY_EXTRAS_H
#define TETMC_CLI_SUMMARY_EXTRAS_H

#include <jansson.h>

void print_region_waves(const json_t *regions);

/* Those of the main readings, a line for each region. */
void print_derivatives(const json_t *summary);

#endif
