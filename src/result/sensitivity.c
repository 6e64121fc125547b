#include "result/sensitivity.h"

#include "base/memory.h"
#include "config/probe_settings.h"
#include "scene/optics.h"

#include <string.h>

/* Those of a float's exponent. */
enum { OCTAVES = 256 };

/* For exponentials across a slab it lies between 0.4, if they fall the same way, and 1.2, if they are
 * opposed. */
#define SATURATION 0.8

/* The derivative of a reading, for one launched photon. Its noise is that of the forward run, and then that
 * of the reverse one. */
typedef struct {
    double complex value;
    double noise[2][2 * SUMMARY_BATCHES]; /* The real and the imaginary parts. */
} Change;

static void change_clear(Change *change, size_t batches) {
    change->value = 0;
    for (int part = 0; part < 2; part++) memset(change->noise[part], 0, 2 * batches * sizeof(double));
}

static size_t first_part(const OptodeField *field, size_t cell, int wave) {
    return cell * field->parts + (wave ? (size_t)(2 * wave - 1) * MOMENT_COUNT : 0);
}

static void read_moments(const OptodeField *field, size_t cell, int wave, double complex *moments) {
    const float *means = field->means + first_part(field, cell, wave);
    for (int k = 0; k < MOMENT_COUNT; k++) moments[k] = means[k] + I * (wave ? means[MOMENT_COUNT + k] : 0);
}

static double complex spread_times(const TissueCell *cell, const double complex *flux, int k) {
    const int next = (k + 1) % 3, last = (k + 2) % 3;
    return cell->spread[k] * flux[k] + cell->spread[3 + k] * flux[next] + cell->spread[3 + last] * flux[last];
}

/* Takes a field's flux to the slope that counts within the cell. By Fick's law the gradient is -3 transport
 * times the flux. But however steep a field is, as beside an optode, it cannot move its centre out of the
 * cell. */
static double slope_per_flux(const OptodeField *field, size_t cell, const TissueCell *tissue,
                             double transport) {
    const double fick = 3 * transport;
    double complex moments[MOMENT_COUNT];
    double spread = 0;
    read_moments(field, cell, 0, moments);
    for (int k = 0; k < 3; k++) spread += creal(moments[1 + k]) * creal(spread_times(tissue, moments + 1, k));
    return fick /
           sqrt(1 + SATURATION * fick * fick * fmax(spread, 0) / (creal(moments[0]) * creal(moments[0])));
}

/* The change is taken as linear in each field. These are its slopes by the moments of one, given those of the
 * other. `fick` is the product of their slope_per_flux. */
static void find_slopes(double complex scale, const TissueCell *cell, MatrixFlags by, double fick,
                        const double complex *other, double complex *slopes) {
    slopes[0] = by == MATRIX_MUSP ? 0 : -scale * other[0];
    for (int k = 0; k < 3; k++)
        slopes[1 + k] =
            scale * ((by == MATRIX_DYE ? 0 : 3) * other[1 + k] - fick * spread_times(cell, other + 1, k));
}

static void add_noise(const OptodeField *field, size_t index, double slope, double *restrict noise) {
    const int8_t *own = field->noise + index * field->batches;
    const double step = slope * field->steps[index];
    for (size_t batch = 0; batch < field->batches; batch++) noise[batch] += step * own[batch];
}

static void add_field_noise(const OptodeField *field, size_t cell, int wave, const double complex *slopes,
                            double *real, double *imaginary) {
    const size_t first = first_part(field, cell, wave);
    for (size_t k = 0; k < MOMENT_COUNT; k++) {
        add_noise(field, first + k, creal(slopes[k]), real);
        if (!wave) continue;
        add_noise(field, first + k, cimag(slopes[k]), imaginary);
        add_noise(field, first + MOMENT_COUNT + k, -cimag(slopes[k]), real);
        add_noise(field, first + MOMENT_COUNT + k, creal(slopes[k]), imaginary);
    }
}

/* The light that comes out for each unit that the dye takes, with the delay of its lifetime. */
static double complex dye_response(const Settings *settings, int region, int wave) {
    const double cycles =
        wave ? probe_frequencies(settings)->values[wave - 1] * settings->regions[region].lifetime : 0;
    const double turn = 2 * TETMC_PI * cycles;
    return dye_efficiency(settings, region) * (1 + I * turn) / (1 + turn * turn);
}

/* Of the emission's transport coefficient to the excitation's, in a region as a whole. */
static double transport_ratio(const SceneView *view, int32_t region) {
    const Medium *excitation = &view->media[region], *emission = excitation + view->dye.emission_media;
    return medium_transport(emission) / medium_transport(excitation);
}

