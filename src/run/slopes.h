/* The chain rule's first link: from a key to the properties by which run.derivatives gives derivatives. */
#ifndef TETMC_RUN_SLOPES_H
#define TETMC_RUN_SLOPES_H

#include "mesh/mesh.h"

/* As tetmc_job_slopes. */
tetmc_status slopes_find(const Mesh *mesh, const tetmc_config *config, const char *key, double value,
                         double *slopes, tetmc_error *err);

#endif
