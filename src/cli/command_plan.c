#include "cli/summary_view.h"
#include "cli/workbench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const Command command_plan;

enum { FLAG_COVER = CHANGE_OWN, FLAG_SPARE, FLAG_MAX_POWER, LISTS = 3 };
/* Doses and powers are shown in the units of the clinic. */
#define MM2_PER_CM2 100.0

static void print_sources(const json_t *report) {
    printf("\nPowers for %.6g s\n", number_of(report, "exposure"));
    const char *name = NULL;
    json_t *source = NULL;
    json_object_foreach(json_object_get(report, "sources"), name, source) {
        printf("  ");
        print_padded(name, NAME_WIDTH - 2);
        printf("%.4g mW", 1e3 * number_of(source, "power"));
        if (json_object_get(source, "power_per_length"))
            printf(", %.4g mW/cm", 1e4 * number_of(source, "power_per_length"));
        if (json_object_get(source, "irradiance"))
            printf(", %.4g mW/cm²", 1e3 * MM2_PER_CM2 * number_of(source, "irradiance"));
        puts(json_is_true(json_object_get(source, "at_limit")) ? ", its limit" : "");
    }
}

static Text dose_text(const json_t *dose) {
    json_t *scaled = json_deep_copy(dose);
    json_real_set(json_object_get(scaled, "value"), MM2_PER_CM2 * number_of(dose, "value"));
    json_real_set(json_object_get(scaled, "error"), MM2_PER_CM2 * number_of(dose, "error"));
    const Text text = estimate_text(scaled);
    json_decref(scaled);
    return text;
}

static void print_goal(const json_t *goal) {
    const double share = 100 * number_of(goal, "share");
    printf("\n%s %s: %s %.6g%% of it at %.6g J/cm² or more\n",
           strcmp(text_of(goal, "kind"), "spare") == 0 ? "Spare" : "Cover", text_of(goal, "name"),
           strcmp(text_of(goal, "kind"), "spare") == 0 ? "at most" : "at least", share,
           MM2_PER_CM2 * number_of(goal, "dose"));
    printf("  %s%s: %s gets that, and D%.6g is %s J/cm²\n",
           json_is_true(json_object_get(goal, "met")) ? "met" : "MISSED",
           json_is_true(json_object_get(goal, "certain")) ? "" : ", within the noise",
           percent_text(json_object_get(goal, "share_above_dose")).text, share,
           dose_text(json_object_get(goal, "dose_at_share")).text);
}

static void print_for_people(const json_t *report) {
    printf("Planned from %.0f photons, on %s (%s)\n", number_of(report, "photons"), text_of(report, "device"),
           text_of(report, "device_name"));
    print_sources(report);
    size_t index = 0;
    json_t *goal = NULL;
    json_array_foreach(json_object_get(report, "goals"), index, goal) print_goal(goal);
}

/* Says why no config was written, as a failure. */
static tetmc_status judge(const json_t *report, tetmc_error *err) {
    const bool certain = json_is_true(json_object_get(report, "certain"));
    if (json_is_true(json_object_get(report, "met"))) {
        if (!certain)
            cli_log.warn(cli_log.user,
                         "the goals are met only within the noise, so another run may miss them; "
                         "launch more photons, or ease a goal");
        return TETMC_OK;
    }
    if (!json_is_number(json_object_get(report, "miss"))) {
        *err =
            (tetmc_error){.cause = "no light reached enough of a region that is to be covered",
                          .remedy = "launch more photons, move or add sources, or ask for a smaller share"};
        return TETMC_FAILED;
    }
    *err = (tetmc_error){0};
    snprintf(
        err->cause, sizeof err->cause,
        "no powers were found that meet the goals: the nearest miss their doses by a factor of up to %.4g",
        number_of(report, "miss"));
    snprintf(err->remedy, sizeof err->remedy,
             "%sease the goals by that much, or change the sources, their limits or the exposure",
             certain ? "" : "that is within the noise, so launch more photons, ");
    return TETMC_FAILED;
}

