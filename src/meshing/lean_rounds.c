/* A grid cuts the nodes into patches. A tet with nodes of several patches is a seam, and rests for the round.
 * The grid shifts from round to round, so that no seam lasts. */
#include "meshing/lean_patch.h"

/* A patch is about so many nodes wide. Wider ones have fewer seams, and keep fewer threads busy. */
static const double nodes_across = 24, least_side = 48;

typedef struct {
    int32_t patch, number;
} Home;

typedef struct {
    LeanDraft *draft;
    Patch *patches;
    int32_t count;
    Home *homes; /* By node of the draft. */
} Cutting;

typedef struct {
    int32_t size[3];
    Vector per_voxel, shift;
} Grid;

static Grid choose_grid(const LeanDraft *draft, int number) {
    /* Steps that spread the shifts evenly, however many rounds there are. */
    static const double steps[3] = {0.381966, 0.414214, 0.618034};
    const Lattice *lattice = &draft->scan->cells.lattice;
    const double side =
        fmax(least_side, nodes_across * cbrt((double)lattice_voxel_count(lattice) / draft->nodes.count));
    Grid grid;
    for (int k = 0; k < 3; k++) {
        const bool is_cut = lattice->size[k] > side;
        grid.per_voxel.axis[k] = is_cut / side;
        grid.shift.axis[k] = fmod(number * steps[k], 1);
        grid.size[k] = (int32_t)(lattice->size[k] * grid.per_voxel.axis[k] + grid.shift.axis[k]) + 1;
    }
    return grid;
}

static int32_t patch_at(const Grid *grid, Vector point) {
    Index at;
    for (int k = 0; k < 3; k++)
        at.axis[k] = (int32_t)fmin(fmax(point.axis[k] * grid->per_voxel.axis[k] + grid->shift.axis[k], 0),
                                   grid->size[k] - 1);
    return (int32_t)index_offset(grid->size, at);
}

static tetmc_status deal_nodes(Cutting *cutting, const Grid *grid, tetmc_error *err) {
    LeanNodeList *nodes = &cutting->draft->nodes;
    TRY(ALLOCATE(cutting->homes, nodes->count, err));
    for (int32_t i = 0; i < nodes->count; i++) {
        LeanNode node = nodes->items[i];
        node.is_frozen = node.on_hull;
        const int32_t patch = patch_at(grid, node.at);
        cutting->homes[i] = (Home){patch, cutting->patches[patch].nodes.count};
        TRY(APPEND(cutting->patches[patch].nodes, node, err));
    }
    return TETMC_OK;
}

/* Only the seams stay in the draft. */
static tetmc_status deal_tets(Cutting *cutting, tetmc_error *err) {
    LeanTetList *tets = &cutting->draft->tets;
    int32_t seams = 0;
    for (int32_t i = 0; i < tets->count; i++) {
        LeanTet tet = tets->items[i];
        Home homes[4];
        bool is_seam = false;
        for (int k = 0; k < 4; k++) {
            homes[k] = cutting->homes[tet.corners[k]];
            is_seam |= homes[k].patch != homes[0].patch;
        }
        if (is_seam) {
            for (int k = 0; k < 4; k++)
                cutting->patches[homes[k].patch].nodes.items[homes[k].number].is_frozen = true;
            tets->items[seams++] = tet;
            continue;
        }
        for (int k = 0; k < 4; k++) tet.corners[k] = homes[k].number;
        TRY(APPEND(cutting->patches[homes[0].patch].tets, tet, err));
    }
    tets->count = seams;
    tets->capacity = seams + 1;
    return RESIZE(tets->items, tets->capacity, err);
}

static void work_on(Patch *patch) {
    const Round *round = patch->round;
    patch_open(patch);
    if (!patch->is_starved && round->unpinches) patch_unpinch(patch);
    if (!patch->is_starved && round->collapses) patch_collapse(patch);
    if (!patch->is_starved && round->collapses) patch_flip(patch);
    if (!patch->is_starved && round->relaxes) patch_relax(patch);
    patch_close(patch);
}

/* `numbers` gets the number in the draft of each node that is left. */
static tetmc_status take_back(LeanDraft *draft, Patch *patch, int32_t *numbers, tetmc_error *err) {
    for (const LeanTet *tet = patch->tets.items; tet < patch->tets.items + patch->tets.count; tet++)
        for (int k = 0; k < 4 && tet->corners[0] >= 0; k++) numbers[tet->corners[k]] = 1;
    for (int32_t i = 0; i < patch->nodes.count; i++) {
        if (!numbers[i] && !patch->nodes.items[i].is_frozen) continue;
        numbers[i] = draft->nodes.count;
        TRY(APPEND(draft->nodes, patch->nodes.items[i], err));
    }
    for (int32_t i = 0; i < patch->tets.count; i++) {
        LeanTet tet = patch->tets.items[i];
        if (tet.corners[0] < 0) continue;
        for (int k = 0; k < 4; k++) tet.corners[k] = numbers[tet.corners[k]];
        TRY(APPEND(draft->tets, tet, err));
    }
    free(patch->tets.items);
    patch->tets = (LeanTetList){0};
    return TETMC_OK;
}

static tetmc_status join(Cutting *cutting, int32_t *starts, tetmc_error *err) {
    LeanDraft *draft = cutting->draft;
    for (int32_t i = 0; i < cutting->count; i++) {
        if (cutting->patches[i].is_starved) return OUT_OF_MEMORY(err);
        starts[i + 1] = starts[i] + cutting->patches[i].nodes.count;
    }
    int32_t *numbers = NULL;
    TRY(ALLOCATE(numbers, starts[cutting->count], err));
    const int32_t seams = draft->tets.count;
    draft->nodes.count = 0;
    tetmc_status status = TETMC_OK;
    for (int32_t i = 0; i < cutting->count && status == TETMC_OK; i++)
        status = take_back(draft, &cutting->patches[i], numbers + starts[i], err);
    for (int32_t i = 0; i < seams; i++)
        for (int k = 0; k < 4; k++) {
            const Home home = cutting->homes[draft->tets.items[i].corners[k]];
            draft->tets.items[i].corners[k] = numbers[starts[home.patch] + home.number];
        }
    free(numbers);
    return status;
}

static tetmc_status run(Cutting *cutting, const Round *round, int number, tetmc_error *err) {
    const Grid grid = choose_grid(cutting->draft, number);
    const int32_t count = grid.size[0] * grid.size[1] * grid.size[2];
    TRY(ALLOCATE(cutting->patches, count, err));
    cutting->count = count;
    for (int32_t i = 0; i < count; i++)
        cutting->patches[i] = (Patch){.draft = cutting->draft, .round = round};
    TRY(deal_nodes(cutting, &grid, err));
    TRY(deal_tets(cutting, err));
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (int32_t i = 0; i < count; i++) work_on(&cutting->patches[i]);
    int32_t *starts = NULL;
    TRY(ALLOCATE(starts, count + 1, err));
    const tetmc_status status = join(cutting, starts, err);
    free(starts);
    return status;
}

tetmc_status lean_run_round(LeanDraft *draft, const Round *round, int number, tetmc_error *err) {
    Cutting cutting = {.draft = draft};
    const tetmc_status status = run(&cutting, round, number, err);
    for (int32_t i = 0; i < cutting.count; i++) {
        free(cutting.patches[i].nodes.items);
        free(cutting.patches[i].tets.items);
    }
    free(cutting.patches);
    free(cutting.homes);
    return status;
}
