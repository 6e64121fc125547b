/* The outline of an MCX job. */
#include "import/mcx.h"

#include "base/memory.h"

static tetmc_status read_unit(const Fields *domain, const Import *import, double *voxel_mm,
                              tetmc_error *err) {
    *voxel_mm = 1;
    TRY(fields_number(domain, "LengthUnit", voxel_mm, err));
    if (import->mm_per_unit > 0) *voxel_mm = import->mm_per_unit;
    double step[3] = {1, 1, 1};
    TRY(fields_numbers(domain, "Step", 3, step, err));
    if (step[0] != step[1] || step[1] != step[2])
        return BAD_FIELD(domain, "Step", "must be the same along each axis, as MCX requires", err);
    /* Older jobs give the voxel's edge only as the step. */
    const bool is_step = *voxel_mm == 1 && import->mm_per_unit == 0;
    if (is_step) *voxel_mm = step[0];
    if (*voxel_mm >= 1e-6 && *voxel_mm <= 1e6) return TETMC_OK;
    return BAD_FIELD(domain, is_step ? "Step" : "LengthUnit", "is outside 1e-6 to 1e6 mm", err);
}

/* MCX's result is a map on its voxels, of which every batch here keeps a copy. */
static void put_grid(const Lattice *lattice, double voxel_mm, double gates, ImportedJob *job) {
    const int32_t *size = lattice->size;
    fputs("\n[grid]\n", job->config);
    job_put_number(job, "spacing", voxel_mm);
    job_put_vector(job, "min", vector(0, 0, 0));
    job_put_vector(job, "max", vector_scale(vector(size[0], size[1], size[2]), voxel_mm));
    const double batch_bytes = 8 * gates * (double)lattice_voxel_count(lattice);
    int batches = 16;
    while (batches > 4 && batches * batch_bytes > 1000 * MEGABYTE) batches /= 2;
    if (batches < 16)
        fprintf(job->config,
                "\n; Each batch takes %s. More give steadier errors on the maps.\n[run]\nbatches = %d\n",
                memory_size_text(batch_bytes).text, batches);
}

/* Follows the [time] section. */
static tetmc_status read_light(const Fields *optode, MmcSettings *settings, ImportedJob *job,
                               tetmc_error *err) {
    Fields source;
    TRY(fields_of(optode, "Source", jdata_member(optode->unread, "Source"), &source, err));
    TRY(fields_number(&source, "Frequency", &settings->frequency, err));
    if (!(settings->frequency >= 0 && settings->frequency <= 1e12))
        return BAD_FIELD(&source, "Frequency", "is outside 0 to 1e12 Hz", err);
    if (settings->frequency > 0) fprintf(job->config, "frequencies = %.12g Hz\n", settings->frequency);
    double wavelength = 0;
    TRY(fields_number(&source, "WaveLength", &wavelength, err));
    if (!settings->is_polarised) return TETMC_OK;
    if (!(wavelength >= 100 && wavelength <= 1e6))
        return BAD_FIELD(&source, "WaveLength", "must give 100 to 1e6 nm, for Domain.MieScatter", err);
    fprintf(job->config, "\n[run]\npolarised = true\nwavelength = %.12g\n", wavelength);
    job_note(
        job,
        "a detector gives the Stokes vector against its `up`, but MCX against the plane of each ray and z; "
        "and MCX's interfaces do not polarise");
    return TETMC_OK;
}

static tetmc_status build(const Fields *root, const MmcParts *parts, MmcSettings *settings, Media *media,
                          McxVolume *volume, ImportedJob *job, tetmc_error *err) {
    const Fields *domain = &parts->domain;
    double from_zero = 0, gates = 0, saves_map = 1;
    TRY(fields_number(domain, "OriginType", &from_zero, err));
    settings->origin = from_zero == 0;
    TRY(read_unit(domain, job->import, &settings->mm_per_unit, err));
    TRY(fields_number(&parts->session, "DoSaveVolume", &saves_map, err));
    TRY(mmc_read_session(&parts->session, settings, job, err));
    TRY(mmc_read_times(&parts->forward, settings, job, &gates, err));
    settings->is_polarised = json_array_size(jdata_member(domain->unread, "MieScatter")) > 0;
    TRY(read_light(&parts->optode, settings, job, err));

    TRY(mmc_read_media_list(domain, fields_take(domain, "Media"), media, job, err));
    if (media->count < 2) return BAD_FIELD(domain, "Media", "must list the air and then the media", err);
    volume->usual = media->items[1];
    TRY(mcx_read_volume(root, domain, settings, job, volume, err));
    if (settings->is_polarised && volume->channels)
        return BAD_FIELD(domain, "MieScatter", "needs a volume of labels", err);
    settings->voxels = &volume->voxels;
    const int32_t *size = volume->voxels.lattice.size;
    if ((size[0] == 1) + (size[1] == 1) + (size[2] == 1) == 1)
        job_note(
            job,
            "MCX keeps light in the plane of a volume that is one voxel thick, but here it is a thin slab "
            "in three dimensions, and the results differ");
    if (saves_map != 0) put_grid(&volume->voxels.lattice, settings->mm_per_unit, gates, job);

    for (size_t i = 0; i < lattice_voxel_count(&volume->voxels.lattice) && !volume->properties; i++)
        if ((size_t)volume->voxels.labels[i] >= media->count)
            return BAD_INPUT(err, IN_FILE(root->file), "add it; Domain.Media starts with the air, label 0",
                             "the volume has label %d, for which there is no medium",
                             volume->voxels.labels[i]);
    TRY(mcx_mesh_volume(volume, settings->mm_per_unit, job, err));
    TRY(mcx_put_media(parts, media, volume, settings, job, err));
    TRY(mmc_read_sources(&parts->optode, settings, job, err));
    return mmc_read_detectors(&parts->optode, settings, job, err);
}

tetmc_status mcx_build_job(const Fields *root, const MmcParts *parts, MmcSettings *settings, ImportedJob *job,
                           tetmc_error *err) {
    Media media = {0};
    McxVolume *volume = NULL;
    TRY(ALLOCATE(volume, 1, err));
    const tetmc_status status = build(root, parts, settings, &media, volume, job, err);
    settings->voxels = NULL;
    mcx_volume_free(volume);
    free(volume);
    free(media.items);
    return status;
}
