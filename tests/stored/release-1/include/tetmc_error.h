/* How the library reports failures and warnings. It never prints and never exits. */
#ifndef TETMC_ERROR_H
#define TETMC_ERROR_H

/* The values are the program's exit statuses. */
typedef enum { TETMC_OK = 0, TETMC_FAILED = 1, TETMC_BAD_INPUT = 2 } tetmc_status;

/* Filled by a call that does not return TETMC_OK. */
typedef struct {
    char file[1024]; /* The user's file or argument; empty when there is none. */
    long line;       /* From 1; 0 when there is none. */
    char cause[1024];
    char remedy[512];
} tetmc_error;

/* Receives warnings, one sentence each. A null log, or a null `warn`, drops them. */
typedef struct {
    void (*warn)(void *user, const char *message);
    void *user;
} tetmc_log;

#endif
