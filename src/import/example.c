/* The example's files, which the assembler copies in. tools/cmake/example.cmake lists them. */
#include "import/import.h"

#include "base/memory.h"
#include "base/staged_file.h"
#include "import/imported_job.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define EXAMPLE_FILE(symbol, name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n" #symbol "_end:\n.popsection");       \
    __attribute__((visibility("hidden"))) extern const char(symbol)[], symbol##_end[];
#include "example.def"
#undef EXAMPLE_FILE

static const struct {
    const char *name, *start, *end;
} files[] = {
#define EXAMPLE_FILE(symbol, name, path) {name, symbol, symbol##_end},
#include "example.def"
#undef EXAMPLE_FILE
};

static tetmc_status make_folders(const char *folder, tetmc_error *err) {
    char path[PATH_MAX];
    if (!*folder || strlen(folder) > PATH_MAX - NAME_MAX)
        return BAD_INPUT(err, NOWHERE, "choose another", "the folder's name is empty or too long");
    snprintf(path, sizeof path, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const int problem = mkdir(path, 0777) == 0 ? 0 : errno;
        if (problem == ENOSPC || problem == EDQUOT) return staged_file_failure(path, err);
        if (problem && problem != EEXIST)
            return BAD_INPUT(err, IN_FILE(path), "choose a place that is writable",
                             "cannot create the folder: %s", strerror(problem));
        *slash = '/';
    }
    return TETMC_OK;
}

tetmc_status example_write(const char *folder, bool overwrite, tetmc_error *err) {
    TRY(make_folders(folder, err));
    char paths[COUNT_OF(files)][PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        snprintf(paths[i], sizeof paths[i], "%s/%s", folder, files[i].name);
        TRY(import_claim_file(paths[i], overwrite, err));
    }
    for (size_t i = 0; i < COUNT_OF(files); i++)
        TRY(staged_file_write(paths[i], files[i].start, (size_t)(files[i].end - files[i].start), err));
    return TETMC_OK;
}
