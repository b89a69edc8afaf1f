#include "table/write.h"

#include <string.h>

#include "base/attrs.h"
#include "base/text.h"
#include "base/version_attr.h"
#include "domain/call_options.h"
#include "route/id.h"
#include "table/counter.h"
#include "table/id_blocks.h"
#include "table/random_ids.h"

static sdbs_status init_insert(sdbs__write *write, const sdbs_op *op,
                               const sdbs_call_options *options, sdbs_error *error)
{
    const sdbs__layout *layout = op->table->opened;
    bool numbered = op->kind == SDBS_OP_TABLE_INSERT_NUMBERED;

    if (layout->kind == SDBS_TABLE_HASHED)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s is hashed by item name, so choose the name and use a put",
                          layout->table);
    if (numbered && layout->ids != SDBS__OWN_IDS)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s takes its numbers %s, so an insert cannot bring one; "
                          "leave it out, or create a table with own IDs",
                          layout->table,
                          layout->ids == SDBS__RANDOM_IDS ? "at random" : "from a counter");
    if (!numbered && layout->ids == SDBS__OWN_IDS)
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

static sdbs_status init_next_id(sdbs__write *write, const sdbs__layout *layout, sdbs_error *error)
{
    if (layout->kind != SDBS_TABLE_TAGGED)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s is hashed, so it has no IDs to give out; %s", layout->table,
                          layout->kind == SDBS_TABLE_HASHED ? "choose the name and use a put"
                                                            : "use an insert");
    if (layout->ids == SDBS__OWN_IDS)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s was created with own IDs, so it has none to give out; use an "
                          "insert that brings its number",
                          layout->table);
    write->kind = SDBS__INSERT;
    write->needs_number = true;
    write->only_takes_id = true;
    return SDBS_OK;
}

static sdbs_status init_change(sdbs__write *write, const sdbs_op *op, size_t item_length,
                               const sdbs_call_options *options, sdbs_error *error)
{
    sdbs_status status =
        sdbs__id_parse(&write->id, op->table->opened->kind, op->item, item_length, error);
    if (status < 0 || (status = sdbs__options_condition(&write->condition, options, error)) < 0)
        return status;

    write->kind = op->kind == SDBS_OP_TABLE_PUT ? SDBS__PUT : SDBS__DELETE;
    write->confirms_full = options->confirm_full;
    if (op->kind == SDBS_OP_TABLE_PUT)
        return sdbs__attrs_for_put(&write->pairs, op->attrs, op->attr_count,
                                   options->mode ? options->mode : SDBS_PUT_REPLACE, error);
    if (op->kind == SDBS_OP_TABLE_DELETE_ATTRS)
        return sdbs__attrs_for_delete(&write->pairs, op->attrs, op->attr_count,
                                      options->allow_empty_value, error);
    return sdbs__attrs_check_none(op->attr_count, error);
}

static sdbs_status add_key(sdbs__write *write, const char *key, sdbs_error *error)
{
    const char *value = sdbs_id_key(&write->id);
    const sdbs_attr pair = {key, strlen(key), value, strlen(value), SDBS_PUT_REPLACE};

    if (write->pairs->attr_count == SDBS_MAX_PAIRS)
        return SDBS__FAIL(error, SDBS_ERR_TOO_MANY_PAIRS,
                          "with its key, the item would be over SimpleDB's limit of %d name-value "
                          "pairs; spread them over several items",
                          SDBS_MAX_PAIRS);

    sdbs_item *pairs = sdbs__item_with(write->pairs, &pair);
    if (!pairs)
        return SDBS__NO_MEMORY(error);
    sdbs_item_free(write->pairs);
    write->pairs = pairs;
    return SDBS_OK;
}

/* In a table that is hashed by an attribute, every item has that, with the one value in its ID. */
static sdbs_status enforce_key(sdbs__write *write, const char *key, sdbs_error *error)
{
    const sdbs_attr *given = write->pairs ? sdbs_item_find(write->pairs, key, NULL) : NULL;
    bool single = given && !sdbs_item_find(write->pairs, key, given);

    if (write->kind == SDBS__INSERT && single)
        return sdbs__id_key_check(given->value, given->value_length, error);
    if (write->kind == SDBS__INSERT)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the table is hashed by \"%s\", so give each item exactly one value of "
                          "that; case and spaces count in a name",
                          sdbs__excerpt(key, SDBS_NUL_TERMINATED).text);
    if (!given)
        return write->pairs && write->kind == SDBS__PUT ? add_key(write, key, error) : SDBS_OK;

    const char *value = sdbs_id_key(&write->id);
    if (write->kind == SDBS__PUT && single &&
        sdbs__text_equal(given->value, given->value_length, value, strlen(value)))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "\"%s\" is the table's key and part of the ID, so it cannot change or go; "
                      "insert a new item and delete this one",
                      sdbs__excerpt(key, SDBS_NUL_TERMINATED).text);
}

