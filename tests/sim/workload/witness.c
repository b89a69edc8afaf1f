/* Watches the servers: which caller's write applied when, and how the layout changed. */
#include <stdlib.h>

#include "kernel/trace.h"
#include "workload/items.h"
#include "workload/world.h"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void note_domain(const sim_request *request, bool exists)
{
    sim_location location = request->server == world.servers[SIM_HOME] ? SIM_HOME : SIM_FAR;

    for (size_t i = 0; i < world.domains.count; i++) {
        sim_domain *domain = &world.domains.at[i];

        if (domain->location == location && strcmp(domain->name, request->domain) == 0) {
            if (!exists)
                *domain = world.domains.at[--world.domains.count];
            return;
        }
    }
    if (exists)
        SIM_PUSH(world.domains,
                 (sim_domain){location, sim_keep(request->domain), request->attempt});
}

/* A splitter's copy holds the same value, but comes from another thread. */
static void note_put(const sim_request *request, size_t index)
{
    const char *value = sim_request_value(request, index, SIM_VALUE);
    sim_op *op = value ? sim_op_with_token((sim_token)strtoul(value, NULL, 10)) : NULL;

    if (op && op->thread == request->attempt->sender)
        sim_op_apply(op, sim_history_item(op->history, request->items[index]), request->attempt);
}

/* A delete holds no token, but a thread has only one under way for an item. */
static void note_delete(const sim_request *request, size_t index)
{
    const sim_attempt *attempt = request->attempt;

    for (size_t i = 0; i < world.tables.count; i++) {
        sim_item *item = sim_history_item(world.tables.at[i]->history, request->items[index]);
        sim_op *op = sim_item_last_delete(item, attempt->sender, attempt->sent_at);

        if (op)
            sim_op_apply(op, item, attempt);
    }
}

static void count_split(const char *split)
{
    static uint64_t *total; /* that the split under way adds to when it ends */

    if (*split == '\0' && total)
        ++*total;
    if (starts_with(split, "switched:") && !world.is_calm)
        total = &world.totals.of[SIM_SPLITS_FINISHED];
    else if (starts_with(split, "aborting:"))
        total = &world.totals.of[SIM_SPLITS_ABORTED];
    else
        total = NULL;
}

static bool is_aborting_on_request(const sim_thread *thread)
{
    const sim_history *history = world.tables.at[world.tables.count - 1]->history;

    for (size_t i = history->ops.count; i-- > 0;) {
        if (history->ops.at[i]->thread == thread)
            return strcmp(history->ops.at[i]->name, "abort_split") == 0;
    }
    return false;
}

/* Only abort_split may end a split whose domains still exist. Its error tells the operator so. */
static void note_domains_left(const char *split, const sim_thread *sender)
{
    static const char *destination; /* of the split that is aborting */

    for (size_t i = 0; destination && *split == '\0' && i < world.domains.count; i++) {
        sim_domain *domain = &world.domains.at[i];

        if (strcmp(domain->name, destination) == 0 ||
            strcmp(domain->name, sim_format("%s.log", destination)) == 0)
            domain->is_left_to_the_operator = is_aborting_on_request(sender);
    }
    destination = NULL;
    if (starts_with(split, "aborting:")) {
        const char *branch = strrchr(split, ':') + 1;

        destination = sim_keep(sim_format(SIM_TABLE "_%.*s", (int)strcspn(branch, "="), branch));
    }
}

/* Creating or growing a table changes the number of active tags, and a rotation does not. */
static void count_rotation(const char *active, bool is_new)
{
    static size_t earlier_commas;
    size_t commas = 0;

    for (; *active; active++)
        commas += *active == ',';
    world.totals.of[SIM_ROTATIONS] += !is_new && commas == earlier_commas;
    earlier_commas = commas;
}

static void note_layout(const sim_request *request)
{
    static const char *const fields[] = {"state",     "active",   "split",   "branches",
                                         "margin_ms", "lease_ms", "wait_ms", "grace_ms"};
    const char *version = sim_request_value(request, 0, "version");
    const char *split = sim_request_value(request, 0, "split");
    const char *active = sim_request_value(request, 0, "active");
    sdbs__buffer changes = {0};

    for (size_t i = 0; i < SDBS__COUNT(fields); i++) {
        const char *value = sim_request_value(request, 0, fields[i]);

        if (value)
            sdbs__buffer_printf(&changes, " %s=%s", fields[i], value);
    }
    sim_trace(SIM_LAYOUT, request->attempt->sender->name, "version %s:%s",
              version && strchr(version, ':') ? strchr(version, ':') + 1 : "?",
              sdbs__buffer_text(&changes));
    sdbs__buffer_dispose(&changes);
    if (split) {
        count_split(split);
        note_domains_left(split, request->attempt->sender);
    }
    if (active)
        count_rotation(active, sim_request_value(request, 0, "kind") != NULL);
}

void sim_witness(const sim_request *request)
{
    bool puts = strstr(request->action, "PutAttributes");
    bool deletes = strstr(request->action, "DeleteAttributes");

    if (strcmp(request->action, "CreateDomain") == 0) {
        note_domain(request, true);
    } else if (strcmp(request->action, "DeleteDomain") == 0) {
        note_domain(request, false);
    } else if (strcmp(request->domain, SIM_CATALOG) == 0) {
        if (puts && starts_with(request->items[0], "table:"))
            note_layout(request);
    } else if (puts || deletes) {
        for (size_t i = 0; i < request->item_count; i++)
            (puts ? note_put : note_delete)(request, i);
    }
}
