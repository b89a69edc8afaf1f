#include "net/http.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/emit.h"
#include "base/text.h"

enum {
    LARGEST_POOLED_BUFFER = 256 * 1024,
    SMALL_READ = 2 * 1024 /* libcurl gives each transfer in flight a buffer of this size */
};

static size_t on_body(const char *bytes, size_t size, size_t count, void *data)
{
    sdbs__transfer *transfer = data;
    sdbs__buffer *reply = &transfer->reply;
    size_t most = transfer->endpoint ? (size_t)SDBS__MAX_REPLY_BYTES : SDBS__MAX_KEYS_BYTES;
    size_t length = size * count;

    if (length > most - reply->length)
        return 0;
    sdbs__buffer_append(reply, bytes, length);
    return reply->failed ? 0 : length;
}

static size_t on_header(const char *line, size_t size, size_t count, void *data)
{
    sdbs__transfer *transfer = data;
    const size_t name_length = strlen("Date:");
    size_t length = size * count;
    char *known = transfer->last_date.line;

    if (length <= name_length || length >= sizeof(transfer->last_date.line) ||
        strncasecmp(line, "Date:", name_length) != 0)
        return length;
    if (!sdbs__text_equal(line, length, known, strlen(known))) {
        *sdbs__emit_bytes(known, line, length) = '\0';
        transfer->last_date.seconds = curl_getdate(known + name_length, NULL);
    }
    transfer->date = transfer->last_date.seconds;
    transfer->date_arrived_at = sdbs__now();
    return length;
}

static int on_send(void *data, const char *remote_ip, const char *local_ip, int remote_port,
                   int local_port)
{
    (void)remote_ip, (void)local_ip, (void)remote_port, (void)local_port;
    ((sdbs__transfer *)data)->sends++;
    return CURL_PREREQFUNC_OK;
}

static int on_new_socket(void *data, curl_socket_t fd, curlsocktype purpose)
{
    (void)data, (void)purpose;
    return fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? CURL_SOCKOPT_OK : CURL_SOCKOPT_ERROR;
}

/* libcurl's defaults already verify certificates and host names, and follow no redirect. */
static bool configure(sdbs__transfer *transfer, const char *url, struct curl_slist *headers,
                      const char *proxy, const char *ca_file)
{
    CURL *easy = transfer->easy;

    curl_easy_reset(easy);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, on_new_socket);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    return curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_send) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_URL, url) == CURLE_OK &&
           (!proxy || curl_easy_setopt(easy, CURLOPT_PROXY, proxy) == CURLE_OK) &&
           (!ca_file || (curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file) == CURLE_OK &&
                         curl_easy_setopt(easy, CURLOPT_CAPATH, NULL) != CURLE_OUT_OF_MEMORY));
}

static sdbs__transfer *transfer_at(sdbs__link *link)
{
    return SDBS__OWNER(link, sdbs__transfer, link);
}

bool sdbs__http_init(sdbs__http *http, size_t max_connections)
{
    sdbs__list_init(&http->running);
    sdbs__list_init(&http->idle);
    return sdbs__sockets_init(&http->sockets, max_connections);
}

static bool add_idle_transfer(sdbs__http *http)
{
    sdbs__transfer *transfer = calloc(1, sizeof(*transfer));

    if (!transfer || !(transfer->easy = curl_easy_init())) {
        free(transfer);
        return false;
    }
    sdbs__list_append(&http->idle, &transfer->link);
    return true;
}

static sdbs__transfer *find_idle_transfer(sdbs__http *http)
{
    if (sdbs__list_is_empty(&http->idle) && !add_idle_transfer(http))
        return NULL;
    return transfer_at(http->idle.previous);
}

sdbs__transfer *sdbs__http_prepare(sdbs__http *http, const sdbs__endpoint *endpoint)
{
    sdbs__transfer *transfer = find_idle_transfer(http);

    if (!transfer || transfer->endpoint == endpoint)
        return transfer;

    bool ready =
        configure(transfer, endpoint->url, endpoint->headers, endpoint->proxy, endpoint->ca_file);
    transfer->endpoint = ready ? endpoint : NULL;
    return ready ? transfer : NULL;
}

sdbs__transfer *sdbs__http_prepare_direct(sdbs__http *http, const char *method, const char *url,
                                          struct curl_slist *headers)
{
    sdbs__transfer *transfer = find_idle_transfer(http);

