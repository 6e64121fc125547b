#include "formats/h5_sharing.h"

#include "base/guest.h"

#include <hdf5.h>
#include <pthread.h>

#ifdef H5_HAVE_THREADSAFE
static void lock_library(void) {}
static void unlock_library(void) {}
#else
static pthread_mutex_t library = PTHREAD_MUTEX_INITIALIZER;
static void lock_library(void) { pthread_mutex_lock(&library); }
static void unlock_library(void) { pthread_mutex_unlock(&library); }
#endif

/* HDF5 has an older and a newer kind of error handler, and gives one back only as the kind that it was. */
static _Thread_local struct {
    unsigned is_new_kind;
    H5E_auto2_t new_kind;
    herr_t (*old_kind)(void *user);
    void *user;
} host_handler;

static void take(void) {
    lock_library();
    host_handler.is_new_kind = 1;
#ifndef H5_NO_DEPRECATED_SYMBOLS
    H5Eauto_is_v2(H5E_DEFAULT, &host_handler.is_new_kind);
    if (!host_handler.is_new_kind) H5Eget_auto1(&host_handler.old_kind, &host_handler.user);
#endif
    if (host_handler.is_new_kind) H5Eget_auto2(H5E_DEFAULT, &host_handler.new_kind, &host_handler.user);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static void give_back(void) {
    H5Eclear2(H5E_DEFAULT);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!host_handler.is_new_kind) H5Eset_auto1(host_handler.old_kind, host_handler.user);
#endif
    if (host_handler.is_new_kind) H5Eset_auto2(H5E_DEFAULT, host_handler.new_kind, host_handler.user);
    unlock_library();
}

void h5_sharing_begin(void) {
    static const GuestLoan loan = {take, give_back};
    guest_borrow(&loan);
}

void h5_sharing_end(void) { guest_return(); }
