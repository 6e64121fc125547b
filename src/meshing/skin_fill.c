#include "meshing/skin_fill.h"

#include "base/disjoint_sets.h"
#include "meshing/piece.h"

/* Flanks are numbered 2 * patch + side, and a piece is a set of them. */
typedef struct {
    const Model *model;
    Skin *skin;
    Tetgen tetgen;
    double total; /* Volume of all the regions. */
    int32_t *pieces;
    Span *patch_triangles; /* By patch, once the triangles are sorted. */
    int32_t *in_piece;     /* By node of the skin: 1 + its number in the piece in hand, or 0. */
    int32_t *in_mesh;      /* The same for the whole mesh. */
    Piece piece;
    VectorList nodes;
    IndexList corners, labels;
} Filler;

static Flank *flank_of(const Filler *filler, int32_t flank) {
    return &filler->skin->patches.items[flank / 2].flanks[flank % 2];
}

static tetmc_status choose_sizes(Filler *filler, tetmc_error *err) {
    const Skin *skin = filler->skin;
    for (int32_t i = 0; i < 2 * skin->patches.count; i++)
        if (flank_of(filler, i)->label) filler->total += flank_of(filler, i)->volume;
    TRY(model_check_filled(filler->model, filler->total, err));
    double tets = 0;
    for (int32_t i = 0; i < skin->patches.count; i++) {
        double least = INFINITY;
        for (int side = 0; side < 2; side++) {
            const Flank *flank = flank_of(filler, 2 * i + side);
            if (!flank->label) continue;
            const double max_volume = model_max_volume(filler->model, flank->label, filler->total);
            tets += 2 * flank->volume / max_volume;
            least = fmin(least, max_volume);
        }
        skin->patches.items[i].size = edge_for_max_volume(least);
    }
    return model_check_room(filler->model, tets + 2 * skin_refined_count(skin), err);
}

static void join_at_edge(Filler *filler, const Side *sides, int32_t count) {
    const SkinTriangle *triangles = filler->skin->triangles.items;
    for (int32_t i = 0; i < 2 * count && count > 2; i++)
        for (int32_t k = 0; k < i; k++) {
            const int32_t a = 2 * triangles[sides[i / 2].triangle].patch + i % 2,
                          b = 2 * triangles[sides[k / 2].triangle].patch + k % 2;
            if (flank_of(filler, a)->label == flank_of(filler, b)->label) sets_join(filler->pieces, a, b);
        }
}

static double piece_volume(const Filler *filler, int32_t piece) {
    double volume = 0;
    for (int32_t i = piece; i < 2 * filler->skin->patches.count; i++)
        if (sets_find(filler->pieces, i) == piece) volume += flank_of(filler, i)->volume;
    return volume;
}

/* Flanks of one label that meet at an edge make a closed shell. One of negative volume is a cavity in some
 * other shell of that label, so such a region is kept as one piece. */
static tetmc_status find_pieces(Filler *filler, tetmc_error *err) {
    const int32_t flanks = 2 * filler->skin->patches.count;
    TRY(sets_create(&filler->pieces, flanks, err));
    Sides sides = {0};
    const tetmc_status status = skin_list_sides(filler->skin, &sides, err);
    for (int32_t first = 0, count; status == TETMC_OK && first < sides.count; first += count)
        join_at_edge(filler, &sides.items[first], count = sides_at_edge(&sides, first));
    free(sides.items);
    for (int32_t shell = 0; shell < flanks; shell++) {
        if (sets_find(filler->pieces, shell) != shell || piece_volume(filler, shell) > 0) continue;
        for (int32_t i = 0; i < flanks; i++)
            if (flank_of(filler, i)->label == flank_of(filler, shell)->label)
                sets_join(filler->pieces, i, shell);
    }
    return status;
}

static int by_patch(const void *left, const void *right) {
    const SkinTriangle *a = left, *b = right;
    for (int k = 0; k < 3 && a->patch == b->patch; k++)
        if (a->nodes[k] != b->nodes[k]) return a->nodes[k] - b->nodes[k];
    return a->patch - b->patch;
}

static tetmc_status sort_triangles(Filler *filler, tetmc_error *err) {
    Skin *skin = filler->skin;
    qsort(skin->triangles.items, skin->triangles.count, sizeof(SkinTriangle), by_patch);
    TRY(ALLOCATE(filler->patch_triangles, skin->patches.count, err));
    for (int32_t i = 0; i < skin->triangles.count; i++) {
        Span *span = &filler->patch_triangles[skin->triangles.items[i].patch];
        if (!span->count++) span->first = i;
    }
    return TETMC_OK;
}

static tetmc_status add_triangle(Filler *filler, SkinTriangle triangle, tetmc_error *err) {
    Piece *piece = &filler->piece;
    int32_t corners[3];
    for (int k = 0; k < 3; k++) {
        const int32_t node = triangle.nodes[k];
        if (!filler->in_piece[node]) {
            TRY(APPEND(piece->plc.nodes, filler->skin->nodes.items[node], err));
            TRY(APPEND(piece->nodes, node, err));
            filler->in_piece[node] = piece->nodes.count;
        }
        corners[k] = filler->in_piece[node] - 1;
    }
    return plc_add_face(&piece->plc, corners, 3, filler->model->plc.facets.items[triangle.facet].origin, err);
}

