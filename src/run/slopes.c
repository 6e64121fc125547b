#include "run/slopes.h"

#include "config/config.h"
#include "config/section.h"
#include "config/tissue.h"
#include "run/engine.h"
#include "scene/optics.h"

typedef struct {
    const Mesh *mesh;
    const tetmc_config *config;
    const char *key;
    double *sums;
} Probing;

static tetmc_status require_optical(const char *key, tetmc_error *err) {
    KeyPath path;
    TRY(config_parse_key(key, IN_FILE(key), &path, err));
    const char *optical = path.kind == SECTION_region ? "mua mus musp g sphere_density " TISSUE_KEYS
                          : path.kind == SECTION_run  ? "wavelength"
                                                      : "";
    if (section_options(path.kind, optical) & OPTION_BIT(path.option)) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(key),
                     "vary a region's `mua`, `mus`, `musp`, `g` or tissue, or the wavelength",
                     "a run gives no derivatives by this key");
}

static tetmc_status require_fixed_spheres(const char *key, const Settings *settings, tetmc_error *err) {
    KeyPath path;
    TRY(config_parse_key(key, IN_FILE(key), &path, err));
    if (path.kind != SECTION_run || !settings_have_spheres(settings)) return TETMC_OK;
    return BAD_INPUT(
        err, IN_FILE(key), "keep it fixed, or give the regions `mus` and `g`",
        "the wavelength changes the phase function of spheres, by which a run gives no derivatives");
}

/* Setting a key again makes it the last, where it would undo those that overrule it, as `region.1.mua` does
 * `region.*.mua`. So it goes back to its place. */
static void keep_order(const tetmc_config *before, tetmc_config *after) {
    if (after->count != before->count) return;
    const size_t last = after->count - 1;
    size_t place = 0;
    while (place < last && after->statements[place] == before->statements[place]) place++;
    Statement *moved = after->statements[last];
    for (size_t i = last; i > place; i--) after->statements[i] = after->statements[i - 1];
    after->statements[place] = moved;
}

/* Adds the properties at this value of the key, times `sign`; or nothing, if the value is refused. */
static tetmc_status add_properties(const Probing *probing, double value, double sign, tetmc_error *err) {
    tetmc_config *changed = NULL;
    Settings settings = {0};
    TRY(config_copy(probing->config, &changed, err));
    tetmc_status status = config_set(changed, probing->key, number_text(value, 0).text, err);
    if (status == TETMC_OK) keep_order(probing->config, changed);
    if (status == TETMC_OK) status = settings_for_mesh(changed, probing->mesh, NULL, &settings, err);
    if (status == TETMC_OK) status = require_fixed_spheres(probing->key, &settings, err);
    if (status == TETMC_OK && settings_have_fluorescence(&settings))
        status = BAD_INPUT(err, IN_FILE(probing->key), "use a [probe] with `jacobian = dye`, or a fit",
                           "a run with [fluorescence] gives no derivatives");
    if (status == TETMC_OK) regions_add_properties(&settings, sign, probing->sums);
    settings_free(&settings);
    config_free(changed);
    return status;
}

/* A central difference, or a one-sided one at the end of the key's range. */
tetmc_status slopes_find(const Mesh *mesh, const tetmc_config *config, const char *key, double value,
                         double *slopes, tetmc_error *err) {
    TRY(require_optical(key, err));
    const size_t count = PROPERTY_COUNT * (size_t)mesh->region_count;
    const Probing probing = {mesh, config, key, slopes};
    memset(slopes, 0, count * sizeof *slopes);
    TRY(add_properties(&probing, value, 0, err));
    double span = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        const double beside = value + sign * 1e-6 * fmax(fabs(value), 1e-3);
        if (add_properties(&probing, beside, sign, NULL) == TETMC_OK)
            span += fabs(beside - value);
        else
            TRY(add_properties(&probing, value, sign, err));
    }
    if (span == 0)
        return BAD_INPUT(err, IN_FILE(key), "keep it fixed", "the key can take no value near this one");
    for (size_t i = 0; i < count; i++) slopes[i] /= span;
    return TETMC_OK;
}
