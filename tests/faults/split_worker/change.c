#include "change.h"

#include <stdlib.h>

#include "history.h"

static change *new_change(lane *owner, sdbs_op_kind kind, const target *item)
{
    change *self = allocate(sizeof(*self));

    *self = (change){.lane = owner, .kind = kind, .target = *item, .options = *SDBS_CALL_OPTIONS()};
    lane_token(self->token, owner);
    return self;
}

static void add_pair(change *self, const char *name, const char *value)
{
    self->attrs[self->attr_count++] = (sdbs_attr)SDBS_ATTR(name, value);
}

static change *new_put(lane *owner, const target *item, bool to_field_a)
{
    change *self = new_change(owner, SDBS_OP_TABLE_PUT, item);

    add_pair(self, "rank", self->target.rank);
    add_pair(self, to_field_a ? "a" : "b", self->token);
    if (!to_field_a) {
        snprintf(self->second_value, sizeof(self->second_value), "%s+", self->token);
        add_pair(self, "b", self->second_value);
    }
    return self;
}

static change *new_item(lane *owner)
{
    const sdbs_table_kind kind = sdbs_table_kind_of(owner->worker->table);
    target item = {0};

    snprintf(item.rank, sizeof(item.rank), "%02zu", lane_below(owner, RANKS));
    if (kind == SDBS_TABLE_HASHED)
        lane_token(item.id, owner);

    change *self = new_put(owner, &item, true);
    self->is_new = true;
    if (kind != SDBS_TABLE_HASHED)
        self->kind = SDBS_OP_TABLE_INSERT;
    if (kind == SDBS_TABLE_HASHED_BY) {
        snprintf(self->owner, sizeof(self->owner), "k%zu", lane_below(owner, OWNERS));
        add_pair(self, "owner", self->owner);
    }
    return self;
}

/* Deleting as many as it inserts keeps the table small, and so the scans cheap. */
static change *insert_or_retire(lane *owner)
{
    if (owner->own_count < MOST_OWN_ITEMS)
        return new_item(owner);

    target *victim = &owner->own[lane_below(owner, owner->own_count)];
    change *self = new_change(owner, SDBS_OP_TABLE_DELETE_ITEM, victim);
    *victim = owner->own[--owner->own_count];
    return self;
}

change *change_at_random(lane *owner, const target *item)
{
    const size_t percent = lane_below(owner, 100);

    if (percent < 4)
        return insert_or_retire(owner);
    if (percent < 20)
        return new_change(owner, SDBS_OP_TABLE_DELETE_ITEM, item);

    const bool to_field_a = lane_one_in(owner, 2);
    if (percent >= 30)
        return new_put(owner, item, to_field_a);

    change *self = new_change(owner, SDBS_OP_TABLE_DELETE_ATTRS, item);
    add_pair(self, to_field_a ? "a" : "b", NULL);
    return self;
}

change *change_if_unchanged(lane *owner, const target *item, const sdbs_item *seen)
{
    const char *value = seen ? sdbs_item_value(seen, "a") : NULL;
    change *self = value && lane_one_in(owner, 6)
                       ? new_change(owner, SDBS_OP_TABLE_DELETE_ITEM, item)
                       : new_put(owner, item, true);

    snprintf(self->expected, sizeof(self->expected), "%s", value ? value : "");
    self->condition = (sdbs_attr)SDBS_ATTR("a", value ? self->expected : NULL);
    self->options.condition = &self->condition;
    return self;
}

void change_vary_patience(change *self)
{
    if (lane_one_in(self->lane, 4))
        self->options.settle = true;
    else if (lane_one_in(self->lane, 8))
        self->options.timeout_ms = 1 + (uint32_t)lane_below(self->lane, 60);
}

void change_finish(change *self, sdbs_status status, const sdbs_id *id, const sdbs_error *error)
{
    lane *owner = self->lane;

    if (self->kind == SDBS_OP_TABLE_INSERT && id)
        snprintf(self->target.id, TEXT_SIZE, "%.*s", TEXT_SIZE - 1, id->text);
    history_end(self, status, error);
    if (self->is_new && status == SDBS_OK && owner->own_count < MOST_OWN_ITEMS)
        owner->own[owner->own_count++] = self->target;
    free(self);
}
