/* Starts from tets that follow the voxels exactly, and coarsens them in rounds that allow ever costlier
 * collapses. The mesh is valid after every edit, so no scan can make this fail. */
#include "meshing/lean_mesh.h"

#include "meshing/lean_patch.h"
#include "meshing/mesh_parts.h"

/* Labels are brought to within this share of their volumes. */
static const double volume_aim = 2e-3;

/* Errors weigh more than 1 at a label that has fewer voxel faces than `large_area`, since it needs few tets
 * however well it is followed. */
static const double large_area = 1e5, most_weight = 10;

/* They weigh most on the outer surface: raising that by 0.1 mm changes a reading by some percent. */
static const LeanLabel air = {.longest_edge = INFINITY, .weight = 80, .tension = 0.5, .thickness = INFINITY};

/* What the first and the last round allow. */
static const double first_cost = 0.15, last_cost = 2, first_shape = 0.15, last_shape = 0.03;

enum { UNPINCHING_ROUNDS = 2, SMOOTHING_ROUNDS = 5, MOST_ROUNDS = 40, MOST_SETTLING_ROUNDS = 20 };

static double longest_diagonal(const Lattice *lattice) {
    double longest = 0;
    for (int corner = 0; corner < 4; corner++) {
        const Vector across = vector_add(vector_scale(lattice->step[0], corner & 1 ? 1 : -1),
                                         vector_scale(lattice->step[1], corner & 2 ? 1 : -1));
        longest = fmax(longest, vector_length(vector_add(across, lattice->step[2])));
    }
    return longest;
}

static double longest_edge_of(const LeanDraft *draft, const Model *model, int32_t label, bool *is_too_fine) {
    const double size = model_element_size(model, label);
    if (size == 0) return INFINITY;
    *is_too_fine |= SCAN_EDGE_SPREAD * size < 0.8 * draft->voxel_span;
    /* The nodes of single voxels need some room to move. */
    return fmax(SCAN_EDGE_SPREAD * size, 1.25 * draft->voxel_span);
}

static tetmc_status describe_labels(LeanDraft *draft, const Model *model, const tetmc_log *log,
                                    tetmc_error *err) {
    const Census *census = &draft->scan->census;
    TRY(ALLOCATE(draft->labels, census->count, err));
    bool is_too_fine = false;
    draft->labels[0] = air;
    for (int32_t rank = 1; rank < census->count; rank++) {
        double area = 0;
        for (int32_t other = 0; other < census->count; other++) area += census_faces(census, rank, other);
        LeanLabel *label = &draft->labels[rank];
        label->longest_edge = longest_edge_of(draft, model, census->labels[rank], &is_too_fine);
        label->weight = fmin(fmax(sqrt(large_area / area), 1), most_weight);
        label->thickness = census->voxels[rank] / area;
        /* Large triangles smooth the staircase by themselves, so tension is for where they will stay small.
         */
        label->tension =
            fmin(fmax(pow(label->weight / 5, 2), pow(2 * draft->voxel_span / label->longest_edge, 3)), 1);
    }
    if (is_too_fine)
        log_warn(log, "--size asks for tets smaller than the voxels, but they will be about %.2g mm",
                 0.75 * draft->voxel_span);
    return TETMC_OK;
}

static tetmc_status rank_voxels(LeanDraft *draft, tetmc_error *err) {
    const Volume *volume = &draft->scan->cells;
    TRY(ALLOCATE(draft->ranks, lattice_voxel_count(&volume->lattice), err));
    for (size_t i = 0; i < lattice_voxel_count(&volume->lattice); i++)
        draft->ranks[i] = i && volume->labels[i] == volume->labels[i - 1]
                              ? draft->ranks[i - 1]
                              : (uint16_t)census_rank(&draft->scan->census, volume->labels[i]);
    return TETMC_OK;
}

/* Tension takes the staircase away while the tets are small. It must then fade, or it would wear down true
 * folds. */
static Round plan_round(int number) {
    return (Round){.unpinches = number < UNPINCHING_ROUNDS,
                   .collapses = true,
                   .relaxes = number != 0,
                   .smooths = number < SMOOTHING_ROUNDS,
                   .most_cost = fmin(first_cost * pow(1.7, number), last_cost),
                   .least_shape = fmax(first_shape * pow(0.8, number), last_shape),
                   .tension = pow(0.3, fmax(number + 1 - SMOOTHING_ROUNDS, 0))};
}

