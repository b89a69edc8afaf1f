/* A loop inside the caller's event loop: the caller waits, and calls in when there is work. */
#include "base/options.h"
#include "net/client.h"
#include "net/loop.h"

sdbs_status sdbs_loop_open_hooked(sdbs_loop **out, sdbs_client *client,
                                  const sdbs_loop_hooks *hooks, sdbs_error **err)
{
    sdbs_loop_hooks loaded;
    sdbs_error error;

    if (out)
        *out = NULL;
    if (sdbs__options_copy(&loaded, sizeof(loaded), hooks, &error) < 0)
        return sdbs__report(error.status, &error, err);
    if (!out || !loaded.watch || !loaded.set_timer)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs_loop_open(out, client, err);
    if (*out) {
        (*out)->hooks = loaded;
        (*out)->http.sockets.hooks = &(*out)->hooks;
    }
    return status;
}

void sdbs__loop_tell_hooks(sdbs_loop *loop)
{
    if (!loop->hooks.set_timer)
        return;

    sdbs__time due = loop->http.sockets.curl_due;
    if (loop->timers.first)
        due = SDBS__MIN(due, loop->timers.first->due);
    if (due == loop->hook_due)
        return;
    loop->hook_due = due;
    loop->hooks.set_timer(due == SDBS__NEVER ? -1 : SDBS__MAX(due - sdbs__now() + 999, 0) / 1000,
                          loop->hooks.data);
}

static sdbs_status act(sdbs_loop *loop, int fd, unsigned events, sdbs_error *error)
{
    if (!loop)
        return SDBS__NULL_ARGUMENT(error);
    if (!loop->hooks.set_timer)
        return SDBS__FAIL(error, SDBS_ERR_MISUSE,
                          "the loop has no hooks; use sdbs_loop_run() or sdbs_loop_poll()");
    if (sdbs__loop_check_can_run(loop, error) < 0)
        return error->status;
    if (fd < 0)
        loop->hook_due = SDBS__NEVER; /* the caller's timer is spent, even if it came early */
    sdbs__loop_act(loop, fd, events);
    sdbs__loop_tell_hooks(loop);
    return SDBS_OK;
}

sdbs_status sdbs_loop_on_socket(sdbs_loop *loop, int fd, unsigned events, sdbs_error **err)
{
    sdbs_error error;

    return sdbs__report(act(loop, fd, events, &error), &error, err);
}

sdbs_status sdbs_loop_on_timer(sdbs_loop *loop, sdbs_error **err)
{
    return sdbs_loop_on_socket(loop, -1, 0, err);
}
