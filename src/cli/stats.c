/* --stats: what a command has asked of the service. */
#include <inttypes.h>
#include <string.h>

#include "cli.h"

static void add(sdbs_domain_stats *sum, const sdbs_domain_stats *one)
{
    sum->requests += one->requests;
    sum->retries += one->retries;
    sum->throttles += one->throttles;
    sum->rows_read += one->rows_read;
    sum->box_usage += one->box_usage;
}

void report_stats(const invocation *cli)
{
    sdbs_domain_stats all = {0}, catalog = {0};
    sdbs_stats *stats = NULL;
    sdbs_error *error = NULL;

    if (cli->client && sdbs_client_stats(&stats, cli->client, &error) < 0) {
        report_and_free(error);
        return;
    }
    for (size_t i = 0; i < sdbs_stats_count(stats); i++) {
        const sdbs_domain_stats *one = sdbs_stats_at(stats, i);

        add(&all, one);
        if (strcmp(one->domain, catalog_name(cli)) == 0 && !*one->location)
            add(&catalog, one);
    }
    sdbs_stats_free(stats);

    report("%" PRIu64 " request%s, %" PRIu64 " row%s read, BoxUsage %.10f", all.requests,
           plural(all.requests), all.rows_read, plural(all.rows_read), all.box_usage);
    if (catalog.requests > 0)
        report("the catalog's share: %" PRIu64 " request%s, %" PRIu64 " row%s", catalog.requests,
               plural(catalog.requests), catalog.rows_read, plural(catalog.rows_read));
    if (all.retries > 0 || all.throttles > 0)
        report("of the requests, %" PRIu64 " repeated another and %" PRIu64 " got a throttle",
               all.retries, all.throttles);
}
