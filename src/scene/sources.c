/* Turns each kind of source into a shape and a spread of directions. */
#include "scene/parts.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "formats/grey_image.h"
#include "scene/detector_rays.h"
#include "scene/standoff.h"
#include "transport/start.h"

typedef struct {
    const Scene *scene;
    int region;
    const float *levels;
    double floor; /* W */
} Weighing;

typedef double (*Weight)(const Weighing *weighing, uint32_t item);

static double source_power(const Weighing *w, uint32_t i) { return w->scene->settings->sources[i].power; }
static double pixel_level(const Weighing *w, uint32_t i) { return w->levels[i]; }
static double ray_etendue(const Weighing *w, uint32_t i) { return w->scene->settings->rays->etendues[i]; }
static double triangle_area(const Weighing *w, uint32_t i) {
    return geometry_triangle_area(w->scene->geometry, i);
}
static double glowing_volume(const Weighing *w, uint32_t i) {
    return w->scene->view.mesh.regions[i] == w->region ? geometry_tet_volume(w->scene->geometry, i) : 0;
}

/* Appends the thresholds with which pick_weighted draws items by weight, and tells `source` where they are.
 */
static tetmc_status add_table(Scene *scene, Weight weight, Weighing weighing, uint32_t count, Location at,
                              Source *source, tetmc_error *err) {
    const size_t start = scene->lengths.thresholds;
    double total = 0, sum = 0;
    for (uint32_t i = 0; i < count; i++) total += weight(&weighing, i);
    if (!(total > 0)) return BAD_INPUT(err, at, "give it some bright part", "the source is dark everywhere");
    if (start + count > UINT32_MAX)
        return BAD_INPUT(err, at, "use fewer or smaller images",
                         "the sources have over 2^32 pixels and tets in all");
    uint32_t *thresholds = (uint32_t *)scene->view.thresholds;
    TRY(RESIZE(thresholds, start + count, err));
    scene->view.thresholds = thresholds;
    scene->lengths.thresholds += count;
    for (uint32_t i = 0; i < count; i++) {
        sum += weight(&weighing, i);
        thresholds[start + i] = (uint32_t)fmin(round(sum / total * 0x1p32), UINT32_MAX);
    }
    source->table_start = (uint32_t)start;
    source->table_size = count;
    return TETMC_OK;
}

static tetmc_status image_of_numbers(NumberTable given, Location at, GreyImage *image, tetmc_error *err) {
    const size_t count = given.rows * given.columns;
    double peak = 0;
    if (given.rows > GREY_IMAGE_MAX_SIDE || given.columns > GREY_IMAGE_MAX_SIDE)
        return BAD_INPUT(err, at, "use a smaller one", "the pattern has over %d pixels a side",
                         GREY_IMAGE_MAX_SIDE);
    for (size_t i = 0; i < count; i++) {
        if (!(given.values[i] >= 0 && isfinite(given.values[i])))
            return BAD_INPUT(err, at, "give finite intensities of 0 or more",
                             "row %zu of the pattern has the level %g", i / given.columns + 1,
                             given.values[i]);
        peak = fmax(peak, given.values[i]);
    }
    *image = (GreyImage){.width = (int)given.columns, .height = (int)given.rows};
    TRY(ALLOCATE(image->levels, count, err));
    /* A power of two brings any levels into a float's range, and leaves a picture's own as they are. */
    const int exponent = peak > 0 ? ilogb(peak) : 0;
    for (size_t i = 0; i < count; i++) image->levels[i] = (float)ldexp(given.values[i], -exponent);
    return TETMC_OK;
}

