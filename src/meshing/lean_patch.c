#include "meshing/lean_patch.h"

#include "meshing/lean_fidelity.h"

static void join_star(Patch *patch, int32_t node, int32_t tet) {
    tetmc_error err;
    if (APPEND(patch->stars.items[node], tet, &err) != TETMC_OK) patch->is_starved = true;
}

static void leave_star(Patch *patch, int32_t node, int32_t tet) {
    IndexList *star = &patch->stars.items[node];
    for (int32_t i = 0; i < star->count; i++)
        if (star->items[i] == tet) {
            star->items[i] = star->items[--star->count];
            return;
        }
}

void patch_open(Patch *patch) {
    IndexList *stars = patch->stars.items = memory_zeroed(patch->nodes.count, sizeof *stars);
    if ((patch->is_starved = !stars)) return;
    patch->stars.count = patch->stars.capacity = patch->nodes.count;
    for (int32_t tet = 0; tet < patch->tets.count; tet++)
        for (int k = 0; k < 4; k++) stars[patch->tets.items[tet].corners[k]].capacity++;
    for (int32_t node = 0; node < patch->nodes.count; node++) {
        stars[node].capacity += 12;
        stars[node].items = malloc(stars[node].capacity * sizeof(int32_t));
        if ((patch->is_starved = !stars[node].items)) return;
    }
    for (int32_t tet = 0; tet < patch->tets.count; tet++)
        for (int k = 0; k < 4; k++) {
            IndexList *star = &stars[patch->tets.items[tet].corners[k]];
            star->items[star->count++] = tet;
        }
}

void patch_close(Patch *patch) {
    for (int32_t node = 0; node < patch->stars.count; node++) free(patch->stars.items[node].items);
    free(patch->stars.items);
    free(patch->handovers.items);
}

int32_t patch_add_node(Patch *patch, LeanNode node) {
    tetmc_error err;
    patch->is_starved |= APPEND(patch->nodes, node, &err) != TETMC_OK ||
                         APPEND(patch->stars, (IndexList){0}, &err) != TETMC_OK;
    return patch->is_starved ? -1 : patch->nodes.count - 1;
}

int32_t patch_tet_across(const Patch *patch, int32_t tet, const int32_t face[3]) {
    const IndexList *star = &patch->stars.items[face[0]];
    for (int32_t i = 0; i < star->count; i++) {
        const LeanTet *other = &patch->tets.items[star->items[i]];
        if (star->items[i] != tet && lean_corner_of(other, face[1]) >= 0 &&
            lean_corner_of(other, face[2]) >= 0)
            return star->items[i];
    }
    return -1;
}

void edit_of_star(const Patch *patch, int32_t node, Edit *edit) {
    const IndexList *star = &patch->stars.items[node];
    edit->old_count = edit->new_count = star->count;
    for (int32_t i = 0; i < star->count; i++)
        edit->made[i] = patch->tets.items[edit->old[i] = star->items[i]];
}

double edit_shape(const Patch *patch, const Edit *edit, double least) {
    double worst = 1;
    for (int32_t i = 0; i < edit->new_count && worst >= least; i++) {
        const double shape = lean_shape(patch->nodes.items, &edit->made[i]);
        if (!(shape >= worst)) worst = shape;
    }
    return worst;
}

static bool edges_are_short(const Patch *patch, const Edit *edit, int32_t node) {
    const LeanDraft *draft = patch->draft;
    const Vector *steps = draft->scan->cells.lattice.step, from = patch->nodes.items[node].at;
    /* No edge is longer in mm than this times its length in voxels. */
    const double stretch = draft->voxel_span * draft->voxel_span;
    /* Edits that keep the number of tets have some slack, or the edges that collapses leave would hold the
     * nodes fast. */
    const double slack = edit->old_count == edit->new_count ? 1.2 : 1;
    for (const LeanTet *tet = edit->made; tet < edit->made + edit->new_count; tet++) {
        const double longest = draft->labels[tet->rank].longest_edge * slack;
        for (int k = 0; k < 4 && longest < INFINITY; k++) {
            const Vector edge = vector_sub(patch->nodes.items[tet->corners[k]].at, from);
            if (square_of(edge) * stretch <= longest * longest) continue;
            const Vector mm =
                vector_add(vector_add(vector_scale(steps[0], edge.x), vector_scale(steps[1], edge.y)),
                           vector_scale(steps[2], edge.z));
            if (square_of(mm) > longest * longest) return false;
        }
    }
    return true;
}

static void replace_tet(Patch *patch, int32_t index, const LeanTet *made) {
    LeanTet *tet = &patch->tets.items[index];
    for (int k = 0; k < 4; k++)
        if (tet->corners[k] != made->corners[k] && tet->corners[k] >= 0)
            leave_star(patch, tet->corners[k], index);
    for (int k = 0; k < 4; k++)
        if (tet->corners[k] != made->corners[k] && made->corners[k] >= 0)
            join_star(patch, made->corners[k], index);
    *tet = *made;
    tet->witness = NO_WITNESS;
}

bool patch_try(Patch *patch, const Edit *edit, int32_t node, bool reshapes) {
    static const LeanTet gone = {.corners = {-1, -1, -1, -1}};
    if (!edges_are_short(patch, edit, node) || !fidelity_hand_over(patch, edit)) return false;
    if (reshapes && !fidelity_follows_scan(patch, edit, node)) return false;
    tetmc_error err;
    for (int32_t i = edit->old_count; i < edit->new_count; i++) {
        patch->is_starved |= APPEND(patch->tets, gone, &err) != TETMC_OK;
        if (patch->is_starved) return false;
        replace_tet(patch, patch->tets.count - 1, &edit->made[i]);
    }
    for (int32_t i = 0; i < edit->old_count; i++)
        replace_tet(patch, edit->old[i], i < edit->new_count ? &edit->made[i] : &gone);
    for (int32_t i = 0; i < patch->handovers.count; i++) {
        const Handover handover = patch->handovers.items[i];
        patch->draft->witnesses.items[handover.witness].next = patch->tets.items[handover.tet].witness;
        patch->tets.items[handover.tet].witness = handover.witness;
    }
    return true;
}

void node_owe(LeanNode *node, uint16_t rank, double volume) {
    int least = 0;
    for (int i = 0; i < DEBTS_AT_A_NODE; i++) {
        if (node->creditors[i] == rank && node->debts[i] != 0) {
            node->debts[i] += (float)volume;
            return;
        }
        if (fabsf(node->debts[i]) < fabsf(node->debts[least])) least = i;
    }
    if (fabs(volume) > fabsf(node->debts[least]))
        node->creditors[least] = rank, node->debts[least] = (float)volume;
}

double node_debt(const LeanNode *node, uint16_t rank) {
    double debt = 0;
    for (int i = 0; i < DEBTS_AT_A_NODE; i++) debt += node->creditors[i] == rank ? node->debts[i] : 0;
    return debt;
}
