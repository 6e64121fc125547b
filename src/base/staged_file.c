#include "base/staged_file.h"

#include "base/input_files.h"
#include "base/size_limit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const other_place = "name a file in a folder that exists and is writable";

tetmc_status staged_file_failure(const char *path, tetmc_error *err) {
    return FAILURE(err, IN_FILE(path), "free some disk space or write elsewhere", "cannot write the file: %s",
                   strerror(errno));
}

tetmc_status staged_file_begin(StagedFile *file, const char *path, tetmc_error *err) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    if (!*name || (exists && !S_ISREG(existing.st_mode)))
        return BAD_INPUT(err, IN_FILE(path), other_place, "the output is not a regular file");
    TRY(input_files_check_output(path, err));
    if (exists && access(path, W_OK) != 0)
        return BAD_INPUT(err, IN_FILE(path), other_place, "the output is write-protected");

    /* Random, because processes on several hosts may share the folder. */
    unsigned long long tag = 0;
    if (getentropy(&tag, sizeof tag) != 0) return staged_file_failure(path, err);
    const int length = snprintf(file->temporary, sizeof file->temporary, "%.*s.tmp-%016llx-%s",
                                (int)(name - path), path, tag, name);
    if (length >= (int)sizeof file->temporary)
        return BAD_INPUT(err, IN_FILE(path), "choose a shorter one", "the output's path is too long");
    snprintf(file->path, sizeof file->path, "%s", path);
    const int descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && (errno == ENOSPC || errno == EDQUOT || errno == EIO))
        return staged_file_failure(path, err);
    if (descriptor < 0)
        return BAD_INPUT(err, IN_FILE(path), other_place, "cannot write the output: %s", strerror(errno));
    close(descriptor);
    file->holds_signal = size_limit_hold();
    return TETMC_OK;
}

static bool reaches_disk(const char *path) {
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool synced = fsync(descriptor) == 0;
    return close(descriptor) == 0 && synced;
}

tetmc_status staged_file_end(StagedFile *file, tetmc_status written, tetmc_error *err) {
    /* Waiting for the disk is slow, so it is done only when an earlier file is at stake. */
    if (written == TETMC_OK && access(file->path, F_OK) == 0 && !reaches_disk(file->temporary))
        written = staged_file_failure(file->path, err);
    if (written == TETMC_OK && rename(file->temporary, file->path) != 0)
        written = staged_file_failure(file->path, err);
    if (written != TETMC_OK) unlink(file->temporary);
    size_limit_release(&file->holds_signal);
    return written;
}

tetmc_status staged_file_probe(const char *path, tetmc_error *err) {
    StagedFile file;
    TRY(staged_file_begin(&file, path, err));
    staged_file_end(&file, TETMC_FAILED, err);
    return TETMC_OK;
}

tetmc_status staged_file_write(const char *path, const void *bytes, size_t size, tetmc_error *err) {
    StagedFile file;
    TRY(staged_file_begin(&file, path, err));
    FILE *stream = fopen(file.temporary, "wb");
    bool written = stream && fwrite(bytes, 1, size, stream) == size;
    if (stream && fclose(stream) != 0) written = false;
    return staged_file_end(&file, written ? TETMC_OK : staged_file_failure(path, err), err);
}

tetmc_status staged_file_open_spool(const char *path, FILE **spool, tetmc_error *err) {
    StagedFile file;
    TRY(staged_file_begin(&file, path, err));
    *spool = fopen(file.temporary, "w+e");
    /* Without a buffer, a write that fails does so at once. */
    if (*spool) setvbuf(*spool, NULL, _IONBF, 0);
    const tetmc_status status = *spool ? TETMC_OK : staged_file_failure(path, err);
    staged_file_end(&file, TETMC_FAILED, err);
    return status;
}

tetmc_status staged_file_write_spool(const char *path, FILE *spool, tetmc_error *err) {
    StagedFile file;
    TRY(staged_file_begin(&file, path, err));
    FILE *stream = fopen(file.temporary, "we");
    bool written = stream && fseeko(spool, 0, SEEK_SET) == 0;
    char block[16384];
    for (size_t size = 0; written && (size = fread(block, 1, sizeof block, spool));)
        written = fwrite(block, 1, size, stream) == size;
    if (stream && fclose(stream) != 0) written = false;
    return staged_file_end(&file, written && !ferror(spool) ? TETMC_OK : staged_file_failure(path, err), err);
}
