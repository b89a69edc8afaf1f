#include "admin/blueprint.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/attrs.h"
#include "base/text.h"
#include "os/os.h"

enum {
    DEFAULT_LEASE_MS = 10000,
    DEFAULT_MARGIN_MS = 3000
};
#define DEFAULT_CAPACITY UINT64_C(10000000000)

sdbs_status sdbs__blueprint_identify(sdbs__layout *layout, sdbs_error *error)
{
    uint64_t random[2];

    if (!sdbs__random(random, sizeof(random)))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "OpenSSL has no source of random numbers");
    snprintf(layout->identity, sizeof(layout->identity), "%016" PRIx64 "%016" PRIx64, random[0],
             random[1]);
    return SDBS_OK;
}

static sdbs_status set_kind(sdbs__layout *layout, const sdbs_table_options *options,
                            sdbs_error *error)
{
    size_t key_length = sdbs__text_length(options->key, SDBS_NUL_TERMINATED);

    if ((unsigned)options->kind > SDBS_TABLE_HASHED_BY)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "%d is not a kind of table", (int)options->kind);
    layout->kind = options->kind;
    layout->own_ids = options->own_ids || options->kind == SDBS_TABLE_HASHED;
    if (options->kind != SDBS_TABLE_HASHED_BY)
        return options->key ? SDBS__FAIL(error, SDBS_ERR_INVALID,
                                         "a key needs the kind SDBS_TABLE_HASHED_BY")
                            : SDBS_OK;
    if (sdbs__name_check("the key's name", options->key, key_length, error) < 0)
        return error->status;
    snprintf(layout->key, sizeof(layout->key), "%s", options->key);
    return SDBS_OK;
}

static sdbs_status set_locations(sdbs__layout *layout, const sdbs_table_options *options,
                                 sdbs_error *error)
{
    if (options->location_count > (options->locations ? SDBS_MAX_TABLE_LOCATIONS : 0))
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "a table takes an array of at most %d locations",
                          SDBS_MAX_TABLE_LOCATIONS);
    for (size_t i = 0; i < options->location_count; i++) {
        const char *name = options->locations[i];

        if ((!name || *name) && sdbs__location_name_check(name, error) < 0)
            return error->status;
        snprintf(layout->locations[i].text, sizeof(layout->locations[i].text), "%s", name);
        layout->location_count = i + 1;
    }
    return SDBS_OK;
}

static sdbs_status set_domains(sdbs__layout *layout, const sdbs_table_options *options,
                               sdbs_error *error)
{
    uint64_t planned = sdbs_plan_domains(options->requests_per_hour, options->writes_per_second);
    size_t count = options->domains ? options->domains : (size_t)SDBS__MIN(planned, SIZE_MAX);
    size_t power = 1;

    if (options->domains && options->requests_per_hour)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "give either a number of domains or a rate to plan for, not both");
    if (layout->kind == SDBS_TABLE_TAGGED || count > SDBS_MAX_TAGS)
        return sdbs__active_grow(&layout->active, count, error);

    while (power < count)
        power *= 2;
    if (options->domains && power != count)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a hashed table starts with a power of two of domains; use %zu or %zu",
                          power / 2, power);
    return sdbs__active_grow(&layout->active, power, error);
}

sdbs_status sdbs__blueprint(sdbs__layout **out, const char *table,
                            const sdbs_table_options *options, sdbs_error *error)
{
    sdbs__layout *layout = *out = sdbs__layout_new(table);

    if (!layout)
        return SDBS__NO_MEMORY(error);
    layout->version = 1;
    layout->state = SDBS__CREATING;
    layout->lease_ms = options->lease_ms ? options->lease_ms : DEFAULT_LEASE_MS;
    layout->margin_ms = options->margin_ms ? options->margin_ms : DEFAULT_MARGIN_MS;
    layout->capacity = options->capacity ? options->capacity : DEFAULT_CAPACITY;

    if (layout->lease_ms < SDBS__MIN_LEASE_MS || layout->lease_ms > SDBS__MAX_WAIT_MS ||
        layout->margin_ms > SDBS__MAX_WAIT_MS)
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "the lease must be at least %d ms, and neither it nor the margin over %d ms",
            SDBS__MIN_LEASE_MS, SDBS__MAX_WAIT_MS);
    if (set_kind(layout, options, error) < 0 || set_locations(layout, options, error) < 0)
        return error->status;
    return set_domains(layout, options, error);
}
