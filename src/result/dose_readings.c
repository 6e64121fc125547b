/* A share above a dose, and D90, are not means: noise in the tets moves them, and also blurs the histogram,
 * which biases them. Both show in how the readings change when they are taken from half of the photons, since
 * a half differs from the whole by as much as the whole does from the truth. The error is the root mean
 * square of that change, over halves that are balanced as the rows of a Hadamard matrix are (McCarthy's
 * balanced repeated replication). */
#include "base/memory.h"
#include "result/dose_sample.h"

#include <string.h>

/* Floats that are not negative sort as their bits do, so each pass fixes one more byte of the answer. */
double dose_quantile(const float *doses, const float *volumes, size_t count, double share) {
    uint32_t found = 0, known = 0;
    double wanted = 0, above = 0;
    for (int shift = 24; shift >= 0; known |= 0xFFU << shift, shift -= 8) {
        double bins[256] = {0};
        for (size_t i = 0; i < count; i++) {
            uint32_t bits = 0;
            memcpy(&bits, &doses[i], sizeof bits);
            if ((bits & known) == found) bins[bits >> shift & 0xFF] += volumes[i];
        }
        /* The volumes' rounding must not tip a share that a whole number of equal tets makes up. */
        for (int byte = 0; !known && byte < 256; byte++) wanted += bins[byte] * share * (1 - 1e-7);
        uint32_t chosen = 255, lowest = 0;
        while (lowest < 255 && bins[lowest] == 0) lowest++;
        for (; chosen > lowest && (bins[chosen] == 0 || share == 1 || above + bins[chosen] < wanted);
             chosen--)
            above += bins[chosen];
        found |= chosen << shift;
    }
    float dose = 0;
    memcpy(&dose, &found, sizeof dose);
    return dose;
}

static double share_above(const DoseSample *sample, const float *doses, double threshold) {
    double above = 0, all = 0;
    for (size_t i = 0; i < sample->count; i++) {
        all += sample->volumes[i];
        if (doses[i] >= threshold) above += sample->volumes[i];
    }
    return above / all;
}

/* Returns false if the half has no photons, or all of them. */
static bool take_half(const DoseSample *sample, uint32_t half, float *doses) {
    const uint32_t row = 1 + half / 2, side = half % 2;
    double photons = 0;
    memset(doses, 0, sample->count * sizeof *doses);
    for (uint32_t group = 0; group < sample->group_count; group++) {
        if ((uint32_t)__builtin_parity(row & group) != side) continue;
        photons += sample->group_shares[group];
        for (size_t i = 0; i < sample->count; i++) doses[i] += sample->groups[group * sample->count + i];
    }
    if (photons == 0 || photons > 1 - 1e-9) return false;
    for (size_t i = 0; i < sample->count; i++) doses[i] /= (float)photons;
    return true;
}

/* Without batches it is not known which tets move together, so all do, which overstates the error. */
static bool shift_all(const DoseSample *sample, uint32_t side, float *doses) {
    for (size_t i = 0; i < sample->count; i++)
        doses[i] = sample->doses[i] + (side ? 1.0f : -1.0f) * sample->errors[i];
    return true;
}

static double tet_error(const DoseSample *sample, size_t tet) {
    if (sample->errors) return sample->errors[tet];
    double squares = 0;
    for (uint32_t group = 0; group < sample->group_count; group++)
        squares += pow(sample->groups[group * sample->count + tet] -
                           sample->group_shares[group] * sample->doses[tet],
                       2);
    return sqrt(squares * sample->group_count / (sample->group_count - 1));
}

/* Of one photon that crosses a tet of this share of the region. */
static double photon_dose(const DoseSample *sample, double share) {
    const double volume = share * sample->volume;
    return volume > 0 ? sample->photon_energy * fmin(cbrt(volume), 1 / sample->mua) / volume : 0;
}

/* What the halves cannot show: a tet near the threshold that none of them tips over, and tets with so
 * few photons that one more or less would. */
static double least_share_error(const DoseSample *sample, double threshold) {
    double tipping = 0, starved = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const double share = sample->volumes[i], error = tet_error(sample, i);
        if (error > 0)
            tipping += share * share * erfc(fabs(sample->doses[i] - threshold) / (error * M_SQRT2)) / 2;
        if (error >= sample->doses[i] / 2 && photon_dose(sample, share) >= fabs(sample->doses[i] - threshold))
            starved += share;
    }
    return fmin(1, hypot(sqrt(tipping), starved));
}

tetmc_status dose_readings(const DoseSample *sample, double threshold, double share, DoseReadings *readings,
                           tetmc_error *err) {
    const double above = share_above(sample, sample->doses, threshold);
    const double dose = dose_quantile(sample->doses, sample->volumes, sample->count, share);
    const uint32_t tries = sample->errors ? 2 : 2 * (sample->group_count - 1);
    double above_squares = 0, dose_squares = 0, used = 0;
    float *doses = NULL;
    TRY(ALLOCATE(doses, sample->count, err));
    for (uint32_t i = 0; i < tries; i++) {
        if (!(sample->errors ? shift_all : take_half)(sample, i, doses)) continue;
        if (threshold > 0) above_squares += pow(share_above(sample, doses, threshold) - above, 2);
        dose_squares += pow(dose_quantile(doses, sample->volumes, sample->count, share) - dose, 2);
        used++;
    }
    free(doses);
    *readings = (DoseReadings){{above, NAN}, {dose, NAN}, 0};
    if (used == 0) return TETMC_OK;
    if (threshold > 0) readings->least_share_error = least_share_error(sample, threshold);
    readings->share_above.error = fmax(sqrt(above_squares / used), readings->least_share_error);
    const double error = sqrt(dose_squares / used);
    /* A dose below that of one photon says little more than that. */
    const double starved = error >= dose / 4 ? photon_dose(sample, 1 / (double)sample->count) - dose : 0;
    readings->dose_at_share.error = fmax(error, starved);
    return TETMC_OK;
}
