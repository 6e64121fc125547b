/* Where a job's sources and detectors land, and the memory that it needs. */
#include "base/memory.h"
#include "config/options.h"
#include "config/probe_settings.h"
#include "result/summary.h"
#include "run/probe_run.h"
#include "scene/source_tables.h"

enum { SURVEY_SAMPLES = 4096 };

static json_t *json_vector(Vector v) { return json_pack("[f, f, f]", v.x, v.y, v.z); }

static const char *type_word(SectionKind kind, int type) {
    return section_spec(kind)->options[option_index(kind, "type")].words[type];
}

static json_t *source_json(const Scene *scene, uint32_t index) {
    const SourceSurvey survey = scene_survey_source(scene, 0, index, SURVEY_SAMPLES);
    const bool reached = survey.region >= 0;
    return json_pack(
        "{s:s, s:o, s:o, s:s, s:o*, s:o*, s:f, s:f, s:f, s:o*}", "type",
        type_word(SECTION_source, scene->settings->sources[index].type), "position",
        json_vector(survey.position), "direction", json_vector(survey.direction), "location",
        !survey.inside    ? "outside"
        : survey.entering ? "partly inside"
                          : "inside",
        "region", reached ? json_integer(scene->geometry->mesh->regions[survey.region].label) : NULL, "entry",
        reached && !survey.inside ? json_vector(survey.entry) : NULL, "distance", survey.distance, "moved",
        survey.moved, "missed",
        1 - (double)(survey.inside + survey.entering + survey.reflected) / survey.sampled, "density_integral",
        json_real(source_density_integral(scene, &scene->settings->sources[index])));
}

static json_t *detector_json(const Scene *scene, int index) {
    const DetectorPlace *place = &scene->detector_places[index];
    const Detector *detector = &scene->view.detectors[index];
    return json_pack("{s:s, s:o, s:o, s:f, s:f, s:o*, s:o*}", "type",
                     type_word(SECTION_detector, scene->settings->detectors[index].type), "position",
                     json_vector(place->position), "direction", json_vector(place->direction), "distance",
                     place->distance, "moved", place->moved, "triangles",
                     place->triangle_count ? json_integer(place->triangle_count) : NULL, "region",
                     detector->inner ? json_integer(scene->geometry->mesh->regions[detector->region].label)
                                     : NULL);
}

static double mesh_bytes(const Scene *scene) {
    const Mesh *mesh = scene->geometry->mesh;
    const double tet =
        sizeof *mesh->tets + sizeof *mesh->neighbours + sizeof *mesh->tet_region + sizeof(int32_t);
    return tet * mesh->tet_count + (double)sizeof(Vector) * mesh->node_count + geometry_bytes(mesh);
}

static json_t *channels_json(const Probe *probe) {
    const Settings *settings = probe->scene.settings;
    json_t *channels = json_array();
    for (const Channel *each = probe->layout.channels; each < probe->layout.channels + probe->layout.count;
         each++)
        set_or_drop(&channels, NULL,
                    json_pack("{s:s, s:s, s:f}", "source", settings->sources[each->source].section.name,
                              "detector", settings->detectors[each->detector].section.name, "separation",
                              each->separation));
    return channels;
}

/* `probe` is null for a job without one. */
static char *scene_json(const Scene *scene, const Probe *probe) {
    const ProbeMemory memory =
        probe ? probe->memory : (ProbeMemory){harvest_bytes(&scene->table), backend_gpu_bytes(scene)};
    const Settings *settings = scene->settings;
    json_t *sources = json_object(), *detectors = json_object();
    int failures = 0;
    for (int i = 0; i < settings->source_count; i++)
        failures -=
            json_object_set_new(sources, settings->sources[i].section.name, source_json(scene, (uint32_t)i));
    for (int i = 0; i < settings->detector_count; i++)
        failures -=
            json_object_set_new(detectors, settings->detectors[i].section.name, detector_json(scene, i));
    json_t *tree = json_pack("{s:o, s:o, s:{s:f, s:f}}", "sources", sources, "detectors", detectors, "memory",
                             "host", ceil(mesh_bytes(scene) + memory.host), "gpu", ceil(memory.gpu));
    if (probe) set_or_drop(&tree, "channels", channels_json(probe));
    char *text = failures ? NULL : json_dumps(tree, JSON_INDENT(2));
    json_decref(tree);
    return text;
}

/* Only a warning, since a job is often checked on another machine than will run it. */
static void warn_of_memory(tetmc_status status, const tetmc_error *refusal, const tetmc_log *log) {
    if (status != TETMC_OK) log_warn(log, "%s, so it cannot run here; %s", refusal->cause, refusal->remedy);
}

static tetmc_status describe_scene(Geometry *geometry, const Settings *settings, const tetmc_log *log,
                                   char **json, tetmc_error *err) {
    const SceneRequest request = {
        .points = &settings, .point_count = 1, .walk_count = 1, .wants = TALLY_ARRAYS};
    Scene scene;
    tetmc_error refusal;
    const tetmc_status status = scene_create(geometry, &request, log, &scene, err);
    if (status == TETMC_OK)
        warn_of_memory(harvest_require_memory(&scene.table, settings, &refusal), &refusal, log);
    if (status == TETMC_OK) *json = scene_json(&scene, NULL);
    scene_free(&scene);
    return status;
}

static tetmc_status describe_probe(Geometry *geometry, const Settings *settings, const tetmc_log *log,
                                   char **json, tetmc_error *err) {
    Probe probe;
    tetmc_error refusal;
    const tetmc_status status = probe_create(geometry, settings, log, &probe, err);
    if (status == TETMC_OK)
        warn_of_memory(legs_require_memory(settings, probe.memory, &refusal), &refusal, log);
    if (status == TETMC_OK) *json = scene_json(&probe.scene, &probe);
    probe_free(&probe);
    return status;
}

tetmc_status job_describe(const tetmc_mesh *mesh, const tetmc_config *config, const tetmc_log *log,
                          char **json, tetmc_error *err) {
    Settings settings;
    Geometry geometry = {0};
    *json = NULL;
    tetmc_status status = settings_for_mesh(config, mesh, log, &settings, err);
    if (status == TETMC_OK) status = geometry_create(mesh, &geometry, err);
    if (status == TETMC_OK)
        status = (settings_have_probe(&settings) ? describe_probe : describe_scene)(&geometry, &settings, log,
                                                                                    json, err);
    if (status == TETMC_OK && !*json) status = OUT_OF_MEMORY(err);
    geometry_free(&geometry);
    settings_free(&settings);
    return status;
}
