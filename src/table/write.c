#include "table/write.h"

#include "base/attrs.h"
#include "domain/options.h"
#include "engine/operation.h"
#include "route/id.h"
#include "table/key.h"
#include "table/numbers.h"

static sdbs_status init_insert(sdbs__write *write, const sdbs_op *op,
                               const sdbs_call_options *options, sdbs_error *error)
{
    const sdbs__layout *layout = op->table->opened;
    bool numbered = op->kind == SDBS_OP_TABLE_INSERT_NUMBERED;

    if (layout->kind == SDBS_TABLE_HASHED)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s is hashed by item name, so choose the name and use a put",
                          layout->table);
    if (numbered && !layout->own_ids)
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "table %s takes its numbers from a counter, so an insert cannot bring one; "
            "leave it out, or create a table with own IDs",
            layout->table);
    if (!numbered && layout->own_ids)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s was created with own IDs, so an insert must bring its number",
                          layout->table);
    if (options->condition)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "an insert cannot take a condition; use a put");

    write->kind = SDBS__INSERT;
    write->needs_number = !numbered;
    write->id.number = op->number;
    /* Adding would cost the service less, but a late attempt would give a name a second value. */
    return sdbs__attrs_for_put(&write->pairs, op->attrs, op->attr_count, SDBS_PUT_REPLACE, error);
}

static sdbs_status init_change(sdbs__write *write, const sdbs_op *op,
                               const sdbs_call_options *options, sdbs_error *error)
{

    sdbs_status status = sdbs__id_parse(&write->id, op->table->opened->kind, op->item,
                                        sdbs__op_item_length(op, options), error);
    if (status < 0 || (status = sdbs__options_condition(&write->condition, options, error)) < 0)
        return status;

    write->kind = op->kind == SDBS_OP_TABLE_PUT ? SDBS__PUT : SDBS__DELETE;
    if (op->kind == SDBS_OP_TABLE_PUT)
        return sdbs__attrs_for_put(&write->pairs, op->attrs, op->attr_count,
                                   options->mode ? options->mode : SDBS_PUT_REPLACE, error);
    if (op->kind == SDBS_OP_TABLE_DELETE_ATTRS)
        return sdbs__attrs_for_delete(&write->pairs, op->attrs, op->attr_count, error);
    return sdbs__attrs_check_none(op->attr_count, error);
}

sdbs_status sdbs__write_init(sdbs__write *write, const sdbs_op *op,
                             const sdbs_call_options *options, sdbs_error *error)
{
    bool inserts = op->kind == SDBS_OP_TABLE_INSERT || op->kind == SDBS_OP_TABLE_INSERT_NUMBERED;
    const char *key = sdbs_table_key(op->table);
    sdbs_status status = (inserts ? init_insert : init_change)(write, op, options, error);

    return status < 0 || !key ? status : sdbs__key_enforce(write, key, error);
}

void sdbs__write_place(sdbs__write *write, const sdbs__layout *layout)
{
    /* Under a second tag, an insert whose first attempt did apply would exist twice. */
    if (write->kind != SDBS__INSERT || write->uncertain)
        return;
    if (layout->kind == SDBS_TABLE_TAGGED)
        sdbs_active_list_place(&write->id, &layout->active, write->id.number);
    else
        sdbs__id_make_keyed(&write->id, write->id.number,
                            sdbs_item_value(write->pairs, layout->key));
}

bool sdbs__write_is_ahead_of_counter(const sdbs__write *write, sdbs_table *table)
{
    return write->kind == SDBS__PUT && !table->opened->own_ids &&
           !sdbs__numbers_reached(table, write->id.number);
}

void sdbs__write_record(sdbs__write *write, const sdbs__request *request, const sdbs__lease *lease)
{
    if (request->uncertain) {
        write->uncertain = true;
        write->settled_at = SDBS__MAX(write->settled_at, sdbs__lease_settled_at(lease));
    }
}

const sdbs_id *sdbs__write_conclude(const sdbs__write *write, sdbs_error *outcome)
{
    if (outcome->status >= 0)
        return &write->id;
    if (write->uncertain)
        sdbs__error_mark_uncertain(outcome);
    return write->uncertain || write->kind != SDBS__INSERT ? &write->id : NULL;
}

void sdbs__write_dispose(sdbs__write *write)
{
    sdbs_item_free(write->pairs);
    sdbs_item_free(write->condition);
    write->pairs = NULL;
    write->condition = NULL;
}
