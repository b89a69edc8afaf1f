/*
 * Where a call for items, or a select, goes. A name with no open table is tried as a plain domain,
 * and the library then says if it is a table's. A write that may have applied is never sent again.
 */
#include "gateway/clock.h"
#include "gateway/operation.h"

enum {
    MOST_ROUTINGS = 6,
    /* A drop waits out a lease, and none is shorter. So a table just opened is still that table. */
    FRESH_MS = 2000
};

static void fail(relay_call *call, const sdbs_error *error)
{
    if (call->next_item > 0) /* of a batch, which is thus partly applied */
        refuse_uncertain(call);
    else
        refuse_for(call, error);
    call_finish(call);
}

/* A call that cannot start fails by the same path as one that fails later. */
static void submit(relay_call *call, const sdbs_op *op, sdbs_result_fn *callback, void *data)
{
    sdbs_error *error = NULL;
    sdbs_status status = sdbs_loop_submit(call->relay->loop, op, callback, data, &error);

    if (status < 0)
        callback(&(sdbs_result){.status = status, .error = error}, data);
    sdbs_error_free(error);
}

static void on_opened(sdbs_result *result, void *data)
{
    table_entry *entry = data;
    sdbs__link waiting;

    /* Routing them may evict the entry. */
    sdbs__list_init(&waiting);
    while (!sdbs__list_is_empty(&entry->waiting))
        sdbs__list_append(&waiting, sdbs__list_shift(&entry->waiting));
    entry->table = result->table;
    entry->opened_ms = monotonic_ms();
    result->table = NULL;
    if (result->status < 0)
        table_cache_forget(entry);

    while (!sdbs__list_is_empty(&waiting)) {
        relay_call *call = SDBS__OWNER(sdbs__list_shift(&waiting), relay_call, link);

        if (result->status == SDBS_OK || result->status == SDBS_ERR_NO_SUCH_TABLE)
            route_call(call);
        else
            fail(call, result->error);
    }
}

/* The calls that want one table share its opening. */
static void open_table(relay_call *call)
{
    table_cache *tables = &call->relay->tables;

    if (table_cache_find(tables, call->domain)) {
        route_call(call);
        return;
    }

    table_entry *entry = table_cache_add(tables, call->domain);
    if (!entry) {
        call_turn_away(call);
        return;
    }
    sdbs__list_append(&entry->waiting, &call->link);
    submit(call,
           SDBS_OP(SDBS_OP_TABLE_OPEN, .table_name = call->domain,
                   .options = SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call))),
           on_opened, entry);
}

static void forget_table_and_route(relay_call *call)
{
    table_entry *entry = table_cache_find(&call->relay->tables, call->domain);

    if (entry && entry->table == call->table)
        table_cache_forget(entry);
    route_call(call);
}

static void succeed(relay_call *call, const sdbs_result *result)
{
    if (call->is_one_by_one && ++call->next_item < call->command.item_count) {
        call->routings = 0;
        route_call(call);
        return;
    }
    result_write(call, result);
    call_finish(call);
}

/* An item whose name can be no ID in the table is absent, and cannot be made. */
static void on_bad_id(relay_call *call, const sdbs_error *error)
{
    const server_command *command = &call->command;

    if (command->action == ACTION_BATCH_DELETE && !call->is_one_by_one) {
        call->is_one_by_one = true;
        route_call(call);
    } else if (command_is_put(command)) {
        /* The library's advice, after the semicolon, is for C programs. */
        const char *cause = error ? sdbs_error_message(error) : "";

        (void)REFUSE(&call->reply, InvalidParameterValue,
                     "An item's name must be an ID of the table %s%s%.*s. In a tagged table, get "
                     "the item sdbshard:next-id for a new one.",
                     EXCERPT(command->domain),
                     error ? ": " : ", which has no NUL and is spelled as the table spells it",
                     (int)strcspn(cause, ";"), cause);
        count_refusal(call->relay, REFUSED_INVALID);
        call_finish(call);
    } else if (command->condition.value) {
        (void)REFUSE(&call->reply, AttributeDoesNotExist, "Attribute (%s) does not exist.",
                     EXCERPT(name_of(&command->condition)));
        call_finish(call);
    } else {
        succeed(call, &(sdbs_result){0});
    }
}

