/* The same piece of work for each of many indexes, several at a time. */
#ifndef SDBS_ENGINE_PARALLEL_H
#define SDBS_ENGINE_PARALLEL_H

#include "engine/task.h"

enum {
    SDBS__PARALLEL_WIDTH = 32
};

typedef struct sdbs__worker {
    sdbs__task task;
    size_t index;
    void *data;
} sdbs__worker;

typedef struct sdbs__work {
    /* Starts one wait on the worker's task. */
    void (*start)(sdbs__worker *worker, sdbs__step *next);
    /* Takes the outcome, and may clear a failure. May be NULL. */
    void (*finish)(sdbs__worker *worker);
    size_t width; /* how many at a time; 0 means SDBS__PARALLEL_WIDTH */
} sdbs__work;

/* Indexes start in order. After a failure no more start, and `parent` gets that failure. */
void sdbs__parallel(sdbs__task *parent, size_t count, const sdbs__work *work, void *data,
                    sdbs__step *next);

#endif
