/* Goes through the sources in their order. Each detector is run when a source first needs its field, which is
 * let go after the last. A source's rows are pooled as soon as it ends, so a broken run loses little. */
#include "base/memory.h"
#include "config/probe_settings.h"
#include "result/sensitivity.h"
#include "run/probe_run.h"
#include "scene/detector_rays.h"
#include "transport/rng.h"

/* No leg stops at a larger error, with which its channels would not count as reliable. */
#define LARGEST_ERROR 0.098

/* More photons aim this far below the error that would just do, as another pass costs pilots. */
#define TOPPING_UP_MARGIN 0.9

#define LEAST_LEG_SECONDS 1e-3

/* A leg's stopping rules. It has no photons if it need not run. */
typedef struct {
    int64_t photons;
    double precision;
} Effort;

typedef struct {
    ProbeJob *job;
    uint64_t number; /* 0 for the first; it enters the seeds. */
    size_t legs, legs_done;
    /* Of the wavelength in hand. */
    int wavelength;
    Colour colour;
    MatrixBasis basis;
    OptodeField fields[MAX_DETECTORS][2]; /* By colour. */
    double etendues[MAX_DETECTORS];       /* 0 until the detector has run. */
} Pass;

/* What the legs find on rank 0. */
typedef struct {
    OptodeField field;
    Phasor *readings; /* [detector][wave]; null for a detector's leg. */
} Inspection;

static const ProbeLayout *layout_of(const Pass *pass) { return &pass->job->probe.layout; }

static Effort source_effort(const ProbeJob *job, int wavelength, int source) {
    const RunSettings *run = &job->settings->run;
    const ProbeLayout *layout = &job->probe.layout;
    const size_t offset = (size_t)wavelength * layout->count;
    if (layout->starts[source] == layout->starts[source + 1]) return (Effort){0};
    const int64_t done = probe_row_photons(&job->findings, offset + layout->starts[source]);
    double reached = 0;
    for (size_t i = layout->starts[source]; i < layout->starts[source + 1]; i++)
        reached = fmax(reached, probe_row_precision(&job->findings, offset + i));
    if (done >= run->photons || (run->precision > 0 && reached <= run->precision)) return (Effort){0};
    const double wanted = run->precision / sqrt(1 - pow(run->precision / reached, 2));
    return (Effort){run->photons - done,
                    run->precision > 0 ? fmin((done ? TOPPING_UP_MARGIN : 1) * wanted, LARGEST_ERROR) : 0};
}

/* The most that any of its sources needs. */
static Effort detector_effort(const ProbeJob *job, int wavelength, int detector) {
    const ProbeLayout *layout = &job->probe.layout;
    Effort most = {0};
    for (size_t i = 0; i < layout->count && job->settings->probe.jacobian; i++) {
        if (layout->channels[i].detector != detector) continue;
        const Effort own = source_effort(job, wavelength, layout->channels[i].source);
        if (!own.photons) continue;
        if (!most.photons || own.precision < most.precision) most.precision = own.precision;
        if (own.photons > most.photons) most.photons = own.photons;
    }
    return most;
}

/* Counts the legs. A first pass that was broken off goes on with its own seeds, and so repeats an unbroken
 * one. Any other is numbered by the photons before it, which no earlier pass was. */
static void plan_pass(Pass *pass) {
    const ProbeJob *job = pass->job;
    for (int wavelength = 0; wavelength < probe_wavelength_count(job->settings); wavelength++) {
        for (int i = 0; i < job->settings->source_count; i++) {
            const int64_t photons = source_effort(job, wavelength, i).photons;
            pass->legs += photons > 0;
            if (photons && photons < job->settings->run.photons) pass->number = job->findings.photons;
        }
        for (int i = 0; i < job->settings->detector_count; i++)
            for (int colour = 0; colour < 2; colour++)
                pass->legs += probe_has_matrix_in(job->settings, colour) &&
                              detector_effort(job, wavelength, i).photons > 0;
    }
}

static uint64_t leg_seed(const Pass *pass, LightColour colour, OptodeKind kind, int index) {
    const RngKey key = rng_key(pass->job->settings->run.seed);
    const Random r =
        rng_draw(&key, halves(pass->number), (uint32_t)pass->wavelength + colour * MAX_LIST_LENGTH,
                 (uint32_t)(2 * index) + kind);
    return (uint64_t)r.a << 32 | r.b;
}

static tetmc_status inspect_leg(void *user, const Outcome *outcome, tetmc_error *err) {
    Inspection *inspection = user;
    const Settings *settings = outcome->harvest->settings;
    const int waves = 1 + settings->time.frequencies.count;
    for (int i = 0; inspection->readings && i < settings->detector_count * waves; i++)
        inspection->readings[i] = phasor_of_detector(outcome, i / waves, i % waves);
    return optode_field_create(outcome, &inspection->field, err);
}

