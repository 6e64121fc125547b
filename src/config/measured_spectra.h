/* The spectra of what tissue is made of. */
#ifndef TETMC_CONFIG_MEASURED_SPECTRA_H
#define TETMC_CONFIG_MEASURED_SPECTRA_H

#include "config/spectrum.h"

/* Decadic, in 1/(cm mol/L) of whole molecules. */
extern const Spectrum oxyhaemoglobin_extinction, deoxyhaemoglobin_extinction;

/* The k of n + ik. The absorption coefficient is 4 pi k / wavelength. */
extern const Spectrum water_imaginary_index;

/* 1/m */
extern const Spectrum lipid_absorption;

#endif
