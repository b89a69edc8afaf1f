/* Watches the servers: which caller's write applied when, and how the layout changed. */
#include <inttypes.h>
#include <stdlib.h>

#include "kernel/trace.h"
#include "workload/items.h"
#include "workload/world.h"

static sim_thread *watcher; /* in sim_await_change() */

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static sim_location location_of(const sim_request *request)
{
    return request->server == world.servers[SIM_HOME] ? SIM_HOME : SIM_FAR;
}

/* NULL unless it exists. */
static sim_domain *domain_of(const sim_request *request)
{
    for (size_t i = 0; i < world.domains.count; i++) {
        sim_domain *domain = &world.domains.at[i];

        if (domain->location == location_of(request) && strcmp(domain->name, request->domain) == 0)
            return domain;
    }
    return NULL;
}

static void note_domain(const sim_request *request, bool exists)
{
    sim_domain *domain = domain_of(request);

    if (domain && !exists)
        *domain = world.domains.at[--world.domains.count];
    else if (!domain && exists)
        SIM_PUSH(world.domains,
                 (sim_domain){location_of(request), sim_keep(request->domain), request->attempt});
}

static void note_releases(const sim_layout *layout)
{
    for (size_t i = 0; i < world.domains.count; i++) {
        sim_domain *domain = &world.domains.at[i];

        if (starts_with(domain->name, SIM_ADOPTED) && !sim_layout_keeps(layout, domain->name))
            domain->is_released = true;
    }
}

/* M3. An old catalog may give the domain back to the table. */
static void check_change(const sim_request *request)
{
    const sim_domain *domain =
        starts_with(request->domain, SIM_ADOPTED) ? domain_of(request) : NULL;

    if (domain && domain->is_released && !world.is_catalog_old)
        sim_violate(&world.violations, "adopted domain changed", domain->name, sim_moment_now(),
                    "%s has left the table, and %s did %s to it", domain->name,
                    request->attempt->sender->name, request->action);
}

/* An increment holds no token, but a thread has only one under way for an item. */
static sim_op *increment_behind(const sim_attempt *attempt, const char *id)
{
    sim_op *op = NULL;

    for (size_t i = 0; !op && i < world.tables.count; i++)
        op = sim_item_last_increment(sim_history_item(world.tables.at[i]->history, id),
                                     attempt->sender, attempt->sent_at);
    return op;
}

/* A splitter's copy holds the same value, but comes from another thread. */
static void note_put(const sim_request *request, size_t index)
{
    const char *id = request->items[index];
    const char *value = sim_request_value(request, index, SIM_VALUE);
    const char *sum = sim_request_value(request, index, SIM_COUNTER);
    sim_op *op = value ? sim_op_with_token((sim_token)strtoul(value, NULL, 10)) : NULL;

    if (sum && !value)
        op = increment_behind(request->attempt, id);
    while (op && op->thread != request->attempt->sender)
        op = op->repeated_by;
    if (!op)
        return;

    sim_effect *effect = sim_op_apply(op, sim_history_item(op->history, id), request->attempt);
    if (op->amount > 0)
        effect->sum = sum ? strtoull(sum, NULL, 10) : 0;
    world.totals.of[SIM_COMBINED_PUTS] +=
        request->item_count > 1 && !op->bulk_writer && !op->is_in_batch;
}

/* A delete holds no token, but a thread has only one under way for an item. */
static void note_delete(const sim_request *request, size_t index)
{
    const sim_attempt *attempt = request->attempt;

    if (sim_request_value(request, index, SDBS_VERSION_ATTR))
        return; /* an update takes back a version that it did not use (V2) */
    for (size_t i = 0; i < world.tables.count; i++) {
        sim_item *item = sim_history_item(world.tables.at[i]->history, request->items[index]);
        sim_op *op = sim_item_last_delete(item, attempt->sender, attempt->sent_at);

        if (op)
            sim_op_apply(op, item, attempt);
    }
}

/* The command that sent the request, which may have ended since; or NULL. */
static const sim_op *command_behind(const sim_attempt *attempt)
{
    for (size_t i = world.tables.count; i-- > 0;) {
        const sim_history *history = world.tables.at[i]->history;

        for (size_t j = history->ops.count; j-- > 0;) {
            const sim_op *op = history->ops.at[j];

            if (op->thread == attempt->sender && op->start <= attempt->sent_at)
                return op;
        }
    }
    return NULL;
}

static sim_total kind_of_migration(const sim_op *op)
{
    const char *command = op ? op->name : "";

    if (starts_with(command, "maintain"))
        return SIM_MAINTAINED;
    if (starts_with(command, "reshard"))
        return SIM_RESHARDS_FINISHED;
    if (starts_with(command, "merge"))
        return SIM_MERGES_FINISHED;
    return starts_with(command, "move") ? SIM_MOVES_FINISHED : SIM_SPLITS_FINISHED;
}

static void count_migration(const sim_layout *before, const sim_attempt *attempt)
{
    static sim_total kind;
    static bool switched_under_faults;
    sdbs_split_phase phase = sim_layout_phase(sim_layout_now());
    uint64_t *totals = world.totals.of;

    if (phase == SDBS_SPLIT_PREPARING)
        kind = kind_of_migration(command_behind(attempt));
    if (phase != SDBS_SPLIT_NONE) {
        switched_under_faults = phase == SDBS_SPLIT_SWITCHED && !world.is_calm;
    } else if (switched_under_faults) {
        totals[SIM_MIGRATIONS_FINISHED]++;
        totals[kind]++;
        totals[SIM_FINISHED_IN_FORMAT_1] += sim_layout_is_format_1(before);
    } else {
        totals[SIM_MIGRATIONS_ABORTED] += sim_layout_phase(before) == SDBS_SPLIT_ABORTING;
    }
}

