#include "gateway/operation.h"

#define NEXT_ID_ITEM "sdbshard:next-id"

/* The library reads "6d" as "6D", but to a client those are two items. */
static bool can_be_id(const sdbs_table *table, server_text name)
{
    sdbs_id id;

    if (text_has_nul(name))
        return false;
    return sdbs_table_kind_of(table) == SDBS_TABLE_HASHED ||
           (sdbs_id_parse(&id, name.bytes, NULL) == SDBS_OK && text_is(name, id.text));
}

/* A name with NUL cannot be asked for, so then all are read, and results.c chooses. */
static void prepare_get(operation *out, const sdbs_batch_item *item)
{
    out->op.kind = out->op.table ? SDBS_OP_TABLE_GET : SDBS_OP_DOMAIN_GET;
    for (size_t i = 0; i < item->attr_count; i++) {
        if (text_has_nul(name_of(&item->attrs[i])))
            return;
        out->names[i] = item->attrs[i].name;
    }
    out->options.names = item->attr_count > 0 ? out->names : NULL;
    out->options.name_count = item->attr_count;
}

static void prepare_write(operation *out, const server_command *command,
                          const sdbs_batch_item *item)
{
    sdbs_op *op = &out->op;

    if (command_is_put(command))
        op->kind = op->table ? SDBS_OP_TABLE_PUT : SDBS_OP_DOMAIN_PUT;
    else if (item->attr_count > 0)
        op->kind = op->table ? SDBS_OP_TABLE_DELETE_ATTRS : SDBS_OP_DOMAIN_DELETE_ATTRS;
    else
        op->kind = op->table ? SDBS_OP_TABLE_DELETE_ITEM : SDBS_OP_DOMAIN_DELETE_ITEM;
    op->attrs = item->attr_count > 0 ? item->attrs : NULL;
    op->attr_count = item->attr_count;
    if (command->condition.name) {
        out->options.condition = &command->condition;
        /* After a 500 the client would try again, and take its own write for a conflict. */
        out->options.settle = op->table != NULL;
    }
}

static bool prepare_item(operation *out, const server_command *command, const sdbs_batch_item *item)
{
    const sdbs_table *table = out->op.table;
    server_text name = item_name_of(item);

    if (command->action == ACTION_GET && table && text_is(name, NEXT_ID_ITEM) &&
        sdbs_table_kind_of(table) == SDBS_TABLE_TAGGED) {
        out->op.kind = SDBS_OP_TABLE_NEXT_ID;
        return true;
    }
    out->op.item = name.bytes;
    out->options.item_length = text_has_nul(name) ? name.length : 0;
    if (command->action == ACTION_GET)
        prepare_get(out, item);
    else
        prepare_write(out, command, item);
    return !table || can_be_id(table, name);
}

static bool prepare_batch(operation *out, const server_command *command)
{
    sdbs_op *op = &out->op;

    if (command_is_put(command))
        op->kind = op->table ? SDBS_OP_TABLE_BATCH_PUT : SDBS_OP_DOMAIN_BATCH_PUT;
    else
        op->kind = op->table ? SDBS_OP_TABLE_BATCH_DELETE : SDBS_OP_DOMAIN_BATCH_DELETE;
    op->items = command->items;
    op->item_count = command->item_count;
    for (size_t i = 0; op->table && i < command->item_count; i++) {
        if (!can_be_id(op->table, item_name_of(&command->items[i])))
            return false;
    }
    return true;
}

static void prepare_select(operation *out, const server_command *command)
{
    sdbs_op *op = &out->op;

    if (op->table) {
        out->query = query_of(command);
        out->query.resume = command->next_token.bytes;
        op->kind = SDBS_OP_TABLE_SELECT;
        op->query = &out->query;
    } else {
        op->kind = SDBS_OP_DOMAIN_SELECT;
        op->expression = command->expression.bytes;
        op->next_token = command->next_token.bytes;
    }
}

bool operation_prepare(operation *out, const relay_call *call, sdbs_table *table)
{
    const server_command *command = &call->command;
    server_action action = command->action;
    bool is_batch = action == ACTION_BATCH_PUT || action == ACTION_BATCH_DELETE;

    out->op = *SDBS_OP(.table = table, .domain = table ? NULL : command->domain.bytes,
                       .options = &out->options);
    out->options =
        *SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call),
                           .consistency =
                               command->consistent ? SDBS_READ_CONSISTENT : SDBS_READ_EVENTUAL,
                           .outside_tables = !table,
                           .confirm_full = command_is_put(command) && table &&
                                           sdbs_table_kind_of(table) == SDBS_TABLE_TAGGED,
                           .allow_empty_value =
                               action == ACTION_DELETE || action == ACTION_BATCH_DELETE);
    if (action == ACTION_SELECT) {
        prepare_select(out, command);
        return true;
    }
    if (is_batch && !call->is_one_by_one)
        return prepare_batch(out, command);
    return prepare_item(out, command, &command->items[call->next_item]);
}
