#include "scene/target_grid.h"

#include "base/memory.h"
#include "scene/optics.h"
#include "transport/start.h"
#include "transport/targets.h"

enum { ALL_AIM_POINTS = 8192, LEAST_AIM_POINTS = 64, NARROWINGS = 4, LEAST_CELLS_ACROSS = 24 };

/* In attenuation lengths: how far to the side of the direct way light still matters, and how far it goes at
 * all. */
#define DETOUR_LENGTHS 6.0
#define REACH_LENGTHS 40.0

/* In 1/mm: the absorption, and that with the scattering that turns a photon round. */
typedef struct {
    double mua, transport;
} Coefficients;

static Coefficients coefficients_of(const Medium *medium) {
    return (Coefficients){medium->absorber.mua, medium_transport(medium)};
}

/* In mm; infinite for a clear medium. */
static double transport_length(const Medium *medium) { return 1 / coefficients_of(medium).transport; }

/* Over which the fluence falls by e, as diffusion has it, and no shorter than the mean way to absorption
 * allows. */
static double attenuation_length(Coefficients c) {
    return fmax(1 / sqrt(3 * c.mua * c.transport), 1 / c.transport);
}

/* In mm, of the regions that make up much of the body. */
typedef struct {
    double attenuation, transport; /* Of their mixture, since a clear layer alone would have no bound. */
    double shortest;               /* Of their own attenuation lengths. */
} Optics;

static Optics optics_of(const Scene *scene) {
    const Mesh *mesh = scene->geometry->mesh;
    Coefficients sum = {0, 0};
    double largest = 0, volume = 0, shortest = INFINITY;
    for (int i = 0; i < mesh->region_count; i++) largest = fmax(largest, mesh->regions[i].volume);
    for (int i = 0; i < mesh->region_count; i++) {
        const double own_volume = mesh->regions[i].volume;
        if (own_volume < 0.5 * largest) continue;
        const Coefficients own = coefficients_of(&scene->view.media[i]);
        sum = (Coefficients){sum.mua + own_volume * own.mua, sum.transport + own_volume * own.transport};
        volume += own_volume;
        shortest = fmin(shortest, attenuation_length(own));
    }
    const Coefficients mixture = {sum.mua / volume, sum.transport / volume};
    return (Optics){attenuation_length(mixture), 1 / mixture.transport, shortest};
}

static double detour(Optics optics, double distance) {
    return fmin(DETOUR_LENGTHS * optics.attenuation, 2 * (distance + 10 * optics.transport));
}

/* Samples an aim where it is near enough to the sources to matter, narrowing in on that part. Widens `wanted`
 * by it and by the sources near it. */
static tetmc_status sample_aim(const Scene *scene, Extent sources, int index, size_t most, TargetGrid *grid,
                               Extent *wanted, tetmc_error *err) {
    const Aim aim = settings_aim(scene->settings);
    const size_t first = target_grid_first_point(grid, index);
    Emission *points = grid->points + first;
    Extent near = extent_widened(sources, INFINITY), found = EMPTY_EXTENT;
    double distance = INFINITY;
    size_t count = 0;
    for (int pass = 0; pass < NARROWINGS; pass++) {
        TRY(aim_points_sample(scene, aim.kind == AIM_REGION, aim.first + index, near, points, most, &count,
                              err));
        double farthest = 0;
        found = EMPTY_EXTENT;
        for (size_t i = 0; i < count; i++) {
            distance = fmin(distance, distance_to(sources, points[i].position));
            farthest = fmax(farthest, distance_to(sources, points[i].position));
            found = extent_with(found, points[i].position);
        }
        const double reach = distance + detour(optics_of(scene), distance);
        if (farthest <= 2 * reach) break;
        near = extent_widened(sources, reach);
    }
    grid->ends[index] = first + count;
    if (!count) return TETMC_OK;
    const double margin = detour(optics_of(scene), distance);
    const Extent lit = extent_overlap(sources, extent_widened(found, distance + margin));
    const Extent both = extent_widened(extent_with(extent_with(found, lit.lower), lit.upper), margin);
    *wanted = extent_with(extent_with(*wanted, both.lower), both.upper);
    return TETMC_OK;
}

