/* Measures the mock server: see docs/mock.md. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mock_driver.h"

enum {
    ATTRIBUTES = 10,
    BATCH_ITEMS = 25,
    PAGE_ITEMS = 2500,
    PUTS = 100000,
    GETS = 300000,
    SELECTS = 20000,
    SMALL_DOMAIN = 100000,
    LARGE_DOMAIN = 1000000,
    PAGING_RUNS = 3
};

typedef struct domain {
    const char *name;
    size_t size;
} domain;

/* A different number for each, in no order, so that no index is spared its random access. */
static unsigned scramble(size_t number)
{
    uint32_t mixed = (uint32_t)number * 0x9E3779B1U;

    return (mixed ^ mixed >> 15) * 0x85EBCA6BU;
}

static size_t occurrences(const char *body, const char *tag)
{
    size_t count = 0;

    for (const char *at = strchr(body, '<'); at; at = strchr(at + 1, '<'))
        count += at[1] == tag[1] && strncmp(at, tag, strlen(tag)) == 0;
    return count;
}

static void write_attributes(sdbs__buffer *form, const char *prefix, size_t item)
{
    for (int i = 0; i < ATTRIBUTES; i++)
        sdbs__buffer_printf(form, "&%sAttribute.%d.Name=field%d&%sAttribute.%d.Value=value-%d-%08x",
                            prefix, i, i, prefix, i, i, scramble(item));
}

static void write_create(sdbs__buffer *form, size_t number, void *context)
{
    (void)number;
    sdbs__buffer_printf(form, "&Action=CreateDomain&DomainName=%s", ((domain *)context)->name);
}

static void write_put(sdbs__buffer *form, size_t number, void *context)
{
    sdbs__buffer_puts(form, "&Action=PutAttributes");
    write_attributes(form, "", number);
    sdbs__buffer_printf(form, "&DomainName=%s&ItemName=item-%08x", ((domain *)context)->name,
                        scramble(number));
}

static void write_batch(sdbs__buffer *form, size_t number, void *context)
{
    sdbs__buffer_printf(form, "&Action=BatchPutAttributes&DomainName=%s",
                        ((domain *)context)->name);
    for (size_t i = 0; i < BATCH_ITEMS; i++) {
        size_t item = number * BATCH_ITEMS + i;
        char prefix[16];

        snprintf(prefix, sizeof(prefix), "Item.%zu.", 10 + i); /* two digits sort as numbers do */
        write_attributes(form, prefix, item);
        sdbs__buffer_printf(form, "&%sItemName=item-%08x", prefix, scramble(item));
    }
}

static void write_get(sdbs__buffer *form, size_t number, void *context)
{
    const domain *source = context;

    sdbs__buffer_printf(form, "&Action=GetAttributes&DomainName=%s&ItemName=item-%08x",
                        source->name, scramble(scramble(number) % source->size));
}

static void write_equality(sdbs__buffer *form, size_t number, void *context)
{
    const domain *source = context;
    char query[128];

    snprintf(query, sizeof(query), "select * from %s where field0 = 'value-0-%08x'", source->name,
             scramble(scramble(number) % source->size));
    sdbs__buffer_puts(form, "&Action=Select&SelectExpression=");
    append_encoded(form, query, strlen(query));
}

static void check_one_item(const char *body, void *context)
{
    (void)context;
    if (occurrences(body, "<Attribute>") != ATTRIBUTES)
        errx(EXIT_FAILURE, "expected one whole item, not: %s", body);
}

/* A select on one connection, which follows its own tokens. */
typedef struct listing {
    char query[256];
    sdbs__buffer token;
    size_t items;
} listing;

static void write_page(sdbs__buffer *form, size_t number, void *context)
{
    const listing *pages = context;

    sdbs__buffer_puts(form, number > 0 ? "&Action=Select&NextToken=" : "&Action=Select");
    append_encoded(form, pages->token.data, pages->token.length);
    sdbs__buffer_puts(form, "&SelectExpression=");
    append_encoded(form, pages->query, strlen(pages->query));
}

