/* Turns a phase function's table into the walk's form; see PhaseStrip and PhaseCell. */
#include "base/memory.h"
#include "scene/phase_table.h"

/* A point of the density, which is linear in the cosine between rows. `next` is the first row beyond it. */
typedef struct {
    double cosine, density, cumulative;
    size_t next;
} Knot;

/* The rows by ascending cosine, with a total of 1, and the triangles that the strips leave of them. */
typedef struct {
    Knot *rows;
    size_t row_count, triangle_count;
    PhaseCell *triangles;
    double *masses;
} Cutting;

static void normalise(const PhaseTable *table, Knot *rows) {
    for (size_t i = 0; i < table->count; i++) {
        const PhaseRow *row = &table->rows[table->count - 1 - i];
        rows[i] = (Knot){phase_row_cosine(row), row->intensity, 0, i + 1};
        if (i > 0)
            rows[i].cumulative = rows[i - 1].cumulative + (rows[i].cosine - rows[i - 1].cosine) *
                                                              (rows[i].density + rows[i - 1].density) / 2;
    }
    const double total = rows[table->count - 1].cumulative;
    for (size_t i = 0; i < table->count; i++) {
        rows[i].density /= total;
        rows[i].cumulative /= total;
    }
}

/* Where the density has gained `mass` since `from`. `least` gets its least value on the way. */
static Knot advance(const Cutting *cutting, Knot from, double mass, double *least) {
    const double goal = from.cumulative + mass;
    for (*least = from.density;
         from.next < cutting->row_count && cutting->rows[from.next].cumulative <= goal;) {
        from = cutting->rows[from.next];
        *least = fmin(*least, from.density);
    }
    if (from.next == cutting->row_count) return from;
    const Knot *row = &cutting->rows[from.next];
    const double share = (goal - from.cumulative) / (row->cumulative - from.cumulative);
    const double density = hypot(sqrt(1 - share) * from.density, sqrt(share) * row->density);
    *least = fmin(*least, density);
    const double step = share > 0 ? 2 * (goal - from.cumulative) / (density + from.density) : 0;
    return (Knot){fmin(from.cosine + step, row->cosine), density, goal, from.next};
}

static void add_triangle(Cutting *cutting, Knot foot, Knot peak, double height) {
    const double span = peak.cosine - foot.cosine;
    cutting->masses[cutting->triangle_count] = fabs(span) * fmax(peak.density - height, 0) / 2;
    cutting->triangles[cutting->triangle_count++] =
        (PhaseCell){.from = (float)foot.cosine, .span = (float)span};
}

static void leave_above(Cutting *cutting, Knot from, Knot to, double height) {
    for (bool is_last = false; !is_last;) {
        is_last = from.next >= to.next;
        const Knot end = is_last ? to : cutting->rows[from.next];
        add_triangle(cutting, from, end, height);
        add_triangle(cutting, end, from, height);
        from = end;
    }
}

/* A strip is made as narrow as fits under the density. Where it would leave more above it than it takes,
 * there is none. Returns how many there are. */
static uint32_t cut_strips(Cutting *cutting, PhaseStrip *strips) {
    const double mass = 1.0 / PHASE_STRIPS;
    uint32_t count = 0;
    Knot from = cutting->rows[0];
    while (from.next < cutting->row_count) {
        double least = 0, height = 0;
        Knot to = from;
        for (int attempt = 0; attempt < 32 && height == 0; attempt++) {
            to = advance(cutting, from, mass * (1 + 1e-3 * pow(1.25, attempt)), &least);
            if (least * (to.cosine - from.cosine) >= mass) height = mass / (to.cosine - from.cosine);
        }
        const double span = to.cosine - from.cosine;
        if (height > 0)
            strips[count++] = (PhaseStrip){(float)(from.cosine - 2 * span), (float)(2 * span)};
        else
            to = advance(cutting, from, mass, &least);
        leave_above(cutting, from, to, height);
        from = to;
    }
    return count;
}

/* Puts `rest` at even steps among the `count` strips. A strip's index gives the last bits of the number that
 * meets a cell's cut, and a long table leaves few others. With every `rest` at the end, that number would
 * never be small, and the faint angles would never be drawn. */
static void spread_rest(PhaseStrip *strips, uint32_t count, PhaseStrip rest) {
    const uint32_t spare = PHASE_STRIPS - count;
    for (uint32_t i = PHASE_STRIPS; i-- > 0;)
        strips[i] =
            (i * spare + PHASE_STRIPS / 2) % PHASE_STRIPS + spare >= PHASE_STRIPS ? rest : strips[--count];
}

/* Each light triangle fills up its cell from the present heavy one, which is itself served once it has become
 * light. */
static void fill_aliases(const Cutting *cutting, size_t count, float *cuts) {
    PhaseCell *cells = cutting->triangles;
    double *shares = cutting->masses, total = 0;
    for (size_t i = 0; i < count; i++) total += shares[i];
    for (size_t i = 0; i < count; i++) {
        if (i >= cutting->triangle_count) cells[i] = cells[0];
        shares[i] = total > 0 ? shares[i] / total * (double)count : 1;
        cuts[i] = 1;
    }
    size_t heavy = 0;
    for (size_t next = 0; next < count; next++)
        for (size_t light = next; light <= next && shares[light] < 1; light = heavy) {
            while (heavy < count && shares[heavy] < 1) heavy++;
            if (heavy == count) break;
            cuts[light] = (float)shares[light];
            cells[light].other_from = cells[heavy].from;
            cells[light].other_span = cells[heavy].span;
            shares[heavy] -= 1 - shares[light];
        }
}

uint32_t phase_table_bits(const PhaseTable *table) {
    uint32_t bits = 1;
    while ((1u << bits) < 2 * (table->count + PHASE_STRIPS + 1)) bits++;
    return bits;
}

tetmc_status phase_table_fill(const PhaseTable *table, PhaseStrip *strips, PhaseCell *cells, float *cuts,
                              uint32_t first_cell, tetmc_error *err) {
    const uint32_t bits = phase_table_bits(table);
    Cutting cutting = {.row_count = table->count, .triangles = cells + first_cell};
    tetmc_status status = ALLOCATE(cutting.rows, table->count, err);
    if (status == TETMC_OK) status = ALLOCATE(cutting.masses, (size_t)1 << bits, err);
    if (status == TETMC_OK) {
        normalise(table, cutting.rows);
        spread_rest(strips, cut_strips(&cutting, strips),
                    (PhaseStrip){float_from_bits(first_cell << 5 | bits), -1});
        fill_aliases(&cutting, (size_t)1 << bits, cuts + first_cell);
    }
    free(cutting.rows);
    free(cutting.masses);
    return status;
}
