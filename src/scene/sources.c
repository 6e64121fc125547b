/* Turns each kind of source into a shape and a spread of directions. */
#include "scene/parts.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "config/powers.h"
#include "scene/detector_rays.h"
#include "scene/outer_walls.h"
#include "scene/source_tables.h"
#include "scene/standoff.h"
#include "transport/start.h"

static double source_power(const void *settings, uint32_t i) {
    return ((const Settings *)settings)->sources[i].power;
}
static double ray_etendue(const void *rays, uint32_t i) { return ((const DetectorRays *)rays)->etendues[i]; }

static Source source_of_kind(const SourceSettings *given) {
    static const struct {
        SourceShape shape;
        SourceSpread spread;
        float opening;
    } kinds[] = {[SOURCE_PENCIL] = {SHAPE_POINT, SPREAD_BEAM, 0},
                 [SOURCE_ISOTROPIC] = {SHAPE_POINT, SPREAD_CONE, 2},
                 [SOURCE_DISK] = {SHAPE_DISK, SPREAD_BEAM, 0},
                 [SOURCE_DIFFUSE] = {SHAPE_SURFACE, SPREAD_LAMBERT, 1},
                 [SOURCE_GAUSSIAN] = {SHAPE_GAUSSIAN, SPREAD_BEAM, 0},
                 [SOURCE_CONE] = {SHAPE_POINT, SPREAD_CONE, 0},
                 [SOURCE_FIBER] = {SHAPE_DISK, SPREAD_LAMBERT, 0},
                 [SOURCE_RECTANGLE] = {SHAPE_RECTANGLE, SPREAD_BEAM, 0},
                 [SOURCE_PATTERN] = {SHAPE_SINUSOID, SPREAD_BEAM, 0},
                 [SOURCE_LED] = {SHAPE_DISK, SPREAD_LAMBERT, 1},
                 [SOURCE_LINE] = {SHAPE_LINE, SPREAD_CONE, 2},
                 [SOURCE_CYLINDER] = {SHAPE_CYLINDER, SPREAD_LAMBERT, 1},
                 [SOURCE_VOLUME] = {SHAPE_VOLUME, SPREAD_CONE, 2},
                 [SOURCE_RING] = {SHAPE_RING, SPREAD_BEAM, 0},
                 [SOURCE_SLIT] = {SHAPE_SLIT, SPREAD_BEAM, 0}};
    Source source = {.shape = (int32_t)kinds[given->type].shape,
                     .spread = (int32_t)kinds[given->type].spread,
                     .opening = kinds[given->type].opening,
                     .radius = (float)(given->type == SOURCE_GAUSSIAN ? given->waist : given->radius),
                     .width = (float)given->size.x,
                     .height = (float)given->size.y,
                     .wavenumber = (float)(2 * TETMC_PI * given->spatial_frequency),
                     .phase = (float)(given->phase * TETMC_PI / 180),
                     .modulation = (float)given->modulation,
                     .inner_radius = (float)given->inner_radius,
                     .arc_start = (uint32_t)(int64_t)(given->arc.x / 360 * 0x1p32),
                     .arc = (float)source_arc_share(given)};
    if (section_has(&given->section, "na")) source.spread = SPREAD_LAMBERT;
    if (section_has(&given->section, "image")) source.shape = SHAPE_IMAGE;
    if (given->focus != 0) source.opening = (float)(1 / given->focus);
    if (given->type == SOURCE_CONE)
        source.opening = (float)(2 * pow(sin(given->half_angle * TETMC_PI / 360), 2));
    if (given->profile) {
        source.spread = SPREAD_PROFILE;
        source.opening = 1;
    }
    return source;
}

