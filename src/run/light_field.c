/* Observed over expected hits, taken on ever finer blocks of cells. Each level starts from the correction of
 * the level above, interpolated in its logarithm, so the exponential fall of light costs no resolution. */
#include "run/light_field.h"

#include "base/memory.h"

#include <string.h>

/* A neighbourhood's ratio is trusted as far as its hits outnumber these. */
#define PRIOR_HITS 16.0f

/* Keep every product within a float's range. */
#define LEAST_FLUENCE 1e-24f
#define MOST_FLUENCE 1e24f

enum { MOST_LEVELS = 12, CYCLES = 3, PARALLEL_CELLS = 100000 };

typedef struct {
    int size[3];
    size_t cells;
    float *hits, *expected, *correction; /* The last in powers of two. */
} Level;

static size_t row_of(const int size[3], int j, int k) { return (size_t)size[0] * (size_t)(j + size[1] * k); }
static int clamped(int index, int count) { return index < 0 ? 0 : index < count ? index : count - 1; }
static float power_of_two(float exponent) {
    return exponent < 0 ? decay(-exponent * (float)TETMC_LN2) : 1 / decay(exponent * (float)TETMC_LN2);
}

static void add_blocks(const Level *fine, const float *values, const Level *coarse, float *sums) {
    memset(sums, 0, coarse->cells * sizeof *sums);
#pragma omp parallel for if (fine->cells > PARALLEL_CELLS)
    for (int block = 0; block < coarse->size[2]; block++)
        for (int k = 2 * block; k < 2 * block + 2 && k < fine->size[2]; k++)
            for (int j = 0; j < fine->size[1]; j++) {
                const float *row = values + row_of(fine->size, j, k);
                float *sum = sums + row_of(coarse->size, j / 2, block);
                for (int i = 0; i < fine->size[0]; i++) sum[i / 2] += row[i];
            }
}

enum { LONGEST_ROW = 1026 };

/* Gives each cell half of each neighbour along every axis. */
static void pool_neighbours(const Level *level, const float *values, float *pooled) {
    const int *size = level->size;
#pragma omp parallel for if (level->cells > PARALLEL_CELLS)
    for (int k = 0; k < size[2]; k++)
        for (int j = 0; j < size[1]; j++) {
            float across[LONGEST_ROW + 2], *row = pooled + row_of(size, j, k);
            memset(across, 0, (size_t)(size[0] + 2) * sizeof *across);
            for (int z = clamped(k - 1, size[2]); z <= clamped(k + 1, size[2]); z++)
                for (int y = clamped(j - 1, size[1]); y <= clamped(j + 1, size[1]); y++) {
                    const float share = (z == k ? 1 : 0.5f) * (y == j ? 1 : 0.5f),
                                *from = values + row_of(size, y, z);
                    for (int i = 0; i < size[0]; i++) across[i + 1] += share * from[i];
                }
            for (int i = 0; i < size[0]; i++) row[i] = across[i + 1] + 0.5f * (across[i] + across[i + 2]);
        }
}

/* A cell's centre is a quarter of the way from its block's to the next block's. */
static void interpolate(const Level *coarse, Level *fine) {
    const int *size = coarse->size;
#pragma omp parallel for if (fine->cells > PARALLEL_CELLS)
    for (int k = 0; k < fine->size[2]; k++)
        for (int j = 0; j < fine->size[1]; j++) {
            const int y = clamped(j / 2 + (j % 2 ? 1 : -1), size[1]),
                      z = clamped(k / 2 + (k % 2 ? 1 : -1), size[2]);
            const float *own = coarse->correction + row_of(size, j / 2, k / 2),
                        *beside = coarse->correction + row_of(size, y, k / 2);
            const float *above = coarse->correction + row_of(size, j / 2, z),
                        *diagonal = coarse->correction + row_of(size, y, z);
            float across[LONGEST_ROW], *row = fine->correction + row_of(fine->size, j, k);
            for (int i = 0; i < size[0]; i++)
                across[i] = (9 * own[i] + 3 * (beside[i] + above[i]) + diagonal[i]) / 16;
            for (int i = 0; i < fine->size[0]; i++)
                row[i] = 0.75f * across[i / 2] + 0.25f * across[clamped(i / 2 + (i % 2 ? 1 : -1), size[0])];
        }
}

/* The level's hits are pooled already. */
static void correct_level(Level *level, float *scratch) {
#pragma omp parallel for if (level->cells > PARALLEL_CELLS)
    for (size_t i = 0; i < level->cells; i++) level->expected[i] *= power_of_two(level->correction[i]);
    pool_neighbours(level, level->expected, scratch);
#pragma omp parallel for if (level->cells > PARALLEL_CELLS)
    for (size_t i = 0; i < level->cells; i++)
        level->correction[i] +=
            binary_log((level->hits[i] + PRIOR_HITS) / (lesser(scratch[i], 1e30f) + PRIOR_HITS));
}

static void run_cycle(Level *levels, int count, const float *exposure, float *fluence, float *scratch) {
    for (size_t i = 0; i < levels->cells; i++) levels->expected[i] = lesser(exposure[i] * fluence[i], 1e24f);
    for (int i = 1; i < count; i++)
        add_blocks(&levels[i - 1], levels[i - 1].expected, &levels[i], levels[i].expected);
    levels[count - 1].correction[0] = 0;
    for (int i = count - 1; i >= 0; i--) {
        if (i < count - 1) interpolate(&levels[i + 1], &levels[i]);
        correct_level(&levels[i], scratch);
    }
#pragma omp parallel for if (levels->cells > PARALLEL_CELLS)
    for (size_t i = 0; i < levels->cells; i++)
        fluence[i] =
            lesser(greater(fluence[i] * power_of_two(levels->correction[i]), LEAST_FLUENCE), MOST_FLUENCE);
}

tetmc_status light_field_correct(const TargetGrid *grid, const float *hits, const float *exposure,
                                 float *fluence, tetmc_error *err) {
    Level levels[MOST_LEVELS];
    int count = 0;
    size_t total = 0;
    for (; count == 0 || levels[count - 1].cells > 1; count++) {
        Level *level = &levels[count];
        for (int k = 0; k < 3; k++) level->size[k] = count ? (level[-1].size[k] + 1) / 2 : grid->size[k];
        total += level->cells = row_of(level->size, 0, level->size[2]);
    }
    float *memory = NULL;
    TRY(ALLOCATE(memory, 3 * total + grid->cells, err));
    float *next = memory + grid->cells;
    for (Level *level = levels; level < levels + count; next += 3 * level++->cells) {
        level->hits = next;
        level->expected = next + level->cells;
        level->correction = next + 2 * level->cells;
        /* For now `expected` holds the hits of the level's own cells. */
        if (level > levels)
            add_blocks(level - 1, level - 1 == levels ? hits : level[-1].expected, level, level->expected);
        pool_neighbours(level, level > levels ? level->expected : hits, level->hits);
    }
    for (int cycle = 0; cycle < CYCLES; cycle++) run_cycle(levels, count, exposure, fluence, memory);
    free(memory);
    return TETMC_OK;
}
