#include "config/scatterers.h"

#include "base/memory.h"
#include "config/mie.h"
#include "config/section.h"

/* In 1/mm, as for a `mua` or `mus` that is given. */
#define LARGEST_COEFFICIENT 1e6

/* Spheres that fill this share of the volume, if small, scatter about a third less than they would apart
 * (Percus and Yevick's structure factor). */
#define CROWDED_SHARE 0.05

bool settings_have_spheres(const Settings *settings) {
    for (int i = 0; i < settings->region_count; i++)
        if (region_has_spheres(&settings->regions[i])) return true;
    return false;
}

Sphere region_sphere(const RegionSettings *region, double wavelength) {
    return (Sphere){M_PI * region->sphere_diameter * region->n / (1e-6 * wavelength),
                    region->sphere_n / region->n, region->sphere_k / region->n};
}

/* Of the volume. It is 0 unless their density is given: with `mus`, spheres may only stand for a pattern. */
static double filled_share(const RegionSettings *region) {
    return region->sphere_density * M_PI / 6 * pow(region->sphere_diameter, 3);
}

void scatterers_warn(const RegionSettings *region, const tetmc_log *log) {
    if (filled_share(region) > CROWDED_SHARE)
        log_warn(log,
                 "the spheres of [%s] fill %.3g%% of its volume, and are taken to scatter independently, "
                 "which overstates `mus`; give a measured `mus` instead of `sphere_density`",
                 section_title(&region->section).text, 100 * filled_share(region));
}

static tetmc_status check_keys(const Settings *settings, const RegionSettings *region, tetmc_error *err) {
    static const char *const needed[] = {"sphere_diameter", "sphere_n", "n"};
    const Section *section = &region->section;
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        char what[64];
        snprintf(what, sizeof what, "`%s`, which spheres need", needed[i]);
        if (!section_has(section, needed[i])) return section_lacks(section, what, err);
    }
    if (!(section->origins->valued & section_options(SECTION_region, "sphere_density mus musp")))
        return section_lacks(section, "`sphere_density`, `mus` or `musp`", err);
    if (settings->run.wavelength == 0)
        return section_fault(section, "sphere_diameter", "needs a wavelength",
                             "add `wavelength = 633 nm` or the like to [run]", err);
    if (region->sphere_k > 0 && (settings->per_tet.mus || settings->per_tet.musp))
        return section_fault(section, "sphere_k",
                             "gives an absorption that cannot follow the scattering of [per_tet]",
                             "take it out, and put the spheres' absorption into `per_tet.mua`", err);
    return TETMC_OK;
}

static tetmc_status check_sphere(const RegionSettings *region, Sphere sphere, tetmc_error *err) {
    const Section *section = &region->section;
    if (sphere.size > MIE_LARGEST_SIZE)
        return BAD_INPUT(err, section_place(section, "sphere_diameter"),
                         "a bare number is in mm, so write `1 um` or the like",
                         "`sphere_diameter` of [%s] is %g mm, and the limit at this wavelength is %.3g mm",
                         section_title(section).text, region->sphere_diameter,
                         region->sphere_diameter * MIE_LARGEST_SIZE / sphere.size);
    if (hypot(sphere.n - 1, sphere.k) < 1e-9)
        return section_fault(section, "sphere_n", "is the region's own `n`, so the spheres scatter nothing",
                             "give the spheres' index as `sphere_n`, and that around them as `n`", err);
    return TETMC_OK;
}

tetmc_status scatterers_resolve(const Settings *settings, RegionSettings *region, tetmc_error *err) {
    Section *section = &region->section;
    if (!(section->origins->valued & section_options(SECTION_region, SPHERE_KEYS))) return TETMC_OK;
    TRY(check_keys(settings, region, err));
    const Sphere sphere = region_sphere(region, settings->run.wavelength);
    TRY(check_sphere(region, sphere, err));
    MieSeries series;
    mie_expand(sphere, &series);
    const bool by_density = section_has(section, "sphere_density");
    const double area = M_PI / 4 * region->sphere_diameter * region->sphere_diameter;
    const double mus = by_density         ? region->sphere_density * area * series.scattering
                       : region->musp > 0 ? region->musp / (1 - series.mean_cosine)
                                          : region->mus;
    const double mua = region->mua + mus * series.absorption / series.scattering;
    const double filled = filled_share(region);
    if (filled > 1)
        return BAD_INPUT(err, section_place(section, "sphere_density"),
                         "check its unit: a bare number is per mm3, and `/mL` may follow it",
                         "the spheres of [%s] would fill %.3g times its volume", section_title(section).text,
                         filled);
    if (!(mua <= LARGEST_COEFFICIENT && mus <= LARGEST_COEFFICIENT))
        return BAD_INPUT(err, section->at, "check their keys and units",
                         "the spheres of [%s] give `mua` = %g and `mus` = %g /mm, and the limit is %g",
                         section_title(section).text, mua, mus, LARGEST_COEFFICIENT);
    section_compute(section, "g", series.mean_cosine);
    section_compute(section, "mua", mua);
    if (by_density) section_compute(section, "mus", mus);
    return TETMC_OK;
}
