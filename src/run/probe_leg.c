#include "run/probe_leg.h"

#include "backend/backend.h"
#include "base/memory.h"
#include "config/options.h"
#include "config/probe_settings.h"
#include "result/optode_field.h"
#include "scene/tissue_cells.h"

#include <string.h>

/* Its rays take the place of this source's own light. */
static SourceSettings source_at(const DetectorSettings *detector) {
    SourceSettings source = *(const SourceSettings *)section_spec(SECTION_source)->defaults;
    source.section = (Section){detector->section.name, detector->section.at, NULL};
    source.position = detector->position;
    source.snap = true;
    return source;
}

static DetectorSettings stand_in(const SourceSettings *source, Vector position,
                                 const DetectorSettings *like) {
    DetectorSettings detector = *(const DetectorSettings *)section_spec(SECTION_detector)->defaults;
    detector.section = (Section){source->section.name, source->section.at, NULL};
    detector.position = position;
    detector.snap = true;
    detector.radius = like->radius;
    detector.time_stop = like->time_stop;
    return detector;
}

tetmc_status leg_create(const Settings *probe, LightColour colour, const ProbeLayout *layout, OptodeKind kind,
                        int index, Leg *leg, tetmc_error *err) {
    Settings *own = &leg->settings;
    *leg = (Leg){settings_in_colour(probe, colour),
                 kind == OPTODE_SOURCE ? probe->sources[index] : source_at(&probe->detectors[index])};
    own->probe = (ProbeSettings){0};
    if (kind == OPTODE_DETECTOR) own->other_colour = (OtherColour){0};
    own->sources = &leg->source;
    own->source_count = 1;
    own->detector_count = 0;
    own->time.frequencies = probe->probe.jacobian ? *probe_frequencies(probe) : (Value_LIST){0};
    if (strcasecmp(probe->run.importance, "off") == 0) own->run.importance = NULL;
    TRY(ALLOCATE(own->detectors, kind == OPTODE_SOURCE ? probe->detector_count : probe->source_count, err));
    for (const Channel *channel = layout->channels; channel < layout->channels + layout->count; channel++) {
        const DetectorSettings *detector = &probe->detectors[channel->detector];
        if ((kind == OPTODE_SOURCE ? channel->source : channel->detector) != index) continue;
        own->detectors[own->detector_count++] =
            kind == OPTODE_SOURCE
                ? *detector
                : stand_in(&probe->sources[channel->source], layout->sources[channel->source], detector);
    }
    return TETMC_OK;
}

void leg_free(Leg *leg) {
    free(leg->settings.detectors);
    *leg = (Leg){0};
}

unsigned leg_moments(const Settings *probe) {
    if (!probe->probe.jacobian) return 0;
    return probe->probe.basis == BASIS_GRID ? MOMENTS_ON_VOXELS : MOMENTS_ON_TETS;
}

void legs_find_last_sources(const ProbeLayout *layout, int last_sources[MAX_DETECTORS]) {
    for (int i = 0; i < MAX_DETECTORS; i++) last_sources[i] = -1;
    for (size_t i = 0; i < layout->count; i++)
        last_sources[layout->channels[i].detector] = layout->channels[i].source;
}

/* With the field of the source that is running. */
static int most_fields_at_once(const ProbeLayout *layout) {
    int last_sources[MAX_DETECTORS], held = 1, most = 0;
    bool is_held[MAX_DETECTORS] = {0};
    legs_find_last_sources(layout, last_sources);
    for (size_t first = 0, end = 0; first < layout->count; first = end) {
        const int source = layout->channels[first].source;
        end = layout->starts[source + 1];
        for (size_t i = first; i < end; i++) {
            held += !is_held[layout->channels[i].detector];
            is_held[layout->channels[i].detector] = true;
        }
        if (held > most) most = held;
        for (size_t i = first; i < end; i++) held -= last_sources[layout->channels[i].detector] == source;
    }
    return most;
}

static tetmc_status measure_leg(const Scene *whole, const ProbeLayout *layout, const Settings *leg,
                                ProbeMemory *memory, tetmc_error *err) {
    const SceneRequest request = {
        .points = &leg, .point_count = 1, .walk_count = 1, .wants = leg_moments(whole->settings)};
    Scene scene;
    const tetmc_status status = scene_create(whole->geometry, &request, NULL, &scene, err);
    if (status == TETMC_OK) {
        const Tally *moments = job_tally(&scene.table, TALLY_MOMENTS);
        const size_t cells = request.wants ? moments->shape.size[0] : 0;
        const int colours = probe_has_matrix_in(whole->settings, COLOUR_EXCITATION) +
                            probe_has_matrix_in(whole->settings, COLOUR_EMISSION);
        *memory = (ProbeMemory){harvest_bytes(&scene.table) + (double)(cells * sizeof(TissueCell)) +
                                    colours * most_fields_at_once(layout) * optode_field_bytes(cells, leg),
                                backend_gpu_bytes(&scene)};
    }
    scene_free(&scene);
    return status;
}

tetmc_status legs_measure(const Scene *scene, const ProbeLayout *layout, ProbeMemory *memory,
                          tetmc_error *err) {
    Leg leg;
    tetmc_status status = leg_create(scene->settings, COLOUR_EXCITATION, layout, OPTODE_SOURCE,
                                     layout->channels->source, &leg, err);
    if (status == TETMC_OK) status = measure_leg(scene, layout, &leg.settings, memory, err);
    leg_free(&leg);
    return status;
}

tetmc_status legs_require_memory(const Settings *probe, ProbeMemory memory, tetmc_error *err) {
    return memory_require(
        memory.host, probe->probe.section.at, "the probe",
        "use a coarser or smaller grid as its `basis`, fewer `run.batches` or frequencies, or list "
        "its sources so that neighbours follow one another",
        err);
}
