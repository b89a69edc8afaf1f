/* /metrics: the client's text, and then what only the gateway knows. */
#include <inttypes.h>
#include <stdlib.h>

#include "views.h"

#define PREFIX "sdbshard_gateway_"

static const char *const refusal_names[REFUSAL_KINDS] = {
    [REFUSED_UNSIGNED] = "unsigned",
    [REFUSED_INVALID] = "invalid",
    [REFUSED_OUT_OF_REACH] = "out_of_reach",
    [REFUSED_OVERLOAD] = "overload",
};

static void begin_family(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name, type);
}

static void put_gauge(FILE *out, const char *name, size_t value, const char *help)
{
    begin_family(out, name, "gauge", help);
    fprintf(out, PREFIX "%s %zu\n", name, value);
}

bool write_metrics(FILE *out, sdbs_client *client, const gateway_vitals *vitals,
                   const survey *findings)
{
    char *text = NULL;

    if (sdbs_client_metrics(&text, client, NULL) < 0)
        return false;
    fputs(text, out);
    free(text);

    put_gauge(out, "connections", vitals->connections, "Connections that clients have open.");
    put_gauge(out, "requests_in_flight", vitals->requests_in_flight,
              "Clients' requests that have yet to be answered.");
    put_gauge(out, "draining", vitals->draining, "1 once the gateway has been told to stop.");
    put_gauge(out, "survey_complete", survey_is_whole(findings),
              "1 if the last survey measured every domain of every table.");
    begin_family(out, "refusals_total", "counter",
                 "Requests that the gateway refused without asking SimpleDB.");
    for (size_t i = 0; i < REFUSAL_KINDS; i++)
        fprintf(out, PREFIX "refusals_total{reason=\"%s\"} %" PRIuLEAST64 "\n", refusal_names[i],
                (uint_least64_t)vitals->refusals[i]);
    return true;
}
