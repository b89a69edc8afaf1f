#include "http/http.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/emit.h"
#include "base/list.h"
#include "base/text.h"
#include "http/descriptors.h"
#include "http/direct.h"
#include "http/lookup.h"
#include "http/sockets.h"
#include "http/trust.h"

enum {
    MAX_POOLED_BUFFER = 256 * 1024,
    MAX_GUESSED_REPLY = 1024 * 1024,
    SMALL_READ = 2 * 1024 /* libcurl gives each transfer in flight a buffer of this size */
};

struct sdbs__http {
    sdbs__sockets sockets;
    sdbs__link running;
    sdbs__link idle;
    sdbs__link lookups;
    sdbs__socket_use use;
    size_t last_large_reply; /* the length of the last that took several reads */
    sdbs__trust trust;       /* the part of the system's store to try first */
};

typedef enum name_state {
    NAME_ASSUMED, /* to be in libcurl's cache, or not needed */
    NAME_MISSING,
    NAME_FOUND
} name_state;

typedef struct curl_transfer {
    sdbs__transfer transfer;
    sdbs__link link;
    sdbs__http *http;
    CURL *easy;
    const sdbs__http_target *target; /* NULL for a direct transfer */
    struct curl_slist *headers;      /* for that target, or for the direct request */
    CURLU *url;                      /* of that target, since parsing it for each request is slow */
    bool has_ca_file;
    char detail[CURL_ERROR_SIZE];
    int socket_errno; /* of the last socket that could not be opened, or 0 */
    sdbs__time deadline;
    sdbs__trust trust; /* that `easy` is set to */
    bool tried_other_trust;
    bool is_over_cap;
    bool was_resend_stopped;
    name_state name;
    const sdbs__lookup *lookup; /* that it waits for, outside libcurl; or NULL */
    sdbs__transfer_fn *done;
    void *data;
    struct {
        char line[64];
        int64_t seconds;
    } last_date; /* it changes once a second, and is slow to parse */
} curl_transfer;

/* Large replies come in runs. Doubling up to each would leave the heap full of holes. */
static void make_room(sdbs__buffer *reply, size_t more, size_t last_large_reply)
{
    size_t length = reply->length + more;

    if (length >= reply->capacity && length > CURL_MAX_WRITE_SIZE && length < last_large_reply)
        sdbs__buffer_reserve(reply, last_large_reply + SMALL_READ - reply->length);
}

static size_t on_body(const char *bytes, size_t size, size_t count, void *data)
{
    curl_transfer *self = data;
    sdbs__buffer *reply = &self->transfer.reply;
    size_t most = self->target ? (size_t)SDBS__MAX_REPLY_BYTES : SDBS__MAX_CREDENTIALS_BYTES;
    size_t length = size * count;

    self->is_over_cap = !sdbs__reply_cap_take(self->transfer.reply_cap, reply->length, length);
    if (self->is_over_cap || length > most - reply->length)
        return 0;
    make_room(reply, length, self->http->last_large_reply);
    sdbs__buffer_append(reply, bytes, length);
    return reply->failed ? 0 : length;
}

static size_t on_header(const char *line, size_t size, size_t count, void *data)
{
    curl_transfer *self = data;
    const size_t name_length = strlen("Date:");
    size_t length = size * count;
    char *known = self->last_date.line;

    if (length <= name_length || length >= sizeof(self->last_date.line) ||
        strncasecmp(line, "Date:", name_length) != 0)
        return length;
    if (!sdbs__text_equal(line, length, known, strlen(known))) {
        *sdbs__emit_bytes(known, line, length) = '\0';
        self->last_date.seconds = curl_getdate(known + name_length, NULL);
    }
    self->transfer.date = self->last_date.seconds;
    self->transfer.date_arrived_at = sdbs__now();
    return length;
}

static int on_send(void *data, const char *remote_ip, const char *local_ip, int remote_port,
                   int local_port)
{
    curl_transfer *self = data;

    (void)remote_ip, (void)local_ip, (void)remote_port, (void)local_port;
    self->was_resend_stopped = self->transfer.forbids_resend && self->transfer.sends > 0;
    if (self->was_resend_stopped)
        return CURL_PREREQFUNC_ABORT;
    self->transfer.sends++;
    return CURL_PREREQFUNC_OK;
}

