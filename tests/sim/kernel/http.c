/*
 * The library's http/ layer, on the simulated network. Like libcurl, it sends and reads only while
 * its loop runs, and silently sends again if a connection that it has reused turns out to be dead.
 */
#include "http/http.h"

#include <stdlib.h>

#include "base/list.h"
#include "kernel/network.h"

enum {
    MAX_RESENDS = 5, /* libcurl's */
    TURN_US = 5,     /* what a look at the sockets costs, so that polling moves the clock */
    HOOKED_POLL_MS = 1
};

typedef struct connection {
    const sdbs__http_target *target;
    uint64_t number;
    sim_time closes_at; /* if it stays idle */
} connection;

typedef enum phase {
    UNSENT,
    IN_FLIGHT,
    ANSWERED
} phase;

/* A transfer, and what the library does not see of it. */
typedef struct call {
    sdbs__transfer transfer;
    sdbs__link link;
    sdbs__http *http;
    sdbs__transfer_fn *done;
    void *data;
    sdbs__time deadline;
    phase phase;
    connection connection; /* its target is NULL in a direct transfer */
    bool reuses_connection;
    sim_exchange *exchange;
    sdbs__buffer unread; /* the reply, as if in the socket */
} call;

struct sdbs__http {
    sdbs__link running;
    sdbs__link idle;
    SIM_ARRAY(connection) idle_connections;
    size_t busy_connections;
    size_t max_connections;
    sim_thread *waiter;
    bool accepts_wakes;
    bool was_woken;
};

static call *call_at(sdbs__link *link)
{
    return SDBS__OWNER(link, call, link);
}

bool sdbs__http_start_library(void)
{
    return true;
}

const char *sdbs__http_shortage(void)
{
    return NULL;
}

sdbs__http *sdbs__http_new(const sdbs_loop_hooks *hooks)
{
    sdbs__http *http = calloc(1, sizeof(*http));

    (void)hooks;
    if (!http)
        return NULL;
    sdbs__list_init(&http->running);
    sdbs__list_init(&http->idle);
    return http;
}

void sdbs__http_free(sdbs__http *http)
{
    if (!http)
        return;
    if (sdbs__http_is_busy(http))
        sim_panic("the library freed its connections while a transfer was running");
    while (!sdbs__list_is_empty(&http->idle)) {
        call *self = call_at(sdbs__list_shift(&http->idle));

        sdbs__buffer_dispose(&self->transfer.request);
        sdbs__buffer_dispose(&self->transfer.reply);
        sdbs__buffer_dispose(&self->unread);
        free(self);
    }
    free(http);
}

sdbs__socket_use sdbs__http_socket_use(const sdbs__http *http)
{
    return (sdbs__socket_use){.open = http->busy_connections + http->idle_connections.count};
}

void sdbs__http_limit_connections(sdbs__http *http, size_t most)
{
    http->max_connections = most;
}

static void close_one_if_over_limit(sdbs__http *http)
{
    if (http->idle_connections.count > 0 &&
        sdbs__http_socket_use(http).open > http->max_connections)
        http->idle_connections.at[0] = http->idle_connections.at[--http->idle_connections.count];
}

sdbs__transfer *sdbs__http_prepare(sdbs__http *http, const sdbs__http_target *target)
{
    if (sdbs__list_is_empty(&http->idle)) {
        call *added = calloc(1, sizeof(*added));

        if (!added)
            return NULL;
        sdbs__list_append(&http->idle, &added->link);
    }

    call *self = call_at(http->idle.previous);
    self->connection.target = target;
    self->transfer.reply_cap = NULL;
    self->transfer.forbids_resend = false;
    return &self->transfer;
}

/* The simulated network has no source of credentials, so such a transfer fails. */
sdbs__transfer *sdbs__http_prepare_direct(sdbs__http *http, const sdbs__direct_request *request)
{
    (void)request;
    return sdbs__http_prepare(http, NULL);
}

bool sdbs__http_start(sdbs__http *http, sdbs__transfer *transfer, sdbs__time time_limit,
                      sdbs__transfer_fn *done, void *data)
{
    call *self = SDBS__OWNER(transfer, call, transfer);

    self->http = http;
    self->done = done;
    self->data = data;
    self->deadline = sdbs__now() + time_limit;
    self->phase = UNSENT;
    transfer->sends = 0;
    transfer->http_status = 0;
    transfer->date = -1;
    sdbs__buffer_clear(&transfer->reply);
    sdbs__list_remove(&self->link);
    sdbs__list_append(&http->running, &self->link);
    return true;
}

bool sdbs__http_is_busy(const sdbs__http *http)
{
    return !sdbs__list_is_empty(&http->running);
}

static void on_answer(sim_exchange *exchange)
{
    call *self = exchange->data;

    self->phase = ANSWERED;
    sdbs__buffer_dispose(&self->unread);
    self->unread = exchange->reply.body;
    exchange->reply.body = (sdbs__buffer){0};
    if (self->http->waiter)
        sim_wake(self->http->waiter);
}

/* libcurl sees that the server has closed one, and does not send on it. */
static bool take_idle_connection(call *self)
{
    sdbs__http *http = self->http;

    for (size_t i = http->idle_connections.count; i-- > 0;) {
        connection *idle = &http->idle_connections.at[i];

        if (idle->target != self->connection.target)
            continue;
        self->connection = *idle;
        *idle = http->idle_connections.at[--http->idle_connections.count];
        if (sim_now() < self->connection.closes_at)
            return true;
    }
    return false;
}

