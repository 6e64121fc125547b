#include "result/dose_sample.h"

#include "base/memory.h"
#include "result/readings.h"

/* Neighbouring tets are read together, up to this many. */
enum { LONGEST_RUN = 1024 };

static tetmc_status start_sample(const Outcome *outcome, int region, double power, DoseSample *sample,
                                 tetmc_error *err) {
    const Settings *settings = outcome->harvest->settings;
    const Mesh *mesh = outcome->mesh;
    *sample =
        (DoseSample){.volume = mesh->regions[region].volume,
                     .mua = settings->per_tet.mua ? 0 : settings->regions[region].mua,
                     .photon_energy = power * settings->dose.exposure / (double)outcome_photons(outcome)};
    for (int32_t tet = 0; tet < mesh->tet_count; tet++) sample->count += mesh->tet_region[tet] == region;
    TRY(ALLOCATE(sample->volumes, sample->count, err));
    return ALLOCATE(sample->doses, sample->count, err);
}

/* What a photon of the row stands for, in mean photons of the run as it was. */
static double row_weight(const Outcome *outcome, uint32_t row, const double *powers) {
    const double had = outcome->harvest->settings->sources[row].power;
    return outcome_row_weight(outcome, row) * (powers && had > 0 ? powers[row] / had : 1);
}

/* Adds `length` tets from the scene's `first` on to the sample, at `place`. */
static void read_run(const Outcome *outcome, const double *powers, double joules_per_unit, uint32_t first,
                     size_t length, size_t place, DoseSample *sample) {
    const Store *store = &outcome->harvest->stores[STORE_MAPS];
    const Tally *tally = job_tally(outcome->table, TALLY_FLUENCE);
    const uint64_t gate_length = tally->length / tally->gates;
    double volumes[LONGEST_RUN], totals[LONGEST_RUN], sums[LONGEST_RUN];
    for (size_t i = 0; i < length; i++) {
        volumes[i] = geometry_tet_volume(outcome->scene->geometry, first + (uint32_t)i);
        totals[i] = 0;
    }
    for (uint32_t group = 0; group < sample->group_count; group++) {
        memset(sums, 0, length * sizeof *sums);
        for (uint32_t row = 0; row < outcome->table->lights; row++) {
            const double weight = row_weight(outcome, row, powers) * joules_per_unit;
            for (uint32_t batch = group; weight > 0 && batch < store->layout.batches;
                 batch += sample->group_count)
                for (uint32_t gate = 0; gate < tally->gates; gate++)
                    store_read(store,
                               store_row_start(&store->layout, batch, row) + tally->first +
                                   gate * gate_length + first,
                               length, weight, sums);
        }
        for (size_t i = 0; i < length; i++) {
            const double dose = volumes[i] > 0 ? sums[i] / volumes[i] : 0;
            sample->groups[group * sample->count + place + i] = (float)dose;
            totals[i] += dose;
        }
    }
    for (size_t i = 0; i < length; i++) {
        sample->doses[place + i] = (float)totals[i];
        sample->volumes[place + i] = (float)(volumes[i] / sample->volume);
    }
}

tetmc_status dose_sample_of_batches(const Outcome *outcome, int region, const double *powers,
                                    DoseSample *sample, tetmc_error *err) {
    const Settings *settings = outcome->harvest->settings;
    const MeshView *mesh = &outcome->scene->view.mesh;
    const Batches batches = map_batches(outcome);
    double power = powers ? 0 : outcome->power;
    for (int i = 0; powers && i < settings->source_count; i++) power += powers[i];
    TRY(start_sample(outcome, region, power, sample, err));
    sample->group_count = batches.count < MOST_DOSE_GROUPS ? batches.count : MOST_DOSE_GROUPS;
    for (uint32_t batch = 0; batch < batches.count; batch++)
        sample->group_shares[batch % MOST_DOSE_GROUPS] += batches.photons[batch] / batches.total;
    TRY(ALLOCATE(sample->groups, sample->group_count * sample->count, err));
    const double joules_per_unit = tally_unit(job_tally(outcome->table, TALLY_FLUENCE), settings, region) *
                                   outcome->power * settings->dose.exposure / batches.total;
    for (uint32_t tet = 0, place = 0; tet < mesh->tet_count;) {
        uint32_t length = 0;
        while (length < LONGEST_RUN && tet + length < mesh->tet_count &&
               mesh->regions[tet + length] == region)
            length++;
        if (length) read_run(outcome, powers, joules_per_unit, tet, length, place, sample);
        place += length;
        tet += length ? length : 1;
    }
    return TETMC_OK;
}

tetmc_status dose_sample_of_map(const Outcome *outcome, int region, ArraySet *maps, DoseSample *sample,
                                tetmc_error *err) {
    const Mesh *mesh = outcome->mesh;
    const size_t count = (size_t)mesh->tet_count;
    TRY(start_sample(outcome, region, outcome->power, sample, err));
    TRY(ALLOCATE(sample->errors, sample->count, err));
    const float *fluence = arrays_data(maps, FLUENCE_PATH, TETMC_FLOAT32, count);
    const float *errors = arrays_data(maps, errors_path(FLUENCE_PATH).text, TETMC_FLOAT32, count);
    TRY(arrays_status(maps, err));
    for (int32_t tet = 0, i = 0; tet < mesh->tet_count; tet++) {
        if (mesh->tet_region[tet] != region) continue;
        sample->volumes[i] = (float)(mesh_tet_volume(mesh, tet) / sample->volume);
        sample->doses[i] = (float)(fluence[tet] * outcome->harvest->settings->dose.exposure);
        sample->errors[i] = sample->doses[i] * (errors[tet] < 1 ? errors[tet] : 1);
        i++;
    }
    return TETMC_OK;
}

void dose_sample_free(DoseSample *sample) {
    free(sample->volumes);
    free(sample->doses);
    free(sample->errors);
    free(sample->groups);
    *sample = (DoseSample){0};
}
