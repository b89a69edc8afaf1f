/* The record of a run: lines for people, and a digest that tells whether two runs were the same. */
#ifndef SIM_TRACE_H
#define SIM_TRACE_H

#include "kernel/clock.h"
#include "kernel/memory.h"

typedef enum sim_topic {
    SIM_PLAN,      /* what the seed chose */
    SIM_FAULT,     /* a kill, pause or outage */
    SIM_ADMIN,     /* a command such as a split */
    SIM_LAYOUT,    /* a change to a table's layout */
    SIM_OPERATION, /* a call on items */
    SIM_REQUEST,
    SIM_LOG /* the library's own log, which the digest leaves out */
} sim_topic;

void sim_trace(sim_topic topic, const char *who, const char *format, ...) SDBS__PRINTF(3, 4);

/* From now on, also prints each line as it comes, so that a crash loses none. */
void sim_trace_echo(void);

/*
 * Prints what led up to `end`: the plan, faults, commands and layouts, and each operation and
 * request that has `word` in it. The word may be NULL.
 */
void sim_trace_print(const char *word, sim_time end);

/* Adds bytes to the digest alone. */
void sim_digest_add(const char *bytes, size_t count);
uint64_t sim_digest(void);

#endif
