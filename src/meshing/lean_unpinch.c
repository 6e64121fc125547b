/* A slanted layer one voxel thick has nodes that lie on both its sides, where it has no thickness. Collapses
 * would spread those pinches, so each such node is split first: one side draws back to a new node, and new
 * tets of the layer fill the gap. That also joins voxels that touch only at an edge or a corner. */
#include "base/disjoint_sets.h"
#include "meshing/lean_patch.h"

static const double gap = 0.3, least_gap_shape = 0.08;

/* Tets at the node that have one label, and are joined by faces. */
typedef struct {
    int32_t first; /* Its index in the star, which names it. */
    int32_t border_count;
    uint16_t rank, around;
    bool is_enclosed; /* By that one label around it. */
    Vector inwards;
} Sector;

/* A quick test that the interfaces at the node are more than one ring of triangles. */
static bool may_be_pinched(const Patch *patch, int32_t node) {
    int32_t seen[MAX_EDIT], distinct = 0, panes = 0, first_root = 0;
    int32_t parents[MAX_EDIT];
    const IndexList *star = &patch->stars.items[node];
    for (int32_t i = 0; i < star->count; i++) {
        const LeanTet *tet = &patch->tets.items[star->items[i]];
        for (int face = 0; face < 4 && lean_has_interface(tet); face++) {
            if (tet->rank <= tet->beyond[face] || tet->corners[face] == node) continue;
            for (int k = 0, ends = 0; k < 3; k++) {
                const int32_t other = lean_face_node(tet, face, k);
                if (other == node) continue;
                int32_t at = 0;
                while (at < distinct && seen[at] != other) at++;
                if (at == distinct) seen[distinct++] = other, parents[at] = at;
                if (ends++) sets_join(parents, first_root, at);
                first_root = at;
            }
            panes++;
        }
    }
    for (int32_t i = 0; i < distinct; i++)
        if (sets_find(parents, i)) return true;
    return panes != distinct;
}

static void find_sectors(const Edit *edit, int32_t node, int32_t *sectors) {
    for (int32_t i = 0; i < edit->old_count; i++) {
        const LeanTet *tet = &edit->made[i];
        sectors[i] = i;
        const int corner = lean_corner_of(tet, node);
        for (int32_t j = 0; j < i; j++) {
            if (edit->made[j].rank != tet->rank) continue;
            int shared = 0;
            for (int k = 0; k < 3; k++)
                shared += lean_corner_of(&edit->made[j], lean_face_node(tet, corner, k)) >= 0;
            if (shared == 2) sets_join(sectors, i, j);
        }
    }
    for (int32_t i = 0; i < edit->old_count; i++) sectors[i] = sets_find(sectors, i);
}

static Sector describe(const Patch *patch, const Edit *edit, int32_t node, const int32_t *sectors,
                       int32_t first) {
    Sector sector = {.first = first, .rank = edit->made[first].rank, .is_enclosed = true};
    for (int32_t i = first; i < edit->old_count; i++)
        for (int face = 0; face < 4 && sectors[i] == first; face++) {
            const LeanTet *tet = &edit->made[i];
            if (tet->beyond[face] == tet->rank || tet->corners[face] == node) continue;
            if (sector.border_count++ && sector.around != tet->beyond[face]) sector.is_enclosed = false;
            sector.around = tet->beyond[face];
            sector.inwards = vector_sub(sector.inwards, lean_face_area(patch->nodes.items, tet, face));
        }
    return sector;
}

/* The tet of the layer that has this face of `tet` now has more of the layer beyond it. */
static void face_the_gap(Edit *edit, const LeanTet *tet, int face) {
    for (LeanTet *other = edit->made; other < edit->made + edit->old_count; other++) {
        int shared = 0, opposite = 6;
        for (int k = 0; k < 3 && other->rank == tet->beyond[face]; k++) {
            const int corner = lean_corner_of(other, lean_face_node(tet, face, k));
            shared += corner >= 0, opposite -= corner;
        }
        if (shared == 3) other->beyond[opposite] = other->rank;
    }
}

