/* What replaces Henyey-Greenstein in an MCX job: Mie spheres by medium, or one tabulated law for all. */
#include "import/angle_table.h"
#include "import/mcx.h"

#include "base/memory.h"

#include <string.h>

enum { MUA, RADIUS, DENSITY, SPHERE_N, MEDIUM_N, SPHERE_VALUES };

static tetmc_status read_spheres(const Fields *domain, json_t *item, double values[SPHERE_VALUES],
                                 tetmc_error *err) {
    static const char *const keys[SPHERE_VALUES] = {"mua", "radius", "rho", "nsph", "nmed"};
    for (size_t i = 0; i < SPHERE_VALUES; i++) {
        const json_t *value = json_is_array(item) ? json_array_get(item, i) : jdata_member(item, keys[i]);
        if (!json_is_number(value))
            return BAD_FIELD(domain, "MieScatter",
                             "must give mua, radius, rho, nsph and nmed for each medium after the air", err);
        values[i] = json_number_value(value);
    }
    return TETMC_OK;
}

/* A medium's own mus, or its reduced one if g is below 1, overrides the spheres' density. */
static tetmc_status put_spheres(const Fields *domain, const json_t *list, Media *media, ImportedJob *job,
                                tetmc_error *err) {
    for (int32_t i = 0; i < job->mesh->region_count; i++) {
        const int32_t label = job->mesh->regions[i].label;
        ImportedMedium *medium = &media->items[label];
        double values[SPHERE_VALUES];
        TRY(read_spheres(domain, json_array_get(list, (size_t)label - 1), values, err));
        medium->n = values[MEDIUM_N];
        fprintf(job->config, "\n[region.%d]\nsphere_diameter = %.12g um\n", label, 2 * values[RADIUS]);
        job_put_number(job, "sphere_n", values[SPHERE_N]);
        if (medium->mus < 1.2e-7)
            fprintf(job->config, "sphere_density = %.12g /um3\n", values[DENSITY]);
        else
            job_put_number(job, medium->g < 1 ? "musp" : "mus",
                           medium->mus * (medium->g < 1 ? 1 - medium->g : 1));
        job_put_number(job, "mua", values[MUA]);
        job_put_number(job, "n", medium->n);
    }
    return TETMC_OK;
}

/* The list leaves out the quantiles at -1 and 1. */
static tetmc_status put_tabulated(const Table *inner, const Media *media, ImportedJob *job,
                                  tetmc_error *err) {
    double *cosines = NULL;
    TRY(ALLOCATE(cosines, inner->columns + 2, err));
    cosines[0] = -1, cosines[inner->columns + 1] = 1;
    memcpy(cosines + 1, inner->values, inner->columns * sizeof *cosines);
    const AngleLaw law = angles_of_cosine_quantiles(cosines, inner->columns + 2);
    tetmc_status status = TETMC_OK;
    for (int32_t i = 0; i < job->mesh->region_count && status == TETMC_OK; i++) {
        const ImportedMedium medium = media->items[job->mesh->regions[i].label];
        fprintf(job->config, "\n[region.%d]\nmua = %.12g\nmus = %.12g\nn = %.12g\n",
                job->mesh->regions[i].label, medium.mua, medium.mus, medium.n);
        status = job_put_angles(job, "phase_function", "phase", &law, err);
    }
    free(cosines);
    return status;
}

tetmc_status mcx_put_regions(const Fields *domain, Media *media, ImportedJob *job, tetmc_error *err) {
    const json_t *spheres = fields_take(domain, "MieScatter");
    if (spheres && (json_array_size(spheres) || !json_is_array(spheres)))
        return put_spheres(domain, spheres, media, job, err);
    Table cosines;
    tetmc_status status = fields_table(domain, "InverseCDF", &cosines, err);
    if (status == TETMC_OK && cosines.rows)
        status = table_rises_within(&cosines, -1, 1)
                     ? put_tabulated(&cosines, media, job, err)
                     : BAD_FIELD(domain, "InverseCDF", "must be a list that rises within -1 to 1", err);
    for (int32_t i = 0; status == TETMC_OK && !cosines.rows && i < job->mesh->region_count; i++)
        job_put_region(job, job->mesh->regions[i].label, media->items[job->mesh->regions[i].label]);
    free(cosines.values);
    return status;
}
