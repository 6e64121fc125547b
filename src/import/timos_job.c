/* The optics file has 1 (by region) or 2 (by element), a count, that many lines of mua, mus, g and n, and
 * then either 1 and the n outside, or 2 for a surface that reflects nothing. */
#include "import/timos.h"

#include "base/memory.h"
#include "formats/volume.h"
#include "import/cell_media.h"
#include "mesh/readers.h"

#include <string.h>
#include <unistd.h>

static const char *const endings[TIMOS_KINDS] = {".mesh", ".opt", ".source"};

TimosKind timos_kind(const char *path) {
    int kind = 0;
    while (kind < TIMOS_KINDS && !volume_name_ends_in(path, endings[kind])) kind++;
    return (TimosKind)kind;
}

tetmc_status timos_find_files(const char *const *paths, int count, TimosFiles *files, tetmc_error *err) {
    *files = (TimosFiles){0};
    for (int i = 0; i < count; i++) {
        const TimosKind kind = timos_kind(paths[i]);
        if (kind == TIMOS_KINDS || *files->paths[kind] || strlen(paths[i]) >= PATH_MAX - sizeof ".source")
            return BAD_INPUT(err, IN_FILE(paths[i]), "name one job to import",
                             "only a .mesh, an .opt and a .source of TIM-OS can be imported together");
        snprintf(files->paths[kind], PATH_MAX, "%s", paths[i]);
    }
    for (int kind = 0; kind < TIMOS_KINDS; kind++) {
        char *path = files->paths[kind];
        for (int i = 0; i < count && !*path; i++) {
            snprintf(path, PATH_MAX, "%.*s%s", (int)(strrchr(paths[i], '.') - paths[i]), paths[i],
                     endings[kind]);
            if (access(path, F_OK) != 0) *path = '\0';
        }
        if (!*path)
            return BAD_INPUT(err, IN_FILE(paths[0]),
                             "name the .mesh, the .opt and the .source; a mesh alone needs no import, and "
                             "can be mesh.file in a config",
                             "a TIM-OS job has three files, and no %s of this name is beside it",
                             endings[kind]);
    }
    return TETMC_OK;
}

typedef struct {
    TimosBody body;
    bool is_by_element;
    int64_t count;
    ImportedMedium *media; /* Owned. */
    CellRegions regions;
} Optics;

static tetmc_status read_medium(Scanner *file, double mm_per_unit, ImportedMedium *medium, ImportedJob *job,
                                tetmc_error *err) {
    double row[4];
    scanner_seek_word(file);
    for (int k = 0; k < 4; k++) TRY(scanner_real(file, "a medium's mua, mus, g or n", &row[k], err));
    *medium = (ImportedMedium){row[0] / mm_per_unit, row[1] / mm_per_unit, row[2], row[3]};
    TRY(import_check_medium(*medium, file->at, "the medium", err));
    if (medium->g == 1 && medium->mua > 0)
        job_note(job,
                 "media with g = 1 get mua = 0, as TIM-OS takes them for glass and does not weaken light in "
                 "them; FullMonte does");
    if (medium->g == 1) medium->mua = medium->mus = 0;
    return scanner_end_line(file, err);
}

static tetmc_status read_optics(Scanner *file, Optics *optics, ImportedJob *job, tetmc_error *err) {
    int64_t mode = 0, surface = 0;
    TRY(scanner_next_integer(file, "the mode (1 by region, 2 by element)", 1, 2, &mode, err));
    optics->is_by_element = mode == 2;
    TRY(scanner_next_integer(file, "the number of media", 1, mode == 2 ? MESH_MAX_TETS : MESH_MAX_REGIONS,
                             &optics->count, err));
    TRY(scanner_require_room(file, optics->count, sizeof "0 0 0 1", "media", err));
    TRY(scanner_end_line(file, err));
    TRY(ALLOCATE(optics->media, optics->count, err));
    for (int64_t i = 0; i < optics->count; i++)
        TRY(read_medium(file, optics->body.mm_per_unit, &optics->media[i], job, err));

    TRY(scanner_next_integer(file, "the kind of surface (1 or 2) after the media", 1, 2, &surface, err));
    optics->body.is_matched = surface == 2;
    /* FullMonte writes an n after a 2 as well. */
    if (scanner_seek_word(file) || surface == 1)
        TRY(scanner_real(file, "the n outside", &optics->body.n_outside, err));
    if (surface == 1 && !(optics->body.n_outside >= 1 && optics->body.n_outside <= 10))
        return BAD_INPUT(err, file->at, "give 1 to 10", "the n outside is %g", optics->body.n_outside);
    if (!scanner_seek_word(file)) return TETMC_OK;
    return BAD_INPUT(err, file->at, "make the number of media agree with their lines",
                     "the file goes on after the n outside");
}

