/* A quantity against wavelength, as a table. */
#ifndef TETMC_CONFIG_SPECTRUM_H
#define TETMC_CONFIG_SPECTRUM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double wavelength; /* nm */
    double value;
} SpectrumRow;

/* At least one row, by rising wavelength. */
typedef struct {
    const SpectrumRow *rows;
    size_t count;
} Spectrum;

static inline bool spectrum_covers(Spectrum spectrum, double wavelength) {
    return wavelength >= spectrum.rows[0].wavelength &&
           wavelength <= spectrum.rows[spectrum.count - 1].wavelength;
}

/* Linear between rows, and exact at them. The table must cover the wavelength. */
static inline double spectrum_at(Spectrum spectrum, double wavelength) {
    const SpectrumRow *above = spectrum.rows;
    while (above->wavelength < wavelength) above++;
    if (above->wavelength == wavelength) return above->value;
    const SpectrumRow *below = above - 1;
    const double share = (wavelength - below->wavelength) / (above->wavelength - below->wavelength);
    return (1 - share) * below->value + share * above->value;
}

#endif
