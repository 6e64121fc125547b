/* The rows of media: one for each point, and then, with companions, one for each walk. A fluorescent job
 * has one point, and a second row for its emission. */
#include "scene/parts.h"

#include "base/memory.h"
#include "scene/optics.h"
#include "scene/phase_scatterers.h"

#include <string.h>

/* A PhaseStrip has 27 bits for the place of its table's cells. */
enum { MAX_PHASE_CELLS = 1 << 27 };

static tetmc_status append_cells(Scene *scene, const PhaseTable *table, Location at, Medium *medium,
                                 tetmc_error *err) {
    const size_t start = scene->lengths.phase_cells, end = start + ((size_t)1 << phase_table_bits(table));
    PhaseCell *cells = (PhaseCell *)scene->view.phase_cells;
    float *cuts = (float *)scene->view.phase_cuts;
    if (end > MAX_PHASE_CELLS)
        return BAD_INPUT(err, at, "use fewer or shorter tables",
                         "the phase functions have over 30 million rows in all");
    TRY(RESIZE(cells, end, err));
    scene->view.phase_cells = cells;
    TRY(RESIZE(cuts, end, err));
    scene->view.phase_cuts = cuts;
    scene->lengths.phase_cells = end;

    const size_t first_strip = scene->lengths.phase_strips ? scene->lengths.phase_strips : PHASE_STRIPS;
    PhaseStrip *strips = (PhaseStrip *)scene->view.phase_strips;
    TRY(RESIZE(strips, first_strip + PHASE_STRIPS, err));
    scene->view.phase_strips = strips;
    for (size_t i = 0; i < PHASE_STRIPS; i++) strips[i] = (PhaseStrip){0, -1};
    scene->lengths.phase_strips = first_strip + PHASE_STRIPS;
    *medium = (Medium){.g = (float)table->mean_cosine, .table = (uint32_t)first_strip};
    return phase_table_fill(table, strips + first_strip, cells, cuts, (uint32_t)start, err);
}

static tetmc_status add_phase_table(Scene *scene, const RegionSettings *region, Medium *medium,
                                    tetmc_error *err) {
    PhaseTable table;
    const Location at = section_place(&region->section, "phase_function");
    tetmc_status status = phase_table_of_region(region, &table, err);
    if (status == TETMC_OK) status = append_cells(scene, &table, at, medium, err);
    if (status == TETMC_OK) {
        scene_add_to_digest(scene, table.nodes, table.count * sizeof *table.nodes);
        arrays_put(&scene->inputs, array_path("/inputs/region.%s.phase_function", region->section.name).text,
                   TETMC_FLOAT64, h5_table(table.count, 2), table.rows, "1");
    }
    phase_table_free(&table);
    return status;
}

/* Each point of a sweep has a table of its own, unless the one before it has the same scatterers. The config
 * decides it, so it needs no digest. */
static tetmc_status add_scatterers(Scene *scene, const SceneRequest *request, uint32_t point, int index,
                                   Medium *medium, tetmc_error *err) {
    const Settings *settings = request->points[point];
    const RegionSettings *region = &settings->regions[index];
    if (point > 0 && scatterers_are_alike(settings, request->points[point - 1], index)) {
        *medium = *(medium - media_row(&scene->view, 1));
        return TETMC_OK;
    }
    PhaseTable table;
    tetmc_status status = phase_table_of_scatterers(region, settings->run.wavelength, &table,
                                                    point ? NULL : &scene->inputs, err);
    if (status == TETMC_OK) status = append_cells(scene, &table, region->section.at, medium, err);
    phase_table_free(&table);
    return status;
}

/* A table's place and mean cosine are in `medium` already. */
static tetmc_status set_region(const Settings *settings, Medium *medium, tetmc_error *err) {
    const RegionSettings *region = &settings->regions[medium->region];
    if (!medium->table) medium->g = (float)region->g;
    medium->g2 = (float)region->g2;
    medium->g2_share = (float)region->g2_share;
    const double mean_cosine =
        medium->table ? medium->g : region->g + region->g2_share * (region->g2 - region->g);
    const double mus = region->musp > 0 ? region->musp / (1 - mean_cosine) : region->mus;
    if (!(mus <= 1e9))
        return BAD_INPUT(err, section_place(&region->section, "musp"),
                         "give `mus` instead, or a lower anisotropy",
                         "`musp` of region %s needs an endless `mus` at a mean cosine of %g",
                         region->section.name, mean_cosine);
    const double free_path = free_path_of(mus);
    medium->half_path = (float)(TETMC_LN2 * free_path);
    if (settings->run.wavelength > 0) {
        const double wavenumber = 2 * TETMC_PI * region->n / (1e-6 * settings->run.wavelength);
        medium->decorrelation = (float)(2 * wavenumber * wavenumber * region->brownian);
    }
    medium->absorber = (Absorber){(float)fabs(region->mua), tally_track_scale(settings, medium->region),
                                  (float)region->n, pause_of(fabs(region->mua), free_path)};
    return TETMC_OK;
}

