/* The outline of an MMC job. */
#include "import/mmc.h"

#include "base/memory.h"

#include <ctype.h>

/* Ray tracer G is MMC's dual-grid mode, which tallies on voxels. */
static tetmc_status read_grid(const Fields *session, const Fields *domain, double mm_per_unit,
                              ImportedJob *job, tetmc_error *err) {
    const char *tracer = "";
    TRY(fields_text(session, "RayTracer", &tracer, err));
    const json_t *step = fields_take(domain, "Step");
    if (tolower((unsigned char)*tracer) != 'g') return TETMC_OK;
    const double spacing = step ? json_number_value(json_is_array(step) ? json_array_get(step, 0) : step) : 1;
    if (!(spacing > 0)) return BAD_FIELD(domain, "Step", "is not a positive length", err);
    fputs("\n[grid]\n", job->config);
    job_put_number(job, "spacing", spacing * mm_per_unit);
    return TETMC_OK;
}

/* The job's unit is taken at its word, though MMC does not always do so. */
static tetmc_status read_unit(const Fields *mesh, const Fields *domain, double *mm_per_unit, ImportedJob *job,
                              tetmc_error *err) {
    double of_mesh = 1, of_domain = NAN;
    TRY(fields_number(mesh, "LengthUnit", &of_mesh, err));
    TRY(fields_number(domain, "LengthUnit", &of_domain, err));
    if (job->import->mm_per_unit > 0) of_mesh = 1, of_domain = job->import->mm_per_unit;
    *mm_per_unit = isnan(of_domain) ? of_mesh : of_domain;
    if (*mm_per_unit < 1e-6 || *mm_per_unit > 1e6)
        return BAD_FIELD(isnan(of_domain) ? mesh : domain, "LengthUnit", "is outside 1e-6 to 1e6 mm", err);
    if (of_mesh != 1 && of_mesh != *mm_per_unit)
        job_note(job, "Domain.LengthUnit = %g overrides Mesh.LengthUnit = %g, as in MMC", of_domain, of_mesh);
    if (*mm_per_unit == 1) return TETMC_OK;
    if (domain->unread && isnan(of_domain))
        job_note(job,
                 "Mesh.LengthUnit = %g is applied, but MMC resets it to 1 in a job with a Domain; remove it "
                 "to get MMC's result",
                 of_mesh);
    else
        job_note(job,
                 "MMC leaves LengthUnit = %g out of its clock, so its times of flight are %g times the true "
                 "ones given here; "
                 "multiply time.stop by %g to end where MMC does",
                 *mm_per_unit, 1 / *mm_per_unit, *mm_per_unit);
    return TETMC_OK;
}

tetmc_status mmc_build_job(const Fields *root, const MmcParts *parts, MmcSettings *settings, ImportedJob *job,
                           tetmc_error *err) {
    Fields mesh;
    json_t *geometry = fields_take(root, "Mesh");
    if (!geometry) geometry = fields_take(root, "Shapes");
    /* MCX's Shapes are a list. */
    TRY(fields_of(root, "Mesh", json_is_array(geometry) ? NULL : geometry, &mesh, err));

    /* Older jobs name their mesh in the Domain. */
    const Fields *const homes[] = {&parts->domain, &mesh};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        TRY(fields_text(homes[i], "MeshID", &settings->mesh_id, err));
        settings->first_element =
            fmax(settings->first_element, json_number_value(fields_take(homes[i], "InitElem")));
    }
    if (!mesh.unread && !settings->mesh_id)
        return BAD_INPUT(err, IN_FILE(root->file), "give MMC's Mesh, or MCX's Shapes or Domain.VolumeFile",
                         "the job has no Mesh");
    if (job->import->tet_size > 0)
        return BAD_INPUT(err, IN_FILE(root->file), "leave out --size", "an MMC job has its mesh already");

    const Fields *forward = &parts->forward;
    TRY(fields_number(forward, "N0", &settings->n_outside, err));
    if (settings->n_outside < 1 || settings->n_outside > 10)
        return BAD_FIELD(forward, "N0", "is outside 1 to 10", err);

    double gates = 0;
    TRY(read_unit(&mesh, &parts->domain, &settings->mm_per_unit, job, err));
    TRY(mmc_read_session(&parts->session, settings, job, err));
    TRY(mmc_read_times(forward, settings, job, &gates, err));
    TRY(read_grid(&parts->session, &parts->domain, settings->mm_per_unit, job, err));
    TRY(mmc_read_mesh(&mesh, settings, job, err));
    TRY(mmc_read_media(&parts->domain, settings, job, err));
    TRY(mmc_read_sources(&parts->optode, settings, job, err));
    TRY(mmc_read_detectors(&parts->optode, settings, job, err));
    fields_note_unread(&mesh, (const char *const[]){"ID", "Dim", NULL}, job);
    return TETMC_OK;
}
