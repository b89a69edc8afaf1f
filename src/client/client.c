#include "client/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "client/locations.h"
#include "config/sources.h"
#include "engine/job.h"

#define DEFAULT_CATALOG "sdbshard"

enum {
    DEFAULT_TIMEOUT_MS = 60000,
    DEFAULT_ATTEMPT_TIMEOUT_MS = 30000,
    DEFAULT_MAX_CONNECTIONS = 512,
    MAX_CONNECTIONS = 65536,
    DEFAULT_MAX_SOCKETS = 4096,
    /* Of the usual 1,024 descriptors, this leaves room for one loop's 512 connections. */
    PERCENT_OF_DESCRIPTORS = 60
};

static size_t default_max_sockets(size_t max_connections)
{
    uint64_t affordable = (uint64_t)sdbs__descriptor_limit() * PERCENT_OF_DESCRIPTORS / 100;
    size_t wanted = SDBS__MAX(max_connections + SDBS__HTTP_OWN_SOCKETS, DEFAULT_MAX_SOCKETS);

    return (size_t)SDBS__MIN(wanted, affordable);
}

static sdbs_status find_max_attempts(size_t *out, const sdbs__sources *sources, sdbs_error *error)
{
    const char *text = sdbs__setting(sources, NULL, "AWS_MAX_ATTEMPTS", "max_attempts");
    uint64_t number = 0;

    *out = sources->options->max_attempts;
    if (*out > 0 || !text)
        return SDBS_OK;
    if (!sdbs__parse_u64(&number, text, strlen(text)) || number == 0)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "%s must be a whole number, 1 or more",
                          sdbs__variable(sources, "AWS_MAX_ATTEMPTS")
                              ? "AWS_MAX_ATTEMPTS"
                              : "the AWS profile's max_attempts");
    *out = (size_t)SDBS__MIN(number, SIZE_MAX);
    return SDBS_OK;
}

static sdbs_status apply_aws_settings(sdbs_client *client, const sdbs_client_options *options,
                                      sdbs_error *error)
{
    sdbs__profile profile;
    const sdbs__sources sources = {options, &profile, &client->machine, .use_environment = true};
    sdbs_status status = sdbs__profile_load(&profile, &client->aws_paths,
                                            sdbs__profile_choose(options->profile), error);

    if (status == SDBS_OK)
        status = sdbs__endpoint_init(&client->endpoint, &sources, error);
    if (status == SDBS_OK)
        status = find_max_attempts(&client->max_attempts, &sources, error);
    sdbs__profile_dispose(&profile);
    return status;
}

static bool start_libraries(void)
{
    sdbs__xml_init();
    return sdbs__http_start_library();
}

static sdbs_status configure(sdbs_client *client, const sdbs_client_options *given,
                             sdbs_error *error)
{
    sdbs_client_options options;
    sdbs_status status = sdbs__options_copy(&options, sizeof(options), given, error);

    if (status < 0)
        return status;
    if (!sdbs__os_start(start_libraries))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "libcurl could not be started");

    const char *catalog = options.catalog ? options.catalog : DEFAULT_CATALOG;
    if ((status = sdbs__domain_name_check(catalog, error)) < 0)
        return status;
    snprintf(client->catalog.domain, sizeof(client->catalog.domain), "%s", catalog);

    client->logger = (sdbs__logger){options.log, options.log_level, options.log_data};
    client->no_hedging = options.no_hedging;
    client->combines_writes = options.combine_writes;
    client->timeout_ms = options.timeout_ms ? options.timeout_ms : DEFAULT_TIMEOUT_MS;
    client->attempt_timeout_ms =
        options.attempt_timeout_ms ? options.attempt_timeout_ms : DEFAULT_ATTEMPT_TIMEOUT_MS;
    client->max_connections = options.max_connections
                                  ? SDBS__MIN(options.max_connections, MAX_CONNECTIONS)
                                  : DEFAULT_MAX_CONNECTIONS;
    client->sockets.most =
        options.max_sockets ? options.max_sockets : default_max_sockets(client->max_connections);
    if ((status = sdbs__aws_paths_init(&client->aws_paths, error)) < 0 ||
        (status = sdbs__machine_init(&client->machine, &options, error)) < 0 ||
        (status = apply_aws_settings(client, &options, error)) < 0)
        return status;
    return sdbs__locations_init(client, &options, error);
}

