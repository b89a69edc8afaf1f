/* Throughput and waits on the virtual clock, taken from a history. */
#ifndef SIM_REPORT_H
#define SIM_REPORT_H

#include "check/history.h"

/* The calls of one kind that ended in a period. */
typedef struct sim_sample {
    const char *label;
    sim_op_kind kind;
    sim_time from;
    sim_time to;
    bool (*includes)(const sim_op *op); /* or NULL for all of them */
} sim_sample;

/* The waits are 0 if no call ended. */
typedef struct sim_measures {
    size_t calls;
    size_t failed;
    double rate; /* of the calls that did not fail, a second */
    double median_ms;
    double p99_ms;
    sim_time longest;
} sim_measures;

sim_measures sim_measure(const sim_history *history, sim_sample sample);

void sim_report_heading(void);

/* Prints a row, and returns the longest that one of the calls took. */
sim_time sim_report(const sim_history *history, sim_sample sample);

#endif