static tetmc_status add_source_table(Scene *scene, const SourceSettings *given, Source *source,
                                     tetmc_error *err) {
    const MeshView *mesh = &scene->view.mesh;
    Weighing weighing = {.scene = scene};
    if (source->shape == SHAPE_SURFACE)
        return add_table(scene, triangle_area, weighing, mesh->triangle_count, given->section.at, source,
                         err);
    if (source->shape == SHAPE_VOLUME) {
        weighing.region = settings_find_region(scene->settings, given->region);
        return add_table(scene, glowing_volume, weighing, mesh->tet_count, given->section.at, source, err);
    }
    if (source->shape != SHAPE_IMAGE) return TETMC_OK;
    GreyImage image;
    NumberTable numbers;
    TRY(section_table(&given->section, "image", &numbers, err));
    const Location at = numbers.values ? section_place(&given->section, "image") : IN_FILE(given->image);
    TRY(numbers.values ? image_of_numbers(numbers, at, &image, err)
                       : grey_image_read(given->image, &image, err));
    arrays_put(&scene->inputs, array_path("/inputs/source.%s.image", given->section.name).text, TETMC_FLOAT32,
               h5_table((size_t)image.height, (size_t)image.width), image.levels, "1");
    weighing.levels = image.levels;
    source->columns = (uint32_t)image.width;
    const tetmc_status status =
        add_table(scene, pixel_level, weighing, source->columns * (uint32_t)image.height, at, source, err);
    free(image.levels);
    return status;
}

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
                 [SOURCE_VOLUME] = {SHAPE_VOLUME, SPREAD_CONE, 2}};
    Source source = {.shape = (int32_t)kinds[given->type].shape,
                     .spread = (int32_t)kinds[given->type].spread,
                     .opening = kinds[given->type].opening,
                     .radius = (float)(given->type == SOURCE_GAUSSIAN ? given->waist : given->radius),
                     .width = (float)given->size.x,
                     .height = (float)given->size.y,
                     .wavenumber = (float)(2 * TETMC_PI * given->spatial_frequency),
                     .phase = (float)(given->phase * TETMC_PI / 180),
                     .modulation = (float)given->modulation};
    if (section_has(&given->section, "image")) source.shape = SHAPE_IMAGE;
    if (given->focus != 0) source.opening = (float)(1 / given->focus);
    if (given->type == SOURCE_CONE)
        source.opening = (float)(2 * pow(sin(given->half_angle * TETMC_PI / 360), 2));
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
    if (given->snap) source->position = vector_step(source->position, axis, -source_standoff(mesh, source));
    return TETMC_OK;
}

/* A fibre's aperture is n sin(angle) in the medium just ahead of its tip. */
static tetmc_status open_fiber(const Scene *scene, uint32_t row_start, const SourceSettings *given,
                               Source *source, tetmc_error *err) {
    const SceneView *view = &scene->view;
    const int32_t tet = outset_at(view, row_start, source->position, source->axis).tet;
    const Medium *ahead =
        tet >= 0 ? &view->media[row_start + view->mesh.regions[tet]]
                 : medium_beyond(view, row_start,
                                 search_nearest(&view->mesh, source->position, INFINITY).triangle);
    const float sine = (float)given->na / ahead->absorber.n;
    if (sine > 1)
        return BAD_INPUT(err, section_place(&given->section, "na"),
                         "lower `na`, or put the tip inside the tissue",
                         "`na` = %g exceeds the index %g at the tip of fiber %s", given->na,
                         ahead->absorber.n, given->section.name);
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
    return add_table(scene, ray_etendue, (Weighing){.scene = scene}, (uint32_t)rays->count, NOWHERE, source,
                     err);
}

tetmc_status scene_add_sources(Scene *scene, const SceneRequest *request, tetmc_error *err) {
    SceneView *view = &scene->view;
    Source *sources = NULL, all = {0};
    TRY(ALLOCATE(sources, (size_t)view->walk_count * view->source_count, err));
    view->sources = sources;
    TRY(add_table(scene, source_power, (Weighing){.scene = scene}, view->source_count, NOWHERE, &all, err));
    view->starts_alike = view->source_count == 1;
    Source *source = sources;
    for (int walk = 0, first = 0; walk < request->walk_count;
         first = request_next_walk(request, walk++, first)) {
        for (uint32_t i = 0; i < view->source_count; i++, source++) {
            const SourceSettings *given = &request->points[first]->sources[i];
            *source = source_of_kind(given);
            source->delay = (float)(given->delay * LIGHT_MM_PER_NS);
            TRY(place_source(scene, given, source, err));
            if (given->type == SOURCE_FIBER)
                TRY(open_fiber(scene, media_row(view, (uint32_t)first), given, source, err));
            if (given->type != SOURCE_PENCIL ||
                enters_by_chance(view, media_row(view, (uint32_t)first), source))
                view->starts_alike = false;
            if (walk == 0) TRY(add_source_table(scene, given, source, err));
            source->table_start = sources[i].table_start;
            source->table_size = sources[i].table_size;
            source->columns = sources[i].columns;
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

static double raised_power(const Weighing *w, uint32_t i) {
    return source_power(w, i) > 0 ? fmax(source_power(w, i), w->floor) : 0;
}

double scene_source_chance(const Scene *scene, uint32_t source) {
    const uint32_t *thresholds = scene->view.thresholds + scene->view.source_table;
    return (thresholds[source] - (source ? thresholds[source - 1] : 0)) / (double)UINT32_MAX;
}

tetmc_status scene_share_photons(Scene *scene, const tetmc_log *log, tetmc_error *err) {
    const Settings *settings = scene->settings;
    const Weighing weighing = {.scene = scene, .floor = least_power(settings)};
    bool any_weak = false;
    for (int i = 0; i < settings->source_count; i++)
        any_weak |= settings->sources[i].power > 0 && settings->sources[i].power < weighing.floor;
    if (any_weak && scene->view.sources_apart) {
        Source all = {0};
        TRY(add_table(scene, raised_power, weighing, scene->view.source_count, NOWHERE, &all, err));
        scene->view.source_table = all.table_start;
    }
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
