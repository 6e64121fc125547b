#include "mesh/tag_map.h"

#include <stdlib.h>

static int compare_tags(const void *left, const void *right) {
    const Tagged *a = left, *b = right;
    return (a->tag > b->tag) - (a->tag < b->tag);
}

static const Tagged *first_out_of_order(const TagMap *map) {
    for (int64_t i = 1; i < map->count; i++)
        if (map->entries[i].tag <= map->entries[i - 1].tag) return &map->entries[i];
    return NULL;
}

const Tagged *tag_map_sort(TagMap *map) {
    if (!first_out_of_order(map)) return NULL;
    qsort(map->entries, (size_t)map->count, sizeof *map->entries, compare_tags);
    return first_out_of_order(map);
}

const Tagged *tag_map_find(const TagMap *map, int64_t tag) {
    if (!map->count) return NULL;
    const int64_t guess = tag - map->entries[0].tag; /* Right where the tags have no gaps. */
    if (guess >= 0 && guess < map->count && map->entries[guess].tag == tag) return &map->entries[guess];
    return bsearch(&(Tagged){tag, 0}, map->entries, (size_t)map->count, sizeof *map->entries, compare_tags);
}
