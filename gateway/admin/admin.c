#include "admin.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CONNECTIONS = 32,
    IDLE_TIMEOUT_S = 10
};

struct admin_port {
    struct MHD_Daemon *daemon;
    const gateway_vitals *vitals;
};

static enum MHD_Result say(struct MHD_Connection *connection, unsigned status, const char *text)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
    enum MHD_Result result = MHD_queue_response(connection, status, response);

    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    const admin_port *admin = data;

    (void)method, (void)version, (void)upload, (void)upload_size, (void)state;
    if (strcmp(path, "/healthz") != 0)
        return say(connection, MHD_HTTP_NOT_FOUND, "not found\n");
    if (admin->vitals->draining)
        return say(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "draining\n");
    return say(connection, MHD_HTTP_OK, "ok\n");
}

admin_port *admin_port_start(int listener, sdbs_client *client, const gateway_vitals *vitals)
{
    admin_port *admin = calloc(1, sizeof(*admin));

    (void)client;
    if (!admin)
        return NULL;
    admin->vitals = vitals;
    admin->daemon = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, admin,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
    if (admin->daemon)
        return admin;
    free(admin);
    return NULL;
}

void admin_port_stop(admin_port *admin)
{
    if (!admin)
        return;
    MHD_stop_daemon(admin->daemon);
    free(admin);
}
