/* The command that tries an endpoint for what the library assumes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "interrupt.h"
#include "output/output.h"

enum {
    LINE_BYTES = 2048
};

typedef struct tally {
    const invocation *cli;
    const char *location; /* "" for the client's own endpoint */
    uint64_t held, failed, unknown;
} tally;

static void print_line(const char *verdict, const char *name, const char *lead, const char *text)
{
    char line[LINE_BYTES];

    if (!*text)
        return;
    snprintf(line, sizeof(line), "%-9s%-23s%s%s", verdict, name, lead, text);
    output_escaped(line); /* it may quote the service */
}

/* Stops after Ctrl-C, or once nobody reads the results. */
static bool print_probe(const sdbs_probe *probe, void *data)
{
    tally *self = data;
    const char *verdict = sdbs_verdict_name(probe->verdict);

    self->held += probe->verdict == SDBS_VERDICT_HOLDS;
    self->failed += probe->verdict == SDBS_VERDICT_FAILS;
    self->unknown += probe->verdict == SDBS_VERDICT_UNKNOWN;
    if (self->cli->as_json) {
        output_json(json_pack("{s:s, s:s, s:s, s:s, s:s, s:s}", "probe", probe->name, "verdict",
                              verdict, "location", self->location, "assumption", probe->assumption,
                              "detail", probe->detail, "consequence", probe->consequence));
    } else {
        print_line(verdict, probe->name, "", probe->assumption);
        print_line("", "", probe->verdict == SDBS_VERDICT_HOLDS ? "  " : "  but ", probe->detail);
        print_line("", "", "  so ", probe->consequence);
    }
    return output_flush() && !interrupted();
}

static bool check_location(const invocation *cli, const char *location)
{
    tally self = {cli, location};
    const char *table = cli->operand_count > 0 ? cli->operands[0] : NULL;
    const char *name = *location ? location : sdbs_client_endpoint(cli->client);
    sdbs_error *error = NULL;
    uint64_t faults = 0;

    report("checking %s", name);
    if (sdbs_client_check(&faults, cli->client,
                          SDBS_CHECK_OPTIONS(.table = table, .location = location,
                                             .on_probe = print_probe, .data = &self),
                          &error) < 0)
        return report_and_free(error);
    report("%s: %" PRIu64 " held, %" PRIu64 " failed, %" PRIu64 " unknown", name, self.held,
           self.failed, self.unknown);
    return faults == 0;
}

/* One location that is down does not keep the others from being checked. */
bool cmd_check(invocation *cli)
{
    const flag_value *given = &cli->flags[FLAG_CHECK_LOCATIONS];
    const char *list = given->given ? given->text : ".";
    bool ok = true;

    if (!list[strspn(list, ", ")])
        return usage_error(cli, "--locations names no location");
    if (!open_client(cli))
        return false;
    interrupt_catch();

    char *names = duplicate(list, strlen(list));
    char *rest = NULL;
    char *name = strtok_r(names, ", ", &rest);
    for (; name && !interrupted() && output_ok(); name = strtok_r(NULL, ", ", &rest))
        ok = check_location(cli, strcmp(name, ".") == 0 ? "" : name) && ok;
    ok = ok && !name;
    free(names);
    return ok;
}
