/* What the jobs of MMC and MCX both say of the run and of its times. */
#include "import/mmc.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

#define NS_PER_SECOND 1e9

tetmc_status mmc_read_session(const Fields *session, MmcSettings *settings, ImportedJob *job,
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

tetmc_status mmc_read_times(const Fields *forward, const MmcSettings *settings, ImportedJob *job,
                            double *gates, tetmc_error *err) {
    double start = 0, stop = 0, gate = 0;
    TRY(fields_number(forward, "T0", &start, err));
    TRY(fields_number(forward, "T1", &stop, err));
    TRY(fields_number(forward, "Dt", &gate, err));
    if (!(stop > fmax(start, 1e-18) && stop <= 1e-3))
        return BAD_FIELD(forward, "T1", "must be a time in seconds, after T0 and at most 1e-3", err);
    if (!(gate >= stop / 1e5))
        return BAD_FIELD(forward, "Dt", "must be a time that gives at most 1e5 gates", err);
    /* Both programs keep the gates' width and move their end. */
    gate = fmin(gate, stop - start);
    const double end = start + gate * round((stop - start) / gate);
    *gates = fmin(1e5, fmax(1, round(end / gate)));
    fputs("\n[time]\n", job->config);
    job_put_number(job, "stop", end * NS_PER_SECOND);
    job_put_number(job, "gates", *gates);
    if (start != 0)
        job_note(job, "Forward.T0 = %g s is not carried over: the gates start at 0 and are %g ns wide", start,
                 end * NS_PER_SECOND / *gates);
    if (fabs(end - stop) > 1e-5 * stop)
        job_note(job, "Forward.Dt does not divide the time to T1, so the gates end at %g ns, as in %s",
                 end * NS_PER_SECOND, mmc_program(settings));
    double omega = 0;
    TRY(fields_number(forward, "Omega", &omega, err));
    if (omega != 0)
        job_note(
            job,
            "Forward.Omega is not carried over; a detector's `frequencies` key gives amplitude and phase");
    return TETMC_OK;
}