static tetmc_status place_source(const Scene *scene, const SourceSettings *given, Source *source,
                                 tetmc_error *err) {
    const MeshView *mesh = &scene->view.mesh;
    const bool placed = source->shape != SHAPE_SURFACE && source->shape != SHAPE_VOLUME;
    const bool aimed = section_has(&given->section, "direction");
    source->position = placed ? geometry_local(scene->geometry, given->position) : vector(0, 0, 0);
    Vector axis = aimed ? given->direction : vector(0, 0, 1);
    if (given->snap) {
        const Contact contact = search_nearest(mesh, source->position, INFINITY);
        source->position = contact.point;
        if (!aimed) axis = vector_scale(surface_normal(mesh, contact), -1);
    }
    if (source->shape == SHAPE_LINE || source->shape == SHAPE_CYLINDER) {
        const Vector run = vector_sub(geometry_local(scene->geometry, given->end), source->position);
        source->length = (float)vector_length(run);
        if (source->length > 0) axis = run;
    }
    axis = vector_unit(axis);
    Vector up;
    TRY(upright_of(&given->section, given->up, axis, &up, err));
    source->axis = narrow(axis);
    source->up = narrow(up);
    source->across = narrow(vector_cross(up, axis));
    if (section_has(&given->section, "across")) {
        source->across = narrow(vector_unit(given->across));
        source->up = narrow(vector_unit(given->up));
    }
    if (source->shape == SHAPE_SLIT) {
        const Vector run = vector_sub(given->end, given->position);
        source->position = vector_step(source->position, run, 0.5);
        source->across = narrow(vector_unit(run));
        source->width = (float)vector_length(run);
    }
    if (given->snap) source->position = vector_step(source->position, axis, -source_standoff(mesh, source));
    return TETMC_OK;
}

/* A ring's centre is dark, and may lie in another medium than its light: it takes the middle of its arc. */
static Vector middle_of_light(const SceneView *view, const Source *source) {
    const Random halfway = {1u << 31, 1u << 31, 0, 0};
    if (source->shape != SHAPE_RING) return source->position;
    return vector_add(source->position, widen(source_offset(view, source, halfway, 0)));
}

/* A fibre's aperture is n sin(angle) in its core, or else just ahead of its tip, and its profile is that in
 * air. */
static tetmc_status open_fiber(const Scene *scene, uint32_t row_start, const SourceSettings *given,
                               Source *source, tetmc_error *err) {
    const SceneView *view = &scene->view;
    const Vector middle = middle_of_light(view, source);
    const int32_t tet = outset_at(view, row_start, middle, source->axis).tet;
    const Medium *ahead =
        tet >= 0 ? &view->media[row_start + view->mesh.regions[tet]]
                 : medium_beyond(view, row_start, search_nearest(&view->mesh, middle, INFINITY).triangle);
    source->tip_n = (float)given->n;
    source->tip_touches = given->n > 0 && fiber_touches_surface(scene, given);
    if (given->n > 0 && !source->tip_touches && tet < 0)
        return BAD_INPUT(
            err, section_place(&given->section, "n"), "set `snap = true`, or remove `n` for a gap",
            "fiber %s has an index of its own, but does not touch the body", given->section.name);
    const float n = given->n > 0 ? source->tip_n : ahead->absorber.n,
                sine = (given->profile ? 1 : (float)given->na) / n;
    if (sine > 1)
        return BAD_INPUT(
            err, section_place(&given->section, "na"), "lower `na`, or put the source inside the tissue",
            "`na` = %g exceeds the index %g where source `%s` shines", given->na, n, given->section.name);
    source->opening = sine * sine;
    return TETMC_OK;
}

/* Of a pencil whose reflection is followed back to the body. */
static bool enters_by_chance(const SceneView *view, uint32_t row_start, const Source *pencil) {
    const Vec3 direction = vec3_renormalise(pencil->axis);
    const Outset outset = outset_at(view, row_start, pencil->position, direction);
    if (outset.tet >= 0 || outset.contact.triangle < 0) return false;
    return reflection_contact(view, outset.contact,
                              fresnel_entry(view, row_start, outset.contact.triangle, direction))
               .triangle >= 0;
}

