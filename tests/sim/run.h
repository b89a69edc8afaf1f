/* Running seeds. Each gets a child process, so that it starts afresh and a crash ends only it. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sim_batch {
    const char *scenario_name; /* or NULL */
    void (*run)(void);
    uint64_t first_seed;
    uint64_t seed_count;
    size_t jobs;
    bool prints_totals;
    bool traces;
    bool logs;
    bool keeps_going; /* after a failure */
} sim_batch;

/* The program's exit status. */
typedef enum sim_verdict {
    SIM_PASSED = 0,
    SIM_VIOLATED = 1,
    SIM_MISUSED = 2,
    SIM_CRASHED = 3
} sim_verdict;

sim_verdict sim_run_batch(const sim_batch *batch);

#endif
