/* A vote loses whatever is thinner than half a block. Here such a structure takes blocks back from the thick
 * ones around it. */
#include "meshing/blocks.h"

/* A label is thick beside a block of which it has this share. */
static const double thick_share = 0.8;
/* In whole blocks: the least that the nodes of a lone block can be drawn in to, and those of each one more.
 */
static const double least_island = 0.03, least_in_chain = 0.07;

enum { MOST_PARTING_SWEEPS = 16, MOST_CHANGES = 4 };

/* What a label has in a block and the 26 around it. */
typedef struct {
    double volume;
    int32_t owned;
    bool thick;
    bool beside_body; /* One of the blocks is full, or nearly, of labels other than 0. */
} Presence;

static Presence presence(const Blocks *blocks, int32_t block, int32_t rank) {
    const Index corner = index_moved(index_at(blocks->size, block), 7, -1);
    Presence found = {0};
    for (int i = 0; i < 27; i++) {
        const int32_t near = blocks_at(blocks, index_sum(corner, index_at((int32_t[]){3, 3, 3}, i)));
        if (near < 0) continue;
        const double share = blocks_share(blocks, near, rank);
        found.volume += share;
        found.beside_body |= blocks_share(blocks, near, 0) <= (1 - thick_share) * blocks_volume(blocks, near);
        found.owned += blocks->owners[near] == rank;
        found.thick |= blocks->owners[near] == rank && share >= thick_share * blocks_volume(blocks, near);
    }
    return found;
}

/* Where a structure straddles just two blocks along an axis, only the one with more of it stands for it. */
static bool yields(const Blocks *blocks, int32_t block, Share share) {
    const Index at = index_at(blocks->size, block);
    for (int face = 0; face < 6; face++) {
        const Index next = index_across(at, face);
        const double beside = blocks_share(blocks, blocks_at(blocks, next), share.rank);
        if ((beside > share.volume || (beside == share.volume && face % 2)) &&
            blocks_share(blocks, blocks_at(blocks, index_across(next, face)), share.rank) == 0 &&
            blocks_share(blocks, blocks_at(blocks, index_across(at, face ^ 1)), share.rank) == 0)
            return true;
    }
    return false;
}

/* The rank of the thin label that has the best claim to a thick one's block, or that of its owner. */
static int32_t thin_claimant(const Blocks *blocks, int32_t block) {
    const int32_t owner = blocks->owners[block];
    Share best = {owner, 0};
    for (int32_t i = blocks->starts[block]; i < blocks->starts[block + 1]; i++) {
        const Share share = blocks->shares.items[i];
        if (share.rank == owner || share.volume <= best.volume || yields(blocks, block, share)) continue;
        const Presence own = presence(blocks, block, share.rank);
        /* A skin takes its blocks from the body, which leaves the body's outline even. */
        if (own.thick || (!owner && own.beside_body)) continue;
        if (own.volume >= least_island + least_in_chain * own.owned) best = share;
    }
    return best.rank != owner && presence(blocks, block, owner).thick ? best.rank : owner;
}

/* A label with no block nearby takes one from any label that has others. */
static int32_t homeless_claimant(const Blocks *blocks, int32_t block) {
    const int32_t owner = blocks->owners[block];
    for (int32_t i = blocks->starts[block]; i < blocks->starts[block + 1]; i++) {
        const int32_t rank = blocks->shares.items[i].rank;
        if (rank == owner) continue;
        const Presence own = presence(blocks, block, rank);
        if (!own.owned && own.volume >= least_island && presence(blocks, block, owner).owned > 1) return rank;
    }
    return owner;
}

static int32_t owner_across(const Blocks *blocks, int32_t block, int face) {
    const int32_t next = blocks_at(blocks, index_across(index_at(blocks->size, block), face));
    return next < 0 ? 0 : blocks->owners[next];
}

/* At how many faces the block would touch a label that this one does not touch in the voxels. */
static int false_contacts(const Blocks *blocks, int32_t block, int32_t rank) {
    int count = 0;
    for (int face = 0; face < 6; face++)
        count += !census_touch(blocks->census, rank, owner_across(blocks, block, face));
    return count;
}

/* A block that may change its label to come between two others. */
typedef struct {
    int32_t block, rank;
    double merit;
} Wedge;

/* Weighs giving `block` each label that `source` holds. A block that has often changed may change again only
 * to lessen its false contacts, so that two thin layers do not take it from each other for ever. */
static void weigh_wedges(const Blocks *blocks, int32_t block, int32_t source, int changes, Wedge *best) {
    const int32_t owner = blocks->owners[block];
    const Presence loser = presence(blocks, block, owner);
    for (int32_t i = blocks->starts[source]; i < blocks->starts[source + 1] && loser.owned > 1; i++) {
        const int32_t rank = blocks->shares.items[i].rank;
        const int gain = false_contacts(blocks, block, owner) - false_contacts(blocks, block, rank);
        if (rank == owner ||
            (gain <= 0 && (changes >= MOST_CHANGES || !census_touch(blocks->census, rank, owner))))
            continue;
        const double merit =
            gain + 1.5 * loser.thick + blocks_share(blocks, block, rank) - 6 * !owner - changes;
        if (merit > best->merit) *best = (Wedge){block, rank, merit};
    }
}

static bool part_at_face(Blocks *blocks, int32_t block, int face, uint8_t *changes) {
    if (census_touch(blocks->census, blocks->owners[block], owner_across(blocks, block, face))) return false;
    const int32_t pair[2] = {block, blocks_at(blocks, index_across(index_at(blocks->size, block), face))};
    Wedge best = {.merit = -INFINITY};
    for (int i = 0; i < 4; i++)
        if (pair[i / 2] >= 0 && pair[i % 2] >= 0)
            weigh_wedges(blocks, pair[i / 2], pair[i % 2], changes[pair[i / 2]], &best);
    if (isinf(best.merit)) return false;
    blocks->owners[best.block] = best.rank;
    changes[best.block]++;
    return true;
}

tetmc_status blocks_keep_thin(Blocks *blocks, tetmc_error *err) {
    const int32_t count = blocks_count(blocks);
    for (int32_t block = 0; block < count; block++) blocks->owners[block] = thin_claimant(blocks, block);
    for (int32_t block = 0; block < count; block++) blocks->owners[block] = homeless_claimant(blocks, block);
    bool any = true;
    uint8_t *changes; /* By block. */
    TRY(ALLOCATE(changes, count, err));
    for (int sweep = 0; sweep < MOST_PARTING_SWEEPS && any; sweep++) {
        any = false;
        for (int32_t block = 0; block < count; block++)
            for (int face = 0; face < 6 && blocks->owners[block]; face++)
                any |= part_at_face(blocks, block, face, changes);
    }
    free(changes);
    return TETMC_OK;
}
