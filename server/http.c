#include "server/http.h"

#include <stdio.h>
#include <strings.h>

#include <microhttpd.h>

static void on_message(void *context, const char *format, va_list args) SDBS__PRINTF(2, 0);

/* Keeps the reason for a failed start, and stops libmicrohttpd from printing. */
static void on_message(void *context, const char *format, va_list args)
{
    server_front *front = context;
    char *message = front->complaint;

    if (!*message) {
        vsnprintf(message, sizeof(front->complaint), format, args);
        message[strcspn(message, "\n")] = '\0';
    }
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    server_front *front = context;

    if (event == MHD_CONNECTION_NOTIFY_CLOSED)
        sdbs__server_connection_close(*slot);
    else
        *slot = sdbs__server_connection_open(front, connection);
    front->handlers->on_connections(front);
}

/* Starts an exchange. Only this callback sees the query string before it is taken apart. */
static void *on_uri(void *context, const char *uri, struct MHD_Connection *connection)
{
    server_front *front = context;
    server_connection *own =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    server_exchange *current = uri && own ? calloc(1, front->handlers->exchange_size) : NULL;

    if (!current)
        return NULL;
    front->exchange_count++;
    current->connection = own;
    sdbs__server_connection_enter(own, PHASE_RECEIVING);

    server_request *request = &current->request;
    char *query = strchrnul(uri, '?');
    request->connection = own->number;
    request->uri_bytes = strlen(uri);
    request->has_root_path = query == uri + 1 && *uri == '/';
    if (*query && request->uri_bytes <= LONGEST_URI)
        sdbs__buffer_printf(&request->form, "%s&", query + 1);
    /* libmicrohttpd would now take the query apart in place, and keep a record of each parameter in
     * the connection's memory. A long GET would need four times as much of that. */
    if (*query)
        query[1] = '\0';
    return current;
}

static void on_finished(void *context, struct MHD_Connection *connection, void **slot,
                        enum MHD_RequestTerminationCode reason)
{
    server_front *front = context;
    server_exchange *current = *slot;

    (void)connection;
    if (!current)
        return;
    front->exchange_count--;
    front->handlers->on_finished(current, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    sdbs__server_connection_enter(current->connection, PHASE_IDLE);
    request_dispose(&current->request);
    free(current);
    *slot = NULL;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);

    return value ? value : "";
}

static bool read_headers(server_request *request, struct MHD_Connection *connection,
                         const char *method)
{
    static const char form_type[] = MHD_HTTP_POST_ENCODING_FORM_URLENCODED;
    const char *type = header(connection, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t declared;

    if (strcmp(method, "GET") == 0)
        request->method = "GET";
    else if (strcmp(method, "POST") == 0)
        request->method = "POST";
    else if (strcmp(method, "DELETE") == 0) /* undocumented, but php-sdb2 deletes with it */
        request->method = "DELETE";
    request->host = strdup(header(connection, MHD_HTTP_HEADER_HOST));
    request->has_form_type = strncasecmp(type, form_type, strlen(form_type)) == 0;
    request->declares_utf8 =
        strcasestr(type, "charset=utf-8") || strcasestr(type, "charset=\"utf-8\"");
    request->expected_continue =
        strcasecmp(header(connection, MHD_HTTP_HEADER_EXPECT), "100-continue") == 0;
    if (sdbs__parse_u64(&declared, length, strlen(length)) && declared > LARGEST_BODY)
        request->body_bytes = (size_t)SDBS__MIN(declared, PTRDIFF_MAX);
    return request->host != NULL;
}

static void read_body(server_request *request, const char *bytes, size_t count)
{
    request->body_bytes += count;
    request->has_raw_nul = request->has_raw_nul || memchr(bytes, '\0', count);
    sdbs__buffer_append(&request->form, bytes, count);
}

static bool make_progress(const server_handlers *handlers, server_exchange *current)
{
    server_request *request = &current->request;

    if (request->body_bytes <= LARGEST_BODY) {
        handlers->on_progress(current);
        return true;
    }
    sdbs__buffer_dispose(&request->form);
    if (!sdbs__server_params_decode(&request->params, &request->form))
        return false;
    handlers->on_oversized(current);
    return true;
}

static bool hand_over(const server_handlers *handlers, server_exchange *current)
{
    server_request *request = &current->request;

    if (current->is_whole)
        return handlers->on_resumed(current);
    if (request->form.failed || !sdbs__server_params_decode(&request->params, &request->form))
        return false;
    current->is_whole = true;
    sdbs__server_connection_enter(current->connection, PHASE_ANSWERING);
    return handlers->on_request(current);
}

/*
 * Called for the headers, for each piece of the body, at its end, and again when the connection is
 * resumed. MHD_NO cuts the line.
 */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_size, void **slot)
{
    const server_front *front = context;
    server_exchange *current = *slot;
    size_t count = *piece_size;
    bool keep;

    (void)version;
    *piece_size = 0;
    if (!current)
        return MHD_NO;

    if (current->connection->phase == PHASE_REFUSED) {
        keep = count > 0;
    } else if (!current->method) {
        current->method = method;
        current->path = path;
        keep = read_headers(&current->request, connection, method) &&
               make_progress(front->handlers, current);
    } else if (count > 0) {
        read_body(&current->request, piece, count);
        keep = make_progress(front->handlers, current);
    } else {
        keep = hand_over(front->handlers, current);
    }
    return keep ? MHD_YES : MHD_NO;
}

bool sdbs__server_front_start(server_front *front, uint16_t port, char *tls_cert, char *tls_key,
                              struct MHD_OptionItem *options)
{
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_ERROR_LOG;
    struct MHD_OptionItem tls[] = {
        {tls_cert ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, tls_cert},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, tls_key},
        {MHD_OPTION_END},
    };

    sdbs__list_init(&front->connections);
    /* clang-format off */
    front->daemon = MHD_start_daemon(
        tls_cert ? flags | MHD_USE_TLS : flags, port, NULL, NULL, on_request, front,
        MHD_OPTION_EXTERNAL_LOGGER, on_message, front,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, front,
        MHD_OPTION_URI_LOG_CALLBACK, on_uri, front,
        MHD_OPTION_NOTIFY_COMPLETED, on_finished, front,
        MHD_OPTION_ARRAY, options,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    /* clang-format on */
    return front->daemon != NULL;
}

void sdbs__server_front_stop(server_front *front)
{
    if (front->daemon)
        MHD_stop_daemon(front->daemon);
    front->daemon = NULL;
}