/* Refusing ends the transfer, which starts again after a look-up that it shares with others. */
static int on_resolve(void *resolver, void *reserved, void *data)
{
    curl_transfer *self = data;

    (void)resolver, (void)reserved;
    if (self->name == NAME_FOUND)
        return 0;
    self->name = NAME_MISSING;
    return 1;
}

static curl_socket_t open_socket(void *data, curlsocktype purpose, struct curl_sockaddr *address)
{
    curl_transfer *self = data;
    int fd = sdbs__socket_open(address->family, address->socktype, address->protocol);

    (void)purpose;
    if (fd < 0) {
        self->socket_errno = errno;
        return CURL_SOCKET_BAD;
    }
    self->http->use.open++;
    return fd;
}

static int close_socket(void *data, curl_socket_t fd)
{
    ((sdbs__http *)data)->use.open--;
    return close(fd);
}

/* libcurl's defaults already verify certificates and host names, and follow no redirect. */
static bool configure(curl_transfer *self, struct curl_slist *headers, const char *proxy,
                      const char *ca_file)
{
    CURL *easy = self->easy;

    curl_easy_reset(easy);
    self->trust = SDBS__TRUST_DEFAULT;
    self->has_ca_file = ca_file != NULL;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, self);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, self->detail);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, self);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, self->http);
    curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, (long)SDBS__MAX_IDLE_SECONDS);
    if (sdbs__lookups_can_be_shared())
        curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, on_resolve);
    else
        sdbs__lookup_do_not_join(easy);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, self);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, self);
    return curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_send) == CURLE_OK &&
           (!proxy || curl_easy_setopt(easy, CURLOPT_PROXY, proxy) == CURLE_OK) &&
           (!ca_file || sdbs__trust_file(easy, ca_file));
}

static bool set_trust(curl_transfer *self, sdbs__trust trust)
{
    if (trust == self->trust || self->has_ca_file)
        return true;
    if (!sdbs__trust_system(self->easy, trust))
        return false;
    self->trust = trust;
    return true;
}

static bool make_headers(curl_transfer *self, const char *host)
{
    sdbs__buffer host_line = {0};

    sdbs__buffer_printf(&host_line, "Host: %s", host);
    curl_slist_free_all(self->headers);
    self->headers = host_line.failed ? NULL : curl_slist_append(NULL, host_line.data);
    sdbs__buffer_dispose(&host_line);
    /* A header with no value removes libcurl's own. Expect would stall each large batch. */
    return self->headers &&
           curl_slist_append(self->headers,
                             "Content-Type: application/x-www-form-urlencoded; charset=utf-8") &&
           curl_slist_append(self->headers, "User-Agent: sdbshard/" SDBS_VERSION) &&
           curl_slist_append(self->headers, "Expect:") &&
           curl_slist_append(self->headers, "Accept:");
}

static bool set_url(curl_transfer *self, const char *url)
{
    curl_url_cleanup(self->url);
    self->url = curl_url();
    return self->url && curl_url_set(self->url, CURLUPART_URL, url, 0) == CURLUE_OK &&
           curl_easy_setopt(self->easy, CURLOPT_CURLU, self->url) == CURLE_OK;
}

static curl_transfer *transfer_at(sdbs__link *link)
{
    return SDBS__OWNER(link, curl_transfer, link);
}

