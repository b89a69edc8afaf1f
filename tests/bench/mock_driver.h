/*
 * A mock server on one core, and a client for it on another that costs as little as possible.
 * Any failure, or any reply but a 200, ends the program.
 */
#ifndef SDBS_BENCH_MOCK_DRIVER_H
#define SDBS_BENCH_MOCK_DRIVER_H

#include "base/buffer.h"

enum {
    CONNECTIONS = 32
};

typedef struct workload {
    size_t requests;
    size_t connections;

    /* Appends "&Action=..." and the other parameters, in sorted order. */
    void (*write)(sdbs__buffer *form, size_t number, void *context);
    void (*check)(const char *body, void *context); /* or NULL */
    void *context;
} workload;

typedef struct cost {
    double seconds;
    double server_seconds; /* of CPU time, user and system */
} cost;

void driver_start(char *mock_program);
cost driver_run(const workload *work);
void driver_stop(void);

void append_encoded(sdbs__buffer *form, const char *text, size_t length);

#endif
