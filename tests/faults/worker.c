/*
 * Inserts until stdin ends: insert_worker URL TABLE NAME
 *
 * Four threads share one table handle, and each inserts in its own way. Every outcome goes to
 * stdout as "STATUS ID PAYLOAD", with "-" for no ID. A line is one write(), which on a pipe is
 * atomic, so a kill leaves no half line. The payload is NAME.WAY.SERIAL, always of the same length.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sdbshard/sdbshard.h"

enum {
    HASTY_TIMEOUT_MS = 100,
    LOOP_WIDTH = 12,
    WRITES_PER_FLUSH = 60
};

typedef struct payload {
    char text[48];
} payload;

static sdbs_client *client;
static sdbs_table *table;
static const char *worker_name;
static atomic_bool stopping;

static void require(bool holds, const char *what, sdbs_error *const *err)
{
    if (!holds) {
        fprintf(stderr, "worker %s: %s failed: %s\n", worker_name, what,
                sdbs_error_message(err ? *err : NULL));
        abort();
    }
}

static payload payload_of(const char *way, uint64_t serial)
{
    payload result;

    snprintf(result.text, sizeof(result.text), "%s.%s.%09" PRIu64, worker_name, way, serial);
    return result;
}

static void report(sdbs_status status, const sdbs_id *id, const payload *sent)
{
    char line[SDBS_MAX_TEXT_BYTES + 128];
    int length = snprintf(line, sizeof(line), "%s %s %s\n", sdbs_status_name(status),
                          id && id->length > 0 ? id->text : "-", sent->text);

    require(write(STDOUT_FILENO, line, (size_t)length) == length, "write", NULL);
}

static void insert_one_by_one(const char *way, uint32_t timeout_ms)
{
    for (uint64_t serial = 0; !stopping; serial++) {
        const payload sent = payload_of(way, serial);
        const sdbs_attr attr = SDBS_ATTR("payload", sent.text);
        sdbs_id id;
        sdbs_status status = sdbs_table_insert(&id, table, &attr, 1,
                                               SDBS_CALL_OPTIONS(.timeout_ms = timeout_ms), NULL);

        report(status, &id, &sent);
    }
}

static void *insert_patiently(void *unused)
{
    insert_one_by_one("call", 0);
    return unused;
}

/* Gives up in the middle of retries and rotations, to test what a failure says of its item. */
static void *insert_hastily(void *unused)
{
    insert_one_by_one("rush", HASTY_TIMEOUT_MS);
    return unused;
}

static void on_loop_result(sdbs_result *result, void *sent)
{
    report(result->status, result->id, sent);
    free(sent);
}

static void submit(sdbs_loop *loop, uint64_t serial)
{
    payload *sent = malloc(sizeof(*sent));
    sdbs_error *err = NULL;

    require(sent != NULL, "malloc", NULL);
    *sent = payload_of("loop", serial);

    const sdbs_attr attr = SDBS_ATTR("payload", sent->text);
    const sdbs_op *op =
        SDBS_OP(.kind = SDBS_OP_TABLE_INSERT, .table = table, .attrs = &attr, .attr_count = 1);
    require(sdbs_loop_submit(loop, op, on_loop_result, sent, &err) == SDBS_OK, "submit", &err);
}

static void *insert_on_a_loop(void *unused)
{
    sdbs_loop *loop = NULL;
    sdbs_error *err = NULL;

    require(sdbs_loop_open(&loop, client, &err) == SDBS_OK, "opening a loop", &err);
    for (uint64_t serial = 0; !stopping;) {
        while (sdbs_loop_pending(loop) < LOOP_WIDTH)
            submit(loop, serial++);
        require(sdbs_loop_poll(loop, 100, &err) == SDBS_OK, "poll", &err);
    }
    require(sdbs_loop_run(loop, &err) == SDBS_OK, "run", &err);
    sdbs_loop_close(loop);
    return unused;
}

static void on_bulk_result(const sdbs_bulk_result *result, void *unused)
{
    const payload sent = payload_of("bulk", result->index);

    (void)unused;
    report(result->status, result->id, &sent);
}

static void *insert_in_bulk(void *unused)
{
    sdbs_bulk *bulk = NULL;
    sdbs_error *err = NULL;
    const sdbs_bulk_options *options = SDBS_BULK_OPTIONS(.on_result = on_bulk_result);

    require(sdbs_bulk_open(&bulk, table, options, &err) == SDBS_OK, "opening a writer", &err);
    for (uint64_t serial = 0; !stopping;) {
        for (size_t i = 0; i < WRITES_PER_FLUSH; i++) {
            const payload sent = payload_of("bulk", serial++);
            const sdbs_attr attr = SDBS_ATTR("payload", sent.text);

            require(sdbs_bulk_insert(bulk, &attr, 1, &err) == SDBS_OK, "a bulk insert", &err);
        }
        sdbs_bulk_flush(bulk, NULL); /* the callback has reported any failure */
    }
    sdbs_bulk_close(bulk);
    return unused;
}

int main(int argc, char **argv)
{
    void *(*const ways[])(void *) = {insert_patiently, insert_hastily, insert_on_a_loop,
                                     insert_in_bulk};
    pthread_t threads[sizeof(ways) / sizeof(ways[0])];
    const size_t count = sizeof(threads) / sizeof(threads[0]);
    sdbs_error *err = NULL;

    if (argc != 4) {
        fputs("usage: insert_worker URL TABLE NAME\n", stderr);
        return 2;
    }
    worker_name = argv[3];

    /* Limits that neither bad luck nor a slow machine can reach. */
    const sdbs_client_options *options =
        SDBS_CLIENT_OPTIONS(.endpoint = argv[1], .proxy = "", .access_key_id = "test",
                            .secret_access_key = "test", .max_attempts = 1000,
                            .timeout_ms = 600000);
    require(sdbs_client_open(&client, options, &err) == SDBS_OK, "opening the client", &err);
    require(sdbs_table_open(&table, client, argv[2], NULL, &err) == SDBS_OK, "opening the table",
            &err);

    for (size_t i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, ways[i], NULL) == 0, "pthread_create", NULL);
    while (getchar() != EOF)
        continue;
    stopping = true;
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);

    sdbs_table_close(table);
    sdbs_client_close(client);
    return EXIT_SUCCESS;
}