static void add_seconds(const tetmc_summary *summary, const char *name, double *total) {
    double seconds = 0;
    if (summary_value(summary, name, &seconds, NULL)) *total += seconds;
}

/* The job's time is shared evenly among the legs that are left. An interrupted leg leaves no summary. */
static tetmc_status run_leg(Pass *pass, LightColour colour, OptodeKind kind, int index, Effort effort,
                            const DetectorRays *rays, Inspection *inspection, tetmc_summary **summary,
                            tetmc_error *err) {
    ProbeJob *job = pass->job;
    const Portion whole = job->plan.portion;
    const double left =
        job->settings->run.time_limit - job->facts.pilot_seconds - job->facts.transport_seconds;
    Leg leg;
    Result result = {0};
    tetmc_status status = leg_create(&pass->colour.settings, colour, layout_of(pass), kind, index, &leg, err);
    RunSettings *run = &leg.settings.run;
    run->photons = effort.photons;
    run->precision = effort.precision;
    run->seed = leg_seed(pass, colour, kind, index);
    if (run->time_limit > 0)
        run->time_limit = fmax(left / (double)(pass->legs - pass->legs_done), LEAST_LEG_SECONDS);
    leg.settings.rays = rays;
    const double share = whole.share / (double)pass->legs;
    const JobPlan plan = {.portion = {whole.before + share * (double)pass->legs_done++, share},
                          .moments = leg_moments(job->settings),
                          .inspect = leg_moments(job->settings) ? inspect_leg : NULL,
                          .user = inspection,
                          .is_leg = true,
                          .discards_stopped = true};
    if (status == TETMC_OK) status = job_run(job->engine, &leg.settings, plan, &result, err);
    leg_free(&leg);
    *summary = result_take_summary(&result);
    TRY(status);
    job->is_interrupted = job_was_interrupted(*summary);
    if (job->is_interrupted) {
        summary_free(*summary);
        *summary = NULL;
        return TETMC_OK;
    }
    job->is_out_of_time |= job_ended_by(*summary, "time_limit");
    add_seconds(*summary, "seconds.pilot", &job->facts.pilot_seconds);
    add_seconds(*summary, "seconds.transport", &job->facts.transport_seconds);
    probe_findings_count(&job->findings, *summary);
    return TETMC_OK;
}

static tetmc_status run_detector(Pass *pass, LightColour colour, int detector, tetmc_error *err) {
    DetectorRays rays;
    Inspection inspection = {0};
    tetmc_summary *summary = NULL;
    tetmc_status status = detector_rays_create(&pass->colour.scene, detector, &rays, err);
    if (status == TETMC_OK)
        status = run_leg(pass, colour, OPTODE_DETECTOR, detector,
                         detector_effort(pass->job, pass->wavelength, detector), &rays, &inspection, &summary,
                         err);
    pass->fields[detector][colour] = inspection.field;
    pass->etendues[detector] = rays.etendue;
    detector_rays_free(&rays);
    summary_free(summary);
    return status;
}

/* A source's channels while they are worked out. */
typedef struct {
    const Channel *channels;
    size_t count, waves, path_count;
    Inspection inspection;
    MatrixRow *rows;
    Estimate *paths; /* [channel][region, and then all] */
    tetmc_summary *summary;
} Fan;

static tetmc_status multiply_fields(const Pass *pass, Fan *fan, tetmc_error *err) {
    const Settings *settings = &pass->colour.settings;
    bool enough_memory = true;
#pragma omp parallel for schedule(dynamic, 1) reduction(&& : enough_memory)
    for (size_t i = 0; i < fan->count; i++) {
        const Channel *channel = &fan->channels[i];
        const ChannelLight light = {
            settings,
            &pass->basis,
            &fan->inspection.field,
            {&pass->fields[channel->detector][0], &pass->fields[channel->detector][1]},
            fan->inspection.readings + i * fan->waves,
            &pass->colour.scene.view,
            pass->etendues[channel->detector],
            settings->sources[channel->source].power};
        if (sensitivity_row(&light, &fan->rows[i], fan->paths + i * fan->path_count, NULL) != TETMC_OK)
            enough_memory = false;
    }
    return enough_memory ? TETMC_OK : OUT_OF_MEMORY(err);
}

