/* client_sdbshard URL NAME VALUE...: the workload of canned.py, through the table API. */
#include <err.h>

#include <sdbshard/sdbshard.h>

#include "orders.h"

enum {
    ATTRIBUTES = 10,
    PAGE = 250
};

static sdbs_attr attrs[ATTRIBUTES];
static sdbs_table *table;
static sdbs_bulk *bulk;
static sdbs_loop *loop;
static sdbs_error *error;
static size_t unsubmitted;

static void check(sdbs_status status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s", sdbs_error_message(error));
}

static void check_item(const sdbs_item *item)
{
    if (sdbs_item_attr_count(item) != ATTRIBUTES ||
        strcmp(sdbs_item_attrs(item)[ATTRIBUTES - 1].value, attrs[ATTRIBUTES - 1].value) != 0)
        errx(EXIT_FAILURE, "item %s is wrong", sdbs_item_name(item));
}

static void put(void)
{
    check(sdbs_table_put(table, "1A", attrs, ATTRIBUTES, NULL, &error));
}

static void get(void)
{
    sdbs_item *item = NULL;

    check(sdbs_table_get(&item, table, "1A", NULL, &error));
    check_item(item);
    sdbs_item_free(item);
}

static void batch(void)
{
    for (size_t i = 0; i < SDBS_MAX_BATCH_ITEMS; i++)
        check(sdbs_bulk_insert(bulk, attrs, ATTRIBUTES, &error));
    /* One batch at a time, as the other clients send theirs. */
    check(sdbs_bulk_flush(bulk, &error));
}

static void select_page(void)
{
    sdbs_page *page = NULL;

    check(sdbs_table_select(&page, table,
                            SDBS_QUERY("select * from bench limit 250", .page_size = PAGE), NULL,
                            &error));
    if (sdbs_page_count(page) != PAGE)
        errx(EXIT_FAILURE, "the page has %zu items", sdbs_page_count(page));
    for (size_t i = 0; i < PAGE; i++)
        check_item(sdbs_page_item(page, i));
    sdbs_page_free(page);
}

/* `result` is NULL for an operation that follows no other. */
static void submit_next(sdbs_result *result, void *op)
{
    if (result && result->error)
        errx(EXIT_FAILURE, "%s", sdbs_error_message(result->error));
    if (result && ((const sdbs_op *)op)->kind == SDBS_OP_TABLE_GET)
        check_item(result->item);
    if (unsubmitted > 0) {
        unsubmitted--;
        check(sdbs_loop_submit(loop, op, submit_next, op, &error));
    }
}

static void run_on_loop(const order *next)
{
    sdbs_op *op = strcmp(next->operation, "get") == 0
                      ? SDBS_OP(.kind = SDBS_OP_TABLE_GET, .table = table, .item = "1A")
                      : SDBS_OP(.kind = SDBS_OP_TABLE_PUT, .table = table, .item = "1A",
                                .attrs = attrs, .attr_count = ATTRIBUTES);

    unsubmitted = next->count;
    for (size_t i = 0; i < next->in_flight; i++)
        submit_next(NULL, op);
    check(sdbs_loop_run(loop, &error));
}

static void obey(const order *next)
{
    static const struct {
        const char *name;
        void (*call)(void);
    } calls[] = {{"put", put}, {"get", get}, {"batch", batch}, {"select", select_page}};

    if (next->in_flight > 0) {
        run_on_loop(next);
        return;
    }
    for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++) {
        for (size_t left = strcmp(next->operation, calls[i].name) ? 0 : next->count; left--;)
            calls[i].call();
    }
}

int main(int argc, char **argv)
{
    sdbs_client *client = NULL;

    if (argc != 2 + 2 * ATTRIBUTES)
        errx(EXIT_FAILURE, "give a URL, then %d names and values", ATTRIBUTES);
    for (size_t i = 0; i < ATTRIBUTES; i++)
        attrs[i] = (sdbs_attr)SDBS_ATTR(argv[2 + 2 * i], argv[3 + 2 * i]);
    check(
        sdbs_client_open(&client,
                         SDBS_CLIENT_OPTIONS(.endpoint = argv[1], .proxy = "",
                                             .access_key_id = "test", .secret_access_key = "test"),
                         &error));
    check(sdbs_table_open(&table, client, "bench", NULL, &error));
    check(sdbs_bulk_open(&bulk, table, NULL, &error));
    check(sdbs_loop_open(&loop, client, &error));
    obey_orders(obey);
    sdbs_loop_close(loop);
    sdbs_bulk_close(bulk);
    sdbs_table_close(table);
    sdbs_client_close(client);
    return EXIT_SUCCESS;
}
