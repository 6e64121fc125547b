/* Tells a job of MCX from one of MMC, and names what its importer has left unread. */
#include "import/mcx.h"

#include "base/memory.h"

/* MCX has voxels: in a file, as an array or as a list of shapes. MMC may call its mesh Shapes too. */
static bool is_for_mcx(const Fields *root) {
    json_t *shapes = jdata_member(root->root, "Shapes"), *domain = jdata_member(root->root, "Domain");
    if (jdata_member(root->root, "Mesh") || jdata_member(domain, "MeshID")) return false;
    return json_is_array(shapes) || jdata_member(shapes, "_ArraySize_") ||
           jdata_member(domain, "VolumeFile") || jdata_member(root->root, "Domain.VolumeFile");
}

static tetmc_status build_job(const Fields *root, MmcSettings *settings, ImportedJob *job, tetmc_error *err) {
    MmcParts parts;
    TRY(fields_object(root, "Session", &parts.session, err));
    TRY(fields_object(root, "Forward", &parts.forward, err));
    TRY(fields_object(root, "Domain", &parts.domain, err));
    TRY(fields_object(root, "Optode", &parts.optode, err));
    if (settings->is_inp)
        job_note(
            job,
            "an .inp leaves %s's switches to its command line, and their defaults are taken; for -b 0 set "
            "ambient.boundary = absorbing%s",
            mmc_program(settings), job->import->mm_per_unit > 0 ? "" : ", and for -u import with --unit");
    TRY((settings->is_mcx ? mcx_build_job : mmc_build_job)(root, &parts, settings, job, err));

    /* These say how the program works or stores its results, not what it simulates. */
    static const char *const harmless[] = {"ID",
                                           "Dim",
                                           "DebugFlag",
                                           "DoSaveVolume",
                                           "DoSaveExit",
                                           "DoSaveSeed",
                                           "DoNormalize",
                                           "OutputFormat",
                                           "BasisOrder",
                                           "Checkpoints",
                                           "DoAutoThread",
                                           "RootPath",
                                           "SaveDataMask",
                                           "MaxDetPhoton",
                                           "MinEnergy",
                                           "CacheBoxP0",
                                           "CacheBoxP1",
                                           "Help",
                                           "MCX_Shape_Command_Help",
                                           "_DataInfo_",
                                           NULL};
    const Fields *const all[] = {&parts.session, &parts.forward, &parts.domain, &parts.optode, root};
    for (size_t i = 0; i < COUNT_OF(all); i++) fields_note_unread(all[i], harmless, job);
    return TETMC_OK;
}

tetmc_status fields_import(const Import *import, const Fields *root, bool is_inp, tetmc_error *err) {
    MmcSettings settings = {.is_mcx = !import->text && is_for_mcx(root),
                            .is_inp = is_inp,
                            .mismatch = 1,
                            .n_outside = 1,
                            .detector_room = MAX_IMPORTED_OPTODES};
    if (settings.is_mcx && json_object_size(root->root) <= 2 && !jdata_member(root->root, "Optode") &&
        !jdata_member(root->root, "Domain"))
        return BAD_INPUT(err, IN_FILE(root->file), "import the job that names it as its volume",
                         "this holds the shapes of an MCX volume, and no job");
    TRY(import_claim_job(import, 0, err));
    ImportedJob job;
    TRY(job_begin(&job, import, err));
    const tetmc_status built = build_job(root, &settings, &job, err);
    free(settings.elements);
    return job_end(&job, 0, built, err);
}

tetmc_status json_job_import(const Import *import, tetmc_error *err) {
    Fields root;
    tetmc_status status = fields_load(import->input, import->text, &root, err);
    if (status == TETMC_OK) status = fields_import(import, &root, false, err);
    json_decref(root.read);
    json_decref(root.unread);
    return status;
}
