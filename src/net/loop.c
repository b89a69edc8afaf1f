#include "net/loop.h"

#include <stdlib.h>

#include "net/client.h"

/* How many loops this thread is inside; above 0, the user's code can only be a callback. */
static _Thread_local unsigned depth;

/*
 * Loops that the child of a fork has let go of. Their connections are the parent's too, and
 * closing them would end the parent's TLS sessions, so they are left as they are.
 */
static sdbs__link inherited_loops = {&inherited_loops, &inherited_loops};

sdbs_loop *sdbs__loop_new(sdbs_client *client)
{
    sdbs_loop *loop = calloc(1, sizeof(*loop));

    if (!loop)
        return NULL;
    loop->client = client;
    loop->free_slots = client->max_connections;
    loop->fork_count = sdbs__fork_count();
    sdbs__list_init(&loop->slot_waiters);
    sdbs__list_init(&loop->jobs);
    sdbs__list_init(&loop->key_fetches);
    sdbs__list_init(&loop->gates);
    sdbs__list_init(&loop->operations);
    loop->hook_due = SDBS__NEVER;
    if (!sdbs__http_init(&loop->http, client->max_connections)) {
        sdbs__loop_free(loop);
        return NULL;
    }
    return loop;
}

/* Callbacks can make new work without end, which must not keep the sockets or the caller waiting.
 */
static bool fire_timers(sdbs_loop *loop, sdbs__time now)
{
    const size_t most = 1024;
    size_t fired = 0;

    while (fired < most && sdbs__timers_fire_one(&loop->timers, now))
        fired++;
    return fired > 0;
}

void sdbs__loop_free(sdbs_loop *loop)
{
    if (sdbs__loop_is_inherited(loop)) {
        sdbs__lock();
        sdbs__list_append(&inherited_loops, &loop->link);
        sdbs__unlock();
        return;
    }

    /* Every wait now ends at once as cancelled, so each task leaves by its usual error path. */
    loop->closing = true;
    depth++;
    sdbs__http_abort_all(&loop->http);
    while (loop->timers.first)
        fire_timers(loop, INT64_MAX);
    depth--;

    sdbs__http_dispose(&loop->http);
    sdbs__loop_tell_hooks(loop);
    sdbs__signer_dispose(&loop->signer);
    sdbs__xml_parser_dispose(&loop->parser);
    free(loop);
}

bool sdbs__loop_is_inherited(const sdbs_loop *loop)
{
    return loop->fork_count != sdbs__fork_count();
}

sdbs_status sdbs__loop_check_can_run(const sdbs_loop *loop, sdbs_error *error)
{
    if (depth > 0)
        return SDBS__FAIL(error, SDBS_ERR_MISUSE,
                          "a callback may not make a call that waits, since that would stall its "
                          "loop; use sdbs_loop_submit(), or make the call afterwards");
    if (loop && sdbs__loop_is_inherited(loop))
        return SDBS__FAIL(error, SDBS_ERR_MISUSE,
                          "a loop or bulk writer cannot be used after a fork; open a new one");
    return SDBS_OK;
}

bool sdbs__loop_is_busy(const sdbs_loop *loop)
{
    return loop->timers.first || !sdbs__list_is_empty(&loop->http.running);
}

bool sdbs__loop_only_sleeps(const sdbs_loop *loop)
{
    return sdbs__list_is_empty(&loop->http.running) &&
           (!loop->timers.first || loop->timers.first->due > sdbs__now());
}

void sdbs__loop_turn(sdbs_loop *loop, sdbs__time until)
{
    depth++;
    if (fire_timers(loop, sdbs__now()))
        until = 0; /* that may be what the caller is waiting for */
    if (sdbs__loop_is_busy(loop)) {
        sdbs__http_wait(&loop->http,
                        loop->timers.first ? SDBS__MIN(until, loop->timers.first->due) : until);
        fire_timers(loop, sdbs__now());
    }
    depth--;
}

void sdbs__loop_act(sdbs_loop *loop, int fd, unsigned events)
{
    depth++;
    sdbs__http_act(&loop->http, fd, events);
    fire_timers(loop, sdbs__now());
    depth--;
}

void sdbs__loop_drain(sdbs_loop *loop)
{
    while (sdbs__loop_is_busy(loop))
        sdbs__loop_turn(loop, SDBS__NEVER);
}

sdbs_status sdbs_loop_open(sdbs_loop **out, sdbs_client *client, sdbs_error **err)
{
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !client)
        return sdbs__report_null_argument(err);
    if (!(*out = sdbs__loop_new(client)))
        return sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
    sdbs__client_retain(client);
    return SDBS_OK;
}

static sdbs_status check_public_run(const sdbs_loop *loop, sdbs_error **err)
{
    sdbs_error error;

    if (!loop)
        return sdbs__report_null_argument(err);
    if (loop->hooks.set_timer)
        return sdbs__report(SDBS__FAIL(&error, SDBS_ERR_MISUSE,
                                       "a loop with hooks runs inside your own event loop; call "
                                       "sdbs_loop_on_socket() and sdbs_loop_on_timer() from there"),
                            &error, err);
    return sdbs__report(sdbs__loop_check_can_run(loop, &error), &error, err);
}

sdbs_status sdbs_loop_run(sdbs_loop *loop, sdbs_error **err)
{
    sdbs_status status = check_public_run(loop, err);

    if (loop && status == SDBS_OK)
        sdbs__loop_drain(loop);
    return status;
}

sdbs_status sdbs_loop_poll(sdbs_loop *loop, uint32_t wait_ms, sdbs_error **err)
{
    sdbs_status status = check_public_run(loop, err);

    if (loop && status == SDBS_OK)
        sdbs__loop_turn(loop, sdbs__now() + SDBS__MS(wait_ms));
    return status;
}

size_t sdbs_loop_pending(const sdbs_loop *loop)
{
    return loop ? loop->pending : 0;
}

void sdbs_loop_close(sdbs_loop *loop)
{
    if (!loop)
        return;

    sdbs_client *client = loop->client;
    sdbs__loop_free(loop);
    sdbs_client_close(client);
}
