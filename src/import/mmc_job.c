/* The outline of an MMC job: its session, times and units. */
#include "import/mmc.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

#define NS_PER_SECOND 1e9

static tetmc_status read_session(const Fields *session, MmcSettings *settings, ImportedJob *job,
                                 tetmc_error *err) {
    double photons = 0, seed = -1, specular = 0;
    TRY(fields_number(session, "Photons", &photons, err));
    TRY(fields_number(session, "Seed", &seed, err)); /* Its name in older jobs. */
    TRY(fields_number(session, "RNGSeed", &seed, err));
    TRY(fields_number(session, "DoMismatch", &settings->mismatch, err));
    TRY(fields_number(session, "DoSpecular", &specular, err));
    settings->asks_for_specular = specular != 0;
    TRY(fields_number(session, "DoPartialPath", &settings->save_photons, err));
    if (photons < 0 || photons > 1e15) return BAD_FIELD(session, "Photons", "is outside 0 to 1e15", err);
    if (settings->mismatch < 0 || settings->mismatch > 3)
        return BAD_FIELD(session, "DoMismatch", "is outside 0 to 3", err);
    fputs("\n[run]\n", job->config);
    if (photons >= 1) fprintf(job->config, "photons = %.0f\n", photons);
    if (seed >= 0 && seed < 1e15) fprintf(job->config, "seed = %.0f\n", seed);

    /* MMC writes these into a job even when they are off. */
    static const char *const switches[] = {"DoSaveRef", "DoDCS"};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        double is_on = 0;
        TRY(fields_number(session, switches[i], &is_on, err));
        if (is_on != 0) job_note(job, "Session.%s is not carried over", switches[i]);
    }

    const char *output = "fluence";
    TRY(fields_text(session, "OutputType", &output, err));
    if (!strchr("xfe", tolower((unsigned char)*output)))
        job_note(job,
                 "Session.OutputType '%.20s' is not carried over; a detector's `jacobian` key gives "
                 "sensitivity maps",
                 output);
    return TETMC_OK;
}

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

static tetmc_status read_times(const Fields *forward, MmcSettings *settings, ImportedJob *job,
                               tetmc_error *err) {
    double start = 0, stop = 0, gate = 0;
    TRY(fields_number(forward, "T0", &start, err));
    TRY(fields_number(forward, "T1", &stop, err));
    TRY(fields_number(forward, "Dt", &gate, err));
    TRY(fields_number(forward, "N0", &settings->n_outside, err));
    if (!(stop > fmax(start, 1e-18) && stop <= 1e-3))
        return BAD_FIELD(forward, "T1", "must be a time in seconds, after T0 and at most 1e-3", err);
    if (!(gate >= stop / 1e5))
        return BAD_FIELD(forward, "Dt", "must be a time that gives at most 1e5 gates", err);
    if (settings->n_outside < 1 || settings->n_outside > 10)
        return BAD_FIELD(forward, "N0", "is outside 1 to 10", err);
    /* MMC keeps the gates' width and moves their end. */
    gate = fmin(gate, stop - start);
    const double end = start + gate * round((stop - start) / gate),
                 gates = fmin(1e5, fmax(1, round(end / gate)));
    fputs("\n[time]\n", job->config);
    job_put_number(job, "stop", end * NS_PER_SECOND);
    job_put_number(job, "gates", gates);
    if (start != 0)
        job_note(job, "Forward.T0 = %g s is not carried over: the gates start at 0 and are %g ns wide", start,
                 end * NS_PER_SECOND / gates);
    if (fabs(end - stop) > 1e-5 * stop)
        job_note(job, "Forward.Dt does not divide the time to T1, so the gates end at %g ns, as in MMC",
                 end * NS_PER_SECOND);
    double omega = 0;
    TRY(fields_number(forward, "Omega", &omega, err));
    if (omega != 0)
        job_note(
            job,
            "Forward.Omega is not carried over; a detector's `frequencies` key gives amplitude and phase");
    return TETMC_OK;
}

/* The job's unit is taken at its word, though MMC does not always do so. */
static tetmc_status read_unit(const Fields *mesh, const Fields *domain, double *mm_per_unit, ImportedJob *job,
                              tetmc_error *err) {
    double of_mesh = 1, of_domain = NAN;
    TRY(fields_number(mesh, "LengthUnit", &of_mesh, err));
    TRY(fields_number(domain, "LengthUnit", &of_domain, err));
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

static tetmc_status build_job(const Fields *root, MmcSettings *settings, ImportedJob *job, tetmc_error *err) {
    Fields session, forward, mesh, domain, optode;
    json_t *geometry = fields_take(root, "Mesh");
    if (!geometry) geometry = fields_take(root, "Shapes");
    /* MCX's Shapes are a list. */
    TRY(fields_of(root, "Mesh", json_is_array(geometry) ? NULL : geometry, &mesh, err));
    TRY(fields_object(root, "Session", &session, err));
    TRY(fields_object(root, "Forward", &forward, err));
    TRY(fields_object(root, "Domain", &domain, err));
    TRY(fields_object(root, "Optode", &optode, err));

    /* Older jobs name their mesh in the Domain. */
    const Fields *const homes[] = {&domain, &mesh};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        TRY(fields_text(homes[i], "MeshID", &settings->mesh_id, err));
        settings->first_element =
            fmax(settings->first_element, json_number_value(fields_take(homes[i], "InitElem")));
    }
    if (!mesh.unread && !settings->mesh_id)
        return BAD_INPUT(err, IN_FILE(root->file), "give a job for MMC; one for MCX has voxels instead",
                         "the job has no Mesh");

    TRY(read_unit(&mesh, &domain, &settings->mm_per_unit, job, err));
    TRY(read_session(&session, settings, job, err));
    TRY(read_times(&forward, settings, job, err));
    TRY(read_grid(&session, &domain, settings->mm_per_unit, job, err));
    TRY(mmc_read_mesh(&mesh, settings, job, err));
    TRY(mmc_read_media(&domain, settings, job, err));
    TRY(mmc_read_sources(&optode, settings, job, err));
    TRY(mmc_read_detectors(&optode, settings, job, err));

    /* These say how MMC works or stores its results, not what it simulates. */
    static const char *const harmless[] = {"ID",         "Dim",         "DebugFlag",    "DoSaveVolume",
                                           "DoSaveExit", "DoSaveSeed",  "DoNormalize",  "OutputFormat",
                                           "BasisOrder", "Checkpoints", "DoAutoThread", "RootPath",
                                           NULL};
    const Fields *const parts[] = {&session, &forward, &mesh, &domain, &optode, root};
    for (size_t i = 0; i < COUNT_OF(parts); i++) fields_note_unread(parts[i], harmless, job);
    return TETMC_OK;
}

static tetmc_status write_job(const Import *import, const Fields *root, tetmc_error *err) {
    TRY(import_claim_job(import, 0, err));
    ImportedJob job;
    TRY(job_begin(&job, import, err));
    MmcSettings settings = {.mismatch = 1, .n_outside = 1};
    const tetmc_status built = build_job(root, &settings, &job, err);
    free(settings.elements);
    return job_end(&job, 0, built, err);
}

tetmc_status mmc_import(const Import *import, tetmc_error *err) {
    Fields root;
    tetmc_status status = fields_load(import->input, import->text, &root, err);
    if (status == TETMC_OK) status = write_job(import, &root, err);
    json_decref(root.read);
    json_decref(root.unread);
    return status;
}
