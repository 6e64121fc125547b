/* The keys of polarised light; see docs/polarisation.md. */
#ifndef TETMC_CONFIG_POLARISATION_SETTINGS_H
#define TETMC_CONFIG_POLARISATION_SETTINGS_H

#include "config/options.h"

/* In the order of the words of `polarisation_rule`. */
typedef enum { RULE_RAYLEIGH_LIKE, RULE_DEPOLARISING } PolarisationRule;

/* What sources or detectors of any type take besides their own keys. */
OptionSet polarisation_keys(const Settings *settings, SectionKind kind);

/* The name of the approximation that the run makes in this region; null if it makes none. */
const char *region_polarisation_rule(const Settings *settings, const RegionSettings *region);

/* After the sections' own checks. */
tetmc_status polarisation_check(const Settings *settings, bool with_mesh, const tetmc_log *log,
                                tetmc_error *err);

#endif
