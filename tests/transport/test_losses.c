/* What happens to a photon that is lost, or whose replay goes another way. */
#include "backend/backend.h"
#include "config/config.h"
#include "result/review.h"
#include "run/engine.h"
#include "transport/events.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* A pencil through one absorbing tet, with a detector where it comes out. */
typedef struct {
    Mesh *mesh;
    Settings settings;
    Geometry geometry;
    Scene scene;
    Harvest harvest;
    TallyView view;
    RegionTotal total;
    Record record;
} Job;

static int set_up(void **state) {
    static const double nodes[] = {0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0, 9};
    static const char text[] =
        "[region.1]\nmua = 0.1\nmus = 0\nn = 1\n[source]\nposition = 1 1 2\ndirection = 0 0 -1\n"
        "[detector.d]\nposition = 1 1 0\nradius = 0.5\njacobian = mua\n";
    Job *job = *state = calloc(1, sizeof *job);
    const Settings *settings = &job->settings;
    tetmc_config *config = NULL;
    tetmc_error err;
    assert_int_equal(mesh_from_arrays(nodes, 4, (int32_t[]){0, 1, 2, 3}, NULL, 1, &job->mesh, &err),
                     TETMC_OK);
    assert_int_equal(config_parse(text, "job", &config, &err), TETMC_OK);
    assert_int_equal(settings_for_mesh(config, job->mesh, NULL, &job->settings, &err), TETMC_OK);
    config_free(config);
    assert_int_equal(geometry_create(job->mesh, &job->geometry, &err), TETMC_OK);
    assert_int_equal(scene_create(&job->geometry, &(SceneRequest){&settings, 1, NULL, 1, TALLY_ARRAYS, 0},
                                  NULL, &job->scene, &err),
                     TETMC_OK);
    assert_int_equal(harvest_create(&job->scene.table, settings, &job->harvest, &err), TETMC_OK);
    job->view = (TallyView){.layout = job->scene.table.layout,
                            .loss = &job->harvest.loss,
                            .slot_count = 1,
                            .totals = &job->total,
                            .replayed.records = &job->record};
    for (StoreId id = 0; id < STORES; id++) {
        job->view.stores[id] = (uint64_t *)job->harvest.stores[id].lows;
        job->view.lit_tiers[id] = job->harvest.stores[id].lit;
    }
    return 0;
}

static int tear_down(void **state) {
    Job *job = *state;
    harvest_free(&job->harvest);
    scene_free(&job->scene);
    geometry_free(&job->geometry);
    settings_free(&job->settings);
    mesh_free(job->mesh);
    free(job);
    return 0;
}

/* Launches a photon and takes it to the face. */
static Photon at_the_face(Walk walk, uint64_t number) {
    Photon photon = {0};
    photon_launch(walk, &photon, halves(number), start_of_photon(walk.scene, 0, halves(number)), 0);
    photon_move(walk.scene, walk.features, &photon);
    assert_int_equal(photon.phase, PHASE_BORDER);
    return photon;
}

static void note_warning(void *user, const char *message) {
    *(bool *)user |= strstr(message, "only_photon=7 ") != NULL;
}

/* As if the job had launched so many photons. */
static tetmc_status review(Job *job, uint64_t photons, const char *name, double *value, bool *warned) {
    Stream stream = {1, photons};
    const Outcome outcome = outcome_of_run(&job->scene, &job->harvest, &stream);
    tetmc_summary *summary = NULL;
    assert_int_equal(summary_create(&outcome, &job->settings, 0,
                                    &(RunFacts){.device = "", .device_name = "", .ended_by = ""}, &summary,
                                    NULL),
                     TETMC_OK);
    assert_true(summary_value(summary, name, value, NULL));
    const tetmc_status status = outcome_review(&outcome, summary, &(tetmc_log){note_warning, warned}, NULL);
    summary_free(summary);
    return status;
}

static void test_a_loss_keeps_its_weight_and_fails_a_run_past_one_in_a_million(void **state) {
    Job *job = *state;
    const Walk walk = {&job->scene.view, &job->view, job->scene.view.features, 0};
    for (uint64_t number = 9; number >= 7; number -= 2) {
        Photon photon = at_the_face(walk, number);
        photon.link = LINK_NONE;
        photon_event(walk, &photon);
        assert_int_equal(photon.phase, PHASE_ENDED);
    }
    double lost = 0;
    bool warned = false;
    assert_int_equal(review(job, 1999999, "fractions.lost", &lost, &warned), TETMC_FAILED);
    assert_int_equal(review(job, 2000000, "fractions.lost", &lost, &warned), TETMC_OK);
    assert_true(warned && fabs(lost * 1e6 - exp(-0.2)) < 1e-6);
}

static void test_a_stalled_photon_is_shoved_and_then_given_up(void **state) {
    Job *job = *state;
    const Walk walk = {&job->scene.view, &job->view, job->scene.view.features, 0};
    Photon photon = at_the_face(walk, 7);
    const Vec3 before = photon.position;
    int reviews = 0;
    for (; photon.phase != PHASE_ENDED; reviews++) {
        photon.stalls += STALL_REVIEW;
        photon_resume(walk.scene, walk.features, &photon);
        assert_int_equal(photon.phase, PHASE_REVIEW);
        photon_event(walk, &photon);
    }
    assert_int_equal(reviews, STALL_LIMIT / (2 * STALL_REVIEW));
    assert_true(photon.position.x != before.x);
    assert_int_equal(~job->harvest.loss.inverted_number, 7);
}

static void test_a_replay_that_ends_with_another_weight_is_lost(void **state) {
    Job *job = *state;
    const Walk walk = {&job->scene.view, &job->view, job->scene.view.features | FEATURE_REPLAY, 0};
    const Photon first = at_the_face(walk, 7);
    for (int wrong = 0; wrong < 2; wrong++) {
        job->record = (Record){.number = 7, .weight = (first.weight - first.debt) * (wrong ? 1.001f : 1)};
        Photon photon = at_the_face(walk, 7);
        photon_event(walk, &photon);
        photon_leave(walk, &photon, WHOLE_TREE);
        double lost = 0;
        assert_int_equal(review(job, 1000, "lost_photons", &lost, &(bool){false}),
                         wrong ? TETMC_FAILED : TETMC_OK);
        assert_int_equal(lost, wrong);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_a_loss_keeps_its_weight_and_fails_a_run_past_one_in_a_million,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_stalled_photon_is_shoved_and_then_given_up, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_replay_that_ends_with_another_weight_is_lost, set_up,
                                        tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
