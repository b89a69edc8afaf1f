#include "admin/repair.h"

#include <string.h>

#include "base/version_attr.h"
#include "table/counter.h"
#include "table/read.h"
#include "table/write.h"

typedef struct repair {
    sdbs__task *task;
    sdbs_table *table;
    const sdbs__shard *holder;
    const sdbs_id *id;
    sdbs__lease lease;
    sdbs_item *stray;
    sdbs_item *content; /* its pairs, but for any version */
    sdbs__write copy;   /* of the stray, to its home */
} repair;

/* A migration reads its sources, and would copy a stray or take its deletion for a foreign write.
 */
static sdbs_status take_lease(repair *self)
{
    const char *domain = self->holder->place.domain;

    sdbs__task_clear_error(self->task);
    if (sdbs__lease_await(&self->lease, self->task, self->table, 0) < 0)
        return self->task->error.status;
    if (sdbs__map_find_domain(&self->lease.layout->map, domain) &&
        !sdbs__map_find_domain(&self->lease.layout->migration.sources, domain))
        return SDBS_OK;
    return SDBS__FAIL(&self->task->error, SDBS_ERR_BUSY,
                      "%s is being split or migrated; repair again when that is over", domain);
}

static sdbs_status read_stray(repair *self)
{
    const sdbs__get get = {self->id->text, self->id->length, .consistent = true};

    sdbs__get_attributes(&self->stray, self->task, &self->holder->place, &get, SDBS__AWAITED);
    return sdbs__await(self->task);
}

/*
 * A condition can name only one attribute, so it may miss an item that a writer has just made.
 * Adding, unlike replacing, then loses none of that item's values.
 */
static sdbs_status prepare_copy(repair *self)
{
    const char *key = sdbs_table_key(self->table);
    const sdbs_attr *first = &self->content->attrs[0];
    const sdbs_attr absent = {key ? key : first->name, key ? strlen(key) : first->name_length};
    const sdbs_op put = {.kind = SDBS_OP_TABLE_PUT,
                         .table = self->table,
                         .item = self->id->text,
                         .attrs = self->content->attrs,
                         .attr_count = self->content->attr_count};

    return sdbs__write_init(&self->copy, &put,
                            SDBS_CALL_OPTIONS(.mode = SDBS_PUT_ADD, .condition = &absent),
                            &self->task->error);
}

/* SDBS_OK if the home has the same item, and SDBS_DONE if it has none. */
static sdbs_status compare_with_home(repair *self)
{
    sdbs__read read = {self->id, .consistent = true};

    sdbs__read_item(self->task, self->table, &read, SDBS__AWAITED);
    if (sdbs__await(self->task) == SDBS_OK && !(sdbs__item_includes(read.item, self->copy.pairs) &&
                                                sdbs__item_includes(self->copy.pairs, read.item)))
        sdbs__error_set(&self->task->error, SDBS_ERR_EXISTS,
                        "that has a different item of this name; compare them, and delete the one "
                        "that you do not want, with \"sdbshard domain get\" and \"sdbshard domain "
                        "delete DOMAIN --item ID --yes --force\"");
    sdbs_item_free(read.item);
    return sdbs__task_catch(self->task, SDBS_ERR_NOT_FOUND) ? SDBS_DONE : self->task->error.status;
}

/* A condition that fails may have met this put's own lost attempt, or a writer's new item. */
static sdbs_status send_copy(repair *self)
{
    sdbs__send_write(self->task, self->table, &self->copy, SDBS__AWAITED);
    if (sdbs__await(self->task) != SDBS_ERR_CONDITION &&
        self->task->error.status != SDBS_ERR_UNCERTAIN)
        return self->task->error.status;
    sdbs__task_clear_error(self->task);

    sdbs_status status = compare_with_home(self);
    if (status == SDBS_DONE)
        return SDBS__FAIL(
            &self->task->error, SDBS_ERR_EXISTS,
            "a writer has just deleted an item of this name there; delete this one "
            "too, with \"sdbshard domain delete DOMAIN --item ID --yes --force\", or repair again");
    return status;
}

/* What a put would be refused for, as far as that shows without one. */
static sdbs_status try_copy(repair *self)
{
    if (!sdbs__write_is_ahead_of_counter(&self->copy, self->table))
        return SDBS_OK;
    sdbs__counter_check(self->task, self->table, self->id, SDBS__AWAITED);
    return sdbs__await(self->task);
}

/* Only the pairs that were copied go, in case whatever wrote the stray has written more. */
static sdbs_status delete_stray(repair *self)
{
    const sdbs__item_change item = {self->id->text, self->id->length, self->stray};

    while (take_lease(self) == SDBS_OK) {
        sdbs__send_fenced(self->task, self->table, &self->lease, &self->holder->place,
                          (sdbs__change){SDBS__DELETE_ATTRIBUTES, &item, 1}, SDBS__AWAITED);
        if (sdbs__await(self->task) != SDBS__LEASE_EXPIRED)
            break;
    }
    return self->task->error.status;
}

static sdbs_status move_home(sdbs__repair_outcome *out, repair *self, bool dry_run)
{
    *out = SDBS__STRAY_WAS_GONE;
    if (take_lease(self) < 0 || read_stray(self) < 0 || !self->stray)
        return self->task->error.status;
    if (!(self->content = sdbs__item_copy(self->stray)))
        return SDBS__NO_MEMORY(&self->task->error);
    /* No update can have reached a stray, and a version must never come back to an item (V2). */
    if (!sdbs__item_hide_version(self->content))
        return dry_run ? SDBS_OK : delete_stray(self);
    if (prepare_copy(self) < 0)
        return self->task->error.status;

    sdbs_status status = compare_with_home(self);
    *out = status == SDBS_DONE ? SDBS__STRAY_MOVED : SDBS__STRAY_WAS_COPY;
    if (status == SDBS_DONE)
        status = dry_run ? try_copy(self) : send_copy(self);
    return status < 0 || dry_run ? status : delete_stray(self);
}

sdbs_status sdbs__repair_item(sdbs__repair_outcome *out, sdbs__task *task, sdbs_table *table,
                              const sdbs__shard *holder, const sdbs_id *id, bool dry_run)
{
    repair self = {task, table, holder, id};
    sdbs_status status = move_home(out, &self, dry_run);

    sdbs__write_dispose(&self.copy);
    sdbs_item_free(self.stray);
    sdbs_item_free(self.content);
    sdbs__lease_release(&self.lease);
    return status;
}