static void send_request(call *self)
{
    static uint64_t connection_count;

    self->reuses_connection = take_idle_connection(self);
    if (!self->reuses_connection)
        self->connection.number = ++connection_count;
    self->http->busy_connections += self->phase == UNSENT;
    close_one_if_over_limit(self->http);
    self->transfer.sends++;
    self->phase = IN_FLIGHT;
    self->exchange = sim_network_send(self->connection.target->host, self->connection.number,
                                      &self->transfer.request, on_answer, self);
}

static void finish(call *self, sdbs__transfer_result result, const char *detail)
{
    if (self->phase == IN_FLIGHT)
        self->exchange->on_end = NULL;
    self->http->busy_connections -= self->phase != UNSENT;
    close_one_if_over_limit(self->http);
    sdbs__list_remove(&self->link);
    self->transfer.result = result;
    self->transfer.detail = detail;
    self->done(&self->transfer, self->data);
    sdbs__list_append(&self->http->idle, &self->link);
}

static void read_reply(call *self)
{
    const sim_reply *reply = &self->exchange->reply;

    self->transfer.http_status = reply->http_status;
    self->transfer.date = reply->date;
    self->transfer.date_arrived_at = sdbs__now();
    sdbs__buffer_append(&self->transfer.reply, self->unread.data, self->unread.length);
    if (self->transfer.reply.failed) {
        finish(self, SDBS__TRANSFER_NO_MEMORY, "out of memory");
    } else if (!sdbs__reply_cap_take(self->transfer.reply_cap, 0, self->unread.length)) {
        finish(self, SDBS__TRANSFER_OVER_CAP, "the reply was not wanted");
    } else if (reply->truncated) {
        finish(self, SDBS__TRANSFER_CUT_SHORT, "the connection closed with data outstanding");
    } else {
        self->exchange->attempt.heard = true;
        self->connection.closes_at =
            reply->idle_timeout ? sim_now() + reply->idle_timeout : SIM_NEVER;
        SIM_PUSH(self->http->idle_connections, self->connection);
        finish(self, SDBS__TRANSFER_OK, "");
    }
}

static void read_answer(call *self)
{
    if (self->exchange->reply.http_status != 0) {
        read_reply(self);
    } else if (self->reuses_connection && !self->transfer.forbids_resend &&
               self->transfer.sends <= MAX_RESENDS) {
        send_request(self);
    } else if (self->exchange->refused) {
        self->transfer.sends--;
        finish(self, SDBS__TRANSFER_FAILED, "the connection was refused");
    } else {
        finish(self, SDBS__TRANSFER_FAILED, "the reply was empty");
    }
}

/* When the transfer next needs its loop, unless an answer comes first. */
static sdbs__time due_time(const call *self)
{
    return self->phase == IN_FLIGHT ? self->deadline : 0;
}

static void advance(call *self)
{
    if (!self->connection.target)
        finish(self, SDBS__TRANSFER_FAILED, "the connection was refused");
    else if (sdbs__now() >= self->deadline)
        finish(self, SDBS__TRANSFER_TIMED_OUT, "the operation timed out");
    else if (self->phase == UNSENT)
        send_request(self);
    else
        read_answer(self);
}

static call *first_due(sdbs__http *http, sdbs__time now)
{
    for (sdbs__link *link = http->running.next; link != &http->running; link = link->next) {
        if (due_time(call_at(link)) <= now)
            return call_at(link);
    }
    return NULL;
}

/* A callback may start or abort any transfer, so each search starts over. */
void sdbs__http_act(sdbs__http *http, int fd, unsigned events)
{
    (void)fd, (void)events;
    for (call *due; (due = first_due(http, sdbs__now()));)
        advance(due);
}

static sdbs__time earliest_due_time(const sdbs__http *http)
{
    sdbs__time due = http->was_woken ? 0 : SDBS__NEVER;

    for (sdbs__link *link = http->running.next; link != &http->running; link = link->next)
        due = SDBS__MIN(due, due_time(call_at(link)));
    return due;
}

/* There are no sockets for hooks to watch, so a loop that has them polls. */
sdbs__time sdbs__http_due(const sdbs__http *http)
{
    if (!sdbs__http_is_busy(http) && !http->accepts_wakes)
        return SDBS__NEVER;
    return SDBS__MIN(earliest_due_time(http), sdbs__now() + SDBS__MS(HOOKED_POLL_MS));
}

void sdbs__http_wait(sdbs__http *http, sdbs__time until)
{
    sim_thread *self = sim_self();
    sdbs__time due = earliest_due_time(http);

    http->waiter = self;
    sim_wait(SDBS__MAX(sim_process_true_time(self->process, SDBS__MIN(until, due)),
                       sim_now() + TURN_US));
    http->waiter = NULL;
    sdbs__http_act(http, -1, 0);
}

bool sdbs__http_accept_wakes(sdbs__http *http)
{
    http->accepts_wakes = true;
    return true;
}

void sdbs__http_wake(sdbs__http *http)
{
    http->was_woken = true;
    if (http->waiter)
        sim_wake(http->waiter);
}

bool sdbs__http_take_wake(sdbs__http *http)
{
    bool was_woken = http->was_woken;

    http->was_woken = false;
    return was_woken;
}

void sdbs__http_abort(sdbs__http *http, sdbs__transfer *transfer)
{
    (void)http;
    finish(SDBS__OWNER(transfer, call, transfer), SDBS__TRANSFER_ABORTED, "it was aborted");
}

void sdbs__http_abort_all(sdbs__http *http)
{
    while (sdbs__http_is_busy(http))
        sdbs__http_abort(http, &call_at(http->running.next)->transfer);
}