/* Adds a cell's part to the change, and returns it. */
static double complex add_cell(const ChannelLight *light, size_t cell, MatrixFlags by, int wave,
                               Change *change) {
    const OptodeField *forward = light->forward, *reverse = light->reverse[by == MATRIX_DYE];
    const TissueCell *tissue = &light->basis->cells[cell];
    if (tissue->volume == 0 || forward->means[cell * forward->parts] == 0 ||
        reverse->means[cell * reverse->parts] == 0)
        return 0;
    double complex out[MOMENT_COUNT], back[MOMENT_COUNT], slopes[MOMENT_COUNT], part = 0;
    /* What is absorbed counts against a reading, and what a dye emits for it. */
    const double complex scale =
        light->etendue / (4 * TETMC_PI * tissue->volume * tissue->n_squared) *
        (by == MATRIX_DYE ? -dye_response(light->settings, tissue->region, wave) : 1);
    const double back_transport =
        tissue->transport * (by == MATRIX_DYE ? transport_ratio(light->view, tissue->region) : 1);
    const double fick = by == MATRIX_MUSP ? 0
                                          : slope_per_flux(forward, cell, tissue, tissue->transport) *
                                                slope_per_flux(reverse, cell, tissue, back_transport);
    read_moments(forward, cell, wave, out);
    read_moments(reverse, cell, wave, back);
    find_slopes(scale, tissue, by, fick, back, slopes);
    for (int k = 0; k < MOMENT_COUNT; k++) part += slopes[k] * out[k];
    add_field_noise(forward, cell, wave, slopes, change->noise[0], change->noise[1]);
    find_slopes(scale, tissue, by, fick, out, slopes);
    add_field_noise(reverse, cell, wave, slopes, change->noise[0] + forward->batches,
                    change->noise[1] + forward->batches);
    change->value += part;
    return part;
}

/* The change of a reading's logarithm has that of the amplitude as its real part, and that of the phase as
 * its imaginary one. The reading shares its photons with the forward field, so their noise partly cancels. */
static void divide_change(const Change *change, const Phasor *reading, size_t batches, bool is_normalised,
                          Estimate *amplitude, Estimate *phase) {
    const double complex inverse = conj(reading->value) / pow(cabs(reading->value), 2),
                         ratio = change->value * inverse;
    double along = 0, across = 0;
    for (size_t i = 0; i < 2 * batches; i++) {
        const double complex own = i < batches ? reading->noise[i] * inverse : 0;
        const double complex noise = (change->noise[0][i] + I * change->noise[1][i]) * inverse - ratio * own;
        const double of_amplitude = creal(noise) + (is_normalised ? 0 : creal(ratio) * creal(own));
        along += of_amplitude * of_amplitude;
        across += cimag(noise) * cimag(noise);
    }
    const double size = is_normalised ? 1 : cabs(reading->value), degrees = DEGREES_PER_RADIAN;
    *amplitude = (Estimate){size * creal(ratio), size * sqrt(along)};
    *phase = (Estimate){degrees * cimag(ratio), degrees * sqrt(across)};
}

/* The emission is linear in the dye, so its change is given in parts. It may be divided by the excitation's
 * reading, which is there even without any dye. */
static void split_change(const Change *change, const Phasor *reading, size_t batches, bool is_normalised,
                         Estimate *cosine, Estimate *sine) {
    const double complex inverse = is_normalised ? conj(reading->value) / pow(cabs(reading->value), 2) : 1,
                         ratio = change->value * inverse;
    *cosine = (Estimate){creal(ratio), 0};
    *sine = (Estimate){cimag(ratio), 0};
    for (size_t i = 0; i < 2 * batches; i++) {
        const double complex shared = is_normalised && i < batches ? ratio * reading->noise[i] : 0;
        const double complex noise = (change->noise[0][i] + I * change->noise[1][i] - shared) * inverse;
        cosine->error = hypot(cosine->error, creal(noise));
        sine->error = hypot(sine->error, cimag(noise));
    }
}

static void fill_entry(const ChannelLight *light, MatrixRow *row, size_t entry) {
    const MatrixBasis *basis = light->basis;
    const bool is_normalised = light->settings->probe.normalised;
    const size_t column = (size_t)row->columns[entry], matrices = probe_matrix_count(light->settings);
    Estimate amplitude = {0, 0}, phase = {0, 0};
    for (size_t i = 0; i < matrices; i++) {
        const ProbeMatrix matrix = probe_matrix(light->settings, i);
        if (!matrix.is_second) { /* A phase follows its amplitude. */
            Change change;
            change_clear(&change, light->forward->batches);
            for (size_t member = basis_first(basis, column); member < basis_first(basis, column + 1);
                 member++)
                add_cell(light, basis_cell(basis, member), matrix.by, matrix.wave, &change);
            (matrix.by == MATRIX_DYE ? split_change : divide_change)(&change, &light->readings[matrix.wave],
                                                                     light->forward->batches, is_normalised,
                                                                     &amplitude, &phase);
        }
        const Estimate own = matrix.is_second ? phase : amplitude;
        row->values[entry * matrices + i] =
            (float)(own.value * basis_share(basis) * (matrix.is_phase || is_normalised ? 1 : light->power));
        row->errors[entry * matrices + i] = (float)relative_error(own);
    }
}

/* The sizes by which entries are dropped: those of the steady matrix of mua or of the dye, over the reading.
 */
