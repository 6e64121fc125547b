/* The sizes of a source, by which its power may be given. */
#ifndef TETMC_CONFIG_POWERS_H
#define TETMC_CONFIG_POWERS_H

#include "config/settings.h"

/* W. The limits of a power that is not 0. */
#define LEAST_POWER 1e-30
#define MOST_POWER 1e15

/* mm², or 0 for what is no beam. With a Gaussian's, its peak irradiance gives its power. */
double source_beam_area(const SourceSettings *source);

/* The share of the circle that a `ring` fills. */
double source_arc_share(const SourceSettings *source);

/* Of a `rectangle` or `pattern`: its area seen along its light, over its width times its height. */
double source_projected_share(const SourceSettings *source);

#endif
