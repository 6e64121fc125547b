/* An MMC job's optical properties, from Domain.Media or from its prop file, and what its surface does. */
#include "import/mmc.h"

#include "base/memory.h"
#include "formats/scanner.h"

static tetmc_status read_listed_medium(const Fields *domain, json_t *item, size_t label,
                                       ImportedMedium *medium, ImportedJob *job, tetmc_error *err) {
    static const char *const keys[] = {"mua", "mus", "g", "n"};
    char name[32];
    snprintf(name, sizeof name, "Media[%zu]", label);
    Fields fields;
    if (!json_is_array(item)) TRY(fields_of(domain, name, item, &fields, err));
    double values[4];
    for (size_t i = 0; i < 4; i++) {
        const json_t *value = json_is_array(item) ? json_array_get(item, i) : fields_take(&fields, keys[i]);
        if (!json_is_number(value))
            return BAD_FIELD(domain, name, "must give mua, mus, g and n as numbers", err);
        values[i] = json_number_value(value);
    }
    if (!json_is_array(item)) fields_note_unread(&fields, NULL, job);
    *medium = (ImportedMedium){values[0], values[1], values[2], values[3]};
    /* The air counts only if it is meshed. */
    return label ? import_check_medium(*medium, IN_FILE(domain->file), name, err) : TETMC_OK;
}

tetmc_status mmc_read_media_list(const Fields *domain, const json_t *list, Media *media, ImportedJob *job,
                                 tetmc_error *err) {
    media->count = json_array_size(list);
    TRY(ALLOCATE(media->items, media->count, err));
    for (size_t i = 0; i < media->count; i++)
        TRY(read_listed_medium(domain, json_array_get(list, i), i, &media->items[i], job, err));
    return TETMC_OK;
}

static tetmc_status read_words(Scanner *file, const char *what, int count, double *values, tetmc_error *err) {
    for (int i = 0; i < count; i++) {
        scanner_seek_word(file);
        TRY(scanner_real(file, what, &values[i], err));
    }
    return TETMC_OK;
}

/* As in MMC, a row's place gives its label, whatever its first column says. */
static tetmc_status read_rows(Scanner *file, Media *media, tetmc_error *err) {
    double row[5];
    TRY(read_words(file, "a number of the header, `1 COUNT`,", 2, row, err));
    if (!(row[1] >= 1 && row[1] <= MESH_MAX_REGIONS))
        return BAD_INPUT(err, file->at, "start the file with `1 COUNT`", "it cannot have %g media", row[1]);
    media->count = (size_t)row[1] + 1;
    TRY(ALLOCATE(media->items, media->count, err));
    for (size_t i = 1; i < media->count; i++) {
        TRY(read_words(file, "a medium's number, mua, mus, g or n", 5, row, err));
        media->items[i] = (ImportedMedium){row[1], row[2], row[3], row[4]};
        TRY(import_check_medium(media->items[i], file->at, "the medium", err));
    }
    return TETMC_OK;
}

static tetmc_status read_file(const MmcSettings *settings, Media *media, const ImportedJob *job,
                              tetmc_error *err) {
    char path[PATH_MAX];
    mmc_data_path(job, settings, "prop", path);
    Scanner file;
    tetmc_status status = scanner_open_typed(&file, path, MAX_TABLE_BYTES, err);
    if (status == TETMC_OK) status = read_rows(&file, media, err);
    if (status == TETMC_OK) media->items[0].n = settings->n_outside;
    scanner_close(&file);
    return status;
}

static void put_ambient(const Media *media, const MmcSettings *settings, ImportedJob *job) {
    const Mesh *mesh = job->mesh;
    const double first_n = media->items[mesh->regions[0].label].n;
    bool uniform = true;
    for (int32_t i = 1; i < mesh->region_count; i++)
        uniform = uniform && media->items[mesh->regions[i].label].n == first_n;

    double n = mesh->had_air ? media->items[0].n : settings->n_outside;
    if (media->items[0].n != settings->n_outside)
        job_note(job, "Media[0] and Forward.N0 differ in n, and there is one ambient medium: it has %g", n);
    if (mesh->had_air && (media->items[0].mua > 1e-6 || media->items[0].mus > 1e-6))
        job_note(job, "Media[0] absorbs or scatters, but the air elements become clear");

    fputs("\n[ambient]\n", job->config);
    if (settings->mismatch == 0 && uniform) {
        fputs("; Matched to the body, for DoMismatch = 0.\n", job->config);
        if (mesh->had_air && n != first_n)
            job_note(
                job,
                "for DoMismatch = 0 the air gets the body's n, so light crosses it in %g times MMC's time",
                first_n / n);
        n = first_n;
    } else if (settings->mismatch == 3 && mesh->had_air) {
        job_note(job, "the mirror of DoMismatch = 3 is left out: it lies around the meshed air, and on the "
                      "tissue it would keep the light out");
    } else if (settings->mismatch != 1) {
        fprintf(job->config, "boundary = %s\n", settings->mismatch == 3 ? "mirror" : "absorbing");
        if (settings->mismatch == 0)
            job_note(job,
                     "despite DoMismatch = 0, light reflects and refracts between regions of different n");
        if (mesh->had_air)
            job_note(job, "DoMismatch applies at the tissue's surface, not at that of the meshed air");
    }
    job_put_number(job, "n", n);
    if (settings->has_detector_elements)
        fputs("; In a mesh with elements labelled -2, MMC follows light through the air.\nreentry = true\n",
              job->config);
    else if (mesh->had_air)
        fputs("; MMC ends light that leaves the tissue for an air element.\nreentry = false\n", job->config);
}

static tetmc_status put_media(const Media *media, const MmcSettings *settings, ImportedJob *job,
                              tetmc_error *err) {
    for (int32_t i = 0; i < job->mesh->region_count; i++) {
        const int32_t label = job->mesh->regions[i].label;
        if (label < 1 || (size_t)label >= media->count)
            return BAD_INPUT(err, IN_FILE(job->import->input),
                             "add it; Domain.Media starts with the air, label 0",
                             "the mesh has label %d, for which there is no medium", label);
        const ImportedMedium medium = media->items[label];
        job_put_region(job, label, medium);
        if (medium.g < 0 && medium.mus > 0)
            job_note(job,
                     "medium %d keeps g = %g, which MMC scatters isotropically; set region.%d.g = 0 to get "
                     "MMC's result",
                     label, medium.g, label);
    }
    if (job->mesh->had_air)
        TRY(import_check_medium(media->items[0], IN_FILE(job->import->input), "Media[0]", err));
    put_ambient(media, settings, job);
    return TETMC_OK;
}

tetmc_status mmc_read_media(const Fields *domain, const MmcSettings *settings, ImportedJob *job,
                            tetmc_error *err) {
    const json_t *list = fields_take(domain, "Media");
    if (!json_is_array(list) && (list || !settings->mesh_id))
        return BAD_FIELD(domain, "Media", "must list the media", err);
    Media media = {0};
    tetmc_status status = json_array_size(list) || !settings->mesh_id
                              ? mmc_read_media_list(domain, list, &media, job, err)
                              : read_file(settings, &media, job, err);
    if (status == TETMC_OK) status = put_media(&media, settings, job, err);
    free(media.items);
    return status;
}
