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

void sim_report_heading(void);

/* Prints a row, and returns the longest that one of the calls took. */
sim_time sim_report(const sim_history *history, sim_sample sample);

#endif
