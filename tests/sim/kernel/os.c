/* The library's os/ layer, for simulated processes. */
#include "os/os.h"

#include "kernel/random.h"
#include "kernel/threads.h"

enum {
    LONGEST_PREEMPTION_MS = 50
};

static bool is_locked;

bool sdbs__os_start(bool (*start_libraries)(void))
{
    static bool has_run;
    static bool started;

    if (!has_run)
        started = start_libraries();
    has_run = true;
    return started;
}

/* Threads meet only under the lock, so this is the one place where a switch can matter. */
void sdbs__lock(void)
{
    unsigned chance = sim_self()->process->preemption_per_mille;

    if (is_locked)
        sim_panic("the library took its lock twice, or waited while it held it");
    if (chance > 0 && sim_per_mille(chance))
        sim_sleep(sim_scale_between(1, SIM_MS(LONGEST_PREEMPTION_MS)));
    is_locked = true;
}

void sdbs__unlock(void)
{
    if (!is_locked)
        sim_panic("the library released a lock that it did not hold");
    is_locked = false;
}

uint32_t sdbs__fork_count(void)
{
    return 0;
}

unsigned *sdbs__callback_depth(void)
{
    return &sim_self()->callback_depth;
}

sdbs__time sdbs__now(void)
{
    return sim_process_clock(sim_self()->process);
}

int64_t sdbs__wall_clock(void)
{
    const sim_process *process = sim_self()->process;

    return SIM_EPOCH + process->clock_error + sim_process_clock(process) - process->uptime;
}

uint32_t sdbs__descriptor_limit(void)
{
    return UINT32_MAX;
}

bool sdbs__random(void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)sim_random();
    return true;
}
