/* Finds out, before a run, where each source's light goes. */
#include "scene/parts.h"

#include "base/name_list.h"
#include "config/oct_settings.h"
#include "transport/start.h"

/* A source is first judged by a few photons, and is said to miss the mesh only after many have. */
enum { FIRST_SAMPLES = 32, MOST_SAMPLES = 1 << 17 };

static bool is_pencil(const Source *source) {
    return source->shape == SHAPE_POINT && source->spread == SPREAD_BEAM;
}

SourceSurvey scene_survey_source(const Scene *scene, uint32_t walk, uint32_t index, uint32_t samples) {
    SceneView view = scene->view;
    view.key = rng_key(0);
    const Source *source = &view.sources[walk * view.source_count + index];
    const Vector centre = vector_step(source->position, widen(source->axis), 0.5 * source->length);
    SourceSurvey survey = {.position = geometry_world(scene->geometry, centre),
                           .direction = widen(source->axis),
                           .distance = search_nearest(&view.mesh, centre, INFINITY).distance,
                           .sampled = is_pencil(source) ? 1 : samples,
                           .region = -1};
    const SourceSettings *given = &scene->settings->sources[index];
    if (given->snap) survey.moved = vector_length(vector_sub(survey.position, given->position));
    for (uint32_t number = 0; number < survey.sampled; number++) {
        const Emission emission = source_emit(&view, source, halves(number));
        const Start start = start_from_source(&view, walk, index, halves(number));
        if (start.fate == FATE_MISSED) continue;
        const bool inside =
            outset_of_source(&view, media_row(&view, view.first_walk_row + walk), source, emission).tet >= 0;
        const bool enters =
            start.fate == FATE_ALIVE && start.clock < view.gate_length * (float)view.gate_count;
        *(inside ? &survey.inside : enters ? &survey.entering : &survey.reflected) += 1;
        if (survey.region >= 0 || start.tet < 0) continue;
        survey.region = view.mesh.regions[start.tet];
        survey.entry = geometry_world(scene->geometry, widen(start.position));
    }
    return survey;
}

typedef struct {
    NameList partly_inside, shut_out;
} Remarks;

static tetmc_status check_source(const Scene *scene, uint32_t walk, uint32_t index,
                                 const SourceSettings *given, Remarks *remarks, tetmc_error *err) {
    SourceSurvey survey = scene_survey_source(scene, walk, index, FIRST_SAMPLES);
    if (survey.inside + survey.entering == 0) survey = scene_survey_source(scene, walk, index, MOST_SAMPLES);
    const Mesh *mesh = scene->geometry->mesh;
    const bool misses = survey.inside + survey.entering + survey.reflected == 0;
    /* A scan may start beside the body, and scene_add_oct checks all its lines. */
    if (misses && settings_have_scan(scene->settings)) return TETMC_OK;
    if (misses)
        return BAD_INPUT(
            err, section_place(&given->section, "position"),
            "check its `position` and `direction` and `mesh.unit`, or set `snap = true`",
            "source `%s` misses the mesh: it is %.4g mm from it, and the mesh spans %g %g %g to %g %g %g mm",
            given->section.name, survey.distance, mesh->lower.x, mesh->lower.y, mesh->lower.z, mesh->upper.x,
            mesh->upper.y, mesh->upper.z);
    if (survey.inside && survey.entering) name_list_add(&remarks->partly_inside, "`%s`", given->section.name);
    if (survey.inside + survey.entering == 0) name_list_add(&remarks->shut_out, "`%s`", given->section.name);
    return TETMC_OK;
}

static void warn_of(const Remarks *remarks, const tetmc_log *log) {
    if (remarks->partly_inside.count)
        log_warn(log,
                 "%s: partly inside the body, so only some of the light is reflected on entry; move it back, "
                 "or set `snap = true`",
                 name_list_text(&remarks->partly_inside, "source").text);
    if (remarks->shut_out.count)
        log_warn(log,
                 "%s: no light enters the body, as all that meets it is reflected or comes after time.stop; "
                 "check the "
                 "mirrors, the angle against `ambient.n`, and the distance",
                 name_list_text(&remarks->shut_out, "source").text);
}

/* Of a sweep's points, the first that has something to remark speaks for all. */
tetmc_status scene_check_sources(const Scene *scene, const SceneRequest *request, const tetmc_log *log,
                                 tetmc_error *err) {
    for (int walk = 0, first = 0; walk < request->walk_count;
         first = request_next_walk(request, walk++, first)) {
        Remarks remarks = {0};
        for (uint32_t i = 0; i < scene->view.source_count; i++)
            TRY(check_source(scene, (uint32_t)walk, i, &request->points[first]->sources[i], &remarks, err));
        warn_of(&remarks, log);
        if (remarks.shut_out.count || remarks.partly_inside.count) log = NULL;
    }
    return TETMC_OK;
}
