/* A law of angles from another program, as the table that `profile` and `phase_function` take. */
#ifndef TETMC_IMPORT_ANGLE_TABLE_H
#define TETMC_IMPORT_ANGLE_TABLE_H

#include "import/imported_job.h"

/* Angles are in radians, from the axis. */
typedef struct AngleLaw {
    double (*share_within)(const struct AngleLaw *law, double angle); /* Null for no law. */
    double first, last;                                               /* All light is between these. */
    double width;                                                     /* Of a Gaussian law. */
    const double *quantiles; /* Of a tabulated law: they rise, and part the light evenly. */
    size_t count;
} AngleLaw;

AngleLaw angles_isotropic(void);
AngleLaw angles_lambertian(void);
AngleLaw angles_even(double first, double last);

/* A Rayleigh deviate of this width, times a uniform one. */
AngleLaw angles_of_zgaussian(double width);

/* The slopes against the axis are normal deviates of this width. */
AngleLaw angles_of_gaussian_slopes(double width);

/* At least two quantiles, which are borrowed: of the angle in half turns, or of its cosine. */
AngleLaw angles_of_quantiles(const double *half_turns, size_t count);
AngleLaw angles_of_cosine_quantiles(const double *cosines, size_t count);

/* As job_put_table. The intensity rises in steps that are finest near `first`, each with its exact share. */
tetmc_status job_put_angles(ImportedJob *job, const char *key, const char *name, const AngleLaw *law,
                            tetmc_error *err);

#endif