static void on_table_failure(relay_call *call, sdbs_status status, const sdbs_error *error)
{
    bool is_bad_id = status == SDBS_ERR_BAD_ID || status == SDBS_ERR_NO_SUCH_TAG;
    /* A handle makes these checks by itself, and would go on making them after a drop. */
    bool is_local = is_bad_id || (status == SDBS_ERR_INVALID && !*sdbs_error_code(error));

    if (status == SDBS_ERR_NO_SUCH_TABLE || (is_local && !call->is_table_fresh))
        forget_table_and_route(call);
    else if (is_bad_id && call->command.action != ACTION_SELECT)
        on_bad_id(call, error);
    else
        fail(call, error);
}

static sdbs_status find_selected(relay_call *call, sdbs_error **error)
{
    const sdbs_query query = query_of(&call->command);

    return sdbs_query_table(call->selected, &query, error);
}

/* For a select that find_selected() has refused. */
static void fail_select(relay_call *call)
{
    sdbs_error *flaw = NULL;

    find_selected(call, &flaw);
    fail(call, flaw);
    sdbs_error_free(flaw);
}

static void on_plain_failure(relay_call *call, sdbs_status status, const sdbs_error *error)
{
    if (status != SDBS_ERR_IS_TABLE)
        fail(call, error);
    else if (call->domain)
        open_table(call);
    else
        fail_select(call);
}

static void on_result(sdbs_result *result, void *data)
{
    relay_call *call = data;

    call->box_usage += result->cost.box_usage;
    if (sdbs_error_may_have_applied(result->error)) {
        fail(call, result->error);
    } else if (result->unsettled && !call->is_settled) {
        refuse_uncertain(call);
        call_finish(call);
    } else if (result->status >= 0 || result->status == SDBS_ERR_NOT_FOUND) {
        succeed(call, result);
    } else if (call->table) {
        on_table_failure(call, result->status, result->error);
    } else {
        on_plain_failure(call, result->status, result->error);
    }
}

static void send_to(relay_call *call, const table_entry *entry)
{
    sdbs_table *table = entry ? entry->table : NULL;
    operation next;

    call->table = table;
    call->is_table_fresh = entry && monotonic_ms() - entry->opened_ms < FRESH_MS;
    if (!operation_prepare(&next, call, table)) {
        on_table_failure(call, SDBS_ERR_BAD_ID, NULL);
        return;
    }
    call->is_settled = next.options.settle;
    submit(call, &next.op, on_result, call);
}

static void on_name_tried(sdbs_result *result, void *data)
{
    relay_call *call = data;

    if (result->status == SDBS_OK)
        route_call(call);
    else
        on_plain_failure(call, result->status, result->error);
}

/* Opening the name at once would bring an index's table within reach. */
static void try_name(relay_call *call)
{
    submit(call,
           SDBS_OP(SDBS_OP_DOMAIN_METADATA, .domain = call->domain,
                   .options = SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call),
                                                .outside_tables = true)),
           on_name_tried, call);
}

/* The library takes a plain select as a C string, so only a table can answer this one. */
static void select_with_nul(relay_call *call)
{
    if (call->domain && call->routings == 1) {
        try_name(call);
        return;
    }
    if (find_selected(call, NULL) == SDBS_ERR_INVALID) {
        fail_select(call);
        return;
    }
    (void)REFUSE(&call->reply, InvalidQueryExpression,
                 "An expression may hold NUL only in a literal, and only for a table.");
    count_refusal(call->relay, REFUSED_INVALID);
    call_finish(call);
}

void route_call(relay_call *call)
{
    table_entry *entry = call->domain ? table_cache_find(&call->relay->tables, call->domain) : NULL;

    /* The name is that of a table which does not open: it is half created, or half dropped. */
    if (++call->routings > MOST_ROUTINGS) {
        (void)REFUSE_NO_SUCH_DOMAIN(&call->reply);
        call_finish(call);
    } else if (entry && !entry->table) {
        sdbs__list_append(&entry->waiting, &call->link);
    } else if (!entry && text_has_nul(call->command.expression)) {
        select_with_nul(call);
    } else {
        send_to(call, entry);
    }
}

/* An expression that is no good for a table goes on as a plain one, for the library to judge. */
void route_find_domain(relay_call *call)
{
    if (call->command.action != ACTION_SELECT)
        call->domain = call->command.domain.bytes;
    else if (find_selected(call, NULL) == SDBS_OK)
        call->domain = call->selected;
}
