#include "import/cell_media.h"

#include "base/memory.h"

static bool shares_region(ImportedMedium a, ImportedMedium b) { return a.g == b.g && a.n == b.n; }

tetmc_status cell_regions_add(CellRegions *regions, ImportedMedium medium, Location at, int32_t *label,
                              tetmc_error *err) {
    TRY(import_check_medium(medium, at, "a medium", err));
    int32_t index = shares_region(regions->firsts[regions->latest], medium) ? regions->latest : 0;
    while (index < regions->count && !shares_region(regions->firsts[index], medium)) index++;
    if (index == MAX_CELL_REGIONS)
        return BAD_INPUT(err, at, "round them, since only mua and mus can vary freely",
                         "there are more than %d different pairs of g and n", MAX_CELL_REGIONS);
    if (index == regions->count) regions->firsts[regions->count++] = medium;
    regions->mua_varies |= medium.mua != regions->firsts[index].mua;
    regions->mus_varies |= medium.mus != regions->firsts[index].mus;
    regions->latest = index;
    *label = index + 1;
    return TETMC_OK;
}

tetmc_status cell_regions_put(const CellRegions *regions,
                              ImportedMedium (*medium_of)(const void *user, int32_t tet), const void *user,
                              ImportedJob *job, tetmc_error *err) {
    for (int32_t i = 0; i < regions->count; i++) job_put_region(job, i + 1, regions->firsts[i]);
    if (!regions->mua_varies && !regions->mus_varies) return TETMC_OK;
    const int32_t count = job->mesh->tet_count;
    double *values = NULL;
    tetmc_status status = ALLOCATE(values, count, err);
    fputs("\n; These replace the regions' values.\n[per_tet]\n", job->config);
    for (int is_mus = 0; is_mus < 2 && status == TETMC_OK; is_mus++) {
        if (!(is_mus ? regions->mus_varies : regions->mua_varies)) continue;
        for (int32_t tet = 0; tet < count; tet++)
            values[tet] = is_mus ? medium_of(user, tet).mus : medium_of(user, tet).mua;
        const char *key = is_mus ? "mus" : "mua";
        status = job_put_table(job, key, key, values, (size_t)count, 1, err);
    }
    free(values);
    return status;
}