static void set_sides(const AmbientSettings *ambient, Medium sides[SIDE_COUNT]) {
    static const Wall walls[] = {[BOUNDARY_FRESNEL] = WALL_FRESNEL,
                                 [BOUNDARY_ABSORBING] = WALL_MATCHED,
                                 [BOUNDARY_MIRROR] = WALL_MIRROR,
                                 [BOUNDARY_PERIODIC] = WALL_FRESNEL, /* Off the seams. */
                                 [BOUNDARY_DIFFUSE] = WALL_MATCHED};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const AmbientSide given = ambient_side(ambient, side);
        sides[side] = (Medium){.absorber.n = (float)given.n, .wall = (int32_t)walls[given.boundary]};
    }
}

static tetmc_status set_point(Scene *scene, const SceneRequest *request, uint32_t point, Medium *media,
                              tetmc_error *err) {
    const Settings *settings = request->points[point];
    Medium *row = media + media_row(&scene->view, point);
    for (int i = 0; i < settings->region_count; i++) {
        const RegionSettings *region = &settings->regions[i];
        if (region_has_scatterers(region))
            TRY(add_scatterers(scene, request, point, i, &row[i], err));
        else if (point > 0 && region->phase_function)
            row[i] = media[i];
        else if (region->phase_function)
            TRY(add_phase_table(scene, region, &row[i], err));
        row[i].region = i;
        row[i].point = (int32_t)point;
        TRY(set_region(settings, &row[i], err));
        if (row[i].table) scene->view.features |= FEATURE_TABLES;
        if (row[i].g2_share > 0) scene->view.features |= FEATURE_TWO_TERMS;
    }
    set_sides(&settings->ambient, row + settings->region_count);
    return TETMC_OK;
}

/* A shared walk has, in each region, the least absorption of its points. */
static void set_shared_walk(const SceneView *view, Medium *media, uint32_t walk, int first, int count) {
    Medium *row = media + media_row(view, view->first_walk_row + walk);
    memcpy(row, media + media_row(view, (uint32_t)first), media_row(view, 1) * sizeof *row);
    for (uint32_t region = 0; region < view->region_count; region++) {
        row[region].companions = count;
        for (int point = first + 1; point < first + count; point++) {
            const Absorber *own = &media[media_row(view, (uint32_t)point) + region].absorber;
            if (own->mua < row[region].absorber.mua) row[region].absorber = *own;
        }
    }
}

tetmc_status scene_add_media(Scene *scene, const SceneRequest *request, tetmc_error *err) {
    SceneView *view = &scene->view;
    const uint32_t points = (uint32_t)request->point_count;
    const uint32_t shared_walks = view->features & FEATURE_COMPANIONS ? view->walk_count : 0;
    view->first_walk_row = shared_walks ? points : 0;
    scene->lengths.media =
        media_row(view, points + shared_walks + settings_have_fluorescence(scene->settings));
    Medium *media = NULL;
    TRY(ALLOCATE(media, scene->lengths.media, err));
    view->media = media;
    for (uint32_t point = 0; point < points; point++) TRY(set_point(scene, request, point, media, err));
    for (int walk = 0, first = 0; walk < (int)shared_walks; first = request_next_walk(request, walk++, first))
        set_shared_walk(view, media, (uint32_t)walk, first, request->walk_sizes[walk]);
    if (!settings_have_fluorescence(scene->settings)) return TETMC_OK;
    const Settings emission = settings_in_colour(scene->settings, COLOUR_EMISSION);
    const Settings *const colours[] = {scene->settings, &emission};
    return set_point(scene, &(SceneRequest){.points = colours}, COLOUR_EMISSION, media, err);
}
