#include "import/mmc_beams.h"

#include "base/memory.h"

#include <strings.h>

#define DEGREES_PER_RADIAN (180 / M_PI)

static bool is(const char *type, const char *name) { return strcasecmp(type, name) == 0; }

static void put_length(const Beam *beam, const char *key, double length, ImportedJob *job) {
    job_put_number(job, key, length * beam->settings->mm_per_unit);
}

static void put_up(Beam *beam, Vector up, ImportedJob *job) {
    beam->up = up;
    job_put_vector(job, "up", up);
}

/* MCX's azimuths start in the plane of the beam and z, and turn right-handedly. For a beam along z, either
 * way, they go from x towards y. */
static void azimuth_axes(Vector along, Vector *start, Vector *quarter) {
    const bool is_upright = fabs(along.z) >= 1 - 1e-7;
    *quarter = is_upright ? vector(0, 1, 0) : vector_unit(vector(-along.y, along.x, 0));
    *start = is_upright ? vector(1, 0, 0) : vector_cross(*quarter, along);
}

static bool turns_left(Vector start, Vector quarter, Vector along) {
    return vector_dot(vector_cross(start, quarter), along) < 0;
}

void mcx_put_stokes(const double iquv[4], Beam *beam, ImportedJob *job) {
    Vector start, quarter;
    azimuth_axes(beam->direction, &start, &quarter);
    if (vector_length(beam->up) == 0) put_up(beam, quarter, job);
    const double azimuth = atan2(iquv[2], iquv[1]) / 2, linear = hypot(iquv[1], iquv[2]);
    const Vector field = vector_step(vector_scale(start, cos(azimuth)), quarter, sin(azimuth));
    const Vector p_axis = vector_unit(vector_cross(beam->up, beam->direction));
    const double p = vector_dot(field, p_axis), s = vector_dot(field, vector_cross(beam->direction, p_axis));
    const double circular = turns_left(start, quarter, beam->direction) ? -iquv[3] : iquv[3];
    fprintf(job->config, "stokes = %.9f %.9f %.9f\n", linear * (p * p - s * s) / iquv[0],
            linear * 2 * p * s / iquv[0], circular / iquv[0]);
}

/* Pos is a corner, and the parameters are the edges from it. */
static bool put_rectangle(Beam *beam, ImportedJob *job) {
    const Vector width = vector_scale(beam->param1.xyz, beam->settings->mm_per_unit);
    const Vector height = vector_scale(beam->param2.xyz, beam->settings->mm_per_unit);
    const double facing = vector_dot(vector_cross(vector_unit(width), vector_unit(height)), beam->direction);
    if (!(fabs(facing) > 1e-3)) return false;
    beam->is_slanted = fabs(facing) < 1 - 1e-9;
    if (beam->is_slanted) job_put_vector(job, "across", vector_unit(width));
    beam->half_edges[0] = vector_scale(width, 0.5), beam->half_edges[1] = vector_scale(height, 0.5);
    beam->position = vector_add(beam->position, vector_scale(vector_add(width, height), 0.5));
    fprintf(job->config, "size = %.12g %.12g\n", vector_length(width), vector_length(height));
    put_up(beam, vector_unit(height), job);
    return true;
}

bool beam_is_mirrored(const Beam *beam) {
    return !beam->is_slanted &&
           vector_dot(vector_cross(beam->param2.xyz, beam->direction), beam->param1.xyz) < 0;
}

static void set_round(Beam *beam, double radius) {
    azimuth_axes(beam->direction, &beam->half_edges[0], &beam->half_edges[1]);
    for (int k = 0; k < 2; k++)
        beam->half_edges[k] = vector_scale(beam->half_edges[k], radius * beam->settings->mm_per_unit);
    beam->is_round = true;
}

/* 1 + modulation cos(u + v), or 1 + sin u sin v. Along each edge, u or v starts at its phase and goes through
 * its cycles. */
typedef struct {
    double cycles[2], phases[2], modulation; /* The phases are in turns. */
    bool is_product;
} Waves;

/* In `fourier`, the whole parts of the fourth parameters count the cycles; their fractions are the phase, and
 * 1 less the modulation. The other two have a second edge that is square to the first and to the direction.
 */
static Waves waves_of(const char *type, Beam *beam) {
    const Quad first = beam->param1, second = beam->param2;
    if (is(type, "fourier"))
        return (Waves){{floor(first.w), floor(second.w)},
                       {first.w - floor(first.w), 0},
                       1 - (second.w - floor(second.w)),
                       false};
    beam->param2.xyz = vector_scale(vector_cross(beam->direction, vector_unit(first.xyz)), first.w);
    if (is(type, "fourierx"))
        return (Waves){{second.xyz.x, second.xyz.y}, {second.xyz.z, 0}, 1 - second.w, false};
    return (Waves){{second.xyz.x, second.xyz.y}, {second.xyz.z, second.w}, 1, true};
}

