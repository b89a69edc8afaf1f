/*
 * A client that costs as little as possible, and a mock server for it on another core.
 * Any failure, or any reply but a 200, ends the program.
 */
#ifndef SDBS_BENCH_MOCK_DRIVER_H
#define SDBS_BENCH_MOCK_DRIVER_H

#include "base/buffer.h"

enum {
    CONNECTIONS = 32,
    MOST_CONNECTIONS = 10000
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

/* In place of those three, for a server on loopback. Connections stay open between exchanges. */
void driver_attach(const char *url);
void driver_exchange(const workload *work);

void append_encoded(sdbs__buffer *form, const char *text, size_t length);

#endif
