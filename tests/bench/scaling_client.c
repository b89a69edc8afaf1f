/*
 * Inserts as fast as a table will take them: scaling_client ENDPOINT TABLE single|bulk SECONDS.
 * Prints the items stored, the requests and the throttled requests in the second half of the time.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sdbshard/sdbshard.h>

enum {
    IN_FLIGHT_PER_DOMAIN = 32
};

typedef struct tally {
    uint64_t stored;
    uint64_t requests;
    uint64_t throttles;
} tally;

static const sdbs_attr attrs[] = {SDBS_ATTR("a", "sixteen bytes..."),
                                  SDBS_ATTR("b", "and sixteen more")};
static sdbs_client *client;
static sdbs_table *table;
static sdbs_loop *loop;
static sdbs_bulk *bulk;
static sdbs_error *error;
static uint64_t stored;

static void check(sdbs_status status, const sdbs_error *cause)
{
    if (status < 0 && status != SDBS_ERR_CANCELLED)
        errx(EXIT_FAILURE, "%s", sdbs_error_message(cause ? cause : error));
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void insert_another(sdbs_result *result, void *data)
{
    if (result) {
        check(result->status, result->error);
        stored += result->status == SDBS_OK;
    }
    check(sdbs_loop_submit(
              loop, SDBS_OP(SDBS_OP_TABLE_INSERT, .table = table, .attrs = attrs, .attr_count = 2),
              insert_another, data, NULL),
          NULL);
}

static void on_bulk_result(const sdbs_bulk_result *result, void *data)
{
    (void)data;
    check(result->status, result->error);
    stored += result->status == SDBS_OK;
}

static void start_single_inserts(void)
{
    sdbs_table_info *info = NULL;

    check(sdbs_table_status(&info, table, NULL, &error), NULL);
    check(sdbs_loop_open(&loop, client, &error), NULL);
    for (size_t i = 0; i < IN_FLIGHT_PER_DOMAIN * info->shard_count; i++)
        insert_another(NULL, NULL);
    sdbs_table_info_free(info);
}

static tally work_until(double end)
{
    sdbs_stats *stats = NULL;

    while (now() < end)
        check(bulk ? sdbs_bulk_insert(bulk, attrs, 2, &error) : sdbs_loop_poll(loop, 10, &error),
              NULL);

    tally sum = {stored};
    check(sdbs_client_stats(&stats, client, &error), NULL);
    for (size_t i = 0; i < sdbs_stats_count(stats); i++) {
        sum.requests += sdbs_stats_at(stats, i)->requests;
        sum.throttles += sdbs_stats_at(stats, i)->throttles;
    }
    sdbs_stats_free(stats);
    return sum;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: scaling_client ENDPOINT TABLE single|bulk SECONDS");
    check(sdbs_client_open(&client, SDBS_CLIENT_OPTIONS(.endpoint = argv[1]), &error), NULL);
    check(sdbs_table_open(&table, client, argv[2], NULL, &error), NULL);
    if (strcmp(argv[3], "bulk") == 0)
        check(sdbs_bulk_open(&bulk, table, SDBS_BULK_OPTIONS(.on_result = on_bulk_result), &error),
              NULL);
    else
        start_single_inserts();

    double start = now();
    double seconds = strtod(argv[4], NULL);
    tally first = work_until(start + seconds / 2);
    tally last = work_until(start + seconds);

    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", last.stored - first.stored,
           last.requests - first.requests, last.throttles - first.throttles);
    sdbs_bulk_close(bulk);
    sdbs_loop_close(loop);
    sdbs_table_close(table);
    sdbs_client_close(client);
    return EXIT_SUCCESS;
}
