#include "net/process.h"

#include <pthread.h>
#include <time.h>

#include <curl/curl.h>
#include <openssl/rand.h>

#include "wire/xml.h"

/* A lease must run down while the machine is suspended too. */
#ifdef CLOCK_BOOTTIME
#define STEADY_CLOCK CLOCK_BOOTTIME
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

static pthread_once_t once = PTHREAD_ONCE_INIT;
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
    sdbs__xml_init();
    started = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK &&
              pthread_atfork(sdbs__lock, sdbs__unlock, enter_child) == 0;
}

sdbs_status sdbs__process_init(sdbs_error *error)
{
    pthread_once(&once, start);
    return started ? SDBS_OK : SDBS__FAIL(error, SDBS_ERR_CONFIG, "libcurl could not be started");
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

uint64_t sdbs__jitter(uint64_t least, uint64_t most)
{
    uint64_t random = 0;

    /* If this fails the result is `least`, which is still in range. */
    (void)RAND_bytes((unsigned char *)&random, sizeof(random));
    return least + random % (most - least + 1);
}
