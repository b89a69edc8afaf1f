/*
 * sdbshard inside a libuv event loop: inserts some items while the loop stays free for other work,
 * and cancels what is left after a time limit.
 *
 * Usage: libuv TABLE COUNT LIMIT_MS. The endpoint and keys come from the AWS environment variables.
 */
#include <stdio.h>
#include <stdlib.h>

#include <sdbshard/sdbshard.h>
#include <uv.h>

/* The glue, to copy. */

typedef struct watcher {
    uv_poll_t poll;
    int fd;
    struct watcher *next;
} watcher;

typedef struct bridge {
    sdbs_loop *loop;
    uv_timer_t timer;
    watcher *watchers;
} bridge;

static void on_ready(uv_poll_t *poll, int status, int events)
{
    const bridge *self = poll->data;

    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    sdbs_loop_on_socket(self->loop, ((watcher *)poll)->fd,
                        ((events & UV_READABLE) ? SDBS_READABLE : 0U) |
                            ((events & UV_WRITABLE) ? SDBS_WRITABLE : 0U),
                        NULL);
}

static void free_watcher(uv_handle_t *poll)
{
    free(poll);
}

/* If this fails, the request on that socket times out. */
static watcher *new_watcher(bridge *self, int fd)
{
    watcher *made = calloc(1, sizeof(*made));

    if (!made || uv_poll_init_socket(self->timer.loop, &made->poll, fd) != 0) {
        free(made);
        return NULL;
    }
    made->poll.data = self;
    made->fd = fd;
    return made;
}

static void watch(int fd, unsigned events, void *data)
{
    bridge *self = data;
    watcher **slot = &self->watchers;

    while (*slot && (*slot)->fd != fd)
        slot = &(*slot)->next;
    if (events && (*slot || (*slot = new_watcher(self, fd)))) {
        uv_poll_start(&(*slot)->poll,
                      ((events & SDBS_READABLE) ? UV_READABLE : 0) |
                          ((events & SDBS_WRITABLE) ? UV_WRITABLE : 0),
                      on_ready);
    } else if (*slot) {
        uv_close((uv_handle_t *)&(*slot)->poll, free_watcher);
        *slot = (*slot)->next;
    }
}

static void on_timer(uv_timer_t *timer)
{
    sdbs_loop_on_timer(((bridge *)timer->data)->loop, NULL);
}

static void set_timer(int64_t wait_ms, void *data)
{
    bridge *self = data;

    if (wait_ms < 0)
        uv_timer_stop(&self->timer);
    else
        uv_timer_start(&self->timer, on_timer, (uint64_t)wait_ms, 0);
}

/* The program. */

typedef struct job {
    sdbs_loop *loop;
    uv_timer_t limit;
    size_t stored;
    size_t cancelled;
    size_t failed;
} job;

static void on_inserted(sdbs_result *result, void *data)
{
    job *self = data;

    if (result->status == SDBS_OK)
        self->stored++;
    else if (result->status == SDBS_ERR_CANCELLED)
        self->cancelled++;
    else if (self->failed++ == 0)
        fprintf(stderr, "%s\n", sdbs_error_message(result->error));
    if (sdbs_loop_pending(self->loop) == 0)
        uv_timer_stop(&self->limit);
}

static void on_limit(uv_timer_t *limit)
{
    job *self = limit->data;

    sdbs_loop_cancel(self->loop, self);
}

static sdbs_status run(job *self, sdbs_table *table, size_t count, uint64_t limit_ms,
                       sdbs_error **err)
{
    const sdbs_attr source = SDBS_ATTR("source", "libuv");
    const sdbs_op *insert =
        SDBS_OP(SDBS_OP_TABLE_INSERT, .table = table, .attrs = &source, .attr_count = 1);
    sdbs_status status = SDBS_OK;

    for (size_t i = 0; i < count && status == SDBS_OK; i++)
        status = sdbs_loop_submit(self->loop, insert, on_inserted, self, err);
    uv_timer_start(&self->limit, on_limit, limit_ms, 0);
    uv_run(self->limit.loop, UV_RUN_DEFAULT);
    printf("%zu stored, %zu cancelled, %zu failed\n", self->stored, self->cancelled, self->failed);
    return status;
}

int main(int argc, char **argv)
{
    sdbs_client *client = NULL;
    sdbs_table *table = NULL;
    sdbs_error *err = NULL;
    bridge glue = {.timer.data = &glue};
    job inserts = {.limit.data = &inserts};

    if (argc != 4) {
        fputs("usage: libuv TABLE COUNT LIMIT_MS\n", stderr);
        return 2;
    }

    /* Opening a table blocks, so it comes before the event loop starts. */
    bool ok = sdbs_client_open(&client, NULL, &err) == SDBS_OK &&
              sdbs_table_open(&table, client, argv[1],
                              SDBS_TABLE_OPTIONS(.create = true, .domains = 3), &err) == SDBS_OK &&
              sdbs_loop_open_hooked(&glue.loop, client, SDBS_LOOP_HOOKS(watch, set_timer, &glue),
                                    &err) == SDBS_OK;

    uv_timer_init(uv_default_loop(), &glue.timer);
    uv_timer_init(uv_default_loop(), &inserts.limit);
    inserts.loop = glue.loop;
    ok = ok && run(&inserts, table, strtoul(argv[2], NULL, 10), strtoull(argv[3], NULL, 10),
                   &err) == SDBS_OK;
    if (!ok)
        fprintf(stderr, "%s\n", sdbs_error_message(err));

    sdbs_loop_close(glue.loop);
    uv_close((uv_handle_t *)&glue.timer, NULL);
    uv_close((uv_handle_t *)&inserts.limit, NULL);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    uv_loop_close(uv_default_loop());

    sdbs_error_free(err);
    sdbs_table_close(table);
    sdbs_client_close(client);
    return ok && inserts.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