/* Only abort_split may end a migration whose domains remain. Its error tells the operator so. */
static void note_domains_left(const sim_layout *before, const sim_attempt *attempt)
{
    if (sim_layout_phase(before) != SDBS_SPLIT_ABORTING)
        return;

    const sim_op *command = command_behind(attempt);
    if (!command || strcmp(command->name, "abort_split") != 0)
        return;
    for (size_t i = 0; i < world.domains.count; i++) {
        sim_domain *domain = &world.domains.at[i];

        if (sim_layout_migrates_with(before, domain->name))
            domain->left_by = command;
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

static void trace_layout(const sim_request *request)
{
    static const char *const fields[] = {
        "format",       "state",   "active",    "locations", "split",   "branches", "domains",
        "destinations", "sources", "margin_ms", "lease_ms",  "wait_ms", "grace_ms", "indexes"};
    const char *version = strchr(sim_layout_field(sim_layout_now(), "version"), ':');
    sdbs__buffer changes = {0};

    for (size_t i = 0; i < SDBS__COUNT(fields); i++) {
        if (sim_request_value(request, 0, fields[i]))
            sdbs__buffer_printf(&changes, " %s=%s", fields[i],
                                sim_layout_field(sim_layout_now(), fields[i]));
    }
    sim_trace(SIM_LAYOUT, request->attempt->sender->name, "version %s:%s",
              version ? version + 1 : "?", sdbs__buffer_text(&changes));
    sdbs__buffer_dispose(&changes);
}

const sim_layout *sim_layout_now(void)
{
    return world.layouts.at[world.layouts.count - 1];
}

/* L2. Each earlier layout could be read until the next was put, and is then held for its lease. */
static void check_wait(const sim_layout *layout)
{
    sim_time wait = sim_layout_duration(layout, "wait_ms");

    for (size_t i = 1; i < world.layouts.count; i++) {
        sim_time left = world.layouts.at[i]->put_at - sim_now() +
                        sim_layout_duration(world.layouts.at[i - 1], "lease_ms");

        if (left > wait)
            sim_violate(&world.violations, "wait too short", NULL, sim_moment_now(),
                        "it is %" PRId64 " ms, and a lease may be held for %" PRId64 " ms more",
                        wait / SIM_MS(1), left / SIM_MS(1));
    }
}

static void note_layout(const sim_request *request)
{
    bool is_new = sim_request_value(request, 0, "kind");
    const sim_layout *before = is_new ? NULL : sim_layout_now();
    const sim_layout *layout = sim_layout_after(before, request);
    const char *crowded_tag = sim_layout_crowded_tag(layout);

    if (is_new)
        world.layouts.count = 0;
    SIM_PUSH(world.layouts, layout);
    trace_layout(request);
    sim_history_set_ready(world.tables.at[world.tables.count - 1]->history,
                          sim_layout_index_is(layout, "ready"));
    if (crowded_tag)
        sim_violate(&world.violations, "active tag shares a domain", NULL, sim_moment_now(),
                    "tag %s does, in %s", crowded_tag, sim_layout_field(layout, "domains"));
    if (sim_request_value(request, 0, "wait_ms"))
        check_wait(layout);
    if (world.is_catalog_old)
        return;
    if (before && sim_request_value(request, 0, "split")) {
        count_migration(before, request->attempt);
        note_domains_left(before, request->attempt);
        note_releases(layout);
    }
    if (sim_request_value(request, 0, "active"))
        count_rotation(sim_layout_field(layout, "active"), is_new);
}

static void note_index_layout(const sim_request *request)
{
    const char *split = sim_request_value(request, 0, "split");

    if (!split)
        return;
    sim_trace(SIM_LAYOUT, request->attempt->sender->name, "%s: split=%s", request->items[0], split);
    world.totals.of[SIM_INDEX_MIGRATIONS] += strstr(split, "switched") && !world.is_calm;
}

void sim_await_change(void)
{
    watcher = sim_self();
    sim_wait(sim_now() + SIM_SECONDS(1));
    watcher = NULL;
}

static void announce_change(void)
{
    if (watcher)
        sim_wake(watcher);
}

void sim_witness(const sim_request *request)
{
    bool puts = strstr(request->action, "PutAttributes");
    bool deletes = strstr(request->action, "DeleteAttributes");
    bool creates = strcmp(request->action, "CreateDomain") == 0;
    bool drops = strcmp(request->action, "DeleteDomain") == 0;

    if (puts || deletes || drops)
        check_change(request);
    if (creates || drops) {
        note_domain(request, creates);
        announce_change();
    } else if (strcmp(request->domain, SIM_CATALOG) == 0) {
        if (puts && starts_with(request->items[0], "table:" SIM_INDEX_PREFIX)) {
            note_index_layout(request);
        } else if (puts && starts_with(request->items[0], "table:")) {
            note_layout(request);
            announce_change();
        }
    } else if ((puts || deletes) && !starts_with(request->domain, SIM_INDEX_PREFIX)) {
        for (size_t i = 0; i < request->item_count; i++)
            (puts ? note_put : note_delete)(request, i);
    }
}
