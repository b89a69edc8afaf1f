/* Carrying a request to a server and its reply back. Lost messages are the mock's own faults. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "kernel/servers.h"

/* How long a message takes, each way. It may be changed at any time. */
typedef struct sim_latency {
    sim_time least;
    sim_time most;
    unsigned stall_per_mille; /* the share of messages that take longer, */
    sim_time longest_stall;   /* by up to this */
} sim_latency;

void sim_network_set_latency(sim_latency latency);

/* Makes a server refuse connections, and cut those that it has, until the time last given. */
void sim_network_cut_off(const sdbs_mock *server, sim_time until);

/* A request on its way. It goes on, and may be applied, even if its sender has left or died. */
typedef struct sim_exchange {
    sim_attempt attempt;
    sim_reply reply;
    bool refused; /* it found no server */
    /* Called when the reply or the cut has come back. Set it to NULL to leave. */
    void (*on_end)(struct sim_exchange *exchange);
    void *data;

    sim_event event;
    const char *host;
    uint64_t connection;
    sdbs__buffer form;
} sim_exchange;

/* Copies the host and the form. The reply's body lasts only until `on_end` returns. */
sim_exchange *sim_network_send(const char *host, uint64_t connection, const sdbs__buffer *form,
                               void (*on_end)(sim_exchange *exchange), void *data);

#endif
