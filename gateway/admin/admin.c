#include "admin.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "views.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"

enum {
    MAX_CONNECTIONS = 64,
    IDLE_TIMEOUT_S = 5
};

struct admin_port {
    struct MHD_Daemon *daemon;
    sdbs_client *client;
    const gateway_vitals *vitals;
    surveyor *surveyor;
    bool is_on_loopback;
};

static const struct route {
    const char *path;
    const char *content_type;
    view_fn *view;
} routes[] = {
    {"/", "text/html; charset=utf-8", write_page},
    {"/metrics", SDBS_METRICS_CONTENT_TYPE, write_metrics},
};

/* Takes over the response, which may be NULL. */
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status,
                               const char *content_type, struct MHD_Response *response)
{
    const char *const headers[][2] = {
        {MHD_HTTP_HEADER_CONTENT_TYPE, content_type},
        {MHD_HTTP_HEADER_ALLOW, "GET, HEAD"},
        {MHD_HTTP_HEADER_CACHE_CONTROL, "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; "
                                    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    };
    enum MHD_Result result = MHD_YES;

    if (!response)
        return MHD_NO;
    for (size_t i = 0; result == MHD_YES && i < sizeof(headers) / sizeof(*headers); i++)
        result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (result == MHD_YES)
        result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result say(struct MHD_Connection *connection, unsigned status, const char *text)
{
    const struct MHD_IoVec body = {text, strlen(text)};

    return respond(connection, status, PLAIN_TEXT,
                   MHD_create_response_from_iovec(&body, 1, NULL, NULL));
}

static enum MHD_Result show(admin_port *admin, struct MHD_Connection *connection,
                            const struct route *route)
{
    struct MHD_Response *response = NULL;
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    if (out) {
        surveyor_refresh(admin->surveyor);

        bool is_whole =
            route->view(out, admin->client, admin->vitals, surveyor_lock(admin->surveyor)) &&
            !ferror(out);
        surveyor_unlock(admin->surveyor);
        if (fclose(out) == 0 && is_whole)
            response = MHD_create_response_from_buffer_with_free_callback(length, text, free);
    }
    if (response)
        return respond(connection, MHD_HTTP_OK, route->content_type, response);
    free(text);
    return say(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory\n");
}

/* A web site can point a name of its own at loopback, and then read this port through a browser. */
static bool has_foreign_host(struct MHD_Connection *connection)
{
    const char *host =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);

    if (!host || *host == '[')
        return false;

    size_t length = strcspn(host, ":");
    return strspn(host, "0123456789.") != length &&
           (length != strlen("localhost") || strncasecmp(host, "localhost", length) != 0);
}

/* Each request is answered as soon as its headers are in, so no body is ever read. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    admin_port *admin = data;

    (void)version;
    (void)upload;
    (void)state;
    *upload_size = 0;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return say(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
                   "this is the admin port, which takes only GET and HEAD\n");
    if (strcmp(path, "/healthz") == 0)
        return admin->vitals->draining ? say(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "draining\n")
                                       : say(connection, MHD_HTTP_OK, "ok\n");
    if (admin->is_on_loopback && has_foreign_host(connection))
        return say(connection, MHD_HTTP_FORBIDDEN,
                   "on loopback, the Host header must be localhost or an IP address\n");
    for (size_t i = 0; i < sizeof(routes) / sizeof(*routes); i++) {
        if (strcmp(path, routes[i].path) == 0)
            return show(admin, connection, &routes[i]);
    }
    return say(connection, MHD_HTTP_NOT_FOUND, "not found; try /, /metrics or /healthz\n");
}

static bool listens_on_loopback(int listener)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {0};
    socklen_t size = sizeof(address);

    if (getsockname(listener, &address.any, &size) != 0)
        return true;
    if (address.any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr);
    return ntohl(address.v4.sin_addr.s_addr) >> 24 == INADDR_LOOPBACK >> 24;
}

admin_port *admin_port_start(int listener, sdbs_client *client, const gateway_vitals *vitals)
{
    /* With a thread for each connection, /healthz never waits behind a scrape. */
    const unsigned flags =
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    admin_port *admin = malloc(sizeof(*admin));

    if (!admin)
        return NULL;
    *admin =
        (admin_port){NULL, client, vitals, surveyor_start(client), listens_on_loopback(listener)};
    /* clang-format off */
    if (admin->surveyor)
        admin->daemon = MHD_start_daemon(flags, 0, NULL, NULL, on_request, admin,
            MHD_OPTION_LISTEN_SOCKET, listener,
            MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S,
            MHD_OPTION_END);
    /* clang-format on */
    if (admin->daemon)
        return admin;
    admin_port_stop(admin);
    return NULL;
}

void admin_port_stop(admin_port *admin)
{
    if (!admin)
        return;
    if (admin->daemon)
        MHD_stop_daemon(admin->daemon);
    surveyor_stop(admin->surveyor);
    free(admin);
}