static tetmc_status show(const Workbench *bench, const tetmc_summary *report, const char *output,
                         tetmc_error *err) {
    const RunArguments *arguments = &bench->arguments;
    const bool for_people = !arguments->json && !arguments->quiet;
    char *text = tetmc_summary_json(report);
    json_t *tree = text ? json_loads(text, 0, NULL) : NULL;
    if (tree && arguments->json) puts(text);
    free(text);
    if (!tree) {
        *err = (tetmc_error){.cause = "the host ran out of memory", .remedy = "close other programs"};
        return TETMC_FAILED;
    }
    if (for_people) print_for_people(tree);
    fflush(stdout);
    const bool interrupted = strcmp(text_of(tree, "ended_by"), "interrupt") == 0;
    const tetmc_status status = interrupted ? TETMC_OK : judge(tree, err);
    if (interrupted)
        fputs("tetmc: interrupted; the plan is that of the photons done, and was not written\n", stderr);
    else if (status == TETMC_OK && for_people && output)
        printf("\nWrote %s\n", output);
    json_decref(tree);
    return status;
}

/* `texts` has room for each list, with its null. */
static tetmc_status make_plan(Workbench *bench, const char **texts, tetmc_summary **report,
                              const char *output, tetmc_error *err) {
    const RunArguments *arguments = &bench->arguments;
    const char **lists[LISTS];
    for (int list = 0; list < LISTS; list++, texts++) {
        lists[list] = texts;
        for (size_t i = 0; i < arguments->change_count; i++)
            if (arguments->changes[i].kind == FLAG_COVER + list) *texts++ = arguments->changes[i].text;
    }
    const tetmc_plan_options options = {sizeof options, lists[0], lists[1], lists[2], output};
    tetmc_status status = workbench_read(bench, err);
    if (status == TETMC_OK) status = workbench_load(bench, err);
    if (status == TETMC_OK)
        status = tetmc_engine_plan(bench->engine, bench->mesh, bench->config, &options, report, NULL, err);
    monitor_clear(&bench->monitor);
    return status;
}

static int plan_and_show(Workbench *bench, const char **texts) {
    const RunArguments *arguments = &bench->arguments;
    char default_output[sizeof arguments->stem + 16];
    snprintf(default_output, sizeof default_output, "%s.planned.ini", arguments->stem);
    const char *output = arguments->no_output ? NULL : arguments->output ? arguments->output : default_output;
    tetmc_error err = {0};
    tetmc_summary *report = NULL;
    const tetmc_status planned = make_plan(bench, texts, &report, output, &err);
    const bool leads = bench->launcher.team.rank == 0;
    int status = launcher_finish(&bench->launcher, planned, &err);
    if (status == 0 && leads) status = cli_finish(show(bench, report, output, &err), &err);
    tetmc_summary_free(report);
    return status;
}

static int plan_main(int argc, char **argv) {
    static const struct option flags[] = {{"cover", required_argument, NULL, FLAG_COVER},
                                          {"spare", required_argument, NULL, FLAG_SPARE},
                                          {"max-power", required_argument, NULL, FLAG_MAX_POWER},
                                          {0}};
    Workbench bench = {0};
    const char **texts = (const char **)calloc((size_t)argc + LISTS, sizeof *texts);
    if (!texts) return cli_finish(TETMC_FAILED, &(tetmc_error){.cause = "the host ran out of memory"});
    int status = run_arguments_parse_for(&command_plan, flags, argc, argv, &bench.arguments);
    if (status == 0) status = plan_and_show(&bench, texts);
    free((void *)texts);
    return workbench_close(&bench, status);
}

const Command command_plan = {
    "plan", "CONFIG.ini --cover REGION=DOSE... [--spare REGION=DOSE]... [OPTION]...",
    "Choose the sources' powers that give some regions a dose and spare others.",
    "  --cover REGION=DOSE  90% of the region gets at least this, as in tumour=50J/cm2;\n"
    "                       tumour=50J/cm2@95% asks for another share\n"
    "  --spare REGION=DOSE  at most 2% of the region gets this or more; @SHARE likewise\n"
    "  --max-power POWER    of every source, as in 400mW/cm; SOURCE=POWER limits one\n"
    "  -o, --output FILE    the planned config; by default the config's stem plus .planned.ini\n"
    "  --no-output          write no file\n"
    "  --json               print the report as JSON\n"
    "  -q, --quiet          print no progress and no readable report\n"
    "  --set KEY=VALUE, -n N, --seed S, --device D, --threads N, --no-mpi\n"
    "                       as for `tetmc run`\n",
    plan_main};
