#include "meshing/piece.h"

#include "meshing/blame.h"

#include <float.h>

static const double any_quality = 1e6;

enum { TRIES = 3 };

static uint64_t scrambled(uint64_t word) {
    word = (word ^ word >> 31) * 0x9E3779B97F4A7C15U;
    return (word ^ word >> 29) * 0xBF58476D1CE4E5B9U;
}

/* The same for any order of the nodes. */
static uint64_t triangle_code(int32_t a, int32_t b, int32_t c) {
    return scrambled(scrambled(a + 1) + scrambled(b + 1) + scrambled(c + 1));
}

/* Faces inside come in pairs and cancel, which leaves those around the tets. */
static bool has_own_triangles(const Piece *piece) {
    uint64_t code = 0;
    for (int32_t i = 0; i < piece->plc.facets.count; i++)
        code ^= triangle_code(plc_node(&piece->plc, i, 0), plc_node(&piece->plc, i, 1),
                              plc_node(&piece->plc, i, 2));
    for (int32_t tet = 0; tet < piece->soup.tet_count; tet++) {
        const int32_t *nodes = piece->soup.tets[tet];
        for (int k = 0; k < 4; k++) code ^= triangle_code(nodes[k], nodes[(k + 1) % 4], nodes[(k + 2) % 4]);
    }
    return code == 0;
}

/* What is wrong with the tets, or null. */
static const char *fault_of(const Piece *piece) {
    double total = 0;
    for (int32_t tet = 0; tet < piece->soup.tet_count; tet++) {
        Vector corners[4];
        tet_soup_corners(&piece->soup, tet, corners);
        double cube = 1;
        for (int k = 1; k < 4; k++) cube *= point_distance(corners[k], corners[0]);
        const double volume = corners_volume(corners);
        if (!(volume > 8 * DBL_EPSILON * cube)) return "made flat tets";
        total += volume;
    }
    if (fabs(total - piece->volume) > 1e-6 * piece->volume) return "missed the volume";
    return has_own_triangles(piece) ? NULL : "changed the facets";
}

/* TetGen's choices, and so its failures, follow the order of the nodes. */
static tetmc_status shuffle_nodes(Piece *piece, int seed, tetmc_error *err) {
    const int32_t count = piece->nodes.count;
    int32_t *order; /* The old number at each place, and after those the place of each old number. */
    TRY(ALLOCATE(order, 2 * (size_t)count, err));
    for (int32_t i = 0; i < count; i++) order[i] = i;
    for (int32_t i = 0; i < count; i++) {
        const int32_t other = i + (int32_t)((scrambled((uint64_t)seed << 32 | i) >> 32) % (count - i));
        const int32_t old = order[other], node = piece->nodes.items[other];
        const Vector point = piece->plc.nodes.items[other];
        order[other] = order[i], order[i] = old;
        piece->nodes.items[other] = piece->nodes.items[i], piece->nodes.items[i] = node;
        piece->plc.nodes.items[other] = piece->plc.nodes.items[i], piece->plc.nodes.items[i] = point;
        order[count + old] = i;
    }
    IndexList *corners = &piece->plc.corners;
    for (int32_t i = 0; i < corners->count; i++) corners->items[i] = order[count + corners->items[i]];
    free(order);
    return TETMC_OK;
}

/* Thinner, on the whole, than half the width of its triangles: a layer, a coat or the wall of a vessel. */
static bool is_thin(const Piece *piece) {
    double area = 0;
    for (int32_t i = 0; i < piece->plc.facets.count; i++)
        area += vector_length(plc_polygon_area(&piece->plc, i));
    return 2 * piece->volume / area < sqrt(area / piece->plc.facets.count) / 2;
}

static bool has_large_tets(const Piece *piece) {
    for (int32_t tet = 0; tet < piece->soup.tet_count; tet++) {
        Vector corners[4];
        tet_soup_corners(&piece->soup, tet, corners);
        if (corners_volume(corners) > 2 * piece->max_volume) return true;
    }
    return false;
}

/* With a `quality` of 0, TetGen adds only the nodes that it cannot do without. */
static tetmc_status run(Piece *piece, Tetgen *tetgen, double quality, double patience, tetmc_error *err) {
    char switches[64] = "-pYMAJFQ";
    if (quality > 0) snprintf(switches, sizeof switches, "-pYMq%ga%.17gAJFQ", quality, piece->max_volume);
    /* Some five times what it takes. */
    const double cpu_seconds = 2 + 3e-4 * (piece->plc.facets.count + piece->volume / piece->max_volume);
    tet_soup_free(&piece->soup);
    TRY(tetgen_run(tetgen, &piece->plc, &piece->holes, switches, patience * cpu_seconds, err));
    if (!tetgen->trouble[0]) TRY(tet_soup_read(tetgen, &piece->soup, err));
    const char *fault = tetgen->trouble[0] ? NULL : fault_of(piece);
    if (fault) snprintf(tetgen->trouble, sizeof tetgen->trouble, "%s", fault);
    return TETMC_OK;
}

/* In a thin space every tet is flat, and TetGen may spend a time that grows with the square of their number
 * on nodes that it then finds no room for. So it is not asked to better their shapes, nor once it has run out
 * of time. */
tetmc_status piece_fill(Piece *piece, Tetgen *tetgen, tetmc_error *err) {
    if (is_thin(piece)) {
        TRY(run(piece, tetgen, 0, 1, err));
        if (!tetgen->trouble[0] && !has_large_tets(piece)) return TETMC_OK;
    }
    double quality = piece->quality, patience = 1;
    for (int tried = 0; tried < TRIES; tried++) {
        if (tried) TRY(shuffle_nodes(piece, tried, err));
        TRY(run(piece, tetgen, quality, patience, err));
        if (!tetgen->trouble[0]) break;
        if (tetgen->exhausted) quality = any_quality, patience *= 2;
    }
    return TETMC_OK;
}

static double width_of(Polygon triangle) {
    return 2 * vector_length(polygon_area(triangle)) / bounds_diagonal(polygon_bounds(triangle));
}

/* TetGen does not say where it failed. The narrowest triangle is the likeliest place. */
tetmc_status piece_blame(const Piece *piece, const Model *model, int32_t label, const Tetgen *tetgen,
                         tetmc_error *err) {
    const Plc *plc = &piece->plc;
    int32_t narrowest = 0;
    for (int32_t i = 1; i < plc->facets.count; i++)
        if (width_of(plc_polygon(plc, i)) < width_of(plc_polygon(plc, narrowest))) narrowest = i;
    const Blame blame = blame_at(model, plc_polygon(plc, narrowest), plc->facets.items[narrowest].origin);
    return BAD_INPUT(err, blame.origin,
                     tetgen->exhausted
                         ? "ask for larger elements or a larger --quality, or widen the thinnest gaps"
                         : "move apart the shapes that almost touch, or change their element size",
                     "TetGen %s in %s, whose finest detail, %.2g mm wide, is %s", tetgen->trouble,
                     label ? model_region_title(model, label).text : "the mesh",
                     width_of(plc_polygon(plc, narrowest)), blame.text);
}

void piece_free(Piece *piece) {
    plc_free(&piece->plc);
    free(piece->nodes.items);
    free(piece->holes.items);
    tet_soup_free(&piece->soup);
    *piece = (Piece){0};
}
