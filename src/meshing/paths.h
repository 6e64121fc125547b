/* Questions about file names. */
#ifndef TETMC_MESHING_PATHS_H
#define TETMC_MESHING_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static inline const char *paths_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Letter case makes no difference. */
static inline bool paths_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(paths_file_name(path), '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

#endif