static tetmc_status pool_channel(Pass *pass, const Fan *fan, size_t i, tetmc_error *err) {
    const Settings *settings = pass->job->settings;
    const json_t *tree = fan->summary->tree;
    const Estimate *implied = fan->paths + i * fan->path_count;
    const char *name = settings->detectors[fan->channels[i].detector].section.name;
    json_t *readings = json_object_get(json_object_get(tree, "detectors"), name),
           *emission = json_object_get(json_object_get(json_object_get(tree, "emission"), "detectors"), name);
    json_t *paths = json_object();
    for (int region = 0; region <= settings->region_count; region++)
        set_or_drop(&paths,
                    region < settings->region_count ? settings->regions[region].section.name : "total",
                    json_estimate(implied[region]));
    if (json_object_set_new(readings, "matrix_path", paths) != 0 ||
        (emission && json_object_set(readings, "emission", emission) != 0) ||
        json_object_set(readings, "photons", json_object_get(tree, "photons")) != 0)
        return OUT_OF_MEMORY(err);
    const size_t row = (size_t)pass->wavelength * layout_of(pass)->count +
                       (size_t)(fan->channels - layout_of(pass)->channels) + i;
    return probe_findings_pool(&pass->job->findings, row, readings, &fan->rows[i], err);
}

static tetmc_status run_fan(Pass *pass, Fan *fan, Effort effort, tetmc_error *err) {
    ProbeJob *job = pass->job;
    for (size_t i = 0; i < fan->count; i++) {
        const bool has_run = pass->etendues[fan->channels[i].detector] != 0;
        for (int colour = 0; colour < 2 && !has_run && !job->is_interrupted; colour++)
            if (probe_has_matrix_in(job->settings, colour))
                TRY(run_detector(pass, colour, fan->channels[i].detector, err));
    }
    if (job->is_interrupted) return TETMC_OK;
    TRY(ALLOCATE(fan->inspection.readings, fan->count * fan->waves, err));
    TRY(ALLOCATE(fan->rows, fan->count, err));
    TRY(ALLOCATE(fan->paths, fan->count * fan->path_count, err));
    TRY(run_leg(pass, COLOUR_EXCITATION, OPTODE_SOURCE, fan->channels->source, effort, NULL, &fan->inspection,
                &fan->summary, err));
    if (job->is_interrupted) return TETMC_OK;
    if (fan->inspection.field.means) TRY(multiply_fields(pass, fan, err));
    for (size_t i = 0; i < fan->count; i++) TRY(pool_channel(pass, fan, i, err));
    return job->after_source(job, err);
}

static tetmc_status run_source(Pass *pass, int source, Effort effort, tetmc_error *err) {
    const Settings *settings = pass->job->settings;
    const ProbeLayout *layout = layout_of(pass);
    Fan fan = {.channels = layout->channels + layout->starts[source],
               .count = layout->starts[source + 1] - layout->starts[source],
               .waves = 1 + (size_t)probe_frequencies(settings)->count,
               .path_count = (size_t)settings->region_count + 1};
    const tetmc_status status = run_fan(pass, &fan, effort, err);
    for (size_t i = 0; fan.rows && i < fan.count; i++) matrix_row_free(&fan.rows[i]);
    optode_field_free(&fan.inspection.field);
    free(fan.inspection.readings);
    free(fan.rows);
    free(fan.paths);
    summary_free(fan.summary);
    return status;
}

static void free_fields(Pass *pass, int detector) {
    for (int colour = 0; colour < 2; colour++) optode_field_free(&pass->fields[detector][colour]);
}

static tetmc_status run_sources(Pass *pass, tetmc_error *err) {
    ProbeJob *job = pass->job;
    int last_sources[MAX_DETECTORS];
    legs_find_last_sources(layout_of(pass), last_sources);
    TRY(colour_create(&job->probe, pass->wavelength, &pass->colour, err));
    if (job->settings->probe.jacobian && job->engine->team.rank == 0)
        TRY(matrix_basis_create(&pass->colour.scene, &pass->basis, err));
    for (int source = 0; source < job->settings->source_count && !job->is_interrupted; source++) {
        const Effort effort = source_effort(job, pass->wavelength, source);
        if (effort.photons) TRY(run_source(pass, source, effort, err));
        for (int i = 0; i < job->settings->detector_count; i++)
            if (last_sources[i] == source) free_fields(pass, i);
    }
    return TETMC_OK;
}

static tetmc_status run_wavelength(Pass *pass, tetmc_error *err) {
    const tetmc_status status = run_sources(pass, err);
    for (int i = 0; i < MAX_DETECTORS; i++) {
        free_fields(pass, i);
        pass->etendues[i] = 0;
    }
    matrix_basis_free(&pass->basis);
    colour_free(&pass->colour);
    return status;
}

tetmc_status probe_pass(ProbeJob *job, bool *ran, tetmc_error *err) {
    Pass pass = {.job = job};
    plan_pass(&pass);
    *ran = pass.legs > 0;
    for (; *ran && pass.wavelength < probe_wavelength_count(job->settings) && !job->is_interrupted;
         pass.wavelength++)
        TRY(run_wavelength(&pass, err));
    return TETMC_OK;
}
