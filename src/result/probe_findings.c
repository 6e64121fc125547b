#include "result/probe_findings.h"

#include "base/memory.h"
#include "config/probe_settings.h"

#include <string.h>

/* As for a detector of an aimed run. */
#define RELIABLE_PHOTONS 100.0

static json_t *unknown(void) { return json_estimate((Estimate){NAN, NAN}); }

static json_t *unknown_paths(const Settings *settings, bool by_region, bool with_total) {
    json_t *paths = json_object();
    for (int i = 0; by_region && i < settings->region_count; i++)
        set_or_drop(&paths, settings->regions[i].section.name, unknown());
    if (with_total) set_or_drop(&paths, "total", unknown());
    return paths;
}

/* It says which readings a channel has in each colour. */
static json_t *blank_readings(const Settings *settings) {
    const Value_LIST *list = probe_frequencies(settings);
    json_t *frequencies = json_array();
    for (int i = 0; i < list->count; i++)
        set_or_drop(&frequencies, NULL,
                    json_pack("{s:f, s:o, s:o}", "frequency", list->values[i], "amplitude", unknown(),
                              "phase", unknown()));
    return json_pack("{s:o, s:f, s:b, s:o, s:o, s:o}", "power", unknown(), "effective_photons", 0.0,
                     "reliable", false, "mean_time", unknown(), "mean_path",
                     unknown_paths(settings, true, false), "frequencies", frequencies);
}

static json_t *blank_channel(const Settings *settings, const Channel *channel, double wavelength) {
    json_t *json = json_pack(
        "{s:s, s:s, s:o*, s:f, s:i}", "source", settings->sources[channel->source].section.name, "detector",
        settings->detectors[channel->detector].section.name, "wavelength",
        wavelength > 0 ? json_real(wavelength) : NULL, "separation", channel->separation, "photons", 0);
    if (json_object_update_new(json, blank_readings(settings)) != 0) set_or_drop(&json, "power", NULL);
    if (probe_has_matrix_in(settings, COLOUR_EXCITATION))
        set_or_drop(&json, "matrix_path", unknown_paths(settings, settings->probe.basis != BASIS_GRID, true));
    if (settings_have_fluorescence(settings)) set_or_drop(&json, "emission", blank_readings(settings));
    return json;
}

static tetmc_status list_rows(ProbeFindings *findings, tetmc_error *err) {
    const char *name = NULL;
    json_t *readings = NULL;
    TRY(ALLOCATE(findings->rows, json_object_size(findings->channels), err));
    findings->readings = (json_t **)memory_zeroed(json_object_size(findings->channels), sizeof(json_t *));
    if (!findings->readings || !findings->channels) return OUT_OF_MEMORY(err);
    json_object_foreach(findings->channels, name, readings) findings->readings[findings->count++] = readings;
    return TETMC_OK;
}

tetmc_status probe_findings_create(const Scene *scene, const ProbeLayout *layout, ProbeFindings *findings,
                                   tetmc_error *err) {
    const Settings *settings = scene->settings;
    const Mesh *mesh = scene->geometry->mesh;
    const size_t columns[] = {[BASIS_TETS] = (size_t)mesh->tet_count,
                              [BASIS_NODES] = (size_t)mesh->node_count,
                              [BASIS_GRID] = lattice_voxel_count(&scene->lattice)};
    const int wavelengths = probe_wavelength_count(settings);
    *findings = (ProbeFindings){
        .settings = settings, .channels = json_object(), .column_count = columns[settings->probe.basis]};
    for (int i = 0; i < wavelengths; i++)
        for (const Channel *channel = layout->channels; channel < layout->channels + layout->count;
             channel++) {
            const ArrayPath name = array_path(wavelengths > 1 ? "%s.%s.%s" : "%s.%s",
                                              settings->sources[channel->source].section.name,
                                              settings->detectors[channel->detector].section.name,
                                              number_text(probe_wavelength(settings, i), 0).text);
            set_or_drop(&findings->channels, name.text,
                        blank_channel(settings, channel, probe_wavelength(settings, i)));
        }
    return list_rows(findings, err);
}

tetmc_status probe_findings_of_summary(const Settings *settings, const tetmc_summary *summary,
                                       ProbeFindings *findings, tetmc_error *err) {
    *findings = (ProbeFindings){.settings = settings,
                                .channels = json_incref(json_object_get(summary->tree, "channels"))};
    probe_findings_count(findings, summary);
    return list_rows(findings, err);
}

tetmc_status probe_findings_read(const Settings *settings, Result *result, ProbeFindings *findings,
                                 tetmc_error *err) {
    *findings = (ProbeFindings){0};
    arrays_check(&result->arrays, json_object_size(json_object_get(result->summary->tree, "channels")) > 0,
                 "/summary");
    TRY(arrays_status(&result->arrays, err));
    TRY(probe_findings_of_summary(settings, result->summary, findings, err));
    return probe_arrays_read(&result->arrays, findings, err);
}

void probe_findings_free(ProbeFindings *findings) {
    for (size_t i = 0; i < findings->count; i++) matrix_row_free(&findings->rows[i]);
    free(findings->rows);
    free((void *)findings->readings);
    json_decref(findings->channels);
    *findings = (ProbeFindings){0};
}

static int64_t count_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

void probe_findings_count(ProbeFindings *findings, const tetmc_summary *summary) {
    findings->photons += (uint64_t)count_in(summary->tree, "photons");
    findings->lost_photons += (uint64_t)count_in(summary->tree, "lost_photons");
    findings->cut_photons += (uint64_t)count_in(summary->tree, "cut_photons");
}

