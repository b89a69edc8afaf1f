/*
 * Prints what a client resolves: profile_probe [PROFILE [METADATA_ENDPOINT [instance_role]]].
 * It fetches keys, but sends nothing to SimpleDB. With --sts as its only argument it sends nothing
 * at all, and prints the URL of STS and the region to sign for.
 */
#include <stdio.h>
#include <string.h>

#include "client/client.h"
#include "credentials/role.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static sdbs_status print_settings(sdbs_client *client, sdbs_error **err)
{
    sdbs__endpoint *endpoint = &client->endpoint;
    sdbs__credentials *keys = NULL;
    sdbs__task task;
    sdbs_status status = sdbs__blocking_begin(&task, client, 0);

    while (status == SDBS_OK &&
           !sdbs__credential_cache_take(&keys, &task, &endpoint->credentials, SDBS__AWAITED))
        status = sdbs__await(&task);
    if (keys)
        printf("%s|%s|%s|%s|%s|%zu\n", keys->key.key_id, keys->key.secret,
               or_empty(keys->key.token), endpoint->target.host, or_empty(endpoint->target.ca_file),
               client->max_attempts);
    sdbs__credentials_release(keys);
    return sdbs__blocking_end(&task, status, err);
}

static sdbs_status print_sts(const sdbs_client *client)
{
    const sdbs__role *role = client->endpoint.credentials.source.role;

    printf("%s|%s\n", role ? role->sts.url : "", role ? role->signing_region : "");
    return SDBS_OK;
}

int main(int argc, char **argv)
{
    bool only_sts = argc == 2 && strcmp(argv[1], "--sts") == 0;
    const sdbs_client_options *options =
        SDBS_CLIENT_OPTIONS(.profile = argc > 1 && !only_sts ? argv[1] : NULL,
                            .metadata_endpoint = argc > 2 ? argv[2] : NULL,
                            .instance_role = argc > 3);
    sdbs_client *client = NULL;
    sdbs_error *err = NULL;

    if (sdbs_client_open(&client, options, &err) < 0 ||
        (only_sts ? print_sts(client) : print_settings(client, &err)) < 0)
        printf("error: %s\n", sdbs_error_message(err));
    sdbs_error_free(err);
    sdbs_client_close(client);
    return 0;
}
