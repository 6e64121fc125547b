/* [fluorescence]: the regions' dyes, and their properties at the emission's wavelength. */
#ifndef TETMC_CONFIG_FLUORESCENCE_SETTINGS_H
#define TETMC_CONFIG_FLUORESCENCE_SETTINGS_H

#include "config/settings.h"

/* Ends the names of the emission's arrays. */
#define EMISSION_SUFFIX ".emission"

typedef enum { COLOUR_EXCITATION, COLOUR_EMISSION } LightColour;

static inline bool settings_have_fluorescence(const Settings *settings) {
    return settings->other_colour.regions != NULL;
}

static inline int settings_colour_count(const Settings *settings) {
    return 1 + settings_have_fluorescence(settings);
}

/* The job with the wavelength, the regions and the values by tet of that colour. It borrows everything. For
 * settings that are the emission's already, the two colours have changed places. */
Settings settings_in_colour(const Settings *settings, LightColour colour);

/* Whether either colour has values by tet. */
bool settings_colours_vary_by_tet(const Settings *settings);

/* The energy that the region's dye emits for each unit that it absorbs. */
double dye_efficiency(const Settings *settings, int region);

/* Whether the region may emit any light. */
bool region_glows(const Settings *settings, int region);
bool settings_have_glow(const Settings *settings);

/* No more than this share of the energy that is absorbed anywhere is emitted. */
double dye_greatest_share(const Settings *settings);

/* The part of settings_check that follows the regions' own. */
tetmc_status fluorescence_check(Settings *settings, bool with_mesh, const tetmc_log *log, tetmc_error *err);

/* Part of settings_free. */
void fluorescence_free(Settings *settings);

#endif
