/* Turns a phase function's table into the cells of Walker's alias method; see PhaseCell. */
#include "base/memory.h"
#include "scene/phase_table.h"

/* Triangles 2 i and 2 i + 1 lie between nodes i and i + 1, and peak at the first and at the second. */
static double triangle_mass(const PhaseTable *table, size_t triangle) {
    const size_t i = triangle / 2;
    if (i + 1 >= table->count) return 0;
    const PhaseRow *high = &table->rows[table->count - 2 - i], *low = high + 1;
    return (phase_row_cosine(high) - phase_row_cosine(low)) * (triangle % 2 ? high : low)->intensity / 2;
}

static void place_triangle(const PhaseTable *table, size_t triangle, float *from, float *span) {
    const size_t i = triangle / 2 + 1 < table->count ? triangle / 2 : 0, peak = i + triangle % 2,
                 foot = i + 1 - triangle % 2;
    *from = table->nodes[foot].cosine;
    *span = table->nodes[peak].cosine - *from;
}

uint32_t phase_table_bits(const PhaseTable *table) {
    uint32_t bits = 1;
    while ((1u << bits) < 2 * (table->count - 1)) bits++;
    return bits;
}

/* Each light triangle fills up its cell from the present heavy one, which is itself served once it has become
 * light. */
tetmc_status phase_table_fill_cells(const PhaseTable *table, PhaseCell *cells, float *cuts,
                                    tetmc_error *err) {
    const size_t count = (size_t)1 << phase_table_bits(table);
    double *shares = NULL, total = 0;
    TRY(ALLOCATE(shares, count, err));
    for (size_t i = 0; i < count; i++) total += shares[i] = triangle_mass(table, i);
    for (size_t i = 0; i < count; i++) {
        shares[i] = shares[i] / total * (double)count;
        cuts[i] = 1;
        cells[i] = (PhaseCell){0};
        place_triangle(table, i, &cells[i].from, &cells[i].span);
    }
    size_t heavy = 0;
    for (size_t next = 0; next < count; next++)
        for (size_t light = next; light <= next && shares[light] < 1; light = heavy) {
            while (heavy < count && shares[heavy] < 1) heavy++;
            if (heavy == count) break;
            cuts[light] = (float)shares[light];
            place_triangle(table, heavy, &cells[light].other_from, &cells[light].other_span);
            shares[heavy] -= 1 - shares[light];
        }
    free(shares);
    return TETMC_OK;
}
