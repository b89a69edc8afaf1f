#include "connections.h"

#include <inttypes.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <gnutls/gnutls.h>
#include <microhttpd.h>

#include "server.h"

/*
 * Sweeps cost a request nothing. They count time themselves, so that a client is not blamed for
 * a spell in which the server was busy or stopped.
 */
enum {
    SWEEP_MS = 100
};

static int socket_of(const mock_connection *connection)
{
    return MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

/* A short reply fits the socket's buffer, unless the client is not reading anyway. */
static void send_past_daemon(const mock_connection *connection, const sdbs__buffer *text)
{
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_GNUTLS_SESSION);

    if (!tls || !tls->tls_session)
        send(socket_of(connection), text->data, text->length, MSG_DONTWAIT | MSG_NOSIGNAL);
    else if (connection->has_had_request) /* so the handshake is over */
        gnutls_record_send(tls->tls_session, text->data, text->length);
}

void sdbs__mock_connection_refuse(mock_connection *connection, int http_status,
                                  const char *content_type, const sdbs__buffer *body)
{
    sdbs__buffer text = {0};

    sdbs__buffer_printf(&text,
                        "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Type: %s\r\n"
                        "Content-Length: %zu\r\n\r\n%s",
                        http_status, MHD_get_reason_phrase_for((unsigned)http_status), content_type,
                        body->length, sdbs__buffer_text(body));
    if (!text.failed && !body->failed)
        send_past_daemon(connection, &text);
    sdbs__buffer_dispose(&text);

    /* Reading goes on for now: closing with data unread is a reset, which can lose the reply. */
    shutdown(socket_of(connection), SHUT_WR);
    connection->phase = PHASE_REFUSED;
    connection->waited_ms = 0;
}

static void refuse_stalled(sdbs_mock *mock, mock_connection *connection, int64_t timeout_ms)
{
    mock_reply reply = {.request_id = ++mock->request_count};

    sdbs__mock_reply_refuse(&reply, MHD_HTTP_REQUEST_TIMEOUT, "RequestTimeout",
                            "The request did not arrive within %" PRId64 " ms.", timeout_ms);
    sdbs__mock_reply_write_error(&reply);
    sdbs__mock_connection_refuse(connection, reply.http_status, "text/xml", &reply.body);
    sdbs__buffer_dispose(&reply.body);
}

/* libmicrohttpd says nothing of a request until its first line is whole, so ask the kernel. */
static bool client_spoke_last(const mock_connection *connection)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof(info);

    if (getsockopt(socket_of(connection), IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
        return false;
    if (!connection->has_had_request)
        return info.tcpi_bytes_received > 0;
    return info.tcpi_last_data_recv < info.tcpi_last_data_sent; /* both are ages */
}

static void check_deadline(sdbs_mock *mock, mock_connection *connection, int64_t timeout_ms)
{
    if (connection->phase == PHASE_IDLE && client_spoke_last(connection))
        connection->phase = PHASE_RECEIVING;
    if (connection->phase == PHASE_IDLE || connection->phase == PHASE_ANSWERING)
        return;

    if (connection->waited_ms < timeout_ms)
        connection->waited_ms += SWEEP_MS;
    else if (connection->phase == PHASE_RECEIVING)
        refuse_stalled(mock, connection, timeout_ms);
    else
        shutdown(socket_of(connection), SHUT_RDWR); /* libmicrohttpd sees the end, and closes */
}

static void sweep(mock_timer *timer, bool cancelled)
{
    sdbs_mock *mock = SDBS__OWNER(timer, sdbs_mock, connections.sweep);
    sdbs__link *open = &mock->connections.open;

    mock->connections.sweep_is_set = !cancelled && !sdbs__list_is_empty(open);
    if (!mock->connections.sweep_is_set)
        return;

    pthread_mutex_lock(&mock->lock);
    int64_t timeout_ms = mock->settings.request_timeout_ms;
    pthread_mutex_unlock(&mock->lock);
    for (sdbs__link *link = open->next; timeout_ms > 0 && link != open; link = link->next)
        check_deadline(mock, SDBS__OWNER(link, mock_connection, link), timeout_ms);
    sdbs__mock_loop_schedule(mock->loop, timer, SWEEP_MS);
}

mock_connection *sdbs__mock_connection_open(sdbs_mock *mock, struct MHD_Connection *handle)
{
    mock_connections *all = &mock->connections;
    mock_connection *connection = malloc(sizeof(*connection));

    if (!connection)
        return NULL;
    *connection = (mock_connection){.handle = handle, .number = ++all->count};
    sdbs__list_append(&all->open, &connection->link);
    if (!all->sweep_is_set) {
        all->sweep_is_set = true;
        all->sweep.fire = sweep;
        sdbs__mock_loop_schedule(mock->loop, &all->sweep, SWEEP_MS);
    }
    return connection;
}

void sdbs__mock_connection_close(mock_connection *connection)
{
    if (connection)
        sdbs__list_remove(&connection->link);
    free(connection);
}

void sdbs__mock_connection_enter(mock_connection *connection, mock_phase phase)
{
    if (connection->phase == PHASE_REFUSED)
        return;
    if (phase != connection->phase)
        connection->waited_ms = 0;
    connection->phase = phase;
    connection->has_had_request = true;
}
