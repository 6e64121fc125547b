/* The blocks of voxels that --coarsen joins, and what each of them holds. */
#ifndef TETMC_MESHING_BLOCKS_H
#define TETMC_MESHING_BLOCKS_H

#include "meshing/census.h"
#include "meshing/list.h"

/* The part of a block that has one label. */
typedef struct {
    int32_t rank; /* Of the label in the census. */
    float volume; /* In whole blocks. */
} Share;

/* The last block along an axis ends where the volume does, and is from a half to one and a half as long. */
typedef struct {
    const Census *census; /* Of the voxels. */
    int32_t size[3];
    Vector extent;   /* Of the volume, in whole blocks. */
    int32_t *starts; /* Block b has the shares from starts[b] up to starts[b + 1]. */
    LIST(Share) shares;
    int32_t *owners; /* By block: the rank of the label that it is to have. */
} Blocks;

/* Joins `edges` voxels along each axis, and gives each block to its commonest label. Release the blocks
 * whatever the status. */
tetmc_status blocks_make(const Volume *volume, const Census *census, const int32_t edges[3], Blocks *blocks,
                         tetmc_error *err);

static inline int32_t blocks_count(const Blocks *blocks) {
    return blocks->size[0] * blocks->size[1] * blocks->size[2];
}

/* The block at an index, or -1 past the edge. */
static inline int32_t blocks_at(const Blocks *blocks, Index at) {
    return index_is_within(blocks->size, at) ? (int32_t)index_offset(blocks->size, at) : -1;
}

/* In whole blocks: what a label has of the block, which may be -1, and the block's whole volume. */
double blocks_share(const Blocks *blocks, int32_t block, int32_t rank);
double blocks_volume(const Blocks *blocks, int32_t block);

/* Gives blocks to the islands, vessels and shells that are too thin to win them, and parts the labels that do
 * not touch in the voxels. That overshoots their volumes, so the nodes must be free to move afterwards. */
tetmc_status blocks_keep_thin(Blocks *blocks, tetmc_error *err);

void blocks_free(Blocks *blocks);

#endif
