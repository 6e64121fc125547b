#include "scene/optics.h"

#include "scene/phase_table.h"

static double mean_cosine(const RegionSettings *region) {
    if (!section_has(&region->section, "phase_function"))
        return region->g + region->g2_share * (region->g2 - region->g);
    PhaseTable table;
    /* The walk has a table's mean cosine as a float. */
    const float cosine =
        phase_table_of_region(region, &table, NULL) == TETMC_OK ? (float)table.mean_cosine : NAN;
    phase_table_free(&table);
    return cosine;
}

RegionOptics region_optics(const RegionSettings *region) {
    const double g = mean_cosine(region);
    return (RegionOptics){region->mua, region->musp > 0 ? region->musp / (1 - g) : region->mus, g};
}

double region_mus(const RegionSettings *region) {
    return region->musp > 0 ? region_optics(region).mus : region->mus;
}

void regions_add_properties(const Settings *settings, double factor, double *sums) {
    const int count = settings->region_count;
    for (int i = 0; i < count; i++) {
        const RegionSettings *region = &settings->regions[i];
        sums[BY_MUA * count + i] += factor * region->mua;
        sums[BY_MUS * count + i] += factor * region_mus(region);
        sums[BY_G * count + i] += factor * region->g;
    }
}
