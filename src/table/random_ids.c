#include "table/random_ids.h"

#include <string.h>

#include "base/text.h"
#include "query/plan.h"

typedef struct free_check {
    sdbs__task task;
    const sdbs__router *router;
    sdbs__write *inserts[SDBS_MAX_BATCH_ITEMS];
    size_t count; /* of those still to be checked; each select takes some from the end */
    sdbs_page *page;
} free_check;

bool sdbs__random_number_take(uint64_t *out, sdbs__task *task, sdbs__step *retry)
{
    uint64_t random = 0;

    if (!sdbs__random(&random, sizeof(random))) {
        sdbs__error_set(&task->error, SDBS_ERR_CONFIG, "OpenSSL has no source of random numbers");
        sdbs__task_continue(task, retry);
        return false;
    }
    *out = SDBS__LEAST_RANDOM_NUMBER + random % (INT64_MAX - SDBS__LEAST_RANDOM_NUMBER);
    return true;
}

static bool needs_check(const sdbs__write *write, const sdbs_table *table)
{
    return write->kind == SDBS__INSERT && table->opened->ids == SDBS__RANDOM_IDS && !write->is_free;
}

bool sdbs__needs_free_check(sdbs__write *const *writes, size_t count, const sdbs_table *table)
{
    for (size_t i = 0; i < count; i++) {
        if (needs_check(writes[i], table))
            return true;
    }
    return false;
}

static size_t first_asked(const free_check *self)
{
    return self->count - SDBS__MIN(self->count, SDBS__SAFE_TEST_COUNT);
}

static bool has_name(const sdbs_page *page, const sdbs_id *id)
{
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);

        if (sdbs__text_equal(item->name, item->name_length, id->text, id->length))
            return true;
    }
    return false;
}

static void on_page(sdbs__task *task);

static void ask(free_check *self, const char *next_token)
{
    sdbs__item_change names[SDBS__SAFE_TEST_COUNT];
    size_t count = 0;

    for (size_t i = first_asked(self); i < self->count; i++)
        names[count++] =
            (sdbs__item_change){self->inserts[i]->id.text, self->inserts[i]->id.length};
    sdbs__select_among(&self->page, &self->task, &self->router->shard.place, names, count,
                       next_token, self->router->may_leave, on_page);
}

static void on_page(sdbs__task *task)
{
    free_check *self = SDBS__STEP(task, free_check);

    if (!sdbs__task_failed(task)) {
        const char *next_token = sdbs_page_next_token(self->page);
        size_t first = first_asked(self);

        for (size_t i = first; i < self->count; i++) {
            sdbs__write *insert = self->inserts[i];

            insert->needs_number = insert->needs_number || has_name(self->page, &insert->id);
            insert->is_free = !insert->needs_number && !next_token;
        }
        if (!next_token)
            self->count = first;
        if (self->count > 0) {
            ask(self, next_token);
            return;
        }
    }
    sdbs_page_free(self->page);
    sdbs__task_exit(task);
}

void sdbs__check_free(sdbs__task *parent, const sdbs__router *router, sdbs__write *const *writes,
                      size_t count, sdbs__step *next)
{
    free_check *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->router = router;
    for (size_t i = 0; i < count; i++) {
        if (needs_check(writes[i], router->table))
            self->inserts[self->count++] = writes[i];
    }
    ask(self, NULL);
}