static bool put_sinusoid(Waves waves, Beam *beam, ImportedJob *job) {
    const double cycles = waves.cycles[0] + waves.cycles[1], turns = cycles / 2 + waves.phases[0];
    if (waves.cycles[1] != 0) {
        const Quad first = beam->param1;
        beam->param1 = beam->param2;
        beam->param2 = first;
    }
    if (!put_rectangle(beam, job)) return false;
    const double sense = beam_is_mirrored(beam) == (cycles < 0) ? 1 : -1;
    job_put_number(job, "spatial_frequency",
                   fabs(cycles) / (vector_length(beam->param1.xyz) * beam->settings->mm_per_unit));
    job_put_number(job, "phase", sense * 360 * (turns - floor(turns)) + 0.0);
    job_put_number(job, "modulation", waves.modulation);
    return true;
}

enum { PIXELS_PER_CYCLE = 64, MOST_CYCLES = 64 };

static tetmc_status draw_waves(Waves waves, Table *picture, ImportedJob *job, tetmc_error *err) {
    size_t sides[2];
    for (int k = 0; k < 2; k++) sides[k] = (size_t)fmax(1, ceil(PIXELS_PER_CYCLE * fabs(waves.cycles[k])));
    *picture = (Table){.rows = 1, .columns = sides[0] * sides[1], .last_axis = sides[0]};
    TRY(ALLOCATE(picture->values, picture->columns, err));
    for (size_t i = 0; i < picture->columns; i++) {
        const size_t pixel[2] = {i % sides[0], i / sides[0]};
        double angles[2];
        for (int k = 0; k < 2; k++)
            angles[k] =
                2 * M_PI * (waves.phases[k] + waves.cycles[k] * ((double)pixel[k] + 0.5) / (double)sides[k]);
        picture->values[i] = 1 + (waves.is_product ? sin(angles[0]) * sin(angles[1])
                                                   : waves.modulation * cos(angles[0] + angles[1]));
    }
    job_note(job, "waves that run along both edges of a source become a picture of %d pixels a cycle",
             PIXELS_PER_CYCLE);
    return TETMC_OK;
}

static tetmc_status put_waves(const char *given_type, Beam *beam, ImportedJob *job, const char **type,
                              tetmc_error *err) {
    const Waves waves = waves_of(given_type, beam);
    const bool is_single = !waves.is_product && (waves.cycles[0] == 0 || waves.cycles[1] == 0);
    if (!(waves.modulation >= 0 && waves.modulation <= 1 && isfinite(waves.phases[0] + waves.phases[1])))
        return TETMC_OK;
    if (!is_single && !(fabs(waves.cycles[0]) <= MOST_CYCLES && fabs(waves.cycles[1]) <= MOST_CYCLES))
        return TETMC_OK;
    if (!(is_single ? put_sinusoid(waves, beam, job) : put_rectangle(beam, job))) return TETMC_OK;
    *type = "pattern";
    return is_single ? TETMC_OK : draw_waves(waves, &beam->waves, job, err);
}

/* Param1 has the outer and the inner radius, and for a ring the angles between which it shines. */
static const char *put_disk(const char *type, Beam *beam, ImportedJob *job) {
    const Vector first = beam->param1.xyz, along = beam->direction;
    const double from = fmin(first.z, beam->param1.w), to = fmax(first.z, beam->param1.w);
    const bool is_sector = is(type, "ring") && to > 0;
    put_length(beam, "radius",
               first.y == 0 ? first.x : sqrt(fabs(first.x * first.x - first.y * first.y) + first.y * first.y),
               job);
    set_round(beam, fmax(first.x, first.y));
    if (first.y == 0 && !is_sector) return "disk";
    put_length(beam, "inner_radius", fabs(first.y), job);
    if (!is_sector) return "ring";
    Vector zero, quarter;
    azimuth_axes(along, &zero, &quarter);
    put_up(beam, quarter, job);
    const bool is_mirrored = turns_left(zero, quarter, along);
    const double start = remainder(is_mirrored ? M_PI - to : from, 2 * M_PI) * DEGREES_PER_RADIAN;
    fprintf(job->config, "arc = %.9f %.9f\n", start,
            start + fmin(360 - 1e-8, (to - from) * DEGREES_PER_RADIAN));
    return "ring";
}

