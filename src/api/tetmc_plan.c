#include "tetmc_plan.h"

#include "base/guest.h"
#include "base/sized_options.h"
#include "config/config.h"
#include "result/summary.h"
#include "run/engine.h"
#include "study/plan.h"

tetmc_status tetmc_engine_plan(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                               const tetmc_plan_options *options, tetmc_summary **report,
                               tetmc_config **planned, tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, engine ? engine->choice.threads : 0);
    if (report) *report = NULL;
    if (planned) *planned = NULL;
    REQUIRE_ARGUMENTS(err, engine, mesh, config, options);
    tetmc_plan_options own;
    TRY(TAKE_OPTIONS(options, &own, TETMC_PLAN_OPTIONS, err));
    PlanOutput made = {0};
    const tetmc_status status = plan_run(engine, mesh, config, &own, &made, err);
    if (status == TETMC_OK && report)
        *report = made.report;
    else
        summary_free(made.report);
    if (status == TETMC_OK && planned)
        *planned = made.config;
    else
        config_free(made.config);
    return status;
}
