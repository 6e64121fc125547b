#include "base/guest.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

static _Thread_local GuestVisit visit;
static locale_t c_locale;

/* A child inherits libgomp's pool without its threads, and would wait for them for ever. So the pool ends
 * before a fork, and each process starts a new one when it next needs it. */
static void end_thread_pool(void) { omp_pause_resource_all(omp_pause_soft); }

static void set_up(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    pthread_atfork(end_thread_pool, NULL, NULL);
}

locale_t guest_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return c_locale;
}

static void use_threads(int threads) {
    if (threads == visit.threads) return;
    if (!visit.threads) visit.host_threads = omp_get_max_threads();
    omp_set_num_threads(threads ? threads : visit.host_threads);
    visit.threads = threads;
}

void guest_borrow(const GuestLoan *loan) {
    visit.loan = loan;
    if (visit.times_borrowed++ == 0) loan->take();
}

void guest_return(void) {
    if (visit.times_borrowed && --visit.times_borrowed == 0) visit.loan->give_back();
}

FileList *guest_inputs(void) { return visit.active ? &visit.inputs : NULL; }

GuestVisit guest_pause(void) {
    const GuestVisit paused = visit;
    if (!paused.active) return paused;
    if (visit.times_borrowed) visit.loan->give_back();
    use_threads(0);
    uselocale(visit.host_locale);
    visit = (GuestVisit){0};
    return paused;
}

/* The host's settings are noted anew, so that what a callback changes stays changed. */
void guest_resume(const GuestVisit *paused) {
    if (!paused->active) return;
    visit = *paused;
    visit.threads = 0;
    visit.host_locale = uselocale(guest_c_locale());
    use_threads(paused->threads);
    if (visit.times_borrowed) visit.loan->take();
}

GuestScope guest_enter(int threads) {
    const GuestScope scope = {!visit.active, visit.threads};
    if (scope.outermost) {
        visit.active = true;
        visit.host_locale = uselocale(guest_c_locale());
    }
    if (threads > 0) use_threads(threads);
    return scope;
}

void guest_leave(const GuestScope *scope) {
    use_threads(scope->outer_threads);
    if (!scope->outermost) return;
    file_list_free(&visit.inputs);
    guest_pause();
}

void guest_blame_null(const char *function, const char *names, size_t which, tetmc_error *err) {
    for (size_t i = 0; i < which; i++) names += strcspn(names, ",") + 1;
    names += strspn(names, " ");
    error_set(err, NOWHERE, "give it one", "%s was given no `%.*s`", function, (int)strcspn(names, ","),
              names);
}