typedef struct {
    MatrixFlags by;
    Change *regions; /* The sum over each, and then that over all. */
    float *cells;
    double (*octaves)[OCTAVES]; /* Of each region: the sum of its columns, by their size. */
    float *floors;              /* Of each region: the least size that is kept. */
} Sizes;

static void sum_regions(const ChannelLight *light, Sizes *sizes, Estimate *paths) {
    const int regions = light->settings->region_count;
    const size_t batches = light->forward->batches;
    const double reading = creal(light->readings[0].value);
    Change *all = &sizes->regions[regions];
    for (size_t cell = 0; cell < light->basis->cell_count; cell++) {
        Change *sum = &sizes->regions[light->basis->cells[cell].region];
        const double part = fabs(creal(add_cell(light, cell, sizes->by, 0, sum)));
        sizes->cells[cell] = reading > 0 ? (float)(part / reading) : 0;
    }
    for (int region = 0; region <= regions && sizes->by == MATRIX_MUA; region++) {
        const Change *own = &sizes->regions[region];
        divide_change(own, &light->readings[0], batches, true, &paths[region], &(Estimate){0});
        paths[region].value = 0 - paths[region].value;
        all->value += region < regions ? own->value : 0;
        for (size_t i = 0; i < 2 * batches && region < regions; i++) all->noise[0][i] += own->noise[0][i];
    }
}

/* A node between regions counts in the last. */
static float column_size(const MatrixBasis *basis, const Sizes *sizes, size_t column, int32_t *region) {
    float size = 0;
    *region = 0;
    for (size_t member = basis_first(basis, column); member < basis_first(basis, column + 1); member++) {
        const size_t cell = basis_cell(basis, member);
        size += sizes->cells[cell];
        if (basis->cells[cell].region > *region) *region = basis->cells[cell].region;
    }
    return size;
}

/* Each region has a floor of its own, or the brain, with a thousandth of a short channel's sum, would vanish.
 */
static void find_floors(const ChannelLight *light, Sizes *sizes) {
    for (size_t column = 0; column < light->basis->column_count; column++) {
        int32_t region = 0;
        const float size = column_size(light->basis, sizes, column, &region);
        sizes->octaves[region][float_to_bits(size) >> 23 & (OCTAVES - 1)] += size;
    }
    for (int region = 0; region < light->settings->region_count; region++) {
        const double *octaves = sizes->octaves[region];
        double spare = 0;
        uint32_t octave = 0;
        for (int i = 0; i < OCTAVES; i++) spare += light->settings->probe.cutoff * octaves[i];
        while (octave + 1 < OCTAVES && octaves[octave] <= spare) spare -= octaves[octave++];
        sizes->floors[region] = float_from_bits(octave << 23);
    }
}

static bool is_kept(const MatrixBasis *basis, const Sizes *sizes, size_t column) {
    if (!sizes->cells) return false;
    int32_t region = 0;
    const float size = column_size(basis, sizes, column, &region);
    return size > 0 && size >= sizes->floors[region];
}

/* Those that either colour keeps. Returns their number. `columns` may be null. */
static size_t list_kept(const MatrixBasis *basis, const Sizes sizes[2], int32_t *columns) {
    size_t count = 0;
    for (size_t column = 0; column < basis->column_count; column++) {
        if (!is_kept(basis, &sizes[0], column) && !is_kept(basis, &sizes[1], column)) continue;
        if (columns) columns[count] = (int32_t)column;
        count++;
    }
    return count;
}

static tetmc_status find_sizes(const ChannelLight *light, Sizes *sizes, Estimate *paths, tetmc_error *err) {
    const int regions = light->settings->region_count;
    TRY(ALLOCATE(sizes->regions, regions + 1, err));
    TRY(ALLOCATE(sizes->cells, light->basis->cell_count, err));
    TRY(ALLOCATE(sizes->octaves, regions, err));
    TRY(ALLOCATE(sizes->floors, regions, err));
    sum_regions(light, sizes, paths);
    find_floors(light, sizes);
    return TETMC_OK;
}

static tetmc_status fill_row(const ChannelLight *light, Sizes sizes[2], MatrixRow *row, Estimate *paths,
                             tetmc_error *err) {
    for (int colour = 0; colour < 2; colour++)
        if (probe_has_matrix_in(light->settings, colour)) TRY(find_sizes(light, &sizes[colour], paths, err));
    TRY(matrix_row_create(list_kept(light->basis, sizes, NULL), probe_matrix_count(light->settings), row,
                          err));
    list_kept(light->basis, sizes, row->columns);
    for (size_t entry = 0; entry < row->count; entry++) fill_entry(light, row, entry);
    return TETMC_OK;
}

tetmc_status sensitivity_row(const ChannelLight *light, MatrixRow *row, Estimate *paths, tetmc_error *err) {
    Sizes sizes[2] = {{.by = MATRIX_MUA}, {.by = MATRIX_DYE}};
    *row = (MatrixRow){0};
    const tetmc_status status = fill_row(light, sizes, row, paths, err);
    for (const Sizes *own = sizes; own < sizes + 2; own++) {
        free(own->regions);
        free(own->cells);
        free(own->octaves);
        free(own->floors);
    }
    return status;
}