bool sdbs__http_start_library(void)
{
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

const char *sdbs__http_shortage(void)
{
    return sdbs__shortage_now();
}

sdbs__http *sdbs__http_new(const sdbs_loop_hooks *hooks)
{
    sdbs__http *http = calloc(1, sizeof(*http));

    if (!http)
        return NULL;
    sdbs__list_init(&http->running);
    sdbs__list_init(&http->idle);
    sdbs__list_init(&http->lookups);
    http->trust = sdbs__trust_first();
    if (sdbs__sockets_init(&http->sockets, hooks))
        return http;
    sdbs__http_free(http);
    return NULL;
}

sdbs__socket_use sdbs__http_socket_use(const sdbs__http *http)
{
    return http->use;
}

void sdbs__http_limit_connections(sdbs__http *http, size_t most)
{
    sdbs__sockets_limit(&http->sockets, most);
}

static curl_transfer *find_idle_transfer(sdbs__http *http)
{
    if (!sdbs__list_is_empty(&http->idle)) {
        curl_transfer *idle = transfer_at(http->idle.previous);

        idle->transfer.reply_cap = NULL;
        idle->transfer.forbids_resend = false;
        return idle;
    }

    curl_transfer *self = calloc(1, sizeof(*self));
    if (!self || !(self->easy = curl_easy_init())) {
        free(self);
        return NULL;
    }
    self->http = http;
    sdbs__list_append(&http->idle, &self->link);
    return self;
}

sdbs__transfer *sdbs__http_prepare(sdbs__http *http, const sdbs__http_target *target)
{
    curl_transfer *self = find_idle_transfer(http);

    if (self && self->target != target) {
        bool ready = make_headers(self, target->host) &&
                     configure(self, self->headers, target->proxy, target->ca_file) &&
                     set_url(self, target->url);

        self->target = ready ? target : NULL;
    }
    return self && self->target ? &self->transfer : NULL;
}

sdbs__transfer *sdbs__http_prepare_direct(sdbs__http *http, const sdbs__direct_request *request)
{
    curl_transfer *self = find_idle_transfer(http);

    if (!self)
        return NULL;
    self->target = NULL;
    sdbs__direct_free_headers(&self->headers);
    sdbs__buffer_clear(&self->transfer.reply);
    /* All its room is taken at once, so that growing leaves no copy of a secret behind. */
    if (!sdbs__buffer_reserve(&self->transfer.reply, SDBS__MAX_CREDENTIALS_BYTES) ||
        !configure(self, NULL, request->proxy, request->ca_file) ||
        !sdbs__direct_configure(self->easy, &self->headers, request))
        return NULL;
    return &self->transfer;
}

static bool hand_to_curl(sdbs__http *http, curl_transfer *self)
{
    sdbs__time time_left = SDBS__MAX(self->deadline - sdbs__now(), 0);

    self->detail[0] = '\0';
    curl_easy_setopt(self->easy, CURLOPT_TIMEOUT_MS, (long)(time_left / 1000 + 1));
    return sdbs__sockets_add(&http->sockets, self->easy);
}

bool sdbs__http_start(sdbs__http *http, sdbs__transfer *transfer, sdbs__time time_limit,
                      sdbs__transfer_fn *done, void *data)
{
    curl_transfer *self = SDBS__OWNER(transfer, curl_transfer, transfer);
    CURL *easy = self->easy;

    sdbs__buffer_clear(&transfer->reply);
    transfer->sends = 0;
    transfer->date = -1;
    self->deadline = sdbs__now() + time_limit;
    self->socket_errno = 0;
    self->tried_other_trust = false;
    self->is_over_cap = false;
    self->was_resend_stopped = false;
    self->name = NAME_ASSUMED;
    self->done = done;
    self->data = data;

    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE,
                     (long)(transfer->expects_large_reply ? CURL_MAX_WRITE_SIZE : SMALL_READ));
    if (self->target) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)transfer->request.length);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer->request.data);
    }
    if (!set_trust(self, http->trust) || !hand_to_curl(http, self))
        return false;
    sdbs__list_remove(&self->link);
    sdbs__list_append(&http->running, &self->link);
    return true;
}

static sdbs__transfer_result result_of(CURLcode code)
{
    switch (code) {
    case CURLE_OK:
        return SDBS__TRANSFER_OK;
    case CURLE_ABORTED_BY_CALLBACK:
        return SDBS__TRANSFER_ABORTED;
    case CURLE_OPERATION_TIMEDOUT:
        return SDBS__TRANSFER_TIMED_OUT;
    case CURLE_PARTIAL_FILE:
        return SDBS__TRANSFER_CUT_SHORT;
    case CURLE_WRITE_ERROR:
        return SDBS__TRANSFER_TOO_LARGE;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return SDBS__TRANSFER_BAD_CERTIFICATE;
    case CURLE_OUT_OF_MEMORY:
        return SDBS__TRANSFER_NO_MEMORY;
    default:
        return SDBS__TRANSFER_FAILED;
    }
}

