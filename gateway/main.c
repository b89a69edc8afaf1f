/* sdbshard-gateway: puts its parts together, serves until it is told to stop, and parts them. */
#include <stdio.h>
#include <sys/resource.h>

#include "gateway/events.h"
#include "gateway/keys.h"
#include "gateway/listener.h"
#include "gateway/report.h"

enum {
    /* For SimpleDB and the admin port, which clients must not leave without any. */
    RESERVED_DESCRIPTORS = 1024
};

typedef struct gateway {
    gateway_options options;
    event_loop events;
    gateway_relay relay;
    gateway_front front;
    admin_port *admin;
} gateway;

/* Each connection takes a descriptor, and the usual soft limit is 1024. Returns how many fit. */
static size_t allow_connections(size_t wanted)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return wanted;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;

    rlim_t room = files.rlim_cur - SDBS__MIN(files.rlim_cur / 3 * 2, RESERVED_DESCRIPTORS);
    if (room >= wanted)
        return wanted;
    report("the limit on open files leaves room for %zu connections, not %zu", (size_t)room,
           wanted);
    return (size_t)room;
}

static bool open_library(gateway *self)
{
    const gateway_options *given = &self->options;
    const sdbs_client_options options = {
        .size = sizeof(options),
        .endpoint = given->endpoint,
        .region = given->region,
        .profile = given->profile,
        .instance_role = given->instance_role,
        .catalog = given->catalog,
        .no_hedging = given->no_hedging,
        .combine_writes = !given->no_combining,
    };
    const sdbs_loop_hooks hooks = events_hooks(&self->events);
    gateway_relay *relay = &self->relay;
    sdbs_error *error = NULL;

    if (sdbs_client_open(&relay->client, &options, &error) == SDBS_OK &&
        sdbs_loop_open_hooked(&relay->loop, relay->client, &hooks, &error) == SDBS_OK)
        return true;
    report("%s", sdbs_error_message(error));
    sdbs_error_free(error);
    return false;
}

/* $AWS_ENDPOINT_URL may have been set for the gateway's clients. */
static bool check_not_own_endpoint(const gateway *self, const char *url)
{
    const char *endpoint = sdbs_client_endpoint(self->relay.client);
    size_t length = strlen(url);

    if (strncmp(endpoint, url, length) == 0 && (!endpoint[length] || endpoint[length] == '/'))
        return COMPLAIN("its endpoint, %s, is the gateway itself; give --endpoint", url);
    return true;
}

static bool open_admin_port(gateway *self, listener *out)
{
    const gateway_options *options = &self->options;

    if (!listener_open(out, LISTENER_ADMIN, options->admin_address, (uint16_t)options->admin_port))
        return false;
    self->admin = admin_port_start(out->socket, self->relay.client, &self->relay.vitals);
    return self->admin || COMPLAIN("cannot start the admin port");
}

static bool start(gateway *self)
{
    const gateway_options *options = &self->options;
    size_t most_connections = allow_connections((size_t)options->max_connections);
    listener main_port;
    listener admin;

    self->relay.options = options;
    if (!keys_load(&self->relay.credentials, options->credentials_file) ||
        !listener_open(&main_port, options->tls_cert ? LISTENER_TLS : LISTENER_LOCAL,
                       options->address, (uint16_t)options->port) ||
        !open_library(self) || !check_not_own_endpoint(self, main_port.url) ||
        !relay_open(&self->relay) ||
        !front_start(&self->front, &self->relay, main_port.socket, most_connections) ||
        (options->admin_port != NO_PORT && !open_admin_port(self, &admin)))
        return false;

    puts(main_port.url);
    if (self->admin)
        puts(admin.url);
    return fflush(stdout) == 0 || COMPLAIN("cannot print the URL");
}

static void stop(gateway *self)
{
    front_stop(&self->front);
    admin_port_stop(self->admin);
    relay_close(&self->relay);
    sdbs_loop_close(self->relay.loop);
    sdbs_client_close(self->relay.client);
    sdbs__server_credentials_drop(&self->relay.credentials, NULL);
    events_close(&self->events);
}

int main(int argc, char **argv)
{
    gateway self = {0};
    int status = options_read(&self.options, argc, argv);

    if (status != KEEP_GOING)
        return status;
    if (!events_open(&self.events))
        return EXIT_FAILURE;

    bool ok = start(&self) && events_run(&self.events, &self.front);
    stop(&self);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
