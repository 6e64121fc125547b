/* A region that is given by what it is made of. docs/spectra.md has the formulas. */
#ifndef TETMC_CONFIG_TISSUE_H
#define TETMC_CONFIG_TISSUE_H

#include "config/settings.h"
#include "config/spectrum.h"

enum { MAX_ABSORBERS = 3 };

#define TISSUE_ABSORPTION_KEYS                                                                               \
    "blood hbt so2 water lipid melanin absorber absorber_amount absorber_concentration absorber2 "           \
    "absorber2_amount absorber2_concentration absorber3 absorber3_amount absorber3_concentration"
// NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one list, in two parts.
#define TISSUE_KEYS TISSUE_ABSORPTION_KEYS " musp_500 scatter_power"

/* Checks the tissue keys, if the region has any, and computes its `mua` and `musp` from them. `wavelength` is
 * in nm, or 0 if the run has none. */
tetmc_status tissue_resolve(RegionSettings *region, double wavelength, tetmc_error *err);

/* "absorber", "absorber2" ... */
const char *absorber_key(int index);

/* What that table has at the run's wavelength, in 1/mm or 1/(mm mol/L); zero if it was not looked up. */
SpectrumRow absorber_as_used(const RegionSettings *region, int index);

#endif
