#include "base/file_list.h"

#include "base/memory.h"

#include <string.h>
#include <sys/stat.h>

bool paths_are_one_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

ListedFile *file_list_find(const FileList *list, const char *path) {
    struct stat facts;
    if (!list->count || stat(path, &facts) != 0) return NULL;
    /* The numbers find it quickly. The path confirms it, since a new file may get a removed one's inode. */
    for (ListedFile *file = list->files; file < list->files + list->count; file++)
        if (file->inode == facts.st_ino && file->device == facts.st_dev &&
            paths_are_one_file(file->path, path))
            return file;
    return NULL;
}

tetmc_status file_list_add(FileList *list, const char *path, tetmc_error *err) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || file_list_find(list, path)) return TETMC_OK;
    TRY(RESIZE(list->files, list->count + 1, err));
    char *kept = realpath(path, NULL);
    /* A file that can be read may still lie under a folder that cannot be searched. */
    if (!kept) kept = strdup(path);
    if (!kept) return OUT_OF_MEMORY(err);
    list->files[list->count++] = (ListedFile){kept, facts.st_dev, facts.st_ino, false};
    return TETMC_OK;
}

tetmc_status file_list_copy(const FileList *list, FileList *copy, tetmc_error *err) {
    *copy = (FileList){0};
    if (list->count) TRY(ALLOCATE(copy->files, list->count, err));
    for (; copy->count < list->count; copy->count++) {
        ListedFile *file = &copy->files[copy->count];
        *file = list->files[copy->count];
        file->path = strdup(file->path);
        if (!file->path) return OUT_OF_MEMORY(err);
    }
    return TETMC_OK;
}

void file_list_free(FileList *list) {
    for (size_t i = 0; i < list->count; i++) free(list->files[i].path);
    free(list->files);
    *list = (FileList){0};
}