static tetmc_status choose_extent(const Scene *scene, Extent sources, TargetGrid *grid, Extent *extent,
                                  tetmc_error *err) {
    const Geometry *geometry = scene->geometry;
    const Extent body = {geometry_local(geometry, geometry->mesh->lower),
                         geometry_local(geometry, geometry->mesh->upper)};
    const double light_mm = (double)scene->view.gate_length * scene->view.gate_count;
    const size_t most =
        grid->aim_count ? (size_t)fmax(LEAST_AIM_POINTS, (double)ALL_AIM_POINTS / grid->aim_count) : 0;
    TRY(ALLOCATE(grid->points, most * (size_t)(grid->colours * grid->aim_count), err));
    TRY(ALLOCATE(grid->ends, grid->colours * grid->aim_count, err));
    const bool glows = grid->colours > 1;
    const Vector dye = glows ? aim_nearest_dye(scene, sources) : sources.lower;
    const Extent to_dye = extent_overlap(extent_with(sources, dye),
                                         extent_widened((Extent){dye, dye}, 2 * distance_to(sources, dye)));
    const Extent lit = extent_widened(to_dye, detour(optics_of(scene), distance_to(sources, dye)));
    sources = extent_with(sources, dye);
    *extent = EMPTY_EXTENT;
    for (int i = 0; i < grid->aim_count; i++) TRY(sample_aim(scene, sources, i, most, grid, extent, err));
    if (extent->lower.x > extent->upper.x)
        *extent = extent_widened(sources, fmin(light_mm, REACH_LENGTHS * optics_of(scene).attenuation));
    if (glows) *extent = extent_with(extent_with(*extent, lit.lower), lit.upper);
    *extent = extent_overlap(*extent, body);
    return TETMC_OK;
}

static void lay_cells(const Scene *scene, Extent extent, size_t most_cells, TargetGrid *grid) {
    const Vector sides = vector_sub(extent.upper, extent.lower);
    const double longest = fmax(fmax(sides.x, sides.y), fmax(sides.z, surface_blur(&scene->view.mesh)));
    const Aim aim = settings_aim(scene->settings);
    double cell = fmin(longest / LEAST_CELLS_ACROSS, 0.4 * optics_of(scene).shortest);
    for (int i = aim.first; aim.kind == AIM_DETECTORS && i < aim.first + aim.count; i++)
        if (scene->settings->detectors[i].radius > 0)
            cell = fmin(cell, fmax(scene->settings->detectors[i].radius, optics_of(scene).transport));
    cell = fmax(cell, longest / 1024);
    for (;;) {
        for (int k = 0; k < 3; k++) grid->size[k] = 1 + (int32_t)(sides.axis[k] / cell);
        grid->cells = (size_t)grid->size[0] * (size_t)grid->size[1] * (size_t)grid->size[2];
        if (grid->cells <= most_cells) break;
        cell *= 1.02;
    }
    const Vector size = vector(grid->size[0], grid->size[1], grid->size[2]);
    grid->view = (TargetView){
        .shift =
            narrow(vector_step(vector_scale(size, 0.5), vector_add(extent.lower, extent.upper), -0.5 / cell)),
        .last = narrow(vector_sub(size, vector(1, 1, 1))),
        .cells_per_mm = (float)(1 / cell),
        .columns = grid->size[0],
        .rows = grid->size[1]};
}

/* Lines along z sample each column of cells, at offsets that no mesh's edges are likely to share. */
enum { LINES_ACROSS = 2 };
static double line_at(int line, int axis) { return (line + (axis ? 0.4873 : 0.5219)) / LINES_ACROSS; }

/* A face that looks up adds the length of each line below it, and one that looks down takes it away. `whole`
 * gets what goes to all the cells under a cell. */
static void add_lengths_under(const Triangle *t, TargetGrid *grid, float *whole) {
    const Vector corner = vector_step(widen(grid->view.shift), t->corner, grid->view.cells_per_mm);
    const Vector a = vector_scale(t->edge1, grid->view.cells_per_mm),
                 b = vector_scale(t->edge2, grid->view.cells_per_mm);
    const double area = a.x * b.y - a.y * b.x, share = copysign(1.0 / (LINES_ACROSS * LINES_ACROSS), area);
    int from[2], to[2];
    for (int k = 0; k < 2; k++) {
        const double lines = LINES_ACROSS * grid->size[k];
        from[k] = (int)fmin(
            lines, fmax(0, LINES_ACROSS * (corner.axis[k] + fmin(0, fmin(a.axis[k], b.axis[k]))) - 1));
        to[k] = (int)fmax(
            0, fmin(lines, LINES_ACROSS * (corner.axis[k] + fmax(0, fmax(a.axis[k], b.axis[k]))) + 1));
    }
    for (int j = from[1]; j < to[1] && area != 0; j++)
        for (int i = from[0]; i < to[0]; i++) {
            const double x = line_at(i, 0) - corner.x, y = line_at(j, 1) - corner.y;
            const double u = (x * b.y - y * b.x) / area, v = (a.x * y - a.y * x) / area,
                         z = corner.z + u * a.z + v * b.z;
            if (u < 0 || v < 0 || u + v > 1 || z <= 0) continue;
            const int k = (int)fmin(z, grid->size[2] - 1),
                      cell = i / LINES_ACROSS + grid->size[0] * (j / LINES_ACROSS + grid->size[1] * k);
            grid->tissue[cell] += (float)(share * fmin(z - k, 1));
            whole[cell] += (float)share;
        }
}

