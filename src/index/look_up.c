#include "index/look_up.h"

#include <string.h>

#include "base/text.h"
#include "table/claim.h"
#include "table/lease.h"
#include "table/read.h"

typedef struct look_up_task {
    sdbs__task task;
    sdbs_table *table;
    sdbs__look_up *look_up;
    sdbs__time started_at;
    sdbs__time not_before; /* leases read earlier will not do */
    sdbs__lease lease;
    const sdbs__index *index; /* in the lease's layout */
    sdbs__claim_name name;
    sdbs__claim_record claim;
    sdbs_item *wanted; /* with the indexed attribute, if the caller left that out */
    sdbs__read read;
} look_up_task;

static void read_claim(sdbs__task *task);

static void finish(look_up_task *self)
{
    sdbs_item_free(self->read.item);
    sdbs_item_free(self->wanted);
    sdbs__lease_release(&self->lease);
    sdbs__task_exit(&self->task);
}

static void finish_with_none(look_up_task *self)
{
    const sdbs__look_up *look_up = self->look_up;

    sdbs__error_set(&self->task.error, SDBS_ERR_NOT_FOUND,
                    "table %s has no item whose \"%s\" is \"%s\"", self->table->opened->table,
                    sdbs__excerpt(look_up->attribute, SDBS_NUL_TERMINATED).text,
                    sdbs__excerpt(look_up->value, look_up->value_length).text);
    finish(self);
}

static void remove_attribute(sdbs_item *item, const char *name)
{
    for (const sdbs_attr *pair; (pair = sdbs_item_find(item, name, NULL));)
        sdbs__item_remove(item, (size_t)(pair - item->attrs));
}

static void on_item_read(sdbs__task *task)
{
    look_up_task *self = SDBS__STEP(task, look_up_task);
    sdbs__look_up *look_up = self->look_up;

    sdbs__task_catch(task, SDBS_ERR_NOT_FOUND);
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TAG);
    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }
    if (!sdbs__find_claimed_pair(self->read.item, self->index, &self->name)) {
        finish_with_none(self);
        return;
    }
    if (self->wanted)
        remove_attribute(self->read.item, look_up->attribute);
    look_up->item = self->read.item;
    self->read.item = NULL;
    finish(self);
}

/* The value must be checked, whichever names the caller wants. */
static sdbs_status choose_names(look_up_task *self)
{
    const char *attribute = self->look_up->attribute;
    const sdbs_item *wanted = self->read.wanted = self->look_up->wanted;

    if (!wanted || sdbs_item_find(wanted, attribute, NULL))
        return SDBS_OK;
    if (wanted->attr_count == SDBS_MAX_PAIRS)
        return SDBS__FAIL(&self->task.error, SDBS_ERR_INVALID,
                          "a look-up takes at most %d names, counting the indexed one",
                          SDBS_MAX_PAIRS);
    self->wanted = sdbs__item_with(wanted, &(sdbs_attr){attribute, strlen(attribute)});
    self->read.wanted = self->wanted;
    return self->wanted ? SDBS_OK : SDBS__NO_MEMORY(&self->task.error);
}

static void follow_claim(look_up_task *self)
{
    sdbs__look_up *look_up = self->look_up;

    look_up->id = self->claim.holder;
    self->read = (sdbs__read){.id = &look_up->id, .consistent = look_up->consistent};
    if (!*self->claim.token.text)
        finish_with_none(self);
    else if (look_up->only_id || choose_names(self) < 0)
        finish(self);
    else
        sdbs__read_item(&self->task, self->table, &self->read, on_item_read);
}

/* Writers may have stopped keeping the index, so a late answer counts only if it is still ready. */
static void confirm_index(sdbs__task *task)
{
    look_up_task *self = SDBS__STEP(task, look_up_task);
    sdbs__lease fresh = {0};

    if (sdbs__task_failed(task)) {
        finish(self);
    } else if (sdbs__lease_take(&fresh, task, self->table, 0, confirm_index)) {
        const sdbs__index *index = sdbs__index_find_same(fresh.layout, self->index);

        if (index && index->state == SDBS__INDEX_READY)
            follow_claim(self);
        else
            read_claim(task);
        sdbs__lease_release(&fresh);
    }
}

static void on_claim_read(sdbs__task *task)
{
    look_up_task *self = SDBS__STEP(task, look_up_task);

    if (sdbs__task_catch(task, SDBS__LEASE_EXPIRED) || sdbs__task_failed(task))
        read_claim(task);
    else if (sdbs__now() >= sdbs__lease_time_left(&self->lease, 0))
        confirm_index(task);
    else
        follow_claim(self);
}

static void fail_for_no_index(look_up_task *self)
{
    const char *table = self->table->opened->table;
    const sdbs__short_text name = sdbs__excerpt(self->look_up->attribute, SDBS_NUL_TERMINATED);

    if (self->index)
        sdbs__error_set(&self->task.error, SDBS_ERR_NO_SUCH_INDEX,
                        "the index on \"%s\" of table %s is %s; wait for it, or make it again to "
                        "finish it",
                        name.text, table, sdbs__index_state_name(self->index->state));
    else
        sdbs__error_set(&self->task.error, SDBS_ERR_NO_SUCH_INDEX,
                        "table %s has no index on \"%s\"; make one, or use a select", table,
                        name.text);
    finish(self);
}

/* Another client may have just made the index, which only a read after our start rules out. */
static void read_claim(sdbs__task *task)
{
    look_up_task *self = SDBS__STEP(task, look_up_task);

    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }
    if (!sdbs__lease_take(&self->lease, task, self->table, self->not_before, read_claim))
        return;
    self->index =
        sdbs__index_find(self->lease.layout, self->look_up->attribute, SDBS_NUL_TERMINATED);
    if (self->index && self->index->state == SDBS__INDEX_READY) {
        sdbs__claim_read(&self->claim, task, self->table, self->index, &self->name,
                         self->look_up->consistent, on_claim_read);
    } else if (self->lease.read_at >= self->started_at) {
        fail_for_no_index(self);
    } else {
        self->not_before = self->started_at;
        sdbs__task_continue(task, read_claim);
    }
}

void sdbs__look_up_item(sdbs__task *parent, sdbs_table *table, sdbs__look_up *look_up,
                        sdbs__step *next)
{
    look_up_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->look_up = look_up;
    self->started_at = sdbs__now();
    self->name = sdbs__claim_name_of(look_up->value, look_up->value_length);
    read_claim(&self->task);
}
