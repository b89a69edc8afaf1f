/* One thread of a worker: its table, its random choices and its history file. */
#ifndef SPLIT_WORKER_LANE_H
#define SPLIT_WORKER_LANE_H

#include <stdatomic.h>
#include <stdio.h>

#include "sdbshard/sdbshard.h"

enum {
    TEXT_SIZE = 48, /* of any ID, token or rank */
    RANKS = 24,     /* far fewer than items, so that sorted answers have ties */
    OWNERS = 32,    /* values of the key of a table that is hashed by one */
    MOST_SHARED_ITEMS = 256,
    MOST_OWN_ITEMS = 3
};

/* An item to work on. Every put gives it the same rank, so it never moves in a sorted answer. */
typedef struct target {
    char id[TEXT_SIZE];
    char rank[TEXT_SIZE];
} target;

/* What all the lanes of a process share. */
typedef struct worker {
    const char *name;
    const char *table_name;
    sdbs_client *client;
    sdbs_table *table;
    unsigned pace_ms; /* the mean time between a lane's steps */
    target shared[MOST_SHARED_ITEMS];
    size_t shared_count;
    atomic_bool stopping;
} worker;

typedef struct lane {
    const worker *worker;
    const char *way;
    FILE *history;
    uint64_t random_state;
    uint64_t serial;
    target own[MOST_OWN_ITEMS]; /* items that it inserted and has yet to delete */
    size_t own_count;
} lane;

/* Aborts unless the condition holds. */
void require(bool holds, const char *what, sdbs_error *const *err);

/* Aborts if there is no memory. */
void *allocate(size_t size);

/* The monotonic clock, which all processes share. */
int64_t now_ns(void);

size_t lane_below(lane *self, size_t limit);
bool lane_one_in(lane *self, size_t count);

/* A random time from now, on average this many times the worker's pace. */
int64_t lane_later(lane *self, unsigned paces);

/* Sleeps that long. False once the worker is stopping. */
bool lane_rest(lane *self, unsigned paces);

/* Text that no other call in the campaign gives. */
void lane_token(char out[TEXT_SIZE], lane *self);

/* A few items come up often, so that writes race, and most seldom, so that a loss stays visible. */
const target *lane_target(lane *self);

#endif