/* Param1 has the radius and, for a focused beam, the wavelength by which it has widened from that at the
 * focus. The radius is where the intensity is 1/e of the peak in MMC, and 1/e² in MCX. */
static void put_gaussian(Beam *beam, ImportedJob *job) {
    const Vector first = beam->param1.xyz;
    const double focus = beam->focus / beam->settings->mm_per_unit;
    const double widening = first.y == 0 ? 1 : hypot(1, focus * first.y / (M_PI * first.x * first.x));
    put_length(beam, "waist", (beam->settings->is_mcx ? 1 : M_SQRT2) * widening * first.x, job);
    set_round(beam, 2 * widening * first.x); /* In MCX this holds all but 0.03% of the light. */
}

/* Pos is one end, and Param1 leads to the other. */
static const char *shape_line(const char *type, Beam *beam) {
    const Vector broadening = beam->settings->is_mcx ? beam->param2.xyz : vector(0, 0, 0);
    beam->half_edges[0] = vector_scale(beam->param1.xyz, beam->settings->mm_per_unit / 2);
    beam->position = vector_add(beam->position, beam->half_edges[0]);
    beam->is_line = true;
    if (is(type, "line")) {
        /* MCX's shines at right angles to itself. MMC's follows no law that there is here. */
        if (!beam->settings->is_mcx || broadening.x > 0 || beam->spread.share_within) return NULL;
        beam->spread = angles_even(M_PI / 2 - 1e-4, M_PI / 2 + 1e-4);
        return "line";
    }
    if (!(broadening.x > 0 || broadening.y > 0)) return "slit";
    if (broadening.x != broadening.y || beam->spread.share_within ||
        !(fabs(vector_dot(vector_unit(beam->half_edges[0]), beam->direction)) < 1e-6))
        return NULL;
    beam->spread = angles_of_gaussian_slopes(broadening.x);
    return "slit";
}

/* A point with a law of angles is an `led` with a profile. */
static const char *put_point(const char *type, Beam *beam, ImportedJob *job) {
    const Vector first = beam->param1.xyz;
    if (is(type, "pencil"))
        return beam->spread.share_within ? "led" : isfinite(beam->focus) ? "pencil" : NULL;
    if (beam->spread.share_within) return "led";
    if (is(type, "isotropic")) return "isotropic";
    if (is(type, "cone") && first.y <= 0) {
        job_put_number(job, "half_angle", fmin(180, first.x * DEGREES_PER_RADIAN));
        return "cone";
    }
    if (is(type, "arcsine")) beam->spread = angles_even(0, M_PI);
    if (is(type, "cone") && first.x > 0 && first.x < M_PI + 1e-4)
        beam->spread = angles_even(0, fmin(M_PI, first.x));
    if (is(type, "zgaussian") && first.x > 0 && first.x <= M_PI) beam->spread = angles_of_zgaussian(first.x);
    return beam->spread.share_within ? "led" : NULL;
}

tetmc_status mmc_put_beam(const char *given_type, Beam *beam, ImportedJob *job, const char **type,
                          tetmc_error *err) {
    static const char *const points[] = {"pencil", "isotropic", "cone", "arcsine", "zgaussian"};
    for (size_t i = 0; i < COUNT_OF(points); i++) beam->is_point |= is(given_type, points[i]);
    *type = NULL;
    if (beam->is_point) {
        *type = put_point(given_type, beam, job);
        beam->is_parallel = *type && is(*type, "pencil");
        return TETMC_OK;
    }
    if (is(given_type, "line")) beam->focus = 0;
    if (isnan(beam->focus)) beam->spread = angles_isotropic();
    if (beam->focus == -INFINITY) beam->spread = angles_lambertian();
    if (beam->spread.share_within) beam->focus = 0;
    const bool is_focused = beam->focus != 0;
    if (!isfinite(beam->focus)) return TETMC_OK;

    if (is(given_type, "gaussian") && !beam->spread.share_within) put_gaussian(beam, job), *type = "gaussian";
    if (is(given_type, "disk") || is(given_type, "ring")) *type = put_disk(given_type, beam, job);
    if (is(given_type, "planar") && put_rectangle(beam, job)) *type = "rectangle";
    if (is_focused) {
        job_put_number(job, "focus", beam->focus);
        return TETMC_OK;
    }
    if (is(given_type, "line") || is(given_type, "slit")) *type = shape_line(given_type, beam);
    if (is(given_type, "pattern") && put_rectangle(beam, job)) *type = "pattern";
    beam->is_parallel = !beam->spread.share_within;
    if (is(given_type, "fourier") || is(given_type, "fourierx") || is(given_type, "fourierx2d"))
        return put_waves(given_type, beam, job, type, err);
    return TETMC_OK;
}
