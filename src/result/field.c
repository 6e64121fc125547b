#include "result/field.h"

#include "base/memory.h"

#include <stdio.h>

/* Cells are taken a tile at a time, so that each batch is read in runs. */
enum { TILE_SUMS = 8192 };

static void add_cells(const Tally *tally, uint64_t first, size_t count, double sign, double *restrict sums) {
    const Tally own = *tally; /* So that the compiler sees that the loop leaves it alone. */
    for (size_t i = 0; i < count; i++) sums[i] += sign * tally_value(&own, first + i);
}

static void sum_tile(const Tally *tally, const FieldPlan *plan, uint64_t first, size_t count, double *sums) {
    const TallyLayout *layout = &tally->layout;
    const uint32_t added_gates = plan->gates_apart ? 1 : plan->gates;
    for (size_t i = 0; i < count * layout->batches; i++) sums[i] = 0;
    for (uint64_t batch = 0; batch < layout->batches; batch++)
        for (uint32_t channel = plan->channels.first; channel < plan->channels.first + plan->channels.count;
             channel++) {
            const uint64_t cell = layout_summary_total(layout) +
                                  (batch * layout->channels + channel) * layout->map_cells + first;
            for (uint32_t gate = 0; gate < added_gates; gate++)
                add_cells(tally, cell + gate * plan->length, count, 1, sums + batch * count);
            if (plan->less_previous) add_cells(tally, cell - plan->length, count, -1, sums + batch * count);
        }
}

static void fill_from_tally(const Outcome *outcome, const FieldPlan *plan, const Batches *batches,
                            Field *field) {
    const size_t tile = TILE_SUMS / batches->count, tiles = (plan->length + tile - 1) / tile;
    const size_t all_tiles = tiles * (plan->gates_apart ? plan->gates : 1);
#pragma omp parallel for if (all_tiles > 64)
    for (size_t index = 0; index < all_tiles; index++) {
        const size_t gate_start = index / tiles * plan->length, first = index % tiles * tile;
        const size_t count = plan->length - first < tile ? plan->length - first : tile;
        double sums[TILE_SUMS];
        sum_tile(outcome->tally, plan, plan->first_cell + gate_start + first, count, sums);
        bool lit = false;
        for (size_t i = 0; i < count * batches->count && !lit; i++) lit = sums[i] != 0;
        if (!lit) continue;
        double means[TILE_SUMS / 2], errors[TILE_SUMS / 2];
        estimate_means(batches, sums, count, means, errors);
        for (size_t i = 0; i < count; i++) {
            const Estimate mean = {means[i], errors[i]};
            const size_t place = gate_start + (plan->order ? (size_t)plan->order[first + i] : first + i);
            field->values[place] =
                (float)(mean.value * plan->factor * (plan->factors ? plan->factors[first + i] : 1));
            field->errors[place] = (float)relative_error(mean);
        }
    }
}

static tetmc_status field_allocate(const FieldPlan *plan, Field *field, tetmc_error *err) {
    *field = (Field){.length = h5_element_count(plan->shape)};
    TRY(ALLOCATE(field->values, field->length, err));
    return ALLOCATE(field->errors, field->length, err);
}

typedef struct {
    char values[600], errors[620];
} FieldPaths;

static FieldPaths paths_of(const char *group, const FieldPlan *plan) {
    FieldPaths paths;
    snprintf(paths.values, sizeof paths.values, "%s%s", group, plan->path);
    snprintf(paths.errors, sizeof paths.errors, "%s%s_rel_error", group, plan->path);
    return paths;
}

tetmc_status field_read(Earlier *earlier, const FieldPlan *plan, Field *field, tetmc_error *err) {
    const FieldPaths paths = paths_of(earlier->map_group, plan);
    TRY(field_allocate(plan, field, err));
    h5_read_into(&earlier->file, paths.values, H5T_NATIVE_FLOAT, field->length, field->values);
    h5_read_into(&earlier->file, paths.errors, H5T_NATIVE_FLOAT, field->length, field->errors);
    return earlier->file.status;
}

void field_write(H5File *file, const char *group, const FieldPlan *plan, const Field *field) {
    const FieldPaths paths = paths_of(group, plan);
    h5_write(file, paths.values, H5T_NATIVE_FLOAT, plan->shape, field->values, plan->units);
    h5_write(file, paths.errors, H5T_NATIVE_FLOAT, plan->shape, field->errors, "1");
}

/* `share` is the other's part of the photons. A part of one photon has no error, and is given 100%. */
static void pool(Field *field, const Field *other, double share) {
    for (size_t i = 0; i < field->length; i++) {
        const double own = (1 - share) * field->values[i], added = share * other->values[i];
        const double error = hypot(own * (isnan(field->errors[i]) ? 1 : field->errors[i]),
                                   added * (isnan(other->errors[i]) ? 1 : other->errors[i]));
        field->values[i] = (float)(own + added);
        field->errors[i] = (float)relative_error((Estimate){own + added, error});
    }
}

tetmc_status field_create(const Outcome *outcome, const FieldPlan *plan, Field *field, tetmc_error *err) {
    TRY(field_allocate(plan, field, err));
    const Batches batches = map_batches(outcome);
    if (batches.used) fill_from_tally(outcome, plan, &batches, field);
    double photons = batches.total;
    for (Earlier *earlier = outcome->earlier; earlier < outcome->earlier + outcome->earlier_count;
         earlier++) {
        if (!earlier->map_photons) continue;
        Field other;
        const tetmc_status status = field_read(earlier, plan, &other, err);
        photons += (double)earlier->map_photons;
        if (status == TETMC_OK) pool(field, &other, (double)earlier->map_photons / photons);
        field_free(&other);
        TRY(status);
    }
    return TETMC_OK;
}

void field_free(Field *field) {
    free(field->values);
    free(field->errors);
    *field = (Field){0};
}

tetmc_status field_plan_fluence(const Outcome *outcome, FieldPlan *plan, double **factors, tetmc_error *err) {
    const Scene *scene = outcome->scene;
    const MeshView *mesh = &scene->view.mesh;
    TRY(ALLOCATE(*factors, mesh->tet_count, err));
#pragma omp parallel for
    for (uint32_t tet = 0; tet < mesh->tet_count; tet++) {
        const double volume = geometry_tet_volume(scene->geometry, tet);
        (*factors)[tet] =
            volume > 0 ? 1 / (volume * scene_absorber(scene, 0, mesh->regions[tet])->track_scale) : 0;
    }
    *plan = (FieldPlan){.path = "/VTKHDF/CellData/fluence",
                        .units = "W/mm^2",
                        .shape = h5_list(mesh->tet_count),
                        .channels = {0, scene->layout.channels},
                        .length = mesh->tet_count,
                        .gates = scene->view.gate_count,
                        .order = scene->geometry->input_tets,
                        .factor = settings_power(scene->settings),
                        .factors = *factors};
    return TETMC_OK;
}
