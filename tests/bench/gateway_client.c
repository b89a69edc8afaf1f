/*
 * gateway_client URL NAMES PUT_FORM GET_FORM
 * Obeys orders to "put" or "get", with one connection for each request in flight. A form lacks only
 * its item's name, which counts from 1A and starts again after NAMES requests.
 */
#include <err.h>

#include "mock_driver.h"
#include "orders.h"

static size_t name_count;
static size_t requests_sent;
static char *put_form;
static char *get_form;

static void write_form(sdbs__buffer *form, size_t number, void *start)
{
    (void)number;
    sdbs__buffer_puts(form, start);
    sdbs__buffer_printf(form, "%zuA", requests_sent++ % name_count + 1);
}

static void obey(const order *next)
{
    driver_exchange(
        &(workload){next->count, next->in_flight, write_form,
                    .context = strcmp(next->operation, "put") == 0 ? put_form : get_form});
}

int main(int argc, char **argv)
{
    if (argc != 5 || !strchr(argv[1], ':') || (name_count = strtoul(argv[2], NULL, 10)) == 0)
        errx(EXIT_FAILURE, "usage: gateway_client URL NAMES PUT_FORM GET_FORM");
    put_form = argv[3];
    get_form = argv[4];
    driver_attach(argv[1]);
    obey_orders(obey);
    return EXIT_SUCCESS;
}