/* Makes the piece in hand from the flanks of a set, or from every patch if `set` is negative. */
static tetmc_status gather(Filler *filler, int32_t set, tetmc_error *err) {
    Piece *piece = &filler->piece;
    for (int32_t i = 0; i < piece->nodes.count; i++) filler->in_piece[piece->nodes.items[i]] = 0;
    piece_free(piece);
    for (int32_t flank = 0; flank < 2 * filler->skin->patches.count; flank++) {
        if (set < 0 ? flank % 2 : sets_find(filler->pieces, flank) != set) continue;
        const Span span = filler->patch_triangles[flank / 2];
        for (int32_t i = span.first; i < span.first + span.count; i++)
            TRY(add_triangle(filler, filler->skin->triangles.items[i], err));
        TRY(APPEND(piece->holes, ((Seed){.point = flank_of(filler, flank ^ 1)->point, .hollow = true}), err));
        piece->volume += flank_of(filler, flank)->volume;
    }
    return TETMC_OK;
}

static tetmc_status add_tets(Filler *filler, int32_t label, tetmc_error *err) {
    const Piece *piece = &filler->piece;
    int32_t *inner; /* By node that TetGen added: 1 + its number in the mesh, or 0. */
    TRY(ALLOCATE(inner, piece->soup.node_count, err));
    tetmc_status status = TETMC_OK;
    for (int64_t i = 0; i < 4 * (int64_t)piece->soup.tet_count && status == TETMC_OK; i++) {
        const int32_t node = piece->soup.tets[i / 4][i % 4];
        int32_t *number =
            node < piece->nodes.count ? &filler->in_mesh[piece->nodes.items[node]] : &inner[node];
        if (!*number) {
            status = APPEND(filler->nodes, piece->soup.nodes[node], err);
            *number = filler->nodes.count;
        }
        if (status == TETMC_OK) status = APPEND(filler->corners, *number - 1, err);
        if (status == TETMC_OK && i % 4 == 0) status = APPEND(filler->labels, label, err);
    }
    free(inner);
    return status;
}

/* The whole skin, with a seed on each flank. */
static tetmc_status describe_input(Filler *filler, TetgenInput *input, tetmc_error *err) {
    snprintf(input->switches, sizeof input->switches, "-pYMq%gAaFQ", model_quality(filler->model));
    TRY(gather(filler, -1, err));
    input->plc = filler->piece.plc;
    filler->piece.plc = (Plc){0};
    for (int32_t i = 0; i < 2 * filler->skin->patches.count; i++) {
        const Flank *flank = flank_of(filler, i);
        const Seed seed = {.point = flank->point,
                           .label = flank->label,
                           .hollow = !flank->label,
                           .max_volume = model_max_volume(filler->model, flank->label, filler->total)};
        TRY(APPEND(input->seeds, seed, err));
    }
    return TETMC_OK;
}

static tetmc_status fill(Filler *filler, Mesh **mesh, TetgenInput *input, tetmc_error *err) {
    const Model *model = filler->model;
    TRY(choose_sizes(filler, err));
    TRY(find_pieces(filler, err));
    TRY(skin_refine(filler->skin, err));
    TRY(sort_triangles(filler, err));
    TRY(ALLOCATE(filler->in_piece, filler->skin->nodes.count, err));
    TRY(ALLOCATE(filler->in_mesh, filler->skin->nodes.count, err));
    for (int32_t set = 0; set < 2 * filler->skin->patches.count; set++) {
        const int32_t label = flank_of(filler, set)->label;
        if (!label || sets_find(filler->pieces, set) != set) continue;
        TRY(gather(filler, set, err));
        filler->piece.max_volume = model_max_volume(model, label, filler->total);
        filler->piece.quality = model_quality(model);
        TRY(piece_fill(&filler->piece, &filler->tetgen, err));
        if (filler->tetgen.trouble[0]) return piece_blame(&filler->piece, model, label, &filler->tetgen, err);
        TRY(add_tets(filler, label, err));
    }
    const tetmc_status status =
        mesh_from_arrays((const double *)filler->nodes.items, filler->nodes.count, filler->corners.items,
                         filler->labels.items, filler->labels.count, mesh, err);
    if (status == TETMC_BAD_INPUT) {
        TRY(gather(filler, -1, err));
        snprintf(filler->tetgen.trouble, sizeof filler->tetgen.trouble, "made faulty tets");
        return piece_blame(&filler->piece, model, 0, &filler->tetgen, err);
    }
    TRY(status);
    return describe_input(filler, input, err);
}

tetmc_status skin_fill(const Model *model, Skin *skin, Mesh **mesh, TetgenInput *input, Setback *setback,
                       tetmc_error *err) {
    Filler filler = {.model = model, .skin = skin};
    *setback = SETBACK_NONE;
    TRY(tetgen_open(&filler.tetgen, err));
    const tetmc_status status = fill(&filler, mesh, input, err);
    if (status == TETMC_BAD_INPUT && filler.tetgen.trouble[0])
        *setback = filler.tetgen.exhausted ? SETBACK_SLOW : SETBACK_QUICK;
    tetgen_close(&filler.tetgen);
    piece_free(&filler.piece);
    free(filler.pieces);
    free(filler.patch_triangles);
    free(filler.in_piece);
    free(filler.in_mesh);
    free(filler.nodes.items);
    free(filler.corners.items);
    free(filler.labels.items);
    return status;
}
