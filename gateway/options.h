/* The command line. */
#ifndef SDBS_GATEWAY_OPTIONS_H
#define SDBS_GATEWAY_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    NO_PORT = -1,
    EXIT_USAGE = 2,
    KEEP_GOING = -1
};

/* Its text is borrowed from the arguments. Text that was not given, and has no default, is NULL. */
typedef struct gateway_options {
    int64_t port;
    const char *address;
    const char *credentials_file;
    const char *tls_cert;
    const char *tls_key;
    int64_t admin_port;
    const char *admin_address;

    int64_t create_tables; /* 0 for plain domains */
    int64_t lease_ms;      /* 0 for the library's default */
    int64_t margin_ms;     /* likewise */

    const char *endpoint;
    const char *region;
    const char *profile;
    bool instance_role;
    const char *catalog;
    bool no_combining;
    bool no_hedging;

    int64_t timeout_ms;
    int64_t request_timeout_ms;
    int64_t idle_timeout_s;
    int64_t max_connections;
    int64_t max_requests;
    int64_t max_buffer_mb;
} gateway_options;

/* Returns KEEP_GOING, or an exit status once it has printed the help or a complaint. */
int options_read(gateway_options *out, int argc, char **argv);

#endif
