/* Prints what a client resolves, given a profile or none, for test_profiles.py. Sends nothing. */
#include <stdio.h>

#include "net/client.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

int main(int argc, char **argv)
{
    sdbs_client *client = NULL;
    sdbs_error *err = NULL;

    if (sdbs_client_open(&client, SDBS_CLIENT_OPTIONS(.profile = argc > 1 ? argv[1] : NULL), &err) <
        0) {
        printf("error: %s\n", sdbs_error_message(err));
        sdbs_error_free(err);
        return 0;
    }

    const sdbs__endpoint *endpoint = &client->endpoint;
    printf("%s|%s|%s|%s|%s|%zu\n", endpoint->credentials.key_id, endpoint->credentials.secret,
           or_empty(endpoint->credentials.token), endpoint->host, or_empty(endpoint->ca_file),
           client->max_attempts);
    sdbs_client_close(client);
    return 0;
}
