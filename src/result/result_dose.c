/* The dose of each tet, and each region's dose-volume histogram. */
#include "result/result_parts.h"

#include "base/memory.h"

/* Level 0 is no dose. The rest are even in the logarithm, through the powers of ten, up past the peak. */
enum { LEVELS_PER_DECADE = 20, DECADES = 10, LEVEL_COUNT = 2 + LEVELS_PER_DECADE * DECADES };

static int highest_level_reached(const double *levels, double dose) {
    int low = 0, high = LEVEL_COUNT;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(levels[middle] <= dose ? &low : &high) = middle;
    }
    return low;
}

tetmc_status result_write_dose(ResultWriter *writer, float *fluence) {
    const Mesh *mesh = writer->scene->geometry->mesh;
    float *dose = fluence, peak = 0;
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) {
        dose[tet] = (float)(fluence[tet] * writer->scene->settings->dose.exposure);
        peak = fmaxf(peak, dose[tet]);
    }
    h5_write(&writer->file, "/VTKHDF/CellData/dose", H5T_NATIVE_FLOAT, h5_list((size_t)mesh->tet_count), dose,
             "J/mm^2");

    double levels[LEVEL_COUNT] = {0};
    const double top = peak > 0 ? floor(LEVELS_PER_DECADE * log10((double)peak)) + 1 : 0;
    for (int level = 1; level < LEVEL_COUNT; level++)
        levels[level] = pow(10, (top + level + 1 - LEVEL_COUNT) / LEVELS_PER_DECADE);
    double(*shares)[LEVEL_COUNT] = NULL;
    TRY(ALLOCATE(shares, mesh->region_count, writer->err));
    for (int32_t tet = 0; tet < mesh->tet_count; tet++)
        shares[mesh->tet_region[tet]][highest_level_reached(levels, dose[tet])] += mesh_tet_volume(mesh, tet);
    for (int region = 0; region < mesh->region_count; region++) {
        double *row = shares[region];
        for (int level = LEVEL_COUNT - 2; level >= 0; level--) row[level] += row[level + 1];
        for (int level = LEVEL_COUNT - 1; level >= 0 && row[0] > 0; level--) row[level] /= row[0];
    }
    h5_write(&writer->file, "/dose/levels", H5T_NATIVE_DOUBLE, h5_list(LEVEL_COUNT), levels, "J/mm^2");
    h5_write(&writer->file, "/dose/volume_fraction", H5T_NATIVE_DOUBLE,
             h5_table((size_t)mesh->region_count, LEVEL_COUNT), shares, "1");
    free(shares);
    return TETMC_OK;
}