    if (!transfer)
        return NULL;
    transfer->endpoint = NULL;
    sdbs__buffer_clear(&transfer->reply);
    /* All its room is taken at once, so that growing leaves no copy of a secret behind. */
    if (!sdbs__buffer_reserve(&transfer->reply, SDBS__MAX_KEYS_BYTES) ||
        !configure(transfer, url, headers, "", NULL) ||
        curl_easy_setopt(transfer->easy, CURLOPT_CUSTOMREQUEST, method) != CURLE_OK)
        return NULL;
    curl_easy_setopt(transfer->easy, CURLOPT_FORBID_REUSE, 1L);
    if (strcmp(method, "PUT") == 0)
        curl_easy_setopt(transfer->easy, CURLOPT_POSTFIELDS, ""); /* for its Content-Length */
    return transfer;
}

bool sdbs__http_start(sdbs__http *http, sdbs__transfer *transfer, sdbs__time time_limit,
                      sdbs__transfer_fn *done, void *data)
{
    CURL *easy = transfer->easy;

    sdbs__buffer_clear(&transfer->reply);
    transfer->detail[0] = '\0';
    transfer->sends = 0;
    transfer->date = -1;
    transfer->done = done;
    transfer->data = data;

    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE,
                     (long)(transfer->expects_much ? CURL_MAX_WRITE_SIZE : SMALL_READ));
    if (transfer->endpoint) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)transfer->request.length);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer->request.data);
    }
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(time_limit / 1000 + 1));
    if (curl_multi_add_handle(http->sockets.multi, easy) != CURLM_OK)
        return false;
    sdbs__list_remove(&transfer->link);
    sdbs__list_append(&http->running, &transfer->link);
    return true;
}

/* A request holds the session token, and a direct transfer's reply the keys. */
static void trim(sdbs__transfer *transfer)
{
    if (transfer->request.capacity > LARGEST_POOLED_BUFFER)
        sdbs__wipe_buffer(&transfer->request);
    if (!transfer->endpoint)
        sdbs__wipe_buffer(&transfer->reply);
    else if (transfer->reply.capacity > LARGEST_POOLED_BUFFER)
        sdbs__buffer_dispose(&transfer->reply);
}

static void finish(sdbs__http *http, sdbs__transfer *transfer, CURLcode result)
{
    long http_status = 0;

    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &http_status);
    curl_multi_remove_handle(http->sockets.multi, transfer->easy);
    sdbs__list_remove(&transfer->link);
    transfer->http_status = (int)http_status;
    transfer->result = transfer->reply.failed ? CURLE_OUT_OF_MEMORY : result;
    transfer->done(transfer, transfer->data);

    trim(transfer);
    sdbs__list_append(&http->idle, &transfer->link);
}

static void report_ended(sdbs__http *http)
{
    int left = 0;

    for (CURLMsg *message; (message = curl_multi_info_read(http->sockets.multi, &left));) {
        char *transfer = NULL;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        finish(http, (sdbs__transfer *)(void *)transfer, message->data.result);
    }
}

void sdbs__http_wait(sdbs__http *http, sdbs__time until)
{
    sdbs__sockets_wait(&http->sockets, until);
    report_ended(http);
}

void sdbs__http_act(sdbs__http *http, int fd, unsigned events)
{
    sdbs__sockets_act(&http->sockets, fd, events);
    report_ended(http);
}

void sdbs__http_abort(sdbs__http *http, sdbs__transfer *transfer)
{
    finish(http, transfer, CURLE_ABORTED_BY_CALLBACK);
}

void sdbs__http_abort_all(sdbs__http *http)
{
    while (!sdbs__list_is_empty(&http->running))
        sdbs__http_abort(http, transfer_at(http->running.next));
}

void sdbs__http_dispose(sdbs__http *http)
{
    while (!sdbs__list_is_empty(&http->idle)) {
        sdbs__transfer *transfer = transfer_at(sdbs__list_shift(&http->idle));

        curl_easy_cleanup(transfer->easy);
        sdbs__wipe_buffer(&transfer->request);
        sdbs__buffer_dispose(&transfer->reply);
        free(transfer);
    }
    sdbs__sockets_dispose(&http->sockets);
}
