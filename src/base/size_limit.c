#include "base/size_limit.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

static sigset_t size_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGXFSZ);
    return set;
}

bool size_limit_hold(void) {
    const sigset_t set = size_signal();
    sigset_t before;
    return pthread_sigmask(SIG_BLOCK, &set, &before) == 0 && !sigismember(&before, SIGXFSZ);
}

void size_limit_release(const bool *held) {
    if (!*held) return;
    const int problem = errno;
    const sigset_t set = size_signal();
    sigtimedwait(&set, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    errno = problem;
}
