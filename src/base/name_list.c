#include "base/name_list.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SHOWN = 3 };

void name_list_add(NameList *list, const char *format, ...) {
    if (list->count++ >= MOST_SHOWN) return;
    char name[sizeof list->shown];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    const size_t length = strlen(list->shown);
    snprintf(list->shown + length, sizeof list->shown - length, "%s%.*s", length ? ", " : "",
             (int)sizeof name - 3, name);
}

NameListText name_list_text(const NameList *list, const char *noun) {
    NameListText names;
    if (list->count == 1)
        snprintf(names.text, sizeof names.text, "%.40s %s", noun, list->shown);
    else
        snprintf(names.text, sizeof names.text, "%zu %.40ss (%s%s)", list->count, noun, list->shown,
                 list->count > MOST_SHOWN ? " and others" : "");
    return names;
}
