#include "scene/probe_layout.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "config/probe_settings.h"
#include "scene/aim_points.h"

/* Each is a row of the summary at every wavelength. */
enum { MAX_CHANNELS = 1 << 16 };

/* A probe whose channels are all shorter than both of these is likely to be in another unit. */
#define LEAST_USUAL_RADII 4.0
#define LEAST_USUAL_MM 6.0

typedef struct {
    Extent extent; /* Of the positions as given. */
    int strays;
    double farthest;
    const Section *section; /* Of the optode that is that far from the surface. */
    const char *kind;
} Snapping;

static void note_snap(Snapping *snapping, const char *kind, const Section *section, Vector given,
                      double moved, double limit) {
    snapping->extent = extent_with(snapping->extent, given);
    snapping->strays += moved > limit;
    if (moved > snapping->farthest)
        *snapping = (Snapping){snapping->extent, snapping->strays, moved, section, kind};
}

static tetmc_status place_optodes(const Scene *scene, ProbeLayout *layout, tetmc_error *err) {
    const Settings *settings = scene->settings;
    const double limit = settings->probe.max_snap;
    Snapping snapping = {.extent = EMPTY_EXTENT};
    TRY(ALLOCATE(layout->sources, settings->source_count, err));
    for (int i = 0; i < settings->source_count; i++) {
        const SourceSurvey survey = scene_survey_source(scene, 0, (uint32_t)i, 0);
        layout->sources[i] = survey.position;
        note_snap(&snapping, "source", &settings->sources[i].section, settings->sources[i].position,
                  survey.moved, limit);
    }
    for (int i = 0; i < settings->detector_count; i++)
        note_snap(&snapping, "detector", &settings->detectors[i].section, settings->detectors[i].position,
                  scene->detector_places[i].moved, limit);
    if (!snapping.strays || !snapping.section) return TETMC_OK;
    const Mesh *mesh = scene->geometry->mesh;
    const Vector lower = snapping.extent.lower, upper = snapping.extent.upper;
    return BAD_INPUT(
        err, section_place(snapping.section, "position"),
        "check the probe's unit and axes, which `probe.unit` and `probe.transform` can change, or "
        "raise `probe.max_snap`",
        "%s `%s` is %.4g mm from the surface, and %d of the %d optodes are over %g mm from it; the "
        "probe spans %.4g %.4g %.4g to %.4g %.4g %.4g mm, and the mesh %.4g %.4g %.4g to %.4g %.4g %.4g",
        snapping.kind, snapping.section->name, snapping.farthest, snapping.strays,
        settings->source_count + settings->detector_count, limit, lower.x, lower.y, lower.z, upper.x, upper.y,
        upper.z, mesh->lower.x, mesh->lower.y, mesh->lower.z, mesh->upper.x, mesh->upper.y, mesh->upper.z);
}

static tetmc_status pair_optodes(const Scene *scene, ProbeLayout *layout, tetmc_error *err) {
    const Settings *settings = scene->settings;
    const Location at = section_place(&settings->probe.section, "max_separation");
    double nearest = INFINITY;
    TRY(ALLOCATE(layout->starts, settings->source_count + 1, err));
    TRY(ALLOCATE(layout->channels, MAX_CHANNELS, err));
    for (int source = 0; source < settings->source_count; source++) {
        bool listed[MAX_DETECTORS] = {0};
        TRY(probe_listed_detectors(settings, source, listed, err));
        for (int detector = 0; detector < settings->detector_count; detector++) {
            const double separation =
                vector_length(vector_sub(scene->detector_places[detector].position, layout->sources[source]));
            nearest = fmin(nearest, separation);
            /* Rounding must not decide about pairs that are just at the limit. */
            if (settings->sources[source].detectors
                    ? !listed[detector]
                    : separation > settings->probe.max_separation * (1 + 1e-6))
                continue;
            if (layout->count == MAX_CHANNELS)
                return BAD_INPUT(err, at, "lower `max_separation`, or split the probe",
                                 "the probe has more than %d channels", MAX_CHANNELS);
            layout->channels[layout->count++] = (Channel){source, detector, separation};
        }
        layout->starts[source + 1] = layout->count;
    }
    if (layout->count) return TETMC_OK;
    return BAD_INPUT(err, at, "raise `max_separation`, or check `probe.unit`",
                     "the probe has no channel: its nearest source and detector are %.4g mm apart, and "
                     "`max_separation` is %g mm",
                     nearest, settings->probe.max_separation);
}

/* A probe in too small a unit shrinks towards the origin, which may well be on the surface. */
static tetmc_status review_channels(const Settings *settings, const ProbeLayout *layout, const tetmc_log *log,
                                    tetmc_error *err) {
    bool is_paired[MAX_DETECTORS] = {0};
    double longest = 0, most_radii = 0;
    NameList idle = {0};
    for (const Channel *channel = layout->channels; channel < layout->channels + layout->count; channel++) {
        is_paired[channel->detector] = true;
        longest = fmax(longest, channel->separation);
        most_radii = fmax(most_radii, channel->separation / settings->detectors[channel->detector].radius);
    }
    if (most_radii < 1 && layout->count > 1)
        return BAD_INPUT(
            err, section_place(&settings->probe.section, "file"), "check `probe.unit` and `probe.radius`",
            "every source lies within its detectors, as the longest channel is %.3g mm", longest);
    if (most_radii < LEAST_USUAL_RADII && longest < LEAST_USUAL_MM)
        log_warn(
            log,
            "the probe's longest channel is only %.3g mm; if its positions are not in mm, set `probe.unit`",
            longest);
    for (int i = 0; i < settings->source_count; i++)
        if (layout->starts[i] == layout->starts[i + 1])
            name_list_add(&idle, "`%s`", settings->sources[i].section.name);
    for (int i = 0; i < settings->detector_count; i++)
        if (!is_paired[i]) name_list_add(&idle, "`%s`", settings->detectors[i].section.name);
    if (idle.count) log_warn(log, "%s: in no channel, and so not used", name_list_text(&idle, "optode").text);
    return TETMC_OK;
}

tetmc_status probe_layout_create(const Scene *scene, const tetmc_log *log, ProbeLayout *layout,
                                 tetmc_error *err) {
    *layout = (ProbeLayout){0};
    TRY(place_optodes(scene, layout, err));
    TRY(pair_optodes(scene, layout, err));
    return review_channels(scene->settings, layout, log, err);
}

void probe_layout_free(ProbeLayout *layout) {
    free(layout->sources);
    free(layout->channels);
    free(layout->starts);
    *layout = (ProbeLayout){0};
}
