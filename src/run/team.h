/* What the ranks of a job exchange. Every rank makes each of these calls; a team of one pays nothing. */
#ifndef TETMC_RUN_TEAM_H
#define TETMC_RUN_TEAM_H

#include "result/summary.h"

tetmc_status team_sum(const tetmc_team *team, uint64_t *values, size_t count, tetmc_error *err);

/* Moves a carried store of every rank's harvest to rank 0, or gives all ranks the sum. */
tetmc_status team_gather_store(const tetmc_team *team, Store *store, bool for_all, tetmc_error *err);

/* The same for the saved photons. */
tetmc_status team_gather_records(const tetmc_team *team, Harvest *harvest, tetmc_error *err);

/* Tells every rank of the first photon that any has lost. */
tetmc_status team_share_loss(const tetmc_team *team, Harvest *harvest, tetmc_error *err);

/* Gives every rank the summary that rank 0 has. */
tetmc_status team_share_summary(const tetmc_team *team, tetmc_summary **summary, tetmc_error *err);

#endif
