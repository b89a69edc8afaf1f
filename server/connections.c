#include "server/connections.h"

#include <inttypes.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <gnutls/gnutls.h>
#include <microhttpd.h>

#include "server/http.h"

static int socket_of(const server_connection *connection)
{
    return MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

/* A short reply fits the socket's buffer, unless the client is not reading anyway. */
static void send_past_daemon(const server_connection *connection, const sdbs__buffer *text)
{
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_GNUTLS_SESSION);

    if (!tls || !tls->tls_session)
        send(socket_of(connection), text->data, text->length, MSG_DONTWAIT | MSG_NOSIGNAL);
    else if (connection->has_had_request) /* so the handshake is over */
        gnutls_record_send(tls->tls_session, text->data, text->length);
}

void sdbs__server_connection_refuse(server_connection *connection, int http_status,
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

static void refuse_stalled(server_connection *connection, int64_t timeout_ms)
{
    server_reply reply = {.request_id = ++connection->front->request_count};

    sdbs__server_reply_refuse(&reply, MHD_HTTP_REQUEST_TIMEOUT, "RequestTimeout",
                              "The request did not arrive within %" PRId64 " ms.", timeout_ms);
    sdbs__server_reply_write_error(&reply);
    sdbs__server_connection_refuse(connection, reply.http_status, "text/xml", &reply.body);
    sdbs__buffer_dispose(&reply.body);
}

/* libmicrohttpd says nothing of a request until its first line is whole, so ask the kernel. */
static bool client_spoke_last(const server_connection *connection)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof(info);

    if (getsockopt(socket_of(connection), IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
        return false;
    if (!connection->has_had_request)
        return info.tcpi_bytes_received > 0;
    return info.tcpi_last_data_recv < info.tcpi_last_data_sent; /* both are ages */
}

static void check_deadline(server_connection *connection, int64_t period_ms, int64_t timeout_ms)
{
    if (connection->phase == PHASE_IDLE && client_spoke_last(connection))
        connection->phase = PHASE_RECEIVING;
    if (connection->phase == PHASE_IDLE || connection->phase == PHASE_ANSWERING)
        return;

    if (connection->waited_ms < timeout_ms)
        connection->waited_ms += period_ms;
    else if (connection->phase == PHASE_RECEIVING)
        refuse_stalled(connection, timeout_ms);
    else
        shutdown(socket_of(connection), SHUT_RDWR); /* libmicrohttpd sees the end, and closes */
}

void sdbs__server_connections_sweep(server_front *front, int64_t period_ms, int64_t timeout_ms)
{
    for (sdbs__link *link = front->connections.next; link != &front->connections; link = link->next)
        check_deadline(SDBS__OWNER(link, server_connection, link), period_ms, timeout_ms);
}

server_connection *sdbs__server_connection_open(server_front *front, struct MHD_Connection *handle)
{
    server_connection *connection = malloc(sizeof(*connection));

    if (!connection)
        return NULL;
    *connection = (server_connection){
        .front = front, .handle = handle, .number = ++front->connections_opened};
    sdbs__list_append(&front->connections, &connection->link);
    front->connection_count++;
    return connection;
}

void sdbs__server_connection_close(server_connection *connection)
{
    if (!connection)
        return;
    connection->front->connection_count--;
    sdbs__list_remove(&connection->link);
    free(connection);
}

void sdbs__server_connection_enter(server_connection *connection, server_phase phase)
{
    if (connection->phase == PHASE_REFUSED)
        return;
    if (phase != connection->phase)
        connection->waited_ms = 0;
    connection->phase = phase;
    connection->has_had_request = true;
}
