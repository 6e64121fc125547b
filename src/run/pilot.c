#include "run/pilot.h"

#include "base/memory.h"
#include "result/estimate.h"
#include "run/light_field.h"
#include "run/target_rules.h"

#define FIRST_PILOT_PHOTON ((uint64_t)1 << 62)

/* A photon makes some tens of copies on its way to 1e-15 of the launched power. */
enum { MOST_COPIES_PER_PHOTON = 512 };

/* A cell that photons crossed has some tissue, even if the lines that measure it missed that. */
#define LEAST_TISSUE 0.05f

tetmc_status pilots_create(Tracer *job, size_t most_cells, Pilots *pilots, tetmc_error *err) {
    const Scene *scene = job->scene;
    *pilots = (Pilots){.job = job};
    TRY(target_grid_create(scene, most_cells, &pilots->grid, err));
    const SceneRequest request = {.points = &scene->settings,
                                  .point_count = 1,
                                  .walk_count = 1,
                                  .target_cells = pilots->grid.cells / (size_t)pilots->grid.colours};
    TRY(scene_create(scene->geometry, &request, NULL, &pilots->scene, err));
    TRY(ALLOCATE(pilots->weights, pilots->grid.cells, err));
    TRY(ALLOCATE(pilots->hits, pilots->grid.cells, err));
    return ALLOCATE(pilots->exposure, pilots->grid.cells, err);
}

void pilots_free(Pilots *pilots) {
    target_grid_free(&pilots->grid);
    scene_free(&pilots->scene);
    free(pilots->weights);
    free(pilots->hits);
    free(pilots->exposure);
    *pilots = (Pilots){0};
}

/* A copy that borrows everything. A region shines evenly, and a detector diffusely into the body. Each
 * colour has a walk of its own, and the dyes turn emission into excitation. */
static Scene backward_scene(const Pilots *pilots, const uint32_t *thresholds, Source sources[2]) {
    const bool of_region = settings_aim(pilots->scene.settings).kind == AIM_REGION;
    const size_t points = pilots->grid.ends[pilots->grid.aim_count - 1];
    Scene scene = pilots->scene;
    const uint32_t colours = (uint32_t)pilots->grid.colours, each = (uint32_t)points / colours;
    for (uint32_t colour = 0; colour < colours; colour++)
        sources[colour] = (Source){.shape = SHAPE_LISTED,
                                   .spread = of_region ? SPREAD_CONE : SPREAD_LAMBERT,
                                   .opening = of_region ? 2 : 1,
                                   .table_start = colour * each,
                                   .table_size = each};
    scene.view.walk_count = colours;
    scene.view.dye.emitted_media = 0;
    scene.view.dye.row_shift = -1;
    scene.view.sources = sources;
    scene.view.source_count = 1;
    scene.view.starts_alike = false;
    scene.view.thresholds = thresholds;
    scene.view.listed = pilots->grid.points;
    scene.lengths.thresholds = scene.lengths.listed = points;
    scene.view.features &= ~(FEATURE_DETECTORS | FEATURE_SHADOWS);
    return scene;
}

static tetmc_status trace(Pilots *pilots, const Scene *scene, Harvest *harvest, uint64_t photons,
                          tetmc_error *err) {
    Tracer tracer = tracer_for_pilot(pilots->job, scene, harvest, FIRST_PILOT_PHOTON + pilots->photons_done);
    pilots->photons_done += photons;
    TRY(tracer_begin(&tracer, err));
    while (tracer.done < photons && !tracer.interrupted && !tracer_is_out_of_time(&tracer))
        TRY(tracer_advance(&tracer, photons, 0, err));
    TRY(tracer_gather(&tracer, true, err));
    pilots->stopped = tracer.done < photons || tracer.has_cut;
    pilots->job->interrupted |= tracer.interrupted;
    return tracer_clock_pilots(pilots->job, err);
}

