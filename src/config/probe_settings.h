/* [probe]: optodes that become ordinary sources and detectors, and are run one at a time. */
#ifndef TETMC_CONFIG_PROBE_SETTINGS_H
#define TETMC_CONFIG_PROBE_SETTINGS_H

#include "config/config.h"
#include "config/fluorescence_settings.h"

/* These keys act only through the sections that they make, so a config's text needs no file of optodes. */
#define PROBE_FILE_KEYS "file unit transform"

bool settings_have_probe(const Settings *settings);

/* Adds what a [probe] implies to a copy of the user's config, unless that has it already. */
tetmc_status probe_expand(tetmc_config *config, const tetmc_log *log, tetmc_error *err);

/* The parts of settings_check that come before and after the regions', which need the wavelength. */
tetmc_status probe_choose_wavelength(Settings *settings, tetmc_error *err);
tetmc_status probe_check(Settings *settings, const tetmc_log *log, tetmc_error *err);

/* Marks the detectors that a source's `detectors` names. */
tetmc_status probe_listed_detectors(const Settings *settings, int source, bool *listed, tetmc_error *err);

static inline int probe_wavelength_count(const Settings *settings) {
    return settings->probe.wavelengths.count ? settings->probe.wavelengths.count : 1;
}

/* nm; 0 if the job has none. */
static inline double probe_wavelength(const Settings *settings, int index) {
    return index ? settings->probe.wavelengths.values[index] : settings->run.wavelength;
}

/* Those of every channel. */
static inline const Value_LIST *probe_frequencies(const Settings *settings) {
    return &settings->detectors[0].frequencies;
}

/* Whether a matrix is of the light of that colour, so that each detector is run in it. */
static inline bool probe_has_matrix_in(const Settings *settings, LightColour colour) {
    return settings->probe.jacobian & (colour == COLOUR_EMISSION ? MATRIX_DYE : MATRIX_MUA | MATRIX_MUSP);
}

/* The matrices of mua come before those of musp, and those of the dye last. Each has the steady one, and then
 * an amplitude and a phase for each frequency; the dye has the parts of cosine and sine instead. */
typedef struct {
    MatrixFlags by;
    bool is_second, is_phase; /* Of a frequency's two. */
    int wave;                 /* 0 for steady light, and i + 1 for frequency i. */
} ProbeMatrix;

size_t probe_matrix_count(const Settings *settings);
ProbeMatrix probe_matrix(const Settings *settings, size_t index);

#endif