/* The later run's part of the weight: in a mean over the launched photons, and in one over the detected
 * light. */
typedef struct {
    double of_photons, of_light;
} Shares;

static Estimate pooled(Estimate own, Estimate later, double share, bool is_phase) {
    if (share == 0 || share == 1) return share == 0 ? own : later;
    const double step = is_phase ? remainder(later.value - own.value, 360) : later.value - own.value;
    const double value = own.value + share * step;
    return (Estimate){is_phase ? fmod(value + 360, 360) : value,
                      hypot((1 - share) * own.error, share * later.error)};
}

/* Pools each estimate within `own`, which is named `key`, but not the emission's. Returns false when out of
 * memory. */
static bool pool_tree(json_t *own, const json_t *later, const char *key, Shares shares) {
    const char *name = NULL;
    json_t *member = NULL;
    size_t index = 0;
    bool whole = true;
    if (json_object_get(own, "error")) {
        const bool is_light = strcmp(key, "power") == 0 || strcmp(key, "amplitude") == 0;
        const Estimate both =
            pooled(estimate_of_json(own), estimate_of_json(later),
                   is_light ? shares.of_photons : shares.of_light, strcmp(key, "phase") == 0);
        return json_object_update_new(own, json_estimate(both)) == 0;
    }
    json_object_foreach(own, name, member) whole &=
        strcmp(name, "emission") == 0 || pool_tree(member, json_object_get(later, name), name, shares);
    json_array_foreach(own, index, member) whole &=
        pool_tree(member, json_array_get(later, index), key, shares);
    return whole;
}

static Estimate power_of(const json_t *readings) {
    return estimate_of_json(json_object_get(readings, "power"));
}

static Shares shares_of(const json_t *own, int64_t before, const json_t *later, int64_t added) {
    const double light = (double)added * power_of(later).value;
    const double light_before = before > 0 ? (double)before * power_of(own).value : 0;
    return (Shares){(double)added / ((double)before + (double)added),
                    light > 0 ? light / (light + light_before) : 0};
}

/* Those of one colour. Returns false when out of memory. */
static bool pool_readings(json_t *own, int64_t before, const json_t *later, int64_t added) {
    if (!pool_tree(own, later, "", shares_of(own, before, later, added))) return false;
    const Estimate power = power_of(own);
    const double effective = power.value > 0 && power.error >= 0
                                 ? 1 / (pow(relative_error(power), 2) + 1 / ((double)before + (double)added))
                                 : 0;
    return json_object_update_new(own, json_pack("{s:f, s:b}", "effective_photons", effective, "reliable",
                                                 effective >= RELIABLE_PHOTONS)) == 0;
}

tetmc_status probe_findings_pool(ProbeFindings *findings, size_t index, const json_t *readings,
                                 const MatrixRow *row, tetmc_error *err) {
    const Settings *settings = findings->settings;
    json_t *own = findings->readings[index], *emission = json_object_get(own, "emission");
    const int64_t before = count_in(own, "photons"), added = count_in(readings, "photons");
    if (added <= 0) return TETMC_OK;
    const Shares shares = shares_of(own, before, readings, added);
    if (!pool_readings(own, before, readings, added) ||
        (emission && !pool_readings(emission, before, json_object_get(readings, "emission"), added)) ||
        json_object_set_new(own, "photons", json_integer(before + added)) != 0)
        return OUT_OF_MEMORY(err);
    double matrix_shares[3 * (1 + 2 * MAX_LIST_LENGTH)];
    for (size_t i = 0; i < probe_matrix_count(settings); i++)
        matrix_shares[i] = settings->probe.normalised || probe_matrix(settings, i).is_phase
                               ? shares.of_light
                               : shares.of_photons;
    return matrix_row_pool(&findings->rows[index], row, probe_matrix_count(settings), matrix_shares, err);
}

tetmc_status probe_findings_merge(const Settings *settings, Result *result, ProbeFindings *findings,
                                  tetmc_error *err) {
    if (!findings->channels) return probe_findings_read(settings, result, findings, err);
    ProbeFindings other;
    tetmc_status status = probe_findings_read(settings, result, &other, err);
    if (status == TETMC_OK &&
        !arrays_check(&result->arrays,
                      other.count == findings->count && other.column_count == findings->column_count,
                      PROBE_GROUP))
        status = arrays_status(&result->arrays, err);
    for (size_t i = 0; i < findings->count && status == TETMC_OK; i++)
        status = probe_findings_pool(findings, i, other.readings[i], &other.rows[i], err);
    probe_findings_count(findings, result->summary);
    probe_findings_free(&other);
    return status;
}

int64_t probe_row_photons(const ProbeFindings *findings, size_t index) {
    return count_in(findings->readings[index], "photons");
}

static double precision_of(const json_t *readings) {
    return json_is_true(json_object_get(readings, "reliable")) ? relative_error(power_of(readings))
                                                               : INFINITY;
}

double probe_row_precision(const ProbeFindings *findings, size_t index) {
    const json_t *readings = findings->readings[index];
    const bool glows = settings_have_glow(findings->settings);
    return fmax(precision_of(readings), glows ? precision_of(json_object_get(readings, "emission")) : 0);
}

double probe_precision(const ProbeFindings *findings) {
    double worst = 0;
    for (size_t i = 0; i < findings->count; i++) worst = fmax(worst, probe_row_precision(findings, i));
    return worst;
}
