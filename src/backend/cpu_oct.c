#include "backend/cpu_oct.h"

#include "transport/oct_walk.h"

typedef struct {
    SceneView scene;
    const OctView *oct;
    const TallyView *tally;
    void (*shoot)(const SceneView *scene, const OctView *oct, const TallyView *tally, uint32_t line,
                  uint64_t photon);
    uint64_t first, end, taken;
} OctRound;

/* A thread takes one batch of one line at a time, so that it seldom shares a cell. */
static void work(Crew *crew, int member, void *user) {
    (void)crew, (void)member;
    OctRound *round = user;
    const uint32_t lines = round->oct->line_count;
    for (uint64_t task; (task = shared_add(&round->taken, 1)) < (uint64_t)lines * SUMMARY_BATCHES;) {
        for (uint64_t photon = round->first + task % SUMMARY_BATCHES; photon < round->end;
             photon += SUMMARY_BATCHES)
            round->shoot(&round->scene, round->oct, round->tally, (uint32_t)(task / SUMMARY_BATCHES), photon);
    }
}

void cpu_oct_trace(Watch watch, int threads, bool is_wide, const Scene *scene, const TallyView *tally,
                   uint64_t first, uint32_t count) {
    OctRound round = {
        oct_scene(&scene->view, &scene->oct), &scene->oct, tally, oct_shoot, first, first + count, 0};
#ifdef __x86_64__
    if (is_wide) round.shoot = cpu_oct_shoot_avx2;
#else
    (void)is_wide;
#endif
    crew_run(watch, threads, work, &round);
}