static void check_page(const char *body, void *context)
{
    listing *pages = context;
    const char *token = strstr(body, "<NextToken>");

    pages->items += occurrences(body, "<Item>");
    sdbs__buffer_clear(&pages->token);
    if (token) {
        token += strlen("<NextToken>");
        sdbs__buffer_append(&pages->token, token, strcspn(token, "<"));
    }
}

static cost page_through(const domain *source, const char *clauses)
{
    listing pages = {0};

    snprintf(pages.query, sizeof(pages.query), "select * from %s %s limit %d", source->name,
             clauses, PAGE_ITEMS);
    cost spent =
        driver_run(&(workload){source->size / PAGE_ITEMS + 1, 1, write_page, check_page, &pages});
    if (pages.items != source->size || pages.token.length > 0)
        errx(EXIT_FAILURE, "%s gave %zu items", pages.query, pages.items);
    sdbs__buffer_dispose(&pages.token);
    return spent;
}

static void create(domain *target)
{
    driver_run(&(workload){1, 1, write_create, NULL, target});
}

static void print_rate(const char *label, size_t count, cost spent)
{
    printf("%-28s %8.0f a second, %8.0f a server CPU-second\n", label,
           (double)count / spent.seconds, (double)count / spent.server_seconds);
}

static void print_ratio(const char *label, cost small, cost large)
{
    printf("%-28s %6.3f s, %6.3f s: %4.1f times; server CPU %6.3f s, %6.3f s: %4.1f times\n", label,
           small.seconds, large.seconds, large.seconds / small.seconds, small.server_seconds,
           large.server_seconds, large.server_seconds / small.server_seconds);
}

static void measure_rates(void)
{
    domain items = {"rates", PUTS};

    create(&items);
    print_rate("new items", PUTS,
               driver_run(&(workload){PUTS, CONNECTIONS, write_put, NULL, &items}));
    print_rate("gets", GETS,
               driver_run(&(workload){GETS, CONNECTIONS, write_get, check_one_item, &items}));
}

static cost fill(domain *target)
{
    create(target);
    return driver_run(
        &(workload){target->size / BATCH_ITEMS, CONNECTIONS, write_batch, NULL, target});
}

static cost select_equal(domain *source, size_t count)
{
    return driver_run(&(workload){count, CONNECTIONS, write_equality, check_one_item, source});
}

static cost add_run(cost mean, cost run)
{
    return (cost){mean.seconds + run.seconds / PAGING_RUNS,
                  mean.server_seconds + run.server_seconds / PAGING_RUNS};
}

static void compare_paging(const char *label, const domain *small, const domain *large,
                           const char *clauses)
{
    cost small_mean = {0};
    cost large_mean = {0};

    for (int run = 0; run < PAGING_RUNS; run++) {
        small_mean = add_run(small_mean, page_through(small, clauses));
        large_mean = add_run(large_mean, page_through(large, clauses));
    }
    print_ratio(label, small_mean, large_mean);
}

static void measure_growth(void)
{
    domain small = {"small", SMALL_DOMAIN};
    domain large = {"large", LARGE_DOMAIN};

    printf("With %d items, then %d:\n", SMALL_DOMAIN, LARGE_DOMAIN);
    cost first = fill(&small);
    print_ratio("loading in batches", first, fill(&large));
    first = select_equal(&small, 1);
    print_ratio("building an index", first, select_equal(&large, 1));
    first = select_equal(&small, SELECTS);
    print_ratio("20,000 equality selects", first, select_equal(&large, SELECTS));
    compare_paging("paging", &small, &large, "");
    compare_paging("paging by name", &small, &large, "where itemName() > '' order by itemName()");
    compare_paging("paging by an attribute", &small, &large, "where field0 > '' order by field0");
}

int main(int argc, char **argv)
{
    const char *part = argc == 3 ? argv[2] : "";

    if (argc != 2 && strcmp(part, "rates") != 0 && strcmp(part, "growth") != 0)
        errx(2, "usage: mock_bench PATH_OF_SDBSHARD_MOCK [rates | growth]");
    setvbuf(stdout, NULL, _IOLBF, 0);
    driver_start(argv[1]);
    if (strcmp(part, "growth") != 0)
        measure_rates();
    if (strcmp(part, "rates") != 0)
        measure_growth();
    driver_stop();
    return EXIT_SUCCESS;
}
