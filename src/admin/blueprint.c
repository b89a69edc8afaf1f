#include "admin/blueprint.h"

#include <inttypes.h>
#include <stdio.h>

#include <openssl/rand.h>

enum {
    DEFAULT_LEASE_MS = 10000,
    DEFAULT_MARGIN_MS = 3000
};
#define DEFAULT_CAPACITY UINT64_C(10000000000)

sdbs_status sdbs__blueprint_identify(sdbs__layout *layout, sdbs_error *error)
{
    uint64_t random[2];

    if (RAND_bytes((unsigned char *)random, sizeof(random)) != 1)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "OpenSSL has no source of random numbers");
    snprintf(layout->identity, sizeof(layout->identity), "%016" PRIx64 "%016" PRIx64, random[0],
             random[1]);
    return SDBS_OK;
}

sdbs_status sdbs__blueprint(sdbs__layout **out, const char *table,
                            const sdbs_table_options *options, sdbs_error *error)
{
    sdbs__layout *layout = *out = sdbs__layout_new(table);

    if (!layout)
        return SDBS__NO_MEMORY(error);
    layout->version = 1;
    layout->state = SDBS__CREATING;
    layout->own_ids = options->own_ids;
    layout->lease_ms = options->lease_ms ? options->lease_ms : DEFAULT_LEASE_MS;
    layout->margin_ms = options->margin_ms ? options->margin_ms : DEFAULT_MARGIN_MS;
    layout->capacity = options->capacity ? options->capacity : DEFAULT_CAPACITY;

    if (layout->lease_ms < SDBS__MIN_LEASE_MS || layout->lease_ms > SDBS__MAX_WAIT_MS ||
        layout->margin_ms > SDBS__MAX_WAIT_MS)
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "the lease must be at least %d ms, and neither it nor the margin over %d ms",
            SDBS__MIN_LEASE_MS, SDBS__MAX_WAIT_MS);
    if (options->domains && options->requests_per_hour)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "give either a number of domains or a rate to plan for, not both");

    uint64_t planned = sdbs_plan_domains(options->requests_per_hour, options->writes_per_second);
    size_t count = options->domains ? options->domains : (size_t)SDBS__MIN(planned, SIZE_MAX);
    return sdbs__active_grow(&layout->active, count, error);
}
