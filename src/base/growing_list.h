/* Arrays that grow. A zeroed list is empty; release one with free(list.items). */
#ifndef TETMC_BASE_GROWING_LIST_H
#define TETMC_BASE_GROWING_LIST_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

#define LIST(Type)                                                                                           \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        int32_t count, capacity;                                                                             \
    }

/* Returns `items` with room for one more, or as it was, with `capacity` unchanged, if memory is short. */
static inline void *list_grown(void *items, int32_t count, int32_t *capacity, size_t item_size) {
    if (count < *capacity || count > INT32_MAX / 4) return items;
    const int32_t wanted = 2 * count + 8;
    void *larger = realloc(items, (size_t)wanted * item_size);
    if (!larger) return items;
    *capacity = wanted;
    return larger;
}

/* The value is a tetmc_status. The item must not point into the list. */
#define APPEND(list, item, err)                                                                              \
    ((list).items = list_grown((list).items, (list).count, &(list).capacity, sizeof *(list).items),          \
     (list).items && (list).count < (list).capacity                                                          \
         ? ((list).items[(list).count] = (item), (list).count++, TETMC_OK)                                   \
         : OUT_OF_MEMORY(err))

#endif
