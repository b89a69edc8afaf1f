/* The admin port: /healthz, /metrics and the page. It runs on threads of its own. */
#ifndef SDBS_GATEWAY_ADMIN_H
#define SDBS_GATEWAY_ADMIN_H

#include <stdatomic.h>

#include "sdbshard/client.h"

/* Why the gateway answered a request itself, without asking SimpleDB. */
typedef enum gateway_refusal {
    REFUSED_UNSIGNED,     /* for its signature, key or time */
    REFUSED_INVALID,      /* for its parameters or size */
    REFUSED_OUT_OF_REACH, /* it names the catalog or a table's own domain */
    REFUSED_OVERLOAD,
    REFUSAL_KINDS
} gateway_refusal;

/* The main port keeps these up to date, and the admin port reads them. */
typedef struct gateway_vitals {
    atomic_bool draining; /* since SIGTERM */
    atomic_size_t connections;
    atomic_size_t requests_in_flight;
    atomic_uint_least64_t refusals[REFUSAL_KINDS];
} gateway_vitals;

typedef struct admin_port admin_port;

/*
 * Serves on `listener`, a listening socket that it takes over. It borrows the client and the
 * vitals until it is stopped. NULL if it cannot start.
 */
admin_port *admin_port_start(int listener, sdbs_client *client, const gateway_vitals *vitals);

/* `admin` may be NULL. */
void admin_port_stop(admin_port *admin);

#endif
