#include "backend/devices.h"

#include "base/memory.h"
#include "cuda/gpu.h"

#include <ctype.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool parse_gpu_list(const char *text, DeviceChoice *choice) {
    for (; isdigit((unsigned char)*text) && choice->gpu_count < MAX_GPUS; text++) {
        char *end = NULL;
        const long index = strtol(text, &end, 10);
        if (index > INT16_MAX) return false;
        choice->gpus[choice->gpu_count++] = (int)index;
        text = end;
        if (*text != ',') return *text == '\0';
    }
    return false;
}

tetmc_status device_choice_parse(const char *text, int threads, DeviceChoice *choice, tetmc_error *err) {
    if (threads < 0 || threads > MAX_THREADS)
        return BAD_INPUT(err, NOWHERE, "ask for about one a core", "%d threads is outside 1 to %d", threads,
                         MAX_THREADS);
    *choice = (DeviceChoice){.local_rank = -1, .threads = threads ? threads : omp_get_max_threads()};
    if (!text) return TETMC_OK;
    static const char *const words[] = {[DEVICE_AUTO] = "auto",
                                        [DEVICE_CPU] = "cpu",
                                        [DEVICE_ONE_GPU] = "cuda",
                                        [DEVICE_ALL_GPUS] = "cuda:all"};
    for (size_t kind = 0; kind < COUNT_OF(words); kind++) {
        choice->kind = kind;
        if (words[kind] && strcasecmp(text, words[kind]) == 0) return TETMC_OK;
    }
    choice->kind = DEVICE_LISTED_GPUS;
    if (strncasecmp(text, "cuda:", strlen("cuda:")) == 0 && parse_gpu_list(text + strlen("cuda:"), choice))
        return TETMC_OK;
    return BAD_INPUT(err, NOWHERE, "use auto, cpu, cuda, cuda:all, or numbers as in cuda:0,1",
                     "`%s` is not a device", text);
}

/* An MPI rank takes one of the GPUs that a lone process would use, or of all if it names none. */
static tetmc_status list_gpus(DeviceChoice *choice, int present, tetmc_error *err) {
    if (choice->kind != DEVICE_LISTED_GPUS) {
        const bool all = choice->kind == DEVICE_ALL_GPUS || choice->local_rank >= 0;
        choice->gpu_count = !all ? 1 : present < MAX_GPUS ? present : MAX_GPUS;
        for (int i = 0; i < choice->gpu_count; i++) choice->gpus[i] = i;
    }
    for (int i = 0; i < choice->gpu_count; i++)
        if (choice->gpus[i] >= present)
            return BAD_INPUT(err, NOWHERE, "GPUs are numbered from 0",
                             "there is no GPU %d: this machine has %d", choice->gpus[i], present);
    if (choice->local_rank >= 0 && choice->gpu_count > 0) {
        choice->gpus[0] = choice->gpus[choice->local_rank % choice->gpu_count];
        choice->gpu_count = 1;
    }
    return TETMC_OK;
}

/* The process in which CUDA found a GPU. A fork waits for the search to end, so that its child can tell. */
static pid_t cuda_owner;
static pthread_mutex_t searching = PTHREAD_MUTEX_INITIALIZER;

static void begin_search(void) { pthread_mutex_lock(&searching); }
static void end_search(void) { pthread_mutex_unlock(&searching); }
static void guard_forks(void) { pthread_atfork(begin_search, end_search, end_search); }

tetmc_status device_require_own_cuda(tetmc_error *err) {
    begin_search();
    const bool inherited = cuda_owner && cuda_owner != getpid();
    end_search();
    if (!inherited) return TETMC_OK;
    return FAILURE(err, NOWHERE,
                   "start the process afresh (spawn it), fork before the first engine, or use the device cpu",
                   "this process was forked after CUDA had started, so it cannot use a GPU");
}

static GpuCensus search(void) {
#if TETMC_HAS_CUDA
    begin_search();
    const GpuCensus census = gpu_census();
    if (census.count) cuda_owner = getpid();
    end_search();
    return census;
#else
    return (GpuCensus){0, access("/dev/nvidia0", F_OK) == 0, "this tetmc was built without CUDA"};
#endif
}

tetmc_status device_give_up(const DeviceChoice *choice, const char *fault, PassedOver *passed_over,
                            tetmc_error *err) {
    if (choice->kind != DEVICE_AUTO)
        return FAILURE(err, NOWHERE,
                       TETMC_HAS_CUDA
                           ? "check the GPU and its driver with nvidia-smi, or run with --device cpu"
                           : "install the CUDA Toolkit and build again, or run with --device cpu",
                       "no CUDA GPU is available: %s", fault);
    snprintf(passed_over->reason, sizeof passed_over->reason, "%s", fault);
    return TETMC_OK;
}

tetmc_status device_list_gpus(DeviceChoice *choice, PassedOver *passed_over, tetmc_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (choice->kind == DEVICE_CPU) return TETMC_OK;
    pthread_once(&once, guard_forks);
    TRY(device_require_own_cuda(err));
    const GpuCensus census = search();
    if (census.count) return list_gpus(choice, census.count, err);
    if (choice->kind == DEVICE_AUTO && !census.is_unusable) return TETMC_OK;
    return device_give_up(choice, census.fault, passed_over, err);
}

void device_warn(const PassedOver *passed_over, const tetmc_log *log) {
    if (*passed_over->reason)
        log_warn(log,
                 "using the CPU, as the GPU cannot be used: %s; check the driver and the free memory with "
                 "nvidia-smi, "
                 "build tetmc for this card, or ask for --device cpu",
                 passed_over->reason);
}