static sdbs_status init(sdbs__write *write, const sdbs_op *op, size_t item_length,
                        const sdbs_call_options *options, sdbs_error *error)
{
    bool inserts = op->kind == SDBS_OP_TABLE_INSERT || op->kind == SDBS_OP_TABLE_INSERT_NUMBERED;
    const sdbs__layout *layout = op->table->opened;
    const char *key = sdbs_table_key(op->table);

    if (sdbs__layout_is_index(layout))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s is an index, which only the library writes; write to table %s",
                          layout->table, layout->index_of.table);

    sdbs_status status = inserts ? init_insert(write, op, options, error)
                                 : init_change(write, op, item_length, options, error);

    if (status == SDBS_OK && (status = sdbs__check_no_version(write->pairs, error)) == SDBS_OK)
        status = sdbs__check_no_version(write->condition, error);
    write->settles = options->settle;
    return status < 0 || !key ? status : enforce_key(write, key, error);
}

sdbs_status sdbs__write_init(sdbs__write *write, const sdbs_op *op,
                             const sdbs_call_options *options, sdbs_error *error)
{
    if (op->kind == SDBS_OP_TABLE_NEXT_ID)
        return init_next_id(write, op->table->opened, error);
    return init(write, op, sdbs__op_item_length(op, options), options, error);
}

sdbs_status sdbs__write_init_in_batch(sdbs__write *write, const sdbs_op *batch,
                                      const sdbs_batch_item *item, const sdbs_call_options *options,
                                      sdbs_error *error)
{
    sdbs_op op = {.kind = SDBS_OP_TABLE_PUT,
                  .table = batch->table,
                  .item = item->name,
                  .attrs = item->attrs,
                  .attr_count = item->attr_count};

    if (batch->kind == SDBS_OP_TABLE_BATCH_DELETE)
        op.kind = item->attr_count > 0 ? SDBS_OP_TABLE_DELETE_ATTRS : SDBS_OP_TABLE_DELETE_ITEM;
    write->is_in_batch = true;
    return init(write, &op, sdbs__text_length(item->name, item->name_length), options, error);
}

/* What an insert has looked for, noted (C1) or claimed (U2) was for one ID, and serves no other. */
static void forget_id(sdbs__write *write)
{
    write->is_free = false;
    write->noted_migration = 0;
    write->claimed_version = 0;
}

bool sdbs__write_take_number(sdbs__write *write, sdbs__task *task, sdbs_table *table,
                             uint64_t least_block, sdbs__step *retry)
{
    if (!write->needs_number)
        return true;
    forget_id(write);
    write->is_placed = false;
    write->needs_number =
        table->opened->ids == SDBS__RANDOM_IDS
            ? !sdbs__random_number_take(&write->id.number, task, retry)
            : !sdbs__id_blocks_take(&write->id.number, task, table, least_block, retry);
    return !write->needs_number;
}

bool sdbs__write_chooses_domain(const sdbs__write *write, const sdbs_table *table)
{
    return write->kind == SDBS__INSERT && table->opened->kind == SDBS_TABLE_TAGGED &&
           table->opened->ids != SDBS__OWN_IDS;
}

bool sdbs__write_can_skip(const sdbs__write *write, const sdbs_table *table)
{
    return sdbs__write_chooses_domain(write, table) && !write->uncertainty.may_have_applied;
}

void sdbs__write_place(sdbs__write *write, const sdbs__layout *layout)
{
    /* Under a second tag, an insert whose first attempt did apply would exist twice. */
    if (write->kind != SDBS__INSERT || write->uncertainty.may_have_applied)
        return;
    if (write->is_placed && write->placed_version == layout->version)
        return;
    write->is_placed = true;
    write->placed_version = layout->version;
    if (layout->kind != SDBS_TABLE_TAGGED) {
        sdbs__id_make_keyed(&write->id, write->id.number,
                            sdbs_item_value(write->pairs, layout->key));
        return;
    }

    bool has_used_id = write->is_free || write->noted_migration || write->claimed_version;
    sdbs__tag earlier = has_used_id ? sdbs__id_tag(&write->id) : 0;

    sdbs_active_list_place(&write->id, &layout->active, write->id.number);
    if (sdbs__id_tag(&write->id) != earlier)
        forget_id(write);
}

void sdbs__write_disown_claims(sdbs__write *write)
{
    write->claim_mark = (sdbs__claim_mark){0};
}

/* In a tagged table it is the number alone, since an insert's tag can still change. */
uint64_t sdbs__write_item_key(sdbs__write *write, const sdbs__layout *layout)
{
    if (layout->kind == SDBS_TABLE_TAGGED)
        return write->id.number;
    sdbs__write_place(write, layout);
    return sdbs__hash(write->id.text, write->id.length);
}

bool sdbs__write_is_ahead_of_counter(const sdbs__write *write, sdbs_table *table)
{
    return write->kind == SDBS__PUT && table->opened->ids == SDBS__COUNTER_IDS &&
           !sdbs__counter_has_passed(table, write->id.number);
}

const sdbs_id *sdbs__write_conclude(const sdbs__write *write, sdbs_error *outcome)
{
    if (outcome->status >= 0)
        return &write->id;
    /* A rotation or an abort on the way may be in doubt too, but that is not the write. */
    outcome->may_have_applied = false;
    if (write->uncertainty.may_have_applied)
        sdbs__error_mark_uncertain(outcome);
    return write->uncertainty.may_have_applied || write->kind != SDBS__INSERT ? &write->id : NULL;
}

void sdbs__write_dispose(sdbs__write *write)
{
    sdbs_item_free(write->pairs);
    sdbs_item_free(write->condition);
    write->pairs = NULL;
    write->condition = NULL;
}
