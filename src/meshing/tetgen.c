#include "meshing/tetgen.h"

#include "base/size_limit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TETGEN_INPUT "model.poly"

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

void tetgen_path(const Tetgen *tetgen, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", tetgen->folder, name);
}

tetmc_status tetgen_open(Tetgen *tetgen, tetmc_error *err) {
    const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : P_tmpdir;
    snprintf(tetgen->folder, sizeof tetgen->folder, "%s/tetmc-XXXXXX", parent);
    if (!mkdtemp(tetgen->folder))
        return FAILURE(err, IN_FILE(parent), "set TMPDIR to a writable folder",
                       "cannot make a scratch folder: %s", strerror(errno));
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action;
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, ending_signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, &tetgen->caller_mask);
    return TETMC_OK;
}

static void empty_folder(const Tetgen *tetgen) {
    DIR *folder = opendir(tetgen->folder);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

void tetgen_close(Tetgen *tetgen) {
    empty_folder(tetgen);
    rmdir(tetgen->folder);
    pthread_sigmask(SIG_SETMASK, &tetgen->caller_mask, NULL);
}

static tetmc_status write_input(const Tetgen *tetgen, const Plc *plc, const SeedList *seeds,
                                tetmc_error *err) {
    char path[PATH_MAX];
    tetgen_path(tetgen, TETGEN_INPUT, path);
    FILE *stream = fopen(path, "we");
    if (stream) {
        plc_print(stream, plc, seeds);
        const bool written = !ferror(stream);
        if (fclose(stream) == 0 && written) return TETMC_OK;
    }
    return FAILURE(err, IN_FILE(path), "free some disk space or set TMPDIR",
                   "cannot write TetGen's input: %s", strerror(errno));
}

static tetmc_status start(const Tetgen *tetgen, const char *switches, pid_t *child, tetmc_error *err) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, tetgen->folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, TETGEN_LOG, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    char *const arguments[] = {"tetgen", (char *)switches, TETGEN_INPUT, NULL};
    const int problem = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!problem) return TETMC_OK;
    return FAILURE(err, NOWHERE, "install TetGen (`sudo apt install tetgen`) so that it is on the PATH",
                   "cannot start the program `tetgen`: %s", strerror(problem));
}

static void limit(pid_t child, double cpu_seconds) {
    const rlim_t seconds = (rlim_t)cpu_seconds, bytes = (rlim_t)fmin(memory_available(), 1e18);
    prlimit(child, RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1}, NULL);
    prlimit(child, RLIMIT_AS, &(struct rlimit){bytes, bytes}, NULL);
    prlimit(child, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
}

static bool told_to_end(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigismember(&pending, ending_signals[i])) return true;
    return false;
}

static tetmc_status await(pid_t child, int *ending, tetmc_error *err) {
    for (pid_t ended; (ended = waitpid(child, ending, WNOHANG)) != child;) {
        if (ended < 0) return FAILURE(err, NOWHERE, NULL, "cannot wait for TetGen: %s", strerror(errno));
        if (told_to_end()) {
            kill(child, SIGKILL);
            waitpid(child, ending, 0);
            return FAILURE(err, NOWHERE, NULL, "meshing was interrupted");
        }
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return TETMC_OK;
}

static void judge(Tetgen *tetgen, int ending) {
    char path[PATH_MAX], *trouble = tetgen->trouble;
    const size_t size = sizeof tetgen->trouble;
    tetgen_path(tetgen, TETGEN_TETS, path);
    tetgen->exhausted = WIFSIGNALED(ending) && (WTERMSIG(ending) == SIGXCPU || WTERMSIG(ending) == SIGKILL);
    if (tetgen->exhausted)
        snprintf(trouble, size, "ran out of time or memory");
    else if (WIFSIGNALED(ending))
        snprintf(trouble, size, "crashed (%s)", strsignal(WTERMSIG(ending)));
    else if (WEXITSTATUS(ending) != 0)
        snprintf(trouble, size, "gave up (exit status %d)", WEXITSTATUS(ending));
    else
        snprintf(trouble, size, "%s", access(path, R_OK) == 0 ? "" : "found no closed space");
}

/* TetGen ignores a failed write. A file that it had to cut short has no room for a blank line either. */
static tetmc_status require_room(const Tetgen *tetgen, const char *name, tetmc_error *err) {
    char path[PATH_MAX];
    tetgen_path(tetgen, name, path);
    FILE *stream = fopen(path, "ae");
    const bool written = stream && fputc('\n', stream) != EOF;
    if (stream && fclose(stream) == 0 && written) return TETMC_OK;
    return FAILURE(err, IN_FILE(path), "free some disk space or set TMPDIR",
                   "cannot write TetGen's output: %s", strerror(errno));
}

tetmc_status tetgen_run(Tetgen *tetgen, const Plc *plc, const SeedList *seeds, const char *switches,
                        double cpu_seconds, tetmc_error *err) {
    SIZE_LIMIT_SCOPE();
    empty_folder(tetgen);
    TRY(write_input(tetgen, plc, seeds, err));
    pid_t child;
    int ending;
    TRY(start(tetgen, switches, &child, err));
    limit(child, cpu_seconds);
    TRY(await(child, &ending, err));
    judge(tetgen, ending);
    TRY(require_room(tetgen, TETGEN_NODES, err));
    return require_room(tetgen, TETGEN_TETS, err);
}

/* From a line such as "  Facet #12 intersects facet #40 at triangles:", or "... duplicates facet ...". */
static bool parse_crossing(const char *line, int32_t facet_count, int32_t facets[2]) {
    int32_t found[2];
    for (int i = 0; i < 2; i++) {
        line = strcasestr(line, "facet #");
        if (!line) return false;
        line += strlen("facet #");
        const long number = strtol(line, NULL, 10);
        if (number < 1 || number > facet_count) return false;
        found[i] = (int32_t)number - 1;
    }
    memcpy(facets, found, sizeof found);
    return true;
}

tetmc_status tetgen_find_crossing(Tetgen *tetgen, const Plc *plc, int32_t facets[2], tetmc_error *err) {
    facets[0] = facets[1] = -1;
    TRY(tetgen_run(tetgen, plc, &(SeedList){0}, "-dNEF", 10 + 1e-3 * plc->corners.count, err));
    char path[PATH_MAX], line[256];
    tetgen_path(tetgen, TETGEN_LOG, path);
    FILE *log = fopen(path, "re");
    if (!log) return TETMC_OK;
    while (fgets(line, sizeof line, log) && !parse_crossing(line, plc->facets.count, facets)) continue;
    fclose(log);
    return TETMC_OK;
}
