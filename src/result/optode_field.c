#include "result/optode_field.h"

#include "base/memory.h"
#include "result/moments.h"

/* Places are taken a tile at a time, so that each batch is read in runs. */
enum { TILE = 64 };

/* The noise is this times what a batch's sum has more than its share; see estimate_means. */
static double noise_factor(const Batches *batches, uint32_t batch) {
    return batches->used > 1 ? sqrt(batches->per_photon[batch] / ((batches->used - 1) * batches->total))
                             : NAN;
}

double optode_field_bytes(size_t cells, const Settings *settings) {
    return (double)cells * (double)tally_moment_parts(settings) *
           (2 * sizeof(float) + (double)settings->run.batches);
}

/* The batches' sums are `stride` apart. A byte holds noise to 0.4% of the largest. */
static void keep_part(OptodeField *field, size_t index, const Batches *batches, const double *factors,
                      const double *sums, size_t stride) {
    double mean = 0, largest = 0, noise[SUMMARY_BATCHES];
    for (size_t batch = 0; batch < field->batches; batch++) mean += sums[batch * stride];
    if (mean == 0) return;
    mean /= batches->total;
    for (size_t batch = 0; batch < field->batches; batch++) {
        noise[batch] = factors[batch] * (sums[batch * stride] - batches->photons[batch] * mean);
        if (!(fabs(noise[batch]) <= largest)) largest = fabs(noise[batch]);
    }
    field->means[index] = (float)mean;
    field->steps[index] = (float)(largest / INT8_MAX);
    for (size_t batch = 0; batch < field->batches && largest > 0; batch++)
        field->noise[index * field->batches + batch] = (int8_t)lrint(INT8_MAX * noise[batch] / largest);
}

tetmc_status optode_field_create(const Outcome *outcome, OptodeField *field, tetmc_error *err) {
    const Batches batches = map_batches(outcome);
    const size_t cells = moments_place_count(outcome), parts = tally_moment_parts(outcome->harvest->settings);
    const int32_t *tets =
        outcome->scene->view.features & FEATURE_GRID ? NULL : outcome->scene->geometry->input_tets;
    double factors[SUMMARY_BATCHES] = {0};
    for (uint32_t batch = 0; batch < batches.count; batch++) factors[batch] = noise_factor(&batches, batch);
    *field = (OptodeField){.parts = parts, .batches = batches.count};
    TRY(ALLOCATE(field->means, cells * parts, err));
    TRY(ALLOCATE(field->steps, cells * parts, err));
    TRY(ALLOCATE(field->noise, cells * parts * batches.count, err));
    bool enough_memory = true;
#pragma omp parallel reduction(&& : enough_memory)
    {
        double *sums = memory_zeroed(TILE * parts * batches.count, sizeof *sums);
        enough_memory = sums != NULL;
#pragma omp for schedule(dynamic, 16)
        for (size_t first = 0; first < cells; first += TILE) {
            const size_t count = cells - first < TILE ? cells - first : TILE;
            if (sums) moments_read(outcome, first, count, sums);
            for (size_t place = 0; sums && place < count; place++)
                for (size_t part = 0; part < parts; part++)
                    keep_part(field, (tets ? (size_t)tets[first + place] : first + place) * parts + part,
                              &batches, factors, sums + place * parts + part, count * parts);
        }
        free(sums);
    }
    return enough_memory ? TETMC_OK : OUT_OF_MEMORY(err);
}

void optode_field_free(OptodeField *field) {
    free(field->means);
    free(field->steps);
    free(field->noise);
    *field = (OptodeField){0};
}

/* A batch of the maps is made of whole batches of the summary. */
Phasor phasor_of_detector(const Outcome *outcome, int detector, int wave) {
    const Batches batches = map_batches(outcome);
    const Tally *tally =
        detector_tally(outcome->table, detector, wave ? DETECTED_MODULATION : DETECTED_POWER);
    Phasor phasor = {0};
    for (int part = 0; part < (wave ? 2 : 1); part++) {
        const Series series = series_of_tally(outcome, outcome->harvest->settings, (Rows){0, 1}, tally,
                                              wave ? (uint64_t)(2 * (wave - 1) + part) : 0, 1);
        for (uint32_t batch = 0; batch < SUMMARY_BATCHES; batch++) {
            const double complex sum = part ? I * series.sums[batch] : series.sums[batch];
            phasor.noise[batch % batches.count] += sum;
            phasor.value += sum / batches.total;
        }
    }
    for (uint32_t batch = 0; batch < batches.count; batch++)
        phasor.noise[batch] =
            noise_factor(&batches, batch) * (phasor.noise[batch] - batches.photons[batch] * phasor.value);
    return phasor;
}
