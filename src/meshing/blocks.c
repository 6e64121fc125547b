#include "meshing/blocks.h"

/* Lists the block's shares in the order in which its voxels first show them. `counts` is zeroed, by rank. */
static tetmc_status add_shares(Blocks *blocks, const Volume *volume, const int32_t edges[3], Index at,
                               int32_t *counts, tetmc_error *err) {
    int32_t lengths[3];
    for (int k = 0; k < 3; k++) {
        const bool is_last = at.axis[k] == blocks->size[k] - 1;
        at.axis[k] *= edges[k];
        lengths[k] = is_last ? volume->lattice.size[k] - at.axis[k] : edges[k];
    }
    const int32_t first = blocks->shares.count;
    for (int32_t i = 0, rank = 0; i < lengths[0] * lengths[1] * lengths[2]; i++) {
        const int32_t label = labels_at(volume, index_sum(at, index_at(lengths, i)));
        if (label != blocks->census->labels[rank]) rank = census_rank(blocks->census, label);
        if (!counts[rank]++) TRY(APPEND(blocks->shares, ((Share){.rank = rank}), err));
    }
    for (Share *share = blocks->shares.items + first; share < blocks->shares.items + blocks->shares.count;
         share++) {
        share->volume = (float)counts[share->rank] / (float)(edges[0] * edges[1] * edges[2]);
        counts[share->rank] = 0;
    }
    return TETMC_OK;
}

/* The body has the block if all its labels together have more of it than label 0, and then the commonest of
 * them owns it. A tie goes to the first voxel's label, since favouring the lower label would shrink the body.
 */
static int32_t commonest(const Share *shares, int32_t count) {
    const Share *winner = NULL;
    double lead = 0;
    for (const Share *share = shares; share < shares + count; share++) {
        lead += share->rank ? share->volume : -share->volume;
        if (share->rank && (!winner || share->volume > winner->volume)) winner = share;
    }
    const bool in_body = fabs(lead) < 1e-6 ? shares->rank : lead > 0;
    return winner && in_body ? winner->rank : 0;
}

tetmc_status blocks_make(const Volume *volume, const Census *census, const int32_t edges[3], Blocks *blocks,
                         tetmc_error *err) {
    *blocks = (Blocks){.census = census};
    for (int k = 0; k < 3; k++) {
        blocks->extent.axis[k] = (double)volume->lattice.size[k] / edges[k];
        blocks->size[k] = (int32_t)fmax(1, round(blocks->extent.axis[k]));
    }
    if ((double)blocks->size[0] * blocks->size[1] * blocks->size[2] > INT32_MAX / 8.0)
        return BAD_INPUT(err, NOWHERE, "raise --coarsen, or use --crop", "the volume has too many blocks");
    TRY(ALLOCATE(blocks->starts, blocks_count(blocks) + 1, err));
    TRY(ALLOCATE(blocks->owners, blocks_count(blocks), err));
    int32_t counts[MAX_LABELS + 1] = {0};
    for (int32_t block = 0; block < blocks_count(blocks); block++) {
        TRY(add_shares(blocks, volume, edges, index_at(blocks->size, block), counts, err));
        const int32_t first = blocks->starts[block], end = blocks->starts[block + 1] = blocks->shares.count;
        blocks->owners[block] = commonest(blocks->shares.items + first, end - first);
    }
    return TETMC_OK;
}

double blocks_share(const Blocks *blocks, int32_t block, int32_t rank) {
    if (block < 0) return 0;
    for (int32_t i = blocks->starts[block]; i < blocks->starts[block + 1]; i++)
        if (blocks->shares.items[i].rank == rank) return blocks->shares.items[i].volume;
    return 0;
}

double blocks_volume(const Blocks *blocks, int32_t block) {
    double volume = 0;
    for (int32_t i = blocks->starts[block]; i < blocks->starts[block + 1]; i++)
        volume += blocks->shares.items[i].volume;
    return volume;
}

void blocks_free(Blocks *blocks) {
    free(blocks->starts);
    free(blocks->shares.items);
    free(blocks->owners);
    *blocks = (Blocks){0};
}
