#include "base/memory.h"
#include "base/name_list.h"
#include "config/options.h"
#include "config/probe_settings.h"
#include "result/probe_findings.h"

#include <inttypes.h>

/* A row whose sum is farther than this from the channel's whole path, and beyond its noise, is suspect. */
#define PATH_TOLERANCE 0.1
#define PATH_SIGMAS 4.0

static json_t *matrix_json(const ProbeFindings *findings) {
    const ProbeSettings *probe = &findings->settings->probe;
    const Option *basis = &section_spec(SECTION_probe)->options[option_index(SECTION_probe, "basis")];
    size_t entries = 0;
    for (size_t i = 0; i < findings->count; i++) entries += findings->rows[i].count;
    return json_pack("{s:s, s:s, s:b, s:I, s:I, s:I}", "approximation", PROBE_APPROXIMATION, "basis",
                     basis->words[probe->basis], "normalised", probe->normalised, "rows",
                     (json_int_t)findings->count, "columns", (json_int_t)findings->column_count, "entries",
                     (json_int_t)entries);
}

tetmc_status probe_summary_create(const ProbeFindings *findings, const RunFacts *facts,
                                  tetmc_summary **summary, tetmc_error *err) {
    const Settings *settings = findings->settings;
    RunFacts own = *facts;
    own.precision_reached = probe_precision(findings);
    json_t *regions = json_object();
    for (const RegionSettings *region = settings->regions;
         region < settings->regions + settings->region_count; region++)
        set_or_drop(&regions, region->section.name,
                    json_pack("{s:s}", "name", region->name ? region->name : region->section.name));
    json_t *tree =
        facts_json(&settings->run, &own,
                   (PhotonCounts){findings->photons, findings->lost_photons, findings->cut_photons});
    set_or_drop(&tree, "regions", regions);
    set_or_drop(&tree, "channels", json_deep_copy(findings->channels));
    if (settings->probe.jacobian) set_or_drop(&tree, "matrix", matrix_json(findings));
    if (tree && ALLOCATE(*summary, 1, err) == TETMC_OK) {
        (*summary)->tree = tree;
        return TETMC_OK;
    }
    json_decref(tree);
    return OUT_OF_MEMORY(err);
}

/* The row's sum over the whole path, or 1 if their noise could explain the difference. */
static double path_ratio(const json_t *readings) {
    const Estimate implied =
        estimate_of_json(json_object_get(json_object_get(readings, "matrix_path"), "total"));
    const char *label = NULL;
    json_t *path = NULL;
    Estimate whole = {0, 0};
    json_object_foreach(json_object_get(readings, "mean_path"), label, path) {
        whole.value += estimate_of_json(path).value;
        whole.error += estimate_of_json(path).error;
    }
    const double limit = PATH_TOLERANCE * whole.value + PATH_SIGMAS * hypot(whole.error, implied.error);
    return fabs(implied.value - whole.value) > limit ? implied.value / whole.value : 1;
}

void probe_review(const ProbeFindings *findings, const tetmc_log *log) {
    NameList unreliable = {0}, suspect = {0};
    const char *name = NULL;
    json_t *readings = NULL;
    json_object_foreach(findings->channels, name, readings) {
        if (!json_integer_value(json_object_get(readings, "photons"))) continue;
        if (json_is_false(json_object_get(readings, "reliable")))
            name_list_add(&unreliable, "`%s`", name);
        else if (settings_have_glow(findings->settings) &&
                 json_is_false(json_object_get(json_object_get(readings, "emission"), "reliable")))
            name_list_add(&unreliable, "`%s` for its emission", name);
        else if (path_ratio(readings) != 1)
            name_list_add(&suspect, "`%s` with %.0f%%", name, 100 * path_ratio(readings));
    }
    if (unreliable.count)
        log_warn(log, "too few photons for a reliable error in %s; launch more, or widen the detectors",
                 name_list_text(&unreliable, "channel").text);
    if (suspect.count)
        log_warn(log,
                 "the matrix does not add up to the measured path in %s; its cells may be too coarse, the "
                 "light not "
                 "diffuse, time.stop too early%s",
                 name_list_text(&suspect, "channel").text,
                 findings->settings->probe.basis == BASIS_GRID ? ", or the grid too small" : "");
    if (findings->lost_photons)
        log_warn(log,
                 "%" PRIu64 " of %" PRIu64
                 " photons got stuck, and are counted as lost; look for faulty tets "
                 "with `tetmc check`",
                 findings->lost_photons, findings->photons);
    if (findings->cut_photons)
        log_warn(log,
                 "%" PRIu64
                 " photons were still in flight when their runs had to stop, so the readings are too "
                 "low; allow more time",
                 findings->cut_photons);
}
