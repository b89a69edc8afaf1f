#include "run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/random.h"
#include "kernel/trace.h"
#include "workload/world.h"

enum {
    MAX_LISTED_VIOLATIONS = 5,
    MAX_CPU_SECONDS = 600 /* for one seed; more means a loop that never waits */
};

/* It is shared with the child, which fills in the rest. */
typedef struct job {
    pid_t child; /* or 0 */
    uint64_t seed;
    bool concluded;
    bool violated;
    uint64_t digest;
    sim_totals totals;
} job;

typedef struct tally {
    uint64_t seeds;
    uint64_t violated;
    uint64_t crashed;
    uint64_t digest; /* the sum of the seeds' own, which does not depend on their order */
    sim_totals totals;
} tally;

static int by_moment(const void *left, const void *right)
{
    const sim_violation *a = left;
    const sim_violation *b = right;

    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : strcmp(a->message, b->message);
}

static void print_how_to_repeat(const sim_batch *batch, uint64_t seed)
{
    printf("to see all of it: ./run sim %s%s%" PRIu64 " --trace --log\n",
           batch->scenario_name ? batch->scenario_name : "", batch->scenario_name ? " " : "", seed);
}

/* The earliest is the likeliest cause of the others. */
static void print_violations(const sim_batch *batch, uint64_t seed)
{
    const sim_violations *found = &world.violations;

    qsort(found->at, found->count, sizeof(*found->at), by_moment);
    if (!batch->traces)
        sim_trace_print(found->at[0].subject, found->at[0].at / SIM_MOMENTS(1));
    for (size_t i = 0; i < SDBS__MIN(found->count, MAX_LISTED_VIOLATIONS); i++)
        printf("seed %" PRIu64 ": violation: %s: %s\n", seed, found->at[i].rule,
               found->at[i].message);
    if (found->count > MAX_LISTED_VIOLATIONS)
        printf("seed %" PRIu64 ": and %zu more\n", seed, found->count - MAX_LISTED_VIOLATIONS);
    print_how_to_repeat(batch, seed);
}

static _Noreturn void run_child(job *own, const sim_batch *batch)
{
    static char output[1 << 16];

    /* One write for a whole report keeps two children's apart. */
    setvbuf(stdout, output, batch->traces ? _IOLBF : _IOFBF, sizeof(output));
    setrlimit(RLIMIT_CPU, &(struct rlimit){MAX_CPU_SECONDS, MAX_CPU_SECONDS});
    if (batch->traces)
        sim_trace_echo();
    world.logs = batch->logs;
    sim_seed(own->seed);
    batch->run();

    own->violated = world.violations.count > 0;
    own->digest = sim_digest();
    own->totals = world.totals;
    own->concluded = true;
    if (own->violated)
        print_violations(batch, own->seed);
    exit(EXIT_SUCCESS);
}

static void start_job(job *slot, const sim_batch *batch, uint64_t seed)
{
    *slot = (job){.seed = seed};
    fflush(stdout);

    pid_t child = fork();
    if (child < 0)
        sim_panic("fork() failed");
    if (child == 0)
        run_child(slot, batch);
    slot->child = child;
}

static job *job_of(job *jobs, size_t count, pid_t child)
{
    for (size_t i = 0; i < count; i++) {
        if (jobs[i].child == child)
            return &jobs[i];
    }
    return NULL;
}

/* False if no job was running. */
static bool finish_job(tally *sum, job *jobs, const sim_batch *batch)
{
    int status = 0;
    pid_t child = wait(&status);
    job *ended = child > 0 ? job_of(jobs, batch->jobs, child) : NULL;

    if (!ended)
        return child > 0;
    ended->child = 0;
    sum->seeds++;
    sum->violated += ended->violated;
    sum->digest += ended->digest;
    sim_totals_add(&sum->totals, &ended->totals);
    if (status != 0 || !ended->concluded) {
        sum->crashed++;
        printf("seed %" PRIu64 ": crash: %s\n", ended->seed,
               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see above");
        print_how_to_repeat(batch, ended->seed);
    }
    return true;
}

static void print_tally(const tally *sum, const sim_batch *batch)
{
    if (batch->prints_totals)
        sim_totals_print(&sum->totals);
    if (sum->seeds == 1)
        printf("seed %" PRIu64, batch->first_seed);
    else
        printf("%" PRIu64 " seeds from %" PRIu64, sum->seeds, batch->first_seed);
    if (sum->violated + sum->crashed > 0)
        printf(": %" PRIu64 " with violations, %" PRIu64 " crashed", sum->violated, sum->crashed);
    else
        printf(": no violation");
    printf("; digest %016" PRIx64 "\n", sum->digest);
}

sim_verdict sim_run_batch(const sim_batch *batch)
{
    job *jobs = mmap(NULL, batch->jobs * sizeof(job), PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    tally sum = {0};
    uint64_t started = 0;

    if (jobs == MAP_FAILED)
        sim_panic("out of memory");
    do {
        bool goes_on = batch->keeps_going || sum.violated + sum.crashed == 0;

        for (job *idle;
             goes_on && started < batch->seed_count && (idle = job_of(jobs, batch->jobs, 0));)
            start_job(idle, batch, batch->first_seed + started++);
    } while (finish_job(&sum, jobs, batch));

    print_tally(&sum, batch);
    if (sum.violated > 0)
        return SIM_VIOLATED;
    return sum.crashed > 0 ? SIM_CRASHED : SIM_PASSED;
}
