/* A set of files that knows each one under any name: another path, a symbolic link or a hard link. */
#ifndef TETMC_BASE_FILE_LIST_H
#define TETMC_BASE_FILE_LIST_H

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    char *path; /* Absolute, so that it outlasts a change of the working directory. */
    dev_t device;
    ino_t inode;
    bool replaceable; /* See input_files_allow_replacing. */
} ListedFile;

/* Empty when zero. Owns its paths. */
typedef struct {
    ListedFile *files;
    size_t count;
} FileList;

/* Does nothing if the file is listed already, is missing, or is not a regular file. */
tetmc_status file_list_add(FileList *list, const char *path, tetmc_error *err);

/* A copy that asks nothing of the file system. It must be freed after a failure too. */
tetmc_status file_list_copy(const FileList *list, FileList *copy, tetmc_error *err);

/* Null if `path` is none of the listed files. */
ListedFile *file_list_find(const FileList *list, const char *path);

void file_list_free(FileList *list);

/* False if either is missing. */
bool paths_are_one_file(const char *first, const char *second);

#endif
