#include "study/plan.h"

#include "base/input_files.h"
#include "base/memory.h"
#include "base/staged_file.h"
#include "config/section.h"
#include "formats/volume.h"
#include "run/job.h"
#include "run/team.h"
#include "study/plan_report.h"
#include "study/plan_search.h"

typedef struct {
    tetmc_engine *engine;
    const Mesh *mesh;
    const tetmc_config *config;
    const char *path; /* Null unless this rank writes the planned config. */
    Settings settings;
    Goals goals;
    PlanOutput *output;
} Plan;

static tetmc_status set_number(tetmc_config *config, const Section *section, const char *key, double value,
                               tetmc_error *err) {
    char dotted[sizeof(SectionTitle) + 32];
    snprintf(dotted, sizeof dotted, "%s.%s", section_title(section).text, key);
    return config_set(config, dotted, number_text(value, 0).text, err);
}

/* The user's config with other powers, however it gave its own, and with the goals' doses as thresholds. */
static tetmc_status config_with_powers(const Plan *plan, const double *powers, tetmc_config **made,
                                       tetmc_error *err) {
    const Settings *settings = &plan->settings;
    const OptionSet densities = section_options(SECTION_source, "power_per_length irradiance");
    TRY(config_copy(plan->config, made, err));
    tetmc_config *config = *made;
    size_t kept = 0;
    for (size_t i = 0; i < config->count; i++) {
        Statement *statement = config->statements[i];
        if (statement->kind == SECTION_source && statement->option != SECTION_HEADER &&
            densities & OPTION_BIT(statement->option))
            statement_release(statement);
        else
            config->statements[kept++] = statement;
    }
    config->count = kept;
    for (int i = 0; i < settings->source_count; i++)
        TRY(set_number(config, &settings->sources[i].section, "power", powers[i], err));
    for (int i = 0; i < settings->region_count; i++)
        if (goals_threshold(&plan->goals, i) > 0)
            TRY(set_number(config, &settings->regions[i].section, "dose_threshold",
                           goals_threshold(&plan->goals, i), err));
    return TETMC_OK;
}

static tetmc_status choose_powers(void *user, const Outcome *outcome, tetmc_error *err) {
    const Plan *plan = user;
    double powers[MAX_SOURCES];
    TRY(plan_search(outcome, &plan->goals, powers, err));
    return plan_report_create(outcome, &plan->goals, powers, &plan->output->report, err);
}

/* Every source that may shine gets a watt, and so an equal share of the photons. */
static tetmc_status run_apart(Plan *plan, Result *result, tetmc_error *err) {
    double powers[MAX_SOURCES] = {0};
    for (int i = 0; i < plan->goals.source_count; i++) powers[i] = plan->goals.limits[i] > 0;
    tetmc_config *config = NULL;
    tetmc_status status = config_with_powers(plan, powers, &config, err);
    if (status == TETMC_OK) status = config_set(config, "run.separate_sources", "true", err);
    if (status == TETMC_OK)
        status = job_run_config(plan->engine, plan->mesh, config,
                                (JobPlan){.inspect = choose_powers, .user = plan}, result, err);
    config_free(config);
    return status;
}

static tetmc_status make_report(Plan *plan, tetmc_error *err) {
    static const char *const facts[] = {"photons", "seed", "device", "device_name", "ended_by"};
    Result result = {0};
    tetmc_status status = run_apart(plan, &result, err);
    if (status == TETMC_OK) status = team_share_summary(&plan->engine->team, &plan->output->report, err);
    for (size_t i = 0; i < COUNT_OF(facts) && status == TETMC_OK; i++)
        if (json_object_set(plan->output->report->tree, facts[i],
                            json_object_get(result.summary->tree, facts[i])) != 0)
            status = OUT_OF_MEMORY(err);
    result_release(&result);
    return status;
}

static tetmc_status write_config(const Plan *plan, tetmc_error *err) {
    Settings settings;
    tetmc_status status = settings_for_mesh(plan->output->config, plan->mesh, NULL, &settings, err);
    char *text = status == TETMC_OK ? settings_to_text(&settings) : NULL;
    if (status == TETMC_OK)
        status = text ? staged_file_write(plan->path, text, strlen(text), err) : OUT_OF_MEMORY(err);
    free(text);
    settings_free(&settings);
    return status;
}

static tetmc_status run_steps(Plan *plan, const tetmc_plan_options *options, tetmc_error *err) {
    TRY(settings_for_mesh(plan->config, plan->mesh, NULL, &plan->settings, err));
    TRY(goals_read(options, &plan->settings, &plan->goals, err));
    /* A run's -o names its result, which a config must not replace. */
    if (options->output && volume_name_ends_in(options->output, ".hdf"))
        return BAD_INPUT(err, IN_FILE(options->output), "give a name that ends in .ini",
                         "a plan writes a config, and this is the name of a result");
    if (plan->path) {
        TRY(settings_note_inputs(&plan->settings, err));
        TRY(input_files_note_all(&plan->mesh->files, err));
        TRY(staged_file_probe(plan->path, err));
    }
    TRY(make_report(plan, err));
    const json_t *report = plan->output->report->tree, *sources = json_object_get(report, "sources");
    double powers[MAX_SOURCES] = {0};
    for (int i = 0; i < plan->settings.source_count; i++)
        powers[i] = json_number_value(
            json_object_get(json_object_get(sources, plan->settings.sources[i].section.name), "power"));
    TRY(config_with_powers(plan, powers, &plan->output->config, err));
    const bool stands =
        json_is_true(json_object_get(report, "met")) && !job_was_interrupted(plan->output->report);
    return plan->path && stands ? write_config(plan, err) : TETMC_OK;
}

tetmc_status plan_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                      const tetmc_plan_options *options, PlanOutput *output, tetmc_error *err) {
    Plan plan = {.engine = engine,
                 .mesh = mesh,
                 .config = config,
                 .path = engine->team.rank == 0 ? options->output : NULL,
                 .output = output};
    const tetmc_status status = run_steps(&plan, options, err);
    settings_free(&plan.settings);
    return status;
}
