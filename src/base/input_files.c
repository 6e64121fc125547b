#include "base/input_files.h"

#include "base/guest.h"

tetmc_status input_files_note(const char *path, tetmc_error *err) {
    FileList *inputs = guest_inputs();
    return inputs && path ? file_list_add(inputs, path, err) : TETMC_OK;
}

tetmc_status input_files_note_all(const FileList *files, tetmc_error *err) {
    for (size_t i = 0; i < files->count; i++) TRY(input_files_note(files->files[i].path, err));
    return TETMC_OK;
}

tetmc_status input_files_keep(FileList *kept, tetmc_error *err) {
    const FileList *inputs = guest_inputs();
    for (size_t i = 0; inputs && i < inputs->count; i++)
        if (!inputs->files[i].replaceable) TRY(file_list_add(kept, inputs->files[i].path, err));
    return TETMC_OK;
}

static ListedFile *find_input(const char *path) {
    const FileList *inputs = guest_inputs();
    return inputs ? file_list_find(inputs, path) : NULL;
}

bool input_files_include(const char *path) { return find_input(path) != NULL; }

tetmc_status input_files_check_output(const char *output, tetmc_error *err) {
    const ListedFile *input = find_input(output);
    if (!input || input->replaceable) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(output), "give the output another name",
                     "this output would replace %s, and an input is never overwritten", input->path);
}

tetmc_status input_files_allow_replacing(const char *path, tetmc_error *err) {
    TRY(input_files_note(path, err));
    ListedFile *input = find_input(path);
    if (input) input->replaceable = true;
    return TETMC_OK;
}