/* A gap's tet is the sector's tet on that border, with `fresh` in place of the corner opposite the border. */
static void plan_split(int32_t node, int32_t fresh, const int32_t *sectors, const Sector *sector,
                       Edit *edit) {
    for (int32_t i = sector->first; i < edit->old_count; i++) {
        if (sectors[i] != sector->first) continue;
        LeanTet *tet = &edit->made[i];
        const int corner = lean_corner_of(tet, node);
        for (int face = 0; face < 4; face++) {
            if (tet->beyond[face] == tet->rank || face == corner) continue;
            face_the_gap(edit, tet, face);
            LeanTet *filling = &edit->made[edit->new_count++];
            *filling = *tet;
            filling->corners[face] = fresh;
            filling->rank = sector->around;
            for (int k = 0; k < 4; k++) filling->beyond[k] = k == corner ? sector->rank : sector->around;
        }
        tet->corners[corner] = fresh;
    }
}

static bool split(Patch *patch, int32_t node, const int32_t *sectors, const Sector *sector) {
    Edit edit;
    edit_of_star(patch, node, &edit);
    const double area = vector_length(sector->inwards);
    if (edit.old_count + sector->border_count > MAX_EDIT || area < 0.1) return false;
    const Vector at = vector_step(patch->nodes.items[node].at, sector->inwards, gap / area);
    const int32_t fresh = patch_add_node(patch, (LeanNode){.at = at});
    if (fresh < 0) return false;
    plan_split(node, fresh, sectors, sector, &edit);
    if (!(edit_shape(patch, &edit, least_gap_shape) >= least_gap_shape) ||
        !patch_try(patch, &edit, fresh, false)) {
        patch->nodes.count--, patch->stars.count--;
        return false;
    }
    LeanNode *nodes = patch->nodes.items;
    const double volume = gap * area / 3;
    node_owe(&nodes[fresh], sector->rank, volume);
    node_owe(&nodes[fresh], sector->around, -volume / 2);
    node_owe(&nodes[node], sector->around, -volume / 2);
    return true;
}

/* The thicker label draws back, as far as the whole scan tells. */
static double thickness_of(const Patch *patch, uint16_t rank) { return patch->draft->labels[rank].thickness; }

static bool unpinch(Patch *patch, int32_t node) {
    Edit edit;
    int32_t sectors[MAX_EDIT], count = 0, enclosed_count = 0;
    Sector enclosed[MAX_EDIT / 2];
    edit_of_star(patch, node, &edit);
    find_sectors(&edit, node, sectors);
    for (int32_t i = 0; i < edit.old_count; i++) {
        if (sectors[i] != i) continue;
        const Sector sector = describe(patch, &edit, node, sectors, i);
        count++;
        /* On a wall, the air's border is the flat cut. */
        if (!sector.is_enclosed || (patch->nodes.items[node].walls && !(sector.rank && sector.around)))
            continue;
        int32_t at = enclosed_count++;
        for (; at > 0 && thickness_of(patch, enclosed[at - 1].rank) < thickness_of(patch, sector.rank); at--)
            enclosed[at] = enclosed[at - 1];
        enclosed[at] = sector;
    }
    for (int32_t i = 0; i < enclosed_count && count > 2; i++)
        if (split(patch, node, sectors, &enclosed[i])) return true;
    return false;
}

void patch_unpinch(Patch *patch) {
    enum { MOST_SPLITS = 3 };
    for (int32_t node = 0, count = patch->nodes.count; node < count && !patch->is_starved; node++)
        for (int splits = 0; splits < MOST_SPLITS; splits++)
            if (!patch_may_change(patch, node) || !may_be_pinched(patch, node) || !unpinch(patch, node))
                break;
}
