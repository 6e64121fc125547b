#include "config/mie.h"

#include <math.h>

/* The logarithmic derivatives of the Riccati-Bessel functions psi at z, for orders 1 to `count`. Only the
 * downward recurrence is stable. It starts far enough above z to have forgotten its start. */
static void log_derivatives(double complex z, int count, double complex *derivatives) {
    const double complex inverse = 1 / z;
    double complex derivative = 0;
    for (int n = (int)(fmax(count, cabs(z)) + 8 * cbrt(cabs(z))) + 16; n > 0; n--) {
        if (n <= count) derivatives[n - 1] = derivative;
        derivative = n * inverse - 1 / (derivative + n * inverse);
    }
}

static void find_coefficients(Sphere sphere, MieSeries *series) {
    const double x = sphere.size;
    const double complex m = sphere.n + I * sphere.k;
    /* Until the coefficients of an order take their place. */
    const double complex *inside = series->a, *outside = series->b;
    log_derivatives(m * x, series->count, series->a);
    log_derivatives(x, series->count, series->b);
    double psi = sin(x), psi_before = cos(x), chi = cos(x), chi_before = -sin(x);
    for (int n = 1; n <= series->count; n++) {
        /* Beyond the order x, psi falls so fast that its upward recurrence would lose it. */
        const double next_psi =
            n <= x ? (2 * n - 1) / x * psi - psi_before : psi / (creal(outside[n - 1]) + n / x);
        const double next_chi = (2 * n - 1) / x * chi - chi_before;
        psi_before = psi, psi = next_psi;
        chi_before = chi, chi = next_chi;
        const double complex xi = psi - I * chi, xi_before = psi_before - I * chi_before;
        const double complex electric = inside[n - 1] / m + n / x, magnetic = inside[n - 1] * m + n / x;
        series->a[n - 1] = (electric * psi - psi_before) / (electric * xi - xi_before);
        series->b[n - 1] = (magnetic * psi - psi_before) / (magnetic * xi - xi_before);
    }
}

void mie_expand(Sphere sphere, MieSeries *series) {
    series->count = (int)(sphere.size + 4 * cbrt(sphere.size)) + 5;
    find_coefficients(sphere, series);
    double scattered = 0, absorbed = 0, forward = 0;
    for (int n = 1; n <= series->count; n++) {
        const double complex *a = &series->a[n - 1], *b = &series->b[n - 1];
        const double square = squared_modulus(*a) + squared_modulus(*b);
        scattered += (2 * n + 1) * square;
        absorbed += (2 * n + 1) * (creal(*a + *b) - square);
        forward += (2.0 * n + 1) / (n * (n + 1)) * creal(*a * conj(*b));
        if (n < series->count) forward += n * (n + 2.0) / (n + 1) * creal(*a * conj(a[1]) + *b * conj(b[1]));
    }
    const double scale = 2 / (sphere.size * sphere.size);
    series->scattering = scale * scattered;
    series->absorption = sphere.k > 0 ? scale * fmax(absorbed, 0) : 0;
    series->mean_cosine = 2 * forward / scattered;
}

MieAmplitudes mie_amplitudes(Sphere sphere, const MieSeries *series, double cosine) {
    MieAmplitudes sum = {0, 0};
    double pi = 1, pi_before = 0;
    for (int n = 1; n <= series->count; n++) {
        const double tau = n * cosine * pi - (n + 1) * pi_before, weight = (2.0 * n + 1) / (n * (n + 1));
        sum.p += weight * tau * series->a[n - 1] + weight * pi * series->b[n - 1];
        sum.s += weight * pi * series->a[n - 1] + weight * tau * series->b[n - 1];
        const double next = cosine * pi + (cosine * pi - pi_before) * ((n + 1.0) / n);
        pi_before = pi, pi = next;
    }
    const double scale = 1 / (sphere.size * sqrt(M_PI * series->scattering));
    return (MieAmplitudes){scale * sum.p, scale * sum.s};
}
