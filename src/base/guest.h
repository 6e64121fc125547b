/* The scope that a public function puts around its work, so that the library changes nothing in its host.
 * Inside it the calling thread has the C locale and, if asked for, its own number of OpenMP threads. The host
 * has its own back when the scope ends, and during each callback. Every scope lasts until its block ends.
 *
 *     tetmc_status tetmc_thing_make(const char *path, tetmc_thing **thing, tetmc_error *err) {
 *         GUEST_CALL(err);
 *         REQUIRE_ARGUMENTS(err, path, thing);
 *         return thing_make(path, thing, err);
 *     }
 */
#ifndef TETMC_BASE_GUEST_H
#define TETMC_BASE_GUEST_H

#include "base/file_list.h"

#include <locale.h>
#include <stdbool.h>

/* Starts a public function. From here on `err` is not null. */
#define GUEST_CALL(err) GUEST_CALL_ON_THREADS(err, 0)

/* The same, with this many threads in each parallel region; 0 keeps the host's number. */
#define GUEST_CALL_ON_THREADS(err, threads)                                                                  \
    __attribute__((cleanup(guest_leave), unused)) const GuestScope guest_scope = guest_enter(threads);       \
    tetmc_error guest_spare_error = {0};                                                                     \
    if (!(err)) (err) = &guest_spare_error

/* For a public function without `err`, and for code that prints or reads numbers on another thread: OpenMP's
 * workers and new threads start with the host's locale. Scopes nest, and an inner one costs next to nothing.
 */
#define GUEST_SCOPE()                                                                                        \
    __attribute__((cleanup(guest_leave), unused)) const GuestScope guest_scope = guest_enter(0)

/* Comes before each call of a host's function. That function may call the library. */
#define HOST_SCOPE()                                                                                         \
    __attribute__((cleanup(guest_resume), unused)) const GuestVisit guest_paused = guest_pause()

/* Returns bad input, naming the argument and the function, if one of these pointers is null. */
#define REQUIRE_ARGUMENTS(err, ...)                                                                          \
    do {                                                                                                     \
        const void *const required[] = {__VA_ARGS__};                                                        \
        for (size_t which = 0; which < sizeof required / sizeof *required; which++)                          \
            if (!required[which])                                                                            \
                return guest_blame_null(__func__, #__VA_ARGS__, which, err), TETMC_BAD_INPUT;                \
    } while (0)

/* For strtod_l and its like, on any thread. */
locale_t guest_c_locale(void);

/* A setting of another library that is shared with the host. */
typedef struct {
    void (*take)(void);      /* Notes the host's setting and makes ours. */
    void (*give_back)(void); /* Restores the host's. */
} GuestLoan;

/* Holds `loan`, except during callbacks, until it is returned as often as it was borrowed or the public call
 * ends. There is room for one loan, which is HDF5's. */
void guest_borrow(const GuestLoan *loan);
void guest_return(void);

/* The files that this public call has read (input_files.h); null outside one. */
FileList *guest_inputs(void);

/* ---- What the macros are made of ---- */

/* One thread's state, from the start of a public call to its end. */
typedef struct {
    bool active;
    int threads, host_threads;
    locale_t host_locale;
    const GuestLoan *loan;
    int times_borrowed;
    FileList inputs;
} GuestVisit;

typedef struct {
    bool outermost;
    int outer_threads;
} GuestScope;

GuestScope guest_enter(int threads);
void guest_leave(const GuestScope *scope);
GuestVisit guest_pause(void);
void guest_resume(const GuestVisit *paused);

/* `names` has commas between them, and `which` counts from 0. */
void guest_blame_null(const char *function, const char *names, size_t which, tetmc_error *err);

#endif
