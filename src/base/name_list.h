/* Names for one warning about many things. */
#ifndef TETMC_BASE_NAME_LIST_H
#define TETMC_BASE_NAME_LIST_H

#include <stddef.h>

typedef struct {
    size_t count;
    char shown[300]; /* The first few. */
} NameList;

__attribute__((format(printf, 2, 3))) void name_list_add(NameList *list, const char *format, ...);

typedef struct {
    char text[400];
} NameListText;

/* Such as "detector `a`", or "12 detectors (`a`, `b`, `c` and others)". */
NameListText name_list_text(const NameList *list, const char *noun);

#endif
