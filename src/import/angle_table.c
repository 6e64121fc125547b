#include "import/angle_table.h"

enum { STEPS = 1000 };

static double isotropic_share(const AngleLaw *law, double angle) {
    (void)law;
    return pow(sin(angle / 2), 2);
}

static double lambertian_share(const AngleLaw *law, double angle) {
    (void)law;
    return pow(sin(angle), 2);
}

static double even_share(const AngleLaw *law, double angle) {
    return (angle - law->first) / (law->last - law->first);
}

/* An odd function: the chance that the product's size is below t. */
static double product_share(double t) {
    return sqrt(M_PI / 2) * t * erfc(fabs(t) / M_SQRT2) + copysign(expm1(-t * t / 2), t);
}

/* Angles past half a turn come round again. */
static double zgaussian_share(const AngleLaw *law, double angle) {
    double share = 0;
    for (int turns = -4; turns <= 4; turns++) share += product_share((2 * M_PI * turns + angle) / law->width);
    return share;
}

static double slopes_share(const AngleLaw *law, double angle) {
    return -expm1(-pow(tan(angle) / law->width, 2) / 2);
}

static double share_below(const AngleLaw *law, double value) {
    size_t passed = 0;
    for (size_t end = law->count; passed < end;) {
        const size_t middle = (passed + end) / 2;
        if (law->quantiles[middle] < value)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == 0 || passed == law->count) return passed > 0;
    const double *pair = law->quantiles + passed - 1;
    return ((double)passed - 1 + (value - pair[0]) / (pair[1] - pair[0])) / ((double)law->count - 1);
}

static double quantiles_share(const AngleLaw *law, double angle) { return share_below(law, angle / M_PI); }
static double cosines_share(const AngleLaw *law, double angle) { return 1 - share_below(law, cos(angle)); }

AngleLaw angles_isotropic(void) { return (AngleLaw){isotropic_share, .last = M_PI}; }
AngleLaw angles_lambertian(void) { return (AngleLaw){lambertian_share, .last = M_PI / 2}; }
AngleLaw angles_even(double first, double last) {
    return (AngleLaw){even_share, .first = first, .last = last};
}

AngleLaw angles_of_zgaussian(double width) {
    return (AngleLaw){zgaussian_share, .last = fmin(M_PI, 7 * width), .width = width};
}

AngleLaw angles_of_gaussian_slopes(double width) {
    return (AngleLaw){slopes_share, .last = atan(7 * width), .width = width};
}

AngleLaw angles_of_quantiles(const double *half_turns, size_t count) {
    return (AngleLaw){quantiles_share, .last = M_PI * fmax(1e-6, half_turns[count - 1]),
                      .quantiles = half_turns, .count = count};
}

AngleLaw angles_of_cosine_quantiles(const double *cosines, size_t count) {
    return (AngleLaw){cosines_share, .last = M_PI, .quantiles = cosines, .count = count};
}

tetmc_status job_put_angles(ImportedJob *job, const char *key, const char *name, const AngleLaw *law,
                            tetmc_error *err) {
    double rows[2 * STEPS][2], from = law->first, before = 0;
    for (size_t i = 0; i < STEPS; i++) {
        /* Steps about the axis hold little, so they can be narrow. */
        const double place = ((double)i + 1) / STEPS;
        const double to = law->first + (law->last - law->first) * (law->first == 0 ? place * place : place);
        const double within = i + 1 < STEPS ? fmax(before, law->share_within(law, to)) : fmax(before, 1);
        const double intensity = (within - before) / (sin((to + from) / 2) * sin((to - from) / 2));
        /* Two rows cannot have the same angle. */
        const double gap = 0.005 * (to - from);
        rows[2 * i][0] = (from + (i > 0 ? gap : 0)) * 180 / M_PI;
        rows[2 * i + 1][0] = (to - (i + 1 < STEPS ? gap : 0)) * 180 / M_PI;
        rows[2 * i][1] = rows[2 * i + 1][1] = intensity;
        from = to, before = within;
    }
    return job_put_table(job, key, name, &rows[0][0], 2 * (size_t)STEPS, 2, err);
}
