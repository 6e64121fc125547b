/* Scattering by a homogeneous sphere in a clear medium (Bohren and Huffman 1983, chapter 4). Fields vary as
 * exp(-i omega t), so an absorbing sphere's index has a positive imaginary part. */
#ifndef TETMC_CONFIG_MIE_H
#define TETMC_CONFIG_MIE_H

#include "config/scatterers.h"

#include <complex.h>

/* The forward peak of a larger sphere is too narrow for the walk's cosines, which are floats. */
enum { MIE_LARGEST_SIZE = 1000, MIE_MOST_TERMS = MIE_LARGEST_SIZE + 64 };

typedef struct {
    int count;
    double complex a[MIE_MOST_TERMS], b[MIE_MOST_TERMS]; /* From the first order on. */
    double scattering, absorption;                       /* Cross sections, over the sphere's own. */
    double mean_cosine;
} MieSeries;

/* For a size above 0 and up to MIE_LARGEST_SIZE, and an index other than 1. */
void mie_expand(Sphere sphere, MieSeries *series);

/* What a scatter multiplies the field by: in the plane of scattering (S2), and across it (S1). */
typedef struct {
    double complex p, s;
} MieAmplitudes;

/* They are scaled so that the mean of their squares is the phase function, per steradian. */
MieAmplitudes mie_amplitudes(Sphere sphere, const MieSeries *series, double cosine);

static inline double squared_modulus(double complex z) { return creal(z) * creal(z) + cimag(z) * cimag(z); }

#endif