sdbs_status sdbs_client_open(sdbs_client **out, const sdbs_client_options *options,
                             sdbs_error **err)
{
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);
    if (!(*out = calloc(1, sizeof(**out))))
        return sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
    atomic_init(&(*out)->references, 1);
    sdbs__list_init(&(*out)->idle_loops);
    sdbs__list_init(&(*out)->locations);

    sdbs_status status = configure(*out, options, &error);
    if (status < 0) {
        sdbs_client_close(*out);
        *out = NULL;
    }
    return sdbs__report(status, &error, err);
}

sdbs_client *sdbs__client_retain(sdbs_client *client)
{
    atomic_fetch_add(&client->references, 1);
    return client;
}

/* The loop used last, whose connection is the likeliest to be alive, or NULL. */
static sdbs_loop *take_idle_loop(sdbs_client *client)
{
    sdbs_loop *loop = NULL;

    sdbs__lock();
    if (!sdbs__list_is_empty(&client->idle_loops)) {
        loop = SDBS__OWNER(client->idle_loops.previous, sdbs_loop, link);
        sdbs__list_remove(&loop->link);
    }
    sdbs__unlock();
    return loop;
}

void sdbs_client_close(sdbs_client *client)
{
    if (!client || atomic_fetch_sub(&client->references, 1) > 1)
        return;
    for (sdbs_loop *loop; (loop = take_idle_loop(client));)
        sdbs__loop_free(loop);
    sdbs__directory_release(client->outside.lease.directory);
    sdbs__stats_map_dispose(&client->stats);
    sdbs__locations_dispose(client);
    sdbs__endpoint_dispose(&client->endpoint);
    sdbs__aws_paths_dispose(&client->aws_paths);
    sdbs__machine_dispose(&client->machine);
    free(client);
}

const char *sdbs_client_endpoint(const sdbs_client *client)
{
    return client->endpoint.target.url;
}

sdbs_status sdbs__client_new_loop(sdbs_loop **out, sdbs_client *client,
                                  const sdbs_loop_hooks *hooks, sdbs_error *error)
{
    sdbs_loop *loop = *out = sdbs__loop_new(&client->sockets, hooks);

    if (!loop) {
        const char *shortage = sdbs__http_shortage();

        return shortage
                   ? SDBS__FAIL(error, SDBS_ERR_NETWORK,
                                "libcurl cannot start, as %s; " SDBS__SHORTAGE_ADVICE, shortage)
                   : SDBS__NO_MEMORY(error);
    }
    loop->client = client;
    loop->logger = client->logger;
    loop->timeout_ms = client->timeout_ms;
    return SDBS_OK;
}

sdbs_status sdbs__client_borrow_loop(sdbs_loop **out, sdbs_client *client, sdbs_error *error)
{
    sdbs_status status =
        client ? sdbs__loop_check_can_run(NULL, error) : SDBS__NULL_ARGUMENT(error);

    *out = NULL;
    if (status < 0)
        return status;
    while ((*out = take_idle_loop(client)) && sdbs__loop_is_inherited(*out))
        sdbs__loop_free(*out);
    return *out ? SDBS_OK : sdbs__client_new_loop(out, client, NULL, error);
}

void sdbs__client_return_loop(sdbs_loop *loop)
{
    sdbs__loop_finish(loop);
    loop->pooled_at = sdbs__now();
    sdbs__lock();
    sdbs__socket_claim_rest(&loop->sockets);
    sdbs__list_append(&loop->client->idle_loops, &loop->link);
    sdbs__unlock();
}

sdbs_loop *sdbs__client_evict_loop(sdbs_client *client, bool needs_sockets, sdbs__time now)
{
    if (sdbs__list_is_empty(&client->idle_loops))
        return NULL;

    sdbs_loop *loop = SDBS__OWNER(client->idle_loops.next, sdbs_loop, link);
    if (!needs_sockets && now - loop->pooled_at < SDBS__MS(SDBS__MAX_IDLE_SECONDS * 1000))
        return NULL;
    sdbs__list_remove(&loop->link);
    return loop;
}

sdbs_status sdbs__blocking_begin(sdbs__task *task, sdbs_client *client, uint32_t timeout_ms)
{
    sdbs_status status = sdbs__client_borrow_loop(&task->loop, client, &task->error);

    if (status == SDBS_OK)
        sdbs__task_init(task, task->loop, timeout_ms);
    return status;
}

sdbs_status sdbs__blocking_end(sdbs__task *task, sdbs_status status, sdbs_error **err)
{
    if (task->loop)
        sdbs__client_return_loop(task->loop);
    return sdbs__report(status, &task->error, err);
}
