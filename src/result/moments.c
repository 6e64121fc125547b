#include "result/moments.h"

void moments_read(const Outcome *outcome, size_t first, size_t count, double *sums) {
    const Store *store = &outcome->harvest->stores[STORE_MAPS];
    const Settings *settings = outcome->harvest->settings;
    const SceneView *view = &outcome->scene->view;
    const size_t parts = tally_moment_parts(settings);
    const uint64_t start = job_tally(outcome->table, TALLY_MOMENTS)->first + first * parts;
    for (uint32_t batch = 0; batch < store->layout.batches; batch++, sums += count * parts) {
        for (size_t i = 0; i < count * parts; i++) sums[i] = 0;
        for (uint32_t row = 0; row < outcome->table->lights; row++)
            store_read(store, store_row_start(&store->layout, batch, row) + start, count * parts,
                       outcome_row_weight(outcome, row), sums);
        for (size_t place = 0; place < count; place++) {
            const double unit =
                1.0 / (view->features & FEATURE_GRID
                           ? view->grid.track_scale
                           : view->media[view->mesh.regions[first + place]].absorber.track_scale);
            for (size_t part = 0; part < parts; part++) sums[place * parts + part] *= unit;
        }
    }
}
