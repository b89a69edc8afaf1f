#include "kernel/threads.h"

enum {
    MILLION = 1000000,
    DEFAULT_UPTIME_S = 100000
};

static void on_wake_up(sim_event *event);

static sim_process main_process = {.name = "main", .uptime = SIM_SECONDS(DEFAULT_UPTIME_S)};
static sim_thread main_thread = {
    .name = "main", .process = &main_process, .wake_up.fire = on_wake_up};
static sim_thread *running = &main_thread;
static sim_thread *woken;

sim_process *sim_process_new(const char *name)
{
    sim_process *process = SIM_NEW(sim_process);

    *process = (sim_process){.name = name, .uptime = main_process.uptime};
    return process;
}

sim_time sim_process_clock(const sim_process *process)
{
    return process->uptime + sim_now() + sim_now() * process->drift_ppm / MILLION;
}

/* It may be a microsecond or two late, but is never early. */
sim_time sim_process_true_time(const sim_process *process, sim_time reading)
{
    sim_time left = reading - sim_process_clock(process);
    int64_t rate = MILLION + process->drift_ppm;

    if (left >= SIM_NEVER / MILLION)
        return SIM_NEVER;
    if (left <= 0 || rate == MILLION)
        return sim_now() + SDBS__MAX(left, 0);
    return sim_now() + (left + 1) * MILLION / rate + 1;
}

void sim_process_pause(sim_process *process, sim_time duration)
{
    process->paused_until = SDBS__MAX(process->paused_until, sim_now() + duration);
}

static void end_thread(sim_thread *thread)
{
    thread->ended = true;
    sim_cancel(&thread->wake_up);
    if (thread->joiner)
        sim_wake(thread->joiner);
}

void sim_process_kill(sim_process *process)
{
    process->killed = true;
    for (size_t i = 0; i < process->threads.count; i++)
        end_thread(process->threads.at[i]);
}

static void on_wake_up(sim_event *event)
{
    sim_thread *thread = SDBS__OWNER(event, sim_thread, wake_up);

    if (sim_now() < thread->process->paused_until)
        sim_schedule(event, thread->process->paused_until);
    else
        woken = thread;
}

/* The thread that waits fires the events, so that a wake-up costs one switch at most. */
static void yield(void)
{
    sim_thread *self = running;

    for (woken = NULL; !woken;) {
        if (!sim_fire_next())
            sim_panic("every thread waits for ever");
    }
    running = woken;
    if (running != self)
        sim_fiber_switch(self->fiber ? self->fiber : sim_fiber_main(),
                         running->fiber ? running->fiber : sim_fiber_main());
}

static void run_thread(void)
{
    running->run(running->data);
    end_thread(running);
    yield();
}

sim_thread *sim_self(void)
{
    return running;
}

sim_thread *sim_thread_start(sim_process *process, void (*run)(void *data), void *data)
{
    sim_thread *thread = SIM_NEW(sim_thread);

    *thread = (sim_thread){
        .name = sim_format("%s.%zu", process->name, process->threads.count),
        .process = process,
        .run = run,
        .data = data,
        .fiber = sim_fiber_new(run_thread),
        .wake_up.fire = on_wake_up,
    };
    SIM_PUSH(process->threads, thread);
    sim_wake(thread);
    return thread;
}

bool sim_thread_join(sim_thread *thread, sim_time until)
{
    thread->joiner = running;
    while (!thread->ended && sim_now() < until)
        sim_wait(until);
    thread->joiner = NULL;
    return thread->ended;
}

void sim_wait(sim_time until)
{
    if (until < SIM_NEVER)
        sim_schedule(&running->wake_up, until);
    yield();
}

void sim_wake(sim_thread *thread)
{
    if (!thread->ended)
        sim_schedule(&thread->wake_up, sim_now());
}

void sim_sleep(sim_time duration)
{
    sim_time until = sim_now() + duration;

    do
        sim_wait(until);
    while (sim_now() < until);
}
