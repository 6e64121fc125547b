#include "tetmc_fit.h"

#include "base/guest.h"
#include "base/sized_options.h"
#include "run/engine.h"
#include "study/fit.h"

tetmc_status tetmc_engine_fit(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                              const tetmc_fit_options *options, tetmc_summary **report, tetmc_config **fitted,
                              tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, engine ? engine->choice.threads : 0);
    if (report) *report = NULL;
    if (fitted) *fitted = NULL;
    REQUIRE_ARGUMENTS(err, engine, mesh, config, options);
    tetmc_fit_options taken;
    TRY(TAKE_OPTIONS(options, &taken, TETMC_FIT_OPTIONS, err));
    return fit_run(engine, mesh, config, &taken, report, fitted, err);
}
