/* Runs the mock in this process, and prints its answer to one domain too many. */
#include <stdio.h>

#include <sdbshard/mock.h>
#include <sdbshard/sdbshard.h>

int main(void)
{
    sdbs_mock *mock = NULL;
    sdbs_mock_error mock_error;
    sdbs_client *client = NULL;
    sdbs_error *err = NULL;

    if (!sdbs_mock_start(&mock, SDBS_MOCK_SETTINGS("max-domains=1"), &mock_error)) {
        fprintf(stderr, "%s\n", mock_error.message);
        return 1;
    }
    const sdbs_client_options *options =
        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .access_key_id = "test",
                            .secret_access_key = "test", .proxy = "");

    bool refused = sdbs_client_open(&client, options, &err) == SDBS_OK &&
                   sdbs_domain_create(client, "first", NULL, &err) == SDBS_OK &&
                   sdbs_domain_create(client, "second", NULL, &err) == SDBS_ERR_DOMAIN_QUOTA;
    if (refused)
        puts(sdbs_error_code(err));
    else if (err)
        fprintf(stderr, "%s\n", sdbs_error_message(err));

    sdbs_error_free(err);
    sdbs_client_close(client);
    sdbs_mock_stop(mock);
    return !refused;
}