static tetmc_status measure_tissue(const MeshView *mesh, TargetGrid *grid, tetmc_error *err) {
    const size_t layer = (size_t)grid->size[0] * (size_t)grid->size[1];
    float *whole = NULL;
    TRY(ALLOCATE(grid->tissue, (size_t)grid->colours * grid->cells, err));
    TRY(ALLOCATE(whole, grid->cells, err));
    for (uint32_t i = 0; i < mesh->triangle_count; i++) add_lengths_under(&mesh->triangles[i], grid, whole);
    for (size_t cell = grid->cells - layer; cell-- > 0;) {
        grid->tissue[cell] += whole[cell + layer];
        whole[cell] += whole[cell + layer];
    }
    for (size_t cell = 0; cell < grid->cells; cell++)
        grid->tissue[cell] = grid->tissue[cell] < 1e-3f ? 0 : lesser(grid->tissue[cell], 1);
    free(whole);
    return TETMC_OK;
}

static void repeat_for_emission(const Scene *scene, TargetGrid *grid) {
    const size_t points = target_grid_first_point(grid, grid->aim_count);
    for (size_t i = 0; i < grid->cells; i++) grid->tissue[grid->cells + i] = grid->tissue[i];
    for (size_t i = 0; i < points; i++) grid->points[points + i] = grid->points[i];
    for (int i = 0; i < grid->aim_count; i++) grid->ends[grid->aim_count + i] = points + grid->ends[i];
    grid->view.first_emission = (int32_t)grid->cells;
    grid->cells *= 2;
    grid->aim_count *= 2;
    grid->emitted_weight = 1e-12f; /* Far above the lowest target. */
    for (uint32_t i = 0; i < scene->view.region_count; i++)
        grid->emitted_weight = greater(grid->emitted_weight, scene->view.dye.regions[i].quantum);
}

int32_t target_grid_point_cell(const TargetGrid *grid, size_t point) {
    const bool is_second = 2 * point >= grid->ends[grid->aim_count - 1];
    return target_cell(&grid->view, narrow(grid->points[point].position)) +
           (is_second ? grid->view.first_emission : 0);
}

static float lead_of(const Medium *medium, const TargetView *view) {
    return (float)fmin(transport_length(medium), 1 / view->cells_per_mm);
}

tetmc_status target_grid_create(const Scene *scene, size_t most_cells, TargetGrid *grid, tetmc_error *err) {
    *grid = (TargetGrid){.colours = 1, .aim_count = settings_aim(scene->settings).count};
    for (uint32_t i = 0; scene->view.dye.regions && i < scene->view.region_count; i++)
        if (scene->view.dye.regions[i].quantum > 0) grid->colours = 2;
    SceneView view = scene->view;
    Start *starts = NULL;
    Extent sources = EMPTY_EXTENT, extent;
    view.key = rng_key(0);
    TRY(ALLOCATE(starts, SOURCE_SAMPLES, err));
    for (uint64_t i = 0;
         i < 64 * SOURCE_SAMPLES && grid->source_count < (view.starts_alike ? 1 : SOURCE_SAMPLES); i++) {
        const Start start = starts[grid->source_count] = start_of_photon(&view, 0, halves(i));
        if (start.fate != FATE_ALIVE) continue;
        sources = extent_with(sources, widen(start.position));
        grid->source_count++;
    }
    if (!grid->source_count) sources = extent_with(sources, vector(0, 0, 0));
    const tetmc_status status = choose_extent(scene, sources, grid, &extent, err);
    if (status == TETMC_OK) lay_cells(scene, extent, most_cells, grid);
    for (size_t i = 0; status == TETMC_OK && i < grid->source_count; i++)
        grid->sources[i] = vec3_step(starts[i].position, starts[i].direction,
                                     lead_of(&view.media[starts[i].medium], &grid->view));
    free(starts);
    TRY(status);
    TRY(measure_tissue(&view.mesh, grid, err));
    if (grid->colours > 1) repeat_for_emission(scene, grid);
    return TETMC_OK;
}

void target_grid_free(TargetGrid *grid) {
    free(grid->tissue);
    free(grid->points);
    free(grid->ends);
    *grid = (TargetGrid){0};
}

void scene_aim(Scene *scene, const TargetGrid *grid, const TargetView *targets) {
    scene->view.features =
        targets ? scene->view.features | FEATURE_AIMED : scene->view.features & ~FEATURE_AIMED;
    scene->view.targets = targets ? *targets : (TargetView){0};
    scene->lengths.targets = targets ? grid->cells : 0;
    const uint32_t regions = scene->view.region_count;
    for (uint32_t i = 0; targets && i < (uint32_t)grid->colours * regions; i++) {
        Medium *medium = (Medium *)&scene->view.media[media_row(&scene->view, i / regions) + i % regions];
        const double cell = 1 / targets->cells_per_mm;
        medium->lead = lead_of(medium, targets);
        /* The path over which a photon gets about one cell farther. */
        medium->stride =
            (float)fmin(medium->absorber.pause, fmax(2 * cell, cell * cell / transport_length(medium)));
    }
}
