#include "backend/crew.h"

#include "base/clock.h"

#include <omp.h>
#include <sched.h>

#define OVERDUE_SECONDS 0.35
#define LOOK_SECONDS 0.1

bool crew_is_cutting(Crew *crew) {
    if (omp_get_thread_num() == 0 && !crew->cutting && crew->watch.must_cut &&
        clock_seconds() >= crew->next_look) {
        crew->cutting = crew->watch.must_cut(crew->watch.user);
        crew->next_look = clock_seconds() + LOOK_SECONDS;
    }
    return crew->cutting;
}

/* Most rounds end together, so it sleeps only after a while. */
static void keep_watch(Crew *crew) {
    for (const double patient_until = clock_seconds() + 2e-3; crew->working; crew_is_cutting(crew))
        if (clock_seconds() < patient_until)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

void crew_run(Watch watch, int size, void (*work)(Crew *crew, int member, void *user), void *user) {
    Crew crew = {.watch = watch, .next_look = clock_seconds() + OVERDUE_SECONDS, .working = size};
#pragma omp parallel num_threads(size)
    {
#pragma omp for schedule(static, 1) nowait
        for (int member = 0; member < size; member++) {
            work(&crew, member, user);
            crew.working--;
        }
        if (omp_get_thread_num() == 0) keep_watch(&crew);
    }
}
