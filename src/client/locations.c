#include "client/locations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "config/sources.h"

typedef struct location {
    sdbs__link link;
    char name[SDBS_MAX_LOCATION_NAME + 1];
    sdbs__endpoint endpoint;
} location;

static sdbs__endpoint *find_while_locked(sdbs_client *client, const char *name)
{
    for (sdbs__link *link = client->locations.next; link != &client->locations; link = link->next) {
        location *known = SDBS__OWNER(link, location, link);

        if (strcmp(known->name, name) == 0)
            return &known->endpoint;
    }
    return NULL;
}

static sdbs__endpoint *find(sdbs_client *client, const char *name)
{
    sdbs__lock();
    sdbs__endpoint *found = find_while_locked(client, name);
    sdbs__unlock();
    return found;
}

static void free_location(location *unused)
{
    sdbs__endpoint_dispose(&unused->endpoint);
    free(unused);
}

/* Files are read outside the lock, so threads may race to define a name. The first one wins. */
static void keep_if_first(sdbs_client *client, location *made)
{
    sdbs__lock();
    bool is_first = !find_while_locked(client, made->name);
    if (is_first)
        sdbs__list_append(&client->locations, &made->link);
    sdbs__unlock();
    if (!is_first)
        free_location(made);
}

static bool inherit(char **own, const char *clients)
{
    return *own || sdbs__setting_keep(own, clients);
}

static sdbs_status add(sdbs_client *client, const char *name, const sdbs__sources *sources,
                       sdbs_error *error)
{
    location *made = calloc(1, sizeof(*made));

    if (!made)
        return SDBS__NO_MEMORY(error);

    sdbs_status status = sdbs__endpoint_init(&made->endpoint, sources, error);
    if (status == SDBS_OK && !sources->use_environment &&
        !(inherit(&made->endpoint.target.proxy, client->endpoint.target.proxy) &&
          inherit(&made->endpoint.target.ca_file, client->endpoint.target.ca_file)))
        status = SDBS__NO_MEMORY(error);
    if (status < 0) {
        free_location(made);
        return status;
    }
    snprintf(made->name, sizeof(made->name), "%s", name);
    keep_if_first(client, made);
    return SDBS_OK;
}

/* `implied` means that no option mentions the location, and its name is tried as a profile's. */
static sdbs_status define(sdbs_client *client, const char *name, const sdbs_client_options *options,
                          bool implied, sdbs_error *error)
{
    sdbs__profile profile;
    /* The environment describes the client's own endpoint, and would make every profile that. */
    const sdbs__sources sources = {options, &profile, &client->machine,
                                   .use_environment = !sdbs__first_set(options->profile, NULL)};
    sdbs_status status = sdbs__profile_load(&profile, &client->aws_paths,
                                            sdbs__profile_choose(options->profile), error);

    if (status == SDBS_OK && implied && (status = sdbs__profile_check_exists(&profile, error)) < 0)
        sdbs__error_reword(error, status,
                           "the table uses location %s, which this client does not know: %s, or "
                           "name the location in the client's options",
                           name, error->message);
    else if (status < 0 || (status = add(client, name, &sources, error)) < 0)
        sdbs__error_reword(error, status, "for location %s: %s", name, error->message);
    sdbs__profile_dispose(&profile);
    return status;
}

sdbs_status sdbs__locations_init(sdbs_client *client, const sdbs_client_options *options,
                                 sdbs_error *error)
{
    if (options->location_count > 0 && !options->locations)
        return SDBS__NULL_ARGUMENT(error);
    for (size_t i = 0; i < options->location_count; i++) {
        const sdbs_location *given = &options->locations[i];
        sdbs_client_options loaded;

        if (sdbs__location_name_check(given->name, error) < 0 ||
            sdbs__options_copy(&loaded, sizeof(loaded), given->options, error) < 0)
            return error->status;
        if (find(client, given->name))
            return SDBS__FAIL(error, SDBS_ERR_INVALID, "location %s is given twice", given->name);
        if (define(client, given->name, &loaded, false, error) < 0)
            return error->status;
    }
    return SDBS_OK;
}

sdbs_status sdbs__locations_find(sdbs__endpoint **out, sdbs_client *client, const char *name,
                                 sdbs_error *error)
{
    *out = *name ? find(client, name) : &client->endpoint;
    if (!*name || *out)
        return SDBS_OK;

    sdbs_status status = define(client, name, SDBS_CLIENT_OPTIONS(.profile = name), true, error);
    if (status == SDBS_OK)
        *out = find(client, name);
    return status;
}

void sdbs__locations_dispose(sdbs_client *client)
{
    while (!sdbs__list_is_empty(&client->locations))
        free_location(SDBS__OWNER(sdbs__list_shift(&client->locations), location, link));
}
