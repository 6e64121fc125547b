/* What follows from the tets' fluence. */
#include "result/readings.h"

#include "base/memory.h"

/* Of a dose-volume histogram. Level 0 is no dose. The rest are even in the logarithm, through the powers of
 * ten, up past the peak. */
enum { LEVELS_PER_DECADE = 20, DECADES = 10, LEVEL_COUNT = 2 + LEVELS_PER_DECADE * DECADES };

static void add_node_fluence(const Mesh *mesh, const float *fluence, const double *volumes,
                             const char *suffix, ArraySet *set) {
    struct {
        double weighted, volume;
    } *sums = memory_zeroed((size_t)mesh->node_count, sizeof *sums);
    float *means = arrays_add(set, array_path("/VTKHDF/PointData/fluence%s", suffix).text, TETMC_FLOAT32,
                              h5_list((size_t)mesh->node_count), "W/mm^2");
    if (arrays_have_memory(set, sums != NULL) && sums) {
        for (int32_t tet = 0; tet < mesh->tet_count; tet++)
            for (int k = 0; k < 4; k++) {
                sums[mesh->tets[tet][k]].weighted += volumes[tet] * fluence[tet];
                sums[mesh->tets[tet][k]].volume += volumes[tet];
            }
        for (int32_t node = 0; node < mesh->node_count; node++)
            if (sums[node].volume > 0) means[node] = (float)(sums[node].weighted / sums[node].volume);
    }
    free(sums);
}

static int highest_level_reached(const double *levels, double dose) {
    int low = 0, high = LEVEL_COUNT;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(levels[middle] <= dose ? &low : &high) = middle;
    }
    return low;
}

static void add_dose(const Mesh *mesh, const float *fluence, const double *volumes, double exposure,
                     ArraySet *set) {
    float *dose =
        arrays_add(set, "/VTKHDF/CellData/dose", TETMC_FLOAT32, h5_list((size_t)mesh->tet_count), "J/mm^2");
    double *levels = arrays_add(set, "/dose/levels", TETMC_FLOAT64, h5_list(LEVEL_COUNT), "J/mm^2");
    double(*shares)[LEVEL_COUNT] = arrays_add(set, "/dose/volume_fraction", TETMC_FLOAT64,
                                              h5_table((size_t)mesh->region_count, LEVEL_COUNT), "1");
    if (!dose || !levels || !shares) return;
    float peak = 0;
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        dose[tet] = (float)(fluence[tet] * exposure);
        peak = fmaxf(peak, dose[tet]);
    }
    const double top = peak > 0 ? floor(LEVELS_PER_DECADE * log10((double)peak)) + 1 : 0;
    for (int level = 1; level < LEVEL_COUNT; level++)
        levels[level] = pow(10, (top + level + 1 - LEVEL_COUNT) / LEVELS_PER_DECADE);
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        shares[mesh->tet_region[tet]][highest_level_reached(levels, dose[tet])] += volumes[tet];
    for (int region = 0; region < mesh->region_count; region++) {
        double *row = shares[region];
        for (int level = LEVEL_COUNT - 2; level >= 0; level--) row[level] += row[level + 1];
        for (int level = LEVEL_COUNT - 1; level >= 0 && row[0] > 0; level--) row[level] /= row[0];
    }
}

static void add_emission(const Mesh *mesh, const Settings *settings, const float *excitation,
                         const double *volumes, ArraySet *set) {
    const size_t count = (size_t)mesh->tet_count;
    const Settings own = settings_in_colour(settings, COLOUR_EMISSION);
    const float *fluence = arrays_data(set, FLUENCE_PATH EMISSION_SUFFIX, TETMC_FLOAT32, count),
                *dyes = arrays_data(set, TET_DYE_PATH, TETMC_FLOAT32, count),
                *muas = settings_vary_by_tet(&own)
                            ? arrays_data(set, TET_MUA_PATH EMISSION_SUFFIX, TETMC_FLOAT32, count)
                            : NULL;
    float *absorbed = arrays_add(set, "/VTKHDF/CellData/absorbed" EMISSION_SUFFIX, TETMC_FLOAT32,
                                 h5_list(count), "W/mm^3"),
          *generated = arrays_add(set, "/VTKHDF/CellData/generated" EMISSION_SUFFIX, TETMC_FLOAT32,
                                  h5_list(count), "W/mm^3");
    if (!fluence || !dyes || !absorbed || !generated) return;
    for (size_t tet = 0; tet < count; tet++) {
        absorbed[tet] = fluence[tet] * tet_mua(mesh, &own, muas, tet);
        generated[tet] =
            (float)(excitation[tet] * dyes[tet] * dye_efficiency(settings, mesh->tet_region[tet]));
    }
    add_node_fluence(mesh, fluence, volumes, EMISSION_SUFFIX, set);
}

void fluence_add_derived(const Mesh *mesh, const Settings *settings, ArraySet *set) {
    const size_t count = (size_t)mesh->tet_count;
    const float *fluence = arrays_data(set, FLUENCE_PATH, TETMC_FLOAT32, count);
    double *volumes = arrays_add(set, "/VTKHDF/CellData/volume", TETMC_FLOAT64, h5_list(count), "mm^3");
    float *absorbed = arrays_add(set, "/VTKHDF/CellData/absorbed", TETMC_FLOAT32, h5_list(count), "W/mm^3");
    const float *muas =
        settings_vary_by_tet(settings) ? arrays_data(set, TET_MUA_PATH, TETMC_FLOAT32, count) : NULL;
    if (!fluence || !volumes || !absorbed) return;
#pragma omp parallel for if (count > 100000)
    for (size_t tet = 0; tet < count; tet++) {
        volumes[tet] = mesh_tet_volume(mesh, (int32_t)tet);
        absorbed[tet] = fluence[tet] * tet_mua(mesh, settings, muas, tet);
    }
    add_node_fluence(mesh, fluence, volumes, "", set);
    if (settings_have_fluorescence(settings)) add_emission(mesh, settings, fluence, volumes, set);
    if (settings->dose.exposure > 0) add_dose(mesh, fluence, volumes, settings->dose.exposure, set);
}
