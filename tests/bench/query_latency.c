/* Times `order by ... limit 10` on a table of 1 domain and one of 30: see docs/queries.md. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <sdbshard/mock.h>
#include <sdbshard/sdbshard.h>

enum {
    ITEMS = 3000,
    ROUNDS = 41,
    LIMIT = 10
};

static sdbs_error *error;

static void check(sdbs_status status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s", sdbs_error_message(error));
}

static sdbs_table *make_table(sdbs_client *client, const char *name, size_t domains)
{
    sdbs_table *table = NULL;

    check(sdbs_table_open(&table, client, name,
                          SDBS_TABLE_OPTIONS(.create = true, .domains = domains), &error));
    for (unsigned i = 0; i < ITEMS; i++) {
        char rank[16];

        snprintf(rank, sizeof(rank), "%08x", i * 0x9E3779B1U);
        check(sdbs_table_insert(NULL, table, &(sdbs_attr)SDBS_ATTR("rank", rank), 1, NULL, &error));
    }
    return table;
}

static double now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double time_query(sdbs_table *table, const char *name)
{
    char expression[128];
    sdbs_page *page = NULL;

    snprintf(expression, sizeof(expression),
             "select * from %s where rank is not null order by rank limit %d", name, LIMIT);

    double start = now_ms();
    check(sdbs_table_select(&page, table, SDBS_QUERY(expression), NULL, &error));
    double spent = now_ms() - start;

    if (sdbs_page_count(page) != LIMIT)
        errx(EXIT_FAILURE, "%s gave %zu items", expression, sdbs_page_count(page));
    sdbs_page_free(page);
    return spent;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times)
{
    qsort(times, ROUNDS, sizeof(*times), by_value);
    return times[ROUNDS / 2];
}

int main(void)
{
    sdbs_mock *mock = NULL;
    sdbs_client *client = NULL;
    double narrow[ROUNDS];
    double wide[ROUNDS];

    if (!sdbs_mock_start(&mock, NULL, NULL))
        errx(EXIT_FAILURE, "the mock did not start");
    check(
        sdbs_client_open(&client,
                         SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .proxy = "",
                                             .access_key_id = "test", .secret_access_key = "test"),
                         &error));

    sdbs_table *one = make_table(client, "one", 1);
    sdbs_table *thirty = make_table(client, "thirty", 30);

    sdbs_mock_set(mock, "latency-ms=50", NULL);
    time_query(thirty, "thirty"); /* to open the connections */
    for (size_t i = 0; i < ROUNDS; i++) {
        narrow[i] = time_query(one, "one");
        wide[i] = time_query(thirty, "thirty");
    }
    puts("The time of a select with limit 10, at 50 ms of latency:\n");
    puts("| 1 domain | 30 domains | Ratio |\n|---|---|---|");
    printf("| %.1f ms | %.1f ms | %.2f |\n", median(narrow), median(wide),
           median(wide) / median(narrow));

    sdbs_table_close(one);
    sdbs_table_close(thirty);
    sdbs_client_close(client);
    sdbs_mock_stop(mock);
    return EXIT_SUCCESS;
}