static void read_summary(const Pilots *pilots, const Harvest *harvest, uint64_t photons, Findings *findings) {
    const Scene *scene = &pilots->scene;
    const Aim aim = settings_aim(scene->settings);
    const Outcome outcome = outcome_of_run(scene, harvest, &(Stream){0, photons});
    const Batches batches = summary_batches(&outcome);
    const Rows all = {0, (uint32_t)pilots->grid.colours};
    const Series work =
        series_of_tally(&outcome, scene->settings, all, job_tally(&scene->table, TALLY_WORK), 0, 1);
    findings->work = estimate_mean(&batches, work.sums).value;
    for (int i = 0; i < pilots->grid.aim_count; i++) {
        const Rows colour = {(uint32_t)(i / aim.count), 1};
        const bool of_region = aim.kind == AIM_REGION;
        const Tally *tally = of_region
                                 ? job_tally(&scene->table, TALLY_TRACK)
                                 : detector_tally(&scene->table, aim.first + i % aim.count, DETECTED_POWER);
        const Series series =
            series_of_tally(&outcome, scene->settings, colour, tally, of_region ? (uint64_t)aim.first : 0, 1);
        const Estimate mean = estimate_mean(&batches, series.sums);
        findings->variances[i] = (double)photons * (mean.value > 0 ? pow(relative_error(mean), 2) : 1);
    }
}

static tetmc_status read_survey(Pilots *pilots, const Harvest *harvest, Flight flight, Findings *findings,
                                tetmc_error *err) {
    const Tally *survey = job_tally(&pilots->scene.table, TALLY_SURVEY);
    const int64_t *cells = harvest->stores[STORE_MAPS].lows + survey->first;
    const float unit = (float)tally_unit(survey, pilots->scene.settings, ANY_REGION),
                hits_per_fluence = (float)flight.photons / SURVEY_HIT_CELLS;
    double all_hits = 0;
    for (size_t i = 0; i < pilots->grid.cells; i++) {
        all_hits += pilots->hits[i] = (float)cells[i] * unit;
        pilots->exposure[i] = hits_per_fluence *
                              greater(pilots->grid.tissue[i], cells[i] ? LEAST_TISSUE : 0) /
                              flight.targets.weights[i];
    }
    findings->track = all_hits / hits_per_fluence;
    TargetGrid one_colour = pilots->grid;
    one_colour.cells /= (size_t)one_colour.colours;
    for (size_t first = 0; first < pilots->grid.cells; first += one_colour.cells)
        TRY(light_field_correct(&one_colour, pilots->hits + first, pilots->exposure + first,
                                flight.fluence + first, err));
    return TETMC_OK;
}

static tetmc_status try_flight(Pilots *pilots, Flight flight, Findings *findings, bool *overran,
                               tetmc_error *err) {
    Source sources[2];
    Harvest harvest;
    flight.targets.most_copies = flight.photons * MOST_COPIES_PER_PHOTON * (uint64_t)pilots->grid.colours;
    flight.targets.starts_on_target = flight.thresholds != NULL;
    scene_aim(&pilots->scene, &pilots->grid, &flight.targets);
    const Scene scene =
        flight.thresholds ? backward_scene(pilots, flight.thresholds, sources) : pilots->scene;
    tetmc_status status = harvest_create(&scene.table, scene.settings, &harvest, err);
    if (status == TETMC_OK) status = trace(pilots, &scene, &harvest, flight.photons, err);
    *overran = status == TETMC_OK && !pilots->stopped &&
               store_cell(&harvest.stores[STORE_SUMMARY], job_tally(&scene.table, TALLY_COPIES)->first) >
                   (WideSum)flight.targets.most_copies;
    if (status == TETMC_OK && !pilots->stopped && !*overran) {
        read_summary(pilots, &harvest, flight.photons, findings);
        if (flight.fluence) status = read_survey(pilots, &harvest, flight, findings, err);
    }
    harvest_free(&harvest);
    return status;
}

tetmc_status pilot_fly(Pilots *pilots, Flight flight, Findings *findings, tetmc_error *err) {
    while (!pilots->stopped) {
        bool overran = false;
        TRY(try_flight(pilots, flight, findings, &overran, err));
        if (!overran) break;
        targets_flatten(&pilots->grid, 1, pilots->weights);
        ++*flight.restraint;
    }
    return TETMC_OK;
}
