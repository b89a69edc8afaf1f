#include "check/checker.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

sdbs_status sdbs__checker_refute(sdbs__checker *self, const char *format, ...)
{
    char seen[sizeof(self->task.error.message)];
    va_list args;

    va_start(args, format);
    vsnprintf(seen, sizeof(seen), format, args);
    va_end(args);
    self->refuted = true;
    return SDBS__FAIL(&self->task.error, SDBS_ERR_SERVICE, "%s", seen);
}

sdbs_status sdbs__checker_skip(sdbs__checker *self, const char *reason)
{
    return SDBS__FAIL(&self->task.error, SDBS_ERR_ABORTED, "%s", reason);
}

/* The first code is the one that users report, and the second is the one in AWS's guide. */
bool sdbs__is_denial(const sdbs_error *error)
{
    return error->status == SDBS_ERR_AUTH && (strcmp(error->code, "AuthorizationFailure") == 0 ||
                                              strcmp(error->code, "AccessFailure") == 0);
}

sdbs_attr sdbs__checker_pair(const char *name, const char *value)
{
    return (sdbs_attr){name, strlen(name), value, value ? strlen(value) : 0, SDBS_PUT_REPLACE};
}

void sdbs__checker_send(sdbs__task *task, sdbs__checker *self, const char *item,
                        const sdbs_attr *pairs, size_t count, sdbs__change change, sdbs__step *next)
{
    sdbs_item *copy = count > 0 ? sdbs__item_new("", 0, pairs, count) : NULL;
    const sdbs__item_change changed = {item, strlen(item), copy};

    change.items = &changed;
    change.count = 1;
    change.uncertainty = &self->uncertainty;
    change.skips_rate_limit = true; /* a queue would make a race orderly, and a write late */
    if (count > 0 && !copy)
        sdbs__task_out_of_memory(task, next);
    else
        sdbs__send_change(task, &self->scratch, &change, next);
    sdbs_item_free(copy);
}

sdbs_status sdbs__checker_write(sdbs__checker *self, const char *value, sdbs__change change)
{
    const sdbs_attr pair = sdbs__checker_pair(SDBS__PROBE_FIELD, value);

    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__checker_send(&self->task, self, self->item, &pair, value ? 1 : 0, change, SDBS__AWAITED);
    return sdbs__await(&self->task);
}

sdbs_status sdbs__checker_put(sdbs__checker *self, const char *value)
{
    return sdbs__checker_write(self, value, (sdbs__change){SDBS__PUT_ATTRIBUTES});
}

static sdbs_status compare(sdbs__checker *self, const sdbs_item *found, const sdbs_item *wanted,
                           const char *after)
{
    size_t count = found ? found->attr_count : 0;

    if (count != wanted->attr_count)
        return sdbs__checker_refute(self, "after %s, the item had %zu value%s in place of %zu",
                                    after, count, count == 1 ? "" : "s", wanted->attr_count);
    if (count > 0 && !sdbs__item_includes(found, wanted))
        return sdbs__checker_refute(
            self, "after %s, the item had \"%s\" in place of \"%s\"", after,
            sdbs__excerpt(found->attrs->value, found->attrs->value_length).text,
            sdbs__excerpt(wanted->attrs->value, wanted->attrs->value_length).text);
    return SDBS_OK;
}

sdbs_status sdbs__checker_expect_pairs(sdbs__checker *self, const sdbs_attr *pairs, size_t count,
                                       const char *after)
{
    sdbs_item *wanted = sdbs__item_new("", 0, pairs, count);
    sdbs_item *found = NULL;

    if (!wanted)
        return SDBS__NO_MEMORY(&self->task.error);
    sdbs__get_attributes(&found, &self->task, &self->scratch,
                         &(sdbs__get){self->item, strlen(self->item), .consistent = true},
                         SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        compare(self, found, wanted, after);
    sdbs_item_free(found);
    sdbs_item_free(wanted);
    return self->task.error.status;
}

sdbs_status sdbs__checker_expect(sdbs__checker *self, const char *value, const char *after)
{
    const sdbs_attr pair = sdbs__checker_pair(SDBS__PROBE_FIELD, value);

    return sdbs__checker_expect_pairs(self, &pair, value ? 1 : 0, after);
}
