#include "run/job_files.h"

#include "base/input_files.h"
#include "formats/result_views.h"

#include <stdio.h>
#include <unistd.h>

static tetmc_status note_inputs(const Settings *settings, const Mesh *mesh, tetmc_error *err) {
    TRY(settings_note_inputs(settings, err));
    return input_files_note_all(&mesh->files, err);
}

/* A checkpoint is removed when its run ends, so one that exists is newer than the output. */
const char *job_files_to_resume(const char *output, const char *checkpoint, bool resume,
                                const tetmc_log *log) {
    const bool has_checkpoint = access(checkpoint, F_OK) == 0;
    if (resume) return has_checkpoint ? checkpoint : access(output, F_OK) == 0 ? output : NULL;
    if (has_checkpoint) log_warn(log, "starting afresh; --resume would continue from %s", checkpoint);
    return NULL;
}

/* A result that keeps its arrays may be saved in a later call, so it remembers the inputs. */
tetmc_status job_files_finish(const Settings *settings, const Mesh *mesh, const char *checkpoint,
                              bool keeps_arrays, Result *result, tetmc_error *err) {
    if (checkpoint) unlink(checkpoint);
    if (!keeps_arrays) {
        arrays_free(&result->arrays);
        return TETMC_OK;
    }
    TRY(note_inputs(settings, mesh, err));
    TRY(input_files_keep(&result->inputs, err));
    return result_publish(result, err);
}

static void checkpoint_path(const char *output, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s.checkpoint", output);
}

/* The checkpoint counts in every run, since one that is there is removed at the end. */
tetmc_status job_files_check(const Settings *settings, const char *output, tetmc_error *err) {
    char checkpoint[PATH_MAX];
    checkpoint_path(output, checkpoint);
    const Section *grid = &settings->grid.section;
    TRY(input_files_check_output(output, err));
    TRY(result_views_check(output, section_has(grid, "like") || section_has(grid, "spacing"), err));
    return input_files_check_output(checkpoint, err);
}

tetmc_status job_files_claim(const Settings *settings, const Mesh *mesh, const char *output, bool resume,
                             tetmc_error *err) {
    TRY(note_inputs(settings, mesh, err));
    /* A resumed result may be the job's mesh too. Resuming makes sure that it gets the same mesh again. */
    if (resume && (!input_files_include(output) || h5_can_open(output)))
        TRY(input_files_allow_replacing(output, err));
    TRY(job_files_check(settings, output, err));
    TRY(staged_file_probe(output, err));
    char checkpoint[PATH_MAX];
    checkpoint_path(output, checkpoint);
    return resume ? input_files_allow_replacing(checkpoint, err) : TETMC_OK;
}

tetmc_status job_files_claim_merged(const char *const *paths, size_t count, const char *output,
                                    tetmc_error *err) {
    char target[PATH_MAX];
    for (size_t i = 0; i < count; i++) {
        const bool loses_nothing =
            paths_are_one_file(paths[i], output) || result_view_target(paths[i], target);
        TRY(loses_nothing ? input_files_allow_replacing(paths[i], err) : input_files_note(paths[i], err));
    }
    return staged_file_probe(output, err);
}