/* The resolver and the TLS library open files too, and report a shortage as their own failure. */
static const char *find_shortage(const curl_transfer *self, CURLcode code)
{
    if (code == CURLE_COULDNT_CONNECT)
        return sdbs__shortage_named_by(self->socket_errno);
    if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY ||
        result_of(code) == SDBS__TRANSFER_BAD_CERTIFICATE)
        return sdbs__shortage_now();
    return NULL;
}

static void finish(sdbs__http *http, curl_transfer *self, CURLcode code)
{
    sdbs__transfer *transfer = &self->transfer;
    /* libcurl's detail may quote a malformed proxy's URL, password and all, or a token's. */
    bool has_safe_detail = self->target && *self->detail && !strchr(self->detail, '@');
    const char *shortage = find_shortage(self, code);
    long http_status = 0;

    curl_easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &http_status);
    sdbs__sockets_remove(&http->sockets, self->easy);
    sdbs__list_remove(&self->link);
    self->lookup = NULL;
    transfer->http_status = (int)http_status;
    transfer->result = transfer->reply.failed ? SDBS__TRANSFER_NO_MEMORY : result_of(code);
    transfer->detail = has_safe_detail ? self->detail : curl_easy_strerror(code);
    if (self->is_over_cap && transfer->result == SDBS__TRANSFER_TOO_LARGE)
        transfer->result = SDBS__TRANSFER_OVER_CAP;
    if (self->was_resend_stopped) {
        transfer->result = SDBS__TRANSFER_FAILED;
        transfer->detail = "the connection closed before a reply";
    }
    if (shortage) {
        transfer->result = SDBS__TRANSFER_NO_DESCRIPTOR;
        transfer->detail = shortage;
        http->use.ran_out_at = sdbs__now();
    }
    if (code == CURLE_OK && transfer->reply.length > CURL_MAX_WRITE_SIZE)
        http->last_large_reply = SDBS__MIN(transfer->reply.length, MAX_GUESSED_REPLY);
    self->done(transfer, self->data);

    /* A request holds the session token, and a direct transfer's reply the credentials. */
    if (transfer->request.capacity > MAX_POOLED_BUFFER)
        sdbs__buffer_wipe(&transfer->request);
    if (!self->target) {
        sdbs__buffer_wipe(&transfer->reply);
        sdbs__direct_free_headers(&self->headers);
    } else if (self->is_over_cap || transfer->reply.capacity > MAX_POOLED_BUFFER) {
        sdbs__buffer_dispose(&transfer->reply);
    }
    sdbs__list_append(&http->idle, &self->link);
}

static bool can_try_other_trust(const curl_transfer *self, CURLcode code)
{
    return result_of(code) == SDBS__TRANSFER_BAD_CERTIFICATE &&
           self->trust != SDBS__TRUST_DEFAULT && !self->tried_other_trust;
}

static bool try_other_trust(sdbs__http *http, curl_transfer *self)
{
    sdbs__sockets_remove(&http->sockets, self->easy);
    self->tried_other_trust = true;
    return set_trust(self, sdbs__trust_other(self->trust)) && hand_to_curl(http, self);
}

static bool wait_for_lookup(sdbs__http *http, curl_transfer *self)
{
    sdbs__sockets_remove(&http->sockets, self->easy);
    self->lookup = sdbs__lookup_for(&http->lookups, &http->sockets, self->easy);
    return self->lookup != NULL;
}

static void on_transfer_ended(sdbs__http *http, curl_transfer *self, CURLcode code)
{
    bool has_memory = true;

    if (code == CURLE_OK && self->tried_other_trust)
        http->trust = self->trust;
    if (self->name == NAME_MISSING)
        has_memory = wait_for_lookup(http, self);
    else if (can_try_other_trust(self, code))
        has_memory = try_other_trust(http, self);
    else
        finish(http, self, code);
    if (!has_memory)
        finish(http, self, CURLE_OUT_OF_MEMORY);
}