static tetmc_status label_elements(MeshDraft *draft, const char *optics_path, Optics *optics,
                                   tetmc_error *err) {
    const int32_t count = optics->body.element_count = draft->mesh->tet_count;
    if (optics->is_by_element && optics->count != count)
        return BAD_INPUT(
            err, IN_FILE(optics_path), "give a line for each element, or the mesh that this is for",
            "there are %lld media by element, but the mesh has %d elements", (long long)optics->count, count);
    TRY(ALLOCATE(optics->body.tet_of_element, count, err));
    for (int32_t i = 0, kept = 0; i < count; i++) {
        if (optics->is_by_element)
            TRY(cell_regions_add(&optics->regions, optics->media[i], IN_FILE(optics_path), &draft->labels[i],
                                 err));
        else if (draft->labels[i] > optics->count)
            return BAD_INPUT(err, draft_place(draft, i), "add it to the optics file",
                             "label %d has no medium", draft->labels[i]);
        optics->body.tet_of_element[i] = draft->labels[i] > 0 ? kept++ : -1;
    }
    optics->body.by_label = optics->is_by_element ? optics->regions.firsts : optics->media;
    return draft_drop_air(draft, err);
}

static tetmc_status read_mesh(const TimosFiles *files, Optics *optics, ImportedJob *job, tetmc_error *err) {
    MeshDraft draft;
    tetmc_status status = draft_begin(&draft, err);
    snprintf(draft.path, sizeof draft.path, "%s", files->paths[TIMOS_MESH]);
    if (status == TETMC_OK) status = read_timos(&draft, err);
    if (status == TETMC_OK) status = label_elements(&draft, files->paths[TIMOS_OPTICS], optics, err);
    if (status == TETMC_OK)
        status = draft_finish(&draft, (MeshOptions){.mm_per_unit = optics->body.mm_per_unit},
                              job->import->log, err);
    return draft_end(&draft, status, &job->mesh);
}

static ImportedMedium medium_of_tet(const void *media, int32_t tet) {
    return ((const ImportedMedium *)media)[tet];
}

static tetmc_status put_media(const Optics *optics, ImportedJob *job, tetmc_error *err) {
    const Mesh *mesh = job->mesh;
    if (optics->is_by_element)
        TRY(cell_regions_put(&optics->regions, medium_of_tet, optics->media, job, err));
    for (int32_t i = 0; i < mesh->region_count && !optics->is_by_element; i++)
        job_put_region(job, mesh->regions[i].label, optics->media[mesh->regions[i].label - 1]);
    fputs("\n[ambient]\n", job->config);
    if (optics->body.is_matched)
        fputs("boundary = absorbing\n", job->config);
    else
        job_put_number(job, "n", optics->body.n_outside);
    if (mesh->had_air) {
        job_note(job, "the elements labelled 0 are taken as air, in which light ends");
        fputs("reentry = false\n", job->config);
    }
    return TETMC_OK;
}

static tetmc_status build_job(const TimosFiles *files, Optics *optics, ImportedJob *job, tetmc_error *err) {
    Scanner file;
    tetmc_status status = scanner_open_typed(&file, files->paths[TIMOS_OPTICS], TIMOS_MAX_BYTES, err);
    if (status == TETMC_OK) status = read_optics(&file, optics, job, err);
    scanner_close(&file);
    TRY(status);
    TRY(read_mesh(files, optics, job, err));
    TRY(put_media(optics, job, err));
    status = scanner_open_typed(&file, files->paths[TIMOS_SOURCES], TIMOS_MAX_BYTES, err);
    if (status == TETMC_OK) status = timos_read_sources(&file, &optics->body, job, err);
    scanner_close(&file);
    return status;
}

tetmc_status timos_import(const Import *import, const TimosFiles *files, tetmc_error *err) {
    TRY(import_claim_job(import, 0, err));
    ImportedJob job;
    TRY(job_begin(&job, import, err));
    Optics *optics = NULL;
    tetmc_status status = ALLOCATE(optics, 1, err);
    if (status == TETMC_OK) {
        optics->body.mm_per_unit = import->mm_per_unit > 0 ? import->mm_per_unit : 1;
        status = build_job(files, optics, &job, err);
        free(optics->media);
        free(optics->body.tet_of_element);
    }
    free(optics);
    return job_end(&job, 0, status, err);
}
