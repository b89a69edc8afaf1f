/* The public face of a loop. It is in the top layer, which alone knows every kind of operation. */
#include "api/submit.h"
#include "base/options.h"
#include "client/client.h"
#include "engine/job.h"

static sdbs_status open_loop(sdbs_loop **out, sdbs_client *client, const sdbs_loop_hooks *hooks,
                             sdbs_error *error)
{
    if (!out || !client || (hooks && (!hooks->watch || !hooks->set_timer)))
        return SDBS__NULL_ARGUMENT(error);
    if (sdbs__client_new_loop(out, client, hooks, error) < 0)
        return error->status;
    sdbs__client_retain(client);
    return SDBS_OK;
}

sdbs_status sdbs_loop_open(sdbs_loop **out, sdbs_client *client, sdbs_error **err)
{
    sdbs_error error;

    if (out)
        *out = NULL;
    return sdbs__report(open_loop(out, client, NULL, &error), &error, err);
}

sdbs_status sdbs_loop_open_hooked(sdbs_loop **out, sdbs_client *client,
                                  const sdbs_loop_hooks *hooks, sdbs_error **err)
{
    sdbs_loop_hooks loaded;
    sdbs_error error;
    sdbs_status status = sdbs__options_copy(&loaded, sizeof(loaded), hooks, &error);

    if (out)
        *out = NULL;
    return sdbs__report(status < 0 ? status : open_loop(out, client, &loaded, &error), &error, err);
}

void sdbs_loop_close(sdbs_loop *loop)
{
    if (!loop)
        return;
    loop->closing = true;
    if (loop->running && !sdbs__loop_is_inherited(loop))
        return; /* whoever is running the loop frees it afterwards */

    sdbs_client *client = loop->client;
    sdbs__loop_free(loop);
    sdbs_client_close(client);
}

static sdbs_status submit(sdbs_loop *loop, const sdbs_op *given, sdbs__completion completion,
                          sdbs_error *error)
{
    sdbs_op op;

    if (sdbs__loop_check_takes_work(loop, error) < 0 ||
        sdbs__options_copy(&op, sizeof(op), given, error) < 0)
        return error->status;
    return sdbs__submit(loop, &op, completion, error);
}

sdbs_status sdbs_loop_submit(sdbs_loop *loop, const sdbs_op *op, sdbs_result_fn *callback,
                             void *data, sdbs_error **err)
{
    sdbs_error error;

    if (!loop || !op || !callback)
        return sdbs__report_null_argument(err);

    sdbs_status status = submit(loop, op, (sdbs__completion){callback, data}, &error);
    if (status == SDBS_OK)
        sdbs__loop_tell_hooks(loop);
    return sdbs__report(status, &error, err);
}

size_t sdbs_loop_pending(const sdbs_loop *loop)
{
    return loop ? loop->pending : 0;
}

size_t sdbs_loop_cancel(sdbs_loop *loop, const void *data)
{
    if (!loop || sdbs__loop_is_inherited(loop))
        return 0;

    size_t count = sdbs__operations_cancel(loop, data);
    sdbs__loop_tell_hooks(loop);
    return count;
}

static sdbs_status accept_wakes(sdbs_loop *loop, sdbs_wake_fn *callback, void *data,
                                sdbs_error *error)
{
    if (!loop || !callback)
        return SDBS__NULL_ARGUMENT(error);
    if (sdbs__loop_is_inherited(loop))
        return sdbs__loop_check_can_run(loop, error);
    if (loop->closing)
        return SDBS__FAIL(error, SDBS_ERR_MISUSE, "the loop is closing, and cannot be woken");
    if (sdbs__loop_accept_wakes(loop, callback, data)) {
        sdbs__loop_tell_hooks(loop);
        return SDBS_OK;
    }

    const char *shortage = sdbs__http_shortage();
    return shortage
               ? SDBS__FAIL(error, SDBS_ERR_NETWORK,
                            "the loop cannot accept wakes, as %s; " SDBS__SHORTAGE_ADVICE, shortage)
               : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs_loop_accept_wakes(sdbs_loop *loop, sdbs_wake_fn *callback, void *data,
                                   sdbs_error **err)
{
    sdbs_error error;

    return sdbs__report(accept_wakes(loop, callback, data, &error), &error, err);
}

void sdbs_loop_wake(sdbs_loop *loop)
{
    if (loop)
        sdbs__loop_wake(loop);
}

static sdbs_status begin_run(const sdbs_loop *loop, bool needs_hooks, sdbs_error **err)
{
    sdbs_error error;

    if (!loop)
        return sdbs__report_null_argument(err);
    if (needs_hooks == (loop->hooks.set_timer != NULL))
        return sdbs__report(sdbs__loop_check_can_run(loop, &error), &error, err);
    return sdbs__report_new(err, SDBS_ERR_MISUSE, "%s",
                            needs_hooks
                                ? "the loop has no hooks; use sdbs_loop_run() or sdbs_loop_poll()"
                                : "a loop with hooks runs inside your own event loop; call "
                                  "sdbs_loop_on_socket() and sdbs_loop_on_timer() from there");
}

/* A callback may have closed the loop. */
static sdbs_status end_run(sdbs_loop *loop)
{
    if (loop->closing)
        sdbs_loop_close(loop);
    return SDBS_OK;
}

sdbs_status sdbs_loop_run(sdbs_loop *loop, sdbs_error **err)
{
    sdbs_status status = begin_run(loop, false, err);

    if (!loop || status < 0)
        return status;
    sdbs__loop_finish(loop);
    return end_run(loop);
}

sdbs_status sdbs_loop_poll(sdbs_loop *loop, uint32_t wait_ms, sdbs_error **err)
{
    sdbs_status status = begin_run(loop, false, err);

    if (!loop || status < 0)
        return status;
    sdbs__loop_turn(loop, sdbs__now() + SDBS__MS(wait_ms));
    return end_run(loop);
}

sdbs_status sdbs_loop_on_socket(sdbs_loop *loop, int fd, unsigned events, sdbs_error **err)
{
    sdbs_status status = begin_run(loop, true, err);

    if (!loop || status < 0)
        return status;
    sdbs__loop_act(loop, fd, events);
    return end_run(loop);
}

sdbs_status sdbs_loop_on_timer(sdbs_loop *loop, sdbs_error **err)
{
    return sdbs_loop_on_socket(loop, -1, 0, err);
}
