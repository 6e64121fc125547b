/* Finds things by the numbers that a file gives them, which may have gaps and any order. */
#ifndef TETMC_MESH_TAG_MAP_H
#define TETMC_MESH_TAG_MAP_H

#include <stdint.h>

typedef struct {
    int64_t tag, value;
} Tagged;

typedef struct {
    Tagged *entries; /* Release with free(). */
    int64_t count;
} TagMap;

/* Comes between filling and finding. Returns an entry whose tag is repeated, or null. */
const Tagged *tag_map_sort(TagMap *map);

/* Null if there is none. */
const Tagged *tag_map_find(const TagMap *map, int64_t tag);

#endif