/* Ends after two rounds at the last cost that remove few nodes. */
static tetmc_status coarsen(LeanDraft *draft, int *number, tetmc_error *err) {
    for (int calm = 0; *number < MOST_ROUNDS && calm < 2; ++*number) {
        const Round round = plan_round(*number);
        const int32_t before = draft->nodes.count;
        TRY(lean_run_round(draft, &round, *number, err));
        calm += round.most_cost == last_cost && draft->nodes.count > 0.97 * before;
    }
    return TETMC_OK;
}

/* Sets what each label lacks, and `worst` to the largest share of its volume by which one is off. */
static tetmc_status find_lacks(LeanDraft *draft, double *worst, tetmc_error *err) {
    const Census *census = &draft->scan->census;
    struct {
        double volume, area;
    } *made = NULL;
    TRY(ALLOCATE(made, census->count, err));
    for (const LeanTet *tet = draft->tets.items; tet < draft->tets.items + draft->tets.count; tet++) {
        made[tet->rank].volume += lean_volume(draft->nodes.items, tet);
        for (int face = 0; face < 4; face++)
            if (tet->beyond[face] != tet->rank)
                made[tet->rank].area += vector_length(lean_face_area(draft->nodes.items, tet, face));
    }
    *worst = 0;
    for (int32_t rank = 1; rank < census->count; rank++) {
        const double lack = census->voxels[rank] - made[rank].volume;
        const bool is_close = fabs(lack) < volume_aim / 2 * census->voxels[rank];
        draft->labels[rank].lack = is_close ? 0 : fmin(fmax(lack / made[rank].area, -0.2), 0.2);
        *worst = fmax(*worst, fabs(lack) / census->voxels[rank]);
    }
    free(made);
    return TETMC_OK;
}

/* The debts that are left could not be repaid where they arose, so each label's whole surface shares them. */
static tetmc_status settle(LeanDraft *draft, int number, tetmc_error *err) {
    const Round round = {.relaxes = true, .settles = true, .most_cost = 1, .least_shape = 0.01};
    for (int32_t i = 0; i < draft->nodes.count; i++)
        for (int k = 0; k < DEBTS_AT_A_NODE; k++) draft->nodes.items[i].debts[k] = 0;
    for (int i = 0; i < MOST_SETTLING_ROUNDS; i++) {
        double worst;
        TRY(find_lacks(draft, &worst, err));
        if (worst < volume_aim) break;
        TRY(lean_run_round(draft, &round, number + i, err));
    }
    return TETMC_OK;
}

static tetmc_status drop_air(const LeanDraft *draft, MeshParts *parts, Mesh **mesh, tetmc_error *err) {
    TRY(ALLOCATE(parts->numbers, draft->nodes.count, err));
    for (const LeanTet *tet = draft->tets.items; tet < draft->tets.items + draft->tets.count; tet++) {
        if (!tet->rank) continue;
        TRY(APPEND(parts->labels, draft->scan->census.labels[tet->rank], err));
        for (int k = 0; k < 4; k++) {
            const Vector index = vector_sub(draft->nodes.items[tet->corners[k]].at, vector(0.5, 0.5, 0.5));
            TRY(mesh_parts_add_corner(parts, tet->corners[k],
                                      lattice_position(&draft->scan->cells.lattice, index), err));
        }
    }
    return mesh_parts_assemble(parts, mesh, err);
}

static tetmc_status make(LeanDraft *draft, const Model *model, const tetmc_log *log, tetmc_error *err) {
    TRY(rank_voxels(draft, err));
    TRY(describe_labels(draft, model, log, err));
    TRY(lean_draft_start(draft, model->path, err));
    int rounds = 0;
    TRY(coarsen(draft, &rounds, err));
    return settle(draft, rounds, err);
}

tetmc_status lean_mesh(const Scan *scan, const Model *model, const tetmc_log *log, Mesh **mesh,
                       tetmc_error *err) {
    LeanDraft draft = {.scan = scan, .voxel_span = longest_diagonal(&scan->cells.lattice)};
    MeshParts parts = {0};
    tetmc_status status = make(&draft, model, log, err);
    if (status == TETMC_OK) status = drop_air(&draft, &parts, mesh, err);
    mesh_parts_free(&parts);
    free(draft.ranks);
    free(draft.labels);
    free(draft.nodes.items);
    free(draft.tets.items);
    free(draft.witnesses.items);
    return status;
}