/* Of the transfers that wait for this look-up, or with NULL for any, the one to time out first. */
static curl_transfer *first_waiter(const sdbs__http *http, const sdbs__lookup *lookup)
{
    curl_transfer *first = NULL;

    if (sdbs__list_is_empty(&http->lookups))
        return NULL;
    for (sdbs__link *link = http->running.next; link != &http->running; link = link->next) {
        curl_transfer *self = transfer_at(link);

        if (self->lookup && (!lookup || self->lookup == lookup) &&
            (!first || self->deadline < first->deadline))
            first = self;
    }
    return first;
}

/* A callback may start or abort any transfer, so each search starts over. */
static void on_lookup_ended(sdbs__http *http, sdbs__lookup *lookup, CURLcode code)
{
    for (curl_transfer *self; (self = first_waiter(http, lookup));) {
        memcpy(self->detail, self->lookup->detail, sizeof(self->detail));
        self->lookup = NULL;
        self->name = NAME_FOUND;
        if (!sdbs__lookup_succeeded(code))
            finish(http, self, code);
        else if (!hand_to_curl(http, self))
            finish(http, self, CURLE_OUT_OF_MEMORY);
    }
    sdbs__lookup_free(lookup, &http->sockets);
}

static void time_out_waiters(sdbs__http *http)
{
    for (curl_transfer *self; (self = first_waiter(http, NULL)) && self->deadline <= sdbs__now();) {
        snprintf(self->detail, sizeof(self->detail), "DNS has not answered");
        finish(http, self, CURLE_OPERATION_TIMEDOUT);
    }
}

static void report_ended(sdbs__http *http)
{
    int left = 0;

    for (CURLMsg *message; (message = curl_multi_info_read(http->sockets.multi, &left));) {
        char *self = NULL;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &self);
        if (self)
            on_transfer_ended(http, (curl_transfer *)(void *)self, message->data.result);
        else
            on_lookup_ended(http, sdbs__lookup_find(&http->lookups, message->easy_handle),
                            message->data.result);
    }
    time_out_waiters(http);
}

bool sdbs__http_is_busy(const sdbs__http *http)
{
    return !sdbs__list_is_empty(&http->running);
}

void sdbs__http_wait(sdbs__http *http, sdbs__time until)
{
    sdbs__sockets_wait(&http->sockets, SDBS__MIN(until, sdbs__http_due(http)));
    report_ended(http);
}

void sdbs__http_act(sdbs__http *http, int fd, unsigned events)
{
    sdbs__sockets_act(&http->sockets, fd, events);
    report_ended(http);
}

sdbs__time sdbs__http_due(const sdbs__http *http)
{
    const curl_transfer *waiter = first_waiter(http, NULL);

    return SDBS__MIN(http->sockets.curl_due, waiter ? waiter->deadline : SDBS__NEVER);
}

bool sdbs__http_accept_wakes(sdbs__http *http)
{
    return sdbs__sockets_accept_wakes(&http->sockets);
}

void sdbs__http_wake(sdbs__http *http)
{
    sdbs__sockets_wake(&http->sockets);
}

bool sdbs__http_take_wake(sdbs__http *http)
{
    bool was_woken = http->sockets.was_woken;

    http->sockets.was_woken = false;
    return was_woken;
}

void sdbs__http_abort(sdbs__http *http, sdbs__transfer *transfer)
{
    finish(http, SDBS__OWNER(transfer, curl_transfer, transfer), CURLE_ABORTED_BY_CALLBACK);
}

void sdbs__http_abort_all(sdbs__http *http)
{
    while (sdbs__http_is_busy(http))
        finish(http, transfer_at(http->running.next), CURLE_ABORTED_BY_CALLBACK);
}

void sdbs__http_free(sdbs__http *http)
{
    while (!sdbs__list_is_empty(&http->idle)) {
        curl_transfer *self = transfer_at(sdbs__list_shift(&http->idle));

        curl_easy_cleanup(self->easy);
        curl_url_cleanup(self->url);
        curl_slist_free_all(self->headers);
        sdbs__buffer_wipe(&self->transfer.request);
        sdbs__buffer_dispose(&self->transfer.reply);
        free(self);
    }
    sdbs__lookups_abandon(&http->lookups, &http->sockets);
    sdbs__sockets_dispose(&http->sockets);
    free(http);
}
