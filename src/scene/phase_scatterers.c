#include "scene/phase_scatterers.h"

#include "base/memory.h"

/* A sphere of size x has about x ripples from 0 to 180 degrees. Up to the most steps, each gets 180 or more.
 */
enum { LEAST_STEPS = 1800, SIZE_PER_LEAST_STEPS = 10, MOST_STEPS = 20 * LEAST_STEPS };

static Sphere sphere_or_none(const RegionSettings *region, double wavelength) {
    return region_has_spheres(region) ? region_sphere(region, wavelength) : (Sphere){0};
}

void scatterer_of_region(const RegionSettings *region, double wavelength, Scatterer *scatterer) {
    scatterer->sphere = sphere_or_none(region, wavelength);
    if (scatterer->sphere.size > 0) mie_expand(scatterer->sphere, &scatterer->series);
}

MieAmplitudes scatterer_amplitudes(const Scatterer *scatterer, double cosine) {
    if (scatterer->sphere.size > 0) return mie_amplitudes(scatterer->sphere, &scatterer->series, cosine);
    const double across = sqrt(3 / (8 * TETMC_PI));
    return (MieAmplitudes){across * cosine, across};
}

uint32_t scatterer_steps(const Scatterer *scatterer) {
    return (uint32_t)fmin(LEAST_STEPS * (1 + floor(scatterer->sphere.size / SIZE_PER_LEAST_STEPS)),
                          MOST_STEPS);
}

bool scatterers_are_alike(const Settings *one, const Settings *other, int region) {
    const RegionSettings *a = &one->regions[region], *b = &other->regions[region];
    const Sphere first = sphere_or_none(a, one->run.wavelength),
                 second = sphere_or_none(b, other->run.wavelength);
    return region_has_scatterers(a) == region_has_scatterers(b) && first.size == second.size &&
           first.n == second.n && first.k == second.k;
}

tetmc_status phase_table_of_scatterers(const RegionSettings *region, double wavelength, PhaseTable *table,
                                       ArraySet *inputs, tetmc_error *err) {
    Scatterer scatterer;
    scatterer_of_region(region, wavelength, &scatterer);
    const uint32_t steps = scatterer_steps(&scatterer);
    *table = (PhaseTable){.count = steps + 1};
    TRY(ALLOCATE(table->rows, table->count, err));
    double(*matrix)[5] =
        inputs
            ? arrays_add(inputs, array_path("/inputs/region.%s.scattering_matrix", region->section.name).text,
                         TETMC_FLOAT64, h5_table(table->count, COUNT_OF(*matrix)), "1")
            : NULL;
    for (uint32_t i = 0; i <= steps; i++) {
        PhaseRow *row = &table->rows[i];
        row->degrees = 180.0 * i / steps;
        const MieAmplitudes amplitudes = scatterer_amplitudes(&scatterer, phase_row_cosine(row));
        row->intensity = (squared_modulus(amplitudes.p) + squared_modulus(amplitudes.s)) / 2;
        if (!matrix) continue;
        const double complex mixed = amplitudes.p * conj(amplitudes.s) / row->intensity;
        matrix[i][0] = row->degrees;
        matrix[i][1] = row->intensity;
        matrix[i][2] = squared_modulus(amplitudes.p) / row->intensity - 1;
        matrix[i][3] = creal(mixed);
        matrix[i][4] = cimag(mixed);
    }
    table->mean_cosine = region->g;
    return TETMC_OK;
}