static tetmc_status send_rays(Scene *scene, const DetectorRays *rays, Source *source, tetmc_error *err) {
    scene->view.listed = rays->rays;
    scene->lengths.listed = rays->count;
    scene->view.starts_alike = false;
    *source = (Source){
        .position = source->position, .axis = source->axis, .shape = SHAPE_LISTED, .spread = SPREAD_BEAM};
    source->table_size = (uint32_t)rays->count;
    return scene_add_thresholds(scene, ray_etendue, rays, source->table_size, NOWHERE, &source->table_start,
                                err);
}

tetmc_status scene_add_sources(Scene *scene, const SceneRequest *request, const tetmc_log *log,
                               tetmc_error *err) {
    SceneView *view = &scene->view;
    Source *sources = NULL;
    TRY(ALLOCATE(sources, (size_t)view->walk_count * view->source_count, err));
    view->sources = sources;
    TRY(scene_add_thresholds(scene, source_power, scene->settings, view->source_count, NOWHERE,
                             &view->source_table, err));
    view->starts_alike = view->source_count == 1;
    Source *source = sources;
    for (int walk = 0, first = 0; walk < request->walk_count;
         first = request_next_walk(request, walk++, first)) {
        for (uint32_t i = 0; i < view->source_count; i++, source++) {
            const SourceSettings *given = &request->points[first]->sources[i];
            *source = source_of_kind(given);
            source->delay = (float)(given->delay * LIGHT_MM_PER_NS);
            TRY(place_source(scene, given, source, err));
            if (given->type == SOURCE_FIBER || section_has(&given->section, "na"))
                TRY(open_fiber(scene, media_row(view, (uint32_t)first), given, source, err));
            if (given->type != SOURCE_PENCIL ||
                enters_by_chance(view, media_row(view, (uint32_t)first), source))
                view->starts_alike = false;
            if (walk == 0) TRY(source_add_tables(scene, given, log, source, err));
            source->table_start = sources[i].table_start;
            source->table_size = sources[i].table_size;
            source->columns = sources[i].columns;
            source->angles = sources[i].angles;
            source->distances = sources[i].distances;
        }
    }
    return scene->settings->rays ? send_rays(scene, scene->settings->rays, sources, err) : TETMC_OK;
}

/* A source that is on and tallied apart counts as at least this part of an equal share of the power. */
#define LEAST_SHARE 0.25
enum { ENOUGH_PHOTONS = 100 };

static double least_power(const Settings *settings) {
    return LEAST_SHARE * settings_power(settings) / settings->source_count;
}

static double raised_power(const void *settings, uint32_t i) {
    return source_power(settings, i) > 0 ? fmax(source_power(settings, i), least_power(settings)) : 0;
}

double scene_source_chance(const Scene *scene, uint32_t source) {
    const uint32_t *thresholds = scene->view.thresholds + scene->view.source_table;
    return (thresholds[source] - (source ? thresholds[source - 1] : 0)) / (double)UINT32_MAX;
}

tetmc_status scene_share_photons(Scene *scene, const tetmc_log *log, tetmc_error *err) {
    const Settings *settings = scene->settings;
    const double least = least_power(settings);
    bool any_weak = false;
    for (int i = 0; i < settings->source_count; i++)
        any_weak |= settings->sources[i].power > 0 && settings->sources[i].power < least;
    if (any_weak && scene->view.sources_apart)
        TRY(scene_add_thresholds(scene, raised_power, settings, scene->view.source_count, NOWHERE,
                                 &scene->view.source_table, err));
    NameList starved = {0};
    for (uint32_t i = 0; i < scene->view.source_count && settings->source_count > 1; i++)
        if (settings->sources[i].power > 0 &&
            scene_source_chance(scene, i) * (double)settings->run.photons < ENOUGH_PHOTONS)
            name_list_add(&starved, "`%s`", settings->sources[i].section.name);
    if (starved.count)
        log_warn(log, "%s can expect fewer than %d photons, too few to trust what it lights; launch more%s",
                 name_list_text(&starved, "source").text, ENOUGH_PHOTONS,
                 any_weak && !scene->view.sources_apart
                     ? ", or set run.separate_sources = true, which gives weak sources more"
                     : "");
    return TETMC_OK;
}
