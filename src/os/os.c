#include "os/os.h"

#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#include <openssl/rand.h>

/* A lease must run down while the machine is suspended too. */
#ifdef CLOCK_BOOTTIME
#define STEADY_CLOCK CLOCK_BOOTTIME
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

static pthread_once_t once = PTHREAD_ONCE_INIT;
static _Thread_local bool (*start_libraries_once)(void); /* pthread_once() passes no argument */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool started;
static uint32_t fork_count;

void sdbs__lock(void)
{
    pthread_mutex_lock(&mutex);
}

void sdbs__unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void enter_child(void)
{
    fork_count++;
    sdbs__unlock();
}

static void start(void)
{
    started = start_libraries_once() && pthread_atfork(sdbs__lock, sdbs__unlock, enter_child) == 0;
}

bool sdbs__os_start(bool (*start_libraries)(void))
{
    start_libraries_once = start_libraries;
    pthread_once(&once, start);
    return started;
}

unsigned *sdbs__callback_depth(void)
{
    static _Thread_local unsigned depth;

    return &depth;
}

uint32_t sdbs__fork_count(void)
{
    return fork_count;
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

sdbs__time sdbs__now(void)
{
    return read_clock(STEADY_CLOCK);
}

int64_t sdbs__wall_clock(void)
{
    return read_clock(CLOCK_REALTIME);
}

uint32_t sdbs__descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur > UINT32_MAX)
        return UINT32_MAX;
    return (uint32_t)limit.rlim_cur;
}

bool sdbs__random(void *bytes, size_t count)
{
    return RAND_bytes(bytes, (int)count) == 1;
}
