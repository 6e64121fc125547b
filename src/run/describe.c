/* Where a job's sources and detectors land, and the memory that it needs. */
#include "base/memory.h"
#include "config/options.h"
#include "result/summary.h"
#include "run/job.h"

enum { SURVEY_SAMPLES = 4096 };

static json_t *json_vector(Vector v) { return json_pack("[f, f, f]", v.x, v.y, v.z); }

static const char *type_word(SectionKind kind, int type) {
    return section_spec(kind)->options[option_index(kind, "type")].words[type];
}

static json_t *source_json(const Scene *scene, uint32_t index) {
    const SourceSurvey survey = scene_survey_source(scene, 0, index, SURVEY_SAMPLES);
    const bool reached = survey.region >= 0;
    return json_pack("{s:s, s:o, s:o, s:s, s:o*, s:o*, s:f, s:f, s:f}", "type",
                     type_word(SECTION_source, scene->settings->sources[index].type), "position",
                     json_vector(survey.position), "direction", json_vector(survey.direction), "location",
                     !survey.inside    ? "outside"
                     : survey.entering ? "partly inside"
                                       : "inside",
                     "region",
                     reached ? json_integer(scene->geometry->mesh->regions[survey.region].label) : NULL,
                     "entry", reached && !survey.inside ? json_vector(survey.entry) : NULL, "distance",
                     survey.distance, "moved", survey.moved, "missed",
                     1 - (double)(survey.inside + survey.entering + survey.reflected) / survey.sampled);
}

static json_t *detector_json(const Scene *scene, int index) {
    const DetectorPlace *place = &scene->detector_places[index];
    return json_pack("{s:s, s:o, s:o, s:f, s:f, s:I}", "type",
                     type_word(SECTION_detector, scene->settings->detectors[index].type), "position",
                     json_vector(place->position), "direction", json_vector(place->direction), "distance",
                     place->distance, "moved", place->moved, "triangles", (json_int_t)place->triangle_count);
}

static double host_bytes(const Scene *scene) {
    const Mesh *mesh = scene->geometry->mesh;
    const double tet =
        sizeof *mesh->tets + sizeof *mesh->neighbours + sizeof *mesh->tet_region + sizeof(int32_t);
    return tet * mesh->tet_count + (double)sizeof(Vector) * mesh->node_count + geometry_bytes(mesh) +
           harvest_bytes(&scene->table);
}

static char *scene_json(const Scene *scene) {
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
                             "host", ceil(host_bytes(scene)), "gpu", ceil(backend_gpu_bytes(scene)));
    char *text = failures ? NULL : json_dumps(tree, JSON_INDENT(2));
    json_decref(tree);
    return text;
}

/* Only a warning, since a job is often checked on another machine than will run it. */
static void warn_of_memory(const Scene *scene, const tetmc_log *log) {
    tetmc_error refusal;
    if (harvest_require_memory(&scene->table, scene->settings, &refusal) != TETMC_OK)
        log_warn(log, "%s, so it cannot run here; %s", refusal.cause, refusal.remedy);
}

tetmc_status job_describe(const tetmc_mesh *mesh, const tetmc_config *config, const tetmc_log *log,
                          char **json, tetmc_error *err) {
    Settings settings;
    Geometry geometry = {0};
    Scene scene = {0};
    const Settings *point = &settings;
    *json = NULL;
    tetmc_status status = settings_for_mesh(config, mesh, log, &settings, err);
    if (status == TETMC_OK) status = geometry_create(mesh, &geometry, err);
    if (status == TETMC_OK)
        status = scene_create(&geometry, &(SceneRequest){&point, 1, NULL, 1, true, 0}, log, &scene, err);
    if (status == TETMC_OK) warn_of_memory(&scene, log);
    if (status == TETMC_OK) *json = scene_json(&scene);
    if (status == TETMC_OK && !*json) status = OUT_OF_MEMORY(err);
    scene_free(&scene);
    geometry_free(&geometry);
    settings_free(&settings);
    return status;
}
