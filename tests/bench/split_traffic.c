/*
 * Live traffic for a hashed table whose one domain is being split: split_traffic ENDPOINT TABLE.
 * Each line of stdin has a staying ID and a moving one. It writes and reads both, without waiting
 * for earlier calls. When stdin ends, it prints the longest that each kind took, in milliseconds.
 */
#include <err.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <sdbshard/sdbshard.h>

typedef struct call {
    double started_ms;
    double *longest_ms;
} call;

static sdbs_table *table;
static sdbs_loop *loop;
static sdbs_error *error;

static void check(sdbs_status status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s", sdbs_error_message(error));
}

static double now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void on_result(sdbs_result *result, void *data)
{
    call *own = data;
    double spent = now_ms() - own->started_ms;

    if (result->status < 0)
        errx(EXIT_FAILURE, "%s", sdbs_error_message(result->error));
    if (spent > *own->longest_ms)
        *own->longest_ms = spent;
    free(own);
}

static void submit(sdbs_op_kind kind, const char *id, double *longest_ms)
{
    const sdbs_attr attr = SDBS_ATTR("changed", "yes");
    call *own = malloc(sizeof(*own));

    if (!own)
        errx(EXIT_FAILURE, "out of memory");
    own->started_ms = now_ms();
    own->longest_ms = longest_ms;
    check(sdbs_loop_submit(loop,
                           SDBS_OP(kind, .table = table, .item = id, .attrs = &attr,
                                   .attr_count = kind == SDBS_OP_TABLE_PUT),
                           on_result, own, &error));
}

int main(int argc, char **argv)
{
    sdbs_client *client = NULL;
    double longest_read = 0;
    double longest_write[2] = {0};
    char ids[2][16];

    if (argc != 3)
        errx(2, "usage: split_traffic ENDPOINT TABLE < PAIRS_OF_STAYING_AND_MOVING_IDS");
    check(sdbs_client_open(&client, SDBS_CLIENT_OPTIONS(.endpoint = argv[1]), &error));
    check(sdbs_table_open(&table, client, argv[2], NULL, &error));
    check(sdbs_loop_open(&loop, client, &error));
    while (scanf("%15s %15s", ids[0], ids[1]) == 2) {
        for (size_t half = 0; half < 2; half++) {
            submit(SDBS_OP_TABLE_PUT, ids[half], &longest_write[half]);
            submit(SDBS_OP_TABLE_GET, ids[half], &longest_read);
        }
        while (poll(&(struct pollfd){0, POLLIN}, 1, sdbs_loop_pending(loop) > 0 ? 0 : -1) == 0)
            check(sdbs_loop_poll(loop, 5, &error));
    }
    check(sdbs_loop_run(loop, &error));
    printf("%.0f %.0f %.0f\n", longest_read, longest_write[0], longest_write[1]);
    sdbs_loop_close(loop);
    sdbs_table_close(table);
    sdbs_client_close(client);
    return EXIT_SUCCESS;
}
