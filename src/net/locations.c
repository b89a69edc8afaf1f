#include "net/locations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"

typedef struct location {
    sdbs__link link;
    char name[SDBS_MAX_LOCATION_NAME + 1];
    sdbs__endpoint endpoint;
} location;

static sdbs__endpoint *find(sdbs_client *client, const char *name)
{
    sdbs__endpoint *found = NULL;

    sdbs__lock();
    for (sdbs__link *link = client->locations.next; link != &client->locations && !found;
         link = link->next) {
        location *known = SDBS__OWNER(link, location, link);

        if (strcmp(known->name, name) == 0)
            found = &known->endpoint;
    }
    sdbs__unlock();
    return found;
}

static void free_location(location *unused)
{
    sdbs__endpoint_dispose(&unused->endpoint);
    free(unused);
}

static sdbs_status add(sdbs_client *client, const char *name, const sdbs_client_options *options,
                       sdbs_error *error)
{
    location *added = calloc(1, sizeof(*added));

    if (!added)
        return SDBS__NO_MEMORY(error);
    if (sdbs__endpoint_init(&added->endpoint, options, error) < 0) {
        sdbs__error_reword(error, error->status, "for location %s: %s", name, error->message);
        free_location(added);
        return error->status;
    }
    snprintf(added->name, sizeof(added->name), "%s", name);
    sdbs__lock();
    sdbs__list_append(&client->locations, &added->link);
    sdbs__unlock();
    return SDBS_OK;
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
        if (add(client, given->name, &loaded, error) < 0)
            return error->status;
    }
    return SDBS_OK;
}

sdbs_status sdbs__locations_find(sdbs__endpoint **out, sdbs_client *client, const char *name,
                                 sdbs_error *error)
{
    if ((*out = *name ? find(client, name) : &client->endpoint))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                      "the table uses location %s, which this client does not know; name it in the "
                      "client's options",
                      name);
}

void sdbs__locations_dispose(sdbs_client *client)
{
    while (!sdbs__list_is_empty(&client->locations))
        free_location(SDBS__OWNER(sdbs__list_shift(&client->locations), location, link));
}
