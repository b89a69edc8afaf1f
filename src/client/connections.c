#include "client/connections.h"

#include "client/client.h"

/* No loop can wake another, so one that waits for the client's sockets asks again this often. */
enum {
    ASK_AGAIN_MS = 20
};

/* Tells the client what the loop holds, and whether it may have one more request in flight. */
static bool renew_claim(sdbs_loop *loop, bool wants_another)
{
    const sdbs__socket_need need = {sdbs__http_socket_use(loop->http), loop->in_flight,
                                    wants_another};
    sdbs__time now = sdbs__now();
    sdbs__socket_grant grant;
    sdbs_loop *unwanted;

    do {
        sdbs__lock();
        grant = sdbs__socket_claim_renew(&loop->sockets, need, now);
        unwanted =
            loop->closing ? NULL : sdbs__client_evict_loop(loop->client, grant.is_short, now);
        sdbs__unlock();
        if (unwanted)
            sdbs__loop_free(unwanted);
    } while (unwanted);

    sdbs__http_limit_connections(loop->http,
                                 SDBS__MIN(grant.connections, loop->client->max_connections));
    loop->in_flight += grant.has_another;
    return grant.has_another;
}

static bool has_waiters(const sdbs_loop *loop)
{
    return !sdbs__list_is_empty(&loop->connection_waiters);
}

static bool is_below_own_limit(const sdbs_loop *loop)
{
    return loop->in_flight < loop->client->max_connections;
}

static void on_time_to_ask(sdbs__timer *timer);

static bool waits_for_client(const sdbs_loop *loop)
{
    return has_waiters(loop) && is_below_own_limit(loop);
}

static void plan_to_ask_again(sdbs_loop *loop)
{
    if (!waits_for_client(loop) || loop->closing)
        sdbs__timer_stop(&loop->timers, &loop->connection_timer);
    else if (!loop->connection_timer.fire)
        sdbs__timer_start(&loop->timers, &loop->connection_timer,
                          sdbs__now() + SDBS__MS(ASK_AGAIN_MS), on_time_to_ask);
}

static void serve_waiters(sdbs_loop *loop)
{
    while (renew_claim(loop, waits_for_client(loop))) {
        sdbs__task_resume_first(&loop->connection_waiters);
        if (!waits_for_client(loop))
            break;
    }
    plan_to_ask_again(loop);
}

static void on_time_to_ask(sdbs__timer *timer)
{
    serve_waiters(SDBS__OWNER(timer, sdbs_loop, connection_timer));
}

bool sdbs__connection_take(sdbs_loop *loop)
{
    return !has_waiters(loop) && is_below_own_limit(loop) && renew_claim(loop, true);
}

void sdbs__connection_wait(sdbs__task *task, sdbs__step *next)
{
    sdbs__task_queue(task, &task->loop->connection_waiters, next);
    plan_to_ask_again(task->loop);
}

void sdbs__connection_release(sdbs_loop *loop)
{
    loop->in_flight--;
    serve_waiters(loop);
}
