/* What a polarised run adds to the printed summary. */
#ifndef TETMC_CLI_SUMMARY_POLARISED_H
#define TETMC_CLI_SUMMARY_POLARISED_H

#include <jansson.h>

/* The detectors' Stokes vectors and Mueller matrices, and the regions' approximations. */
void print_polarisation(const json_t *summary);

#endif
