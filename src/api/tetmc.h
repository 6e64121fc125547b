/* tetmc: Monte Carlo light transport on tetrahedral meshes. This is the one header that a program includes.
 * Objects are opaque, and each tetmc_<object>_free accepts null. Returned `char *` texts go to free(). */
#ifndef TETMC_H
#define TETMC_H

#include "tetmc_config.h"
#include "tetmc_error.h"
#include "tetmc_fit.h"
#include "tetmc_import.h"
#include "tetmc_mesh.h"
#include "tetmc_meshing.h"
#include "tetmc_plan.h"
#include "tetmc_result.h"
#include "tetmc_run.h"
#include "tetmc_sweep.h"
#include "tetmc_team.h"
#include "tetmc_volume.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "1.2.0". */
const char *tetmc_version(void);

#ifdef __cplusplus
}
#endif

#endif
